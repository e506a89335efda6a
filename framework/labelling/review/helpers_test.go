package review

import (
	"path/filepath"
	"strings"
	"testing"

	"github.com/nluhost/nluhost/framework/nlu"
)

// topics are model-written.
var topics = map[string][]string{
	"flight":  {"fly to %", "I need a flight to %", "cheap flights to % please"},
	"hotel":   {"a hotel in %", "book a hotel room in %", "any hotel rooms left in %"},
	"weather": {"rain in %", "will it rain in % today", "is there rain or sun in %"},
}

// labelled returns every topic's sentences about six cities.
func labelled() (examples []nlu.Example) {
	for _, intent := range []string{"flight", "hotel", "weather"} {
		for _, template := range topics[intent] {
			for city := range strings.FieldsSeq("Oslo Rome Lima Bern Riga Porto") {
				examples = append(examples, nlu.Example{Text: strings.ReplaceAll(template, "%", city), Intent: intent})
			}
		}
	}
	return examples
}

func unlabelled() *nlu.Dataset {
	log := &nlu.Dataset{Examples: labelled()}
	for i := range log.Examples {
		log.Examples[i].Intent = ""
	}
	return log
}

func truthOf(text string) string {
	for _, example := range labelled() {
		if example.Text == text {
			return example.Intent
		}
	}
	return ""
}

// start returns the state before any decision, with vectors by spelling and all of the log in one group.
func start(data *nlu.Dataset, earlier ...Decision) (*state, *learner) {
	c := newCorpus(data, earlier, 1)
	c.spell(nlu.Words)
	s := newState(c)
	s.gather(&group{}, s.where((*mark).askable))
	return s, newLearner(c)
}

func judge(texts ...string) Decision {
	d := Decision{Kind: Judge}
	for _, text := range texts {
		d.Labels = append(d.Labels, Label{Text: text, Intent: truthOf(text)})
	}
	return d
}

func (s *state) markOf(text string) mark {
	i, _ := s.corpus.find(text)
	return s.marks[i]
}

// written returns the output's examples as "labeller intent" by their text.
func written(data *nlu.Dataset, f *fit) map[string]string {
	gathered, sources := (&output{data: data, guesses: true, slots: &slotGuesser{}}).gather(f)
	examples := map[string]string{}
	for n, example := range gathered.Examples {
		examples[example.Text] = sources[n] + " " + example.Intent
	}
	return examples
}

func outputIn(t *testing.T) string { return filepath.Join(t.TempDir(), "data", "nlu.yml") }

func wantError(t *testing.T, err error, part string) {
	t.Helper()
	if err == nil || !strings.Contains(err.Error(), part) {
		t.Errorf("got the error %v, want one with %q", err, part)
	}
}
