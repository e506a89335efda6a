package labelling

import (
	"context"
	"encoding/json"
	"fmt"
	"math"
	"math/rand/v2"
	"slices"

	"github.com/nluhost/nluhost/framework/host"
	"github.com/nluhost/nluhost/framework/nlu"
	"github.com/nluhost/nluhost/framework/nlu/schema"
)

// DefaultThreshold is the confidence below which a label is left for review, unless the user says otherwise.
const DefaultThreshold = 0.8

const (
	// leastGuess is the confidence below which a guess would only mislead a reviewer.
	leastGuess = 0.05
	// mostLearnedFrom bounds the lines that the labeller is adapted to. It fits a sample anyway, and would only
	// wait for the vectors of the rest.
	mostLearnedFrom = 100_000
)

// labellerConfig has one stage, whose option "file" names the frames file.
const labellerConfig = "builtin:frames"

// Labels is what a frames file makes of the distinct utterances of a corpus.
type Labels struct {
	// Intents names those of the file, in their order.
	Intents []string
	Sure    []nlu.Example
	// Unsure has the most useful to review first.
	Unsure []Doubt
}

// Doubt is an utterance that is left for review, with the best guess if there is one.
type Doubt struct {
	Text       string     `json:"text"`
	Guess      string     `json:"guess"`
	Spans      []nlu.Span `json:"-"`
	Confidence float64    `json:"confidence"`
	// Times is how often the corpus has the text.
	Times int `json:"times"`

	columns []host.Cell
}

// Label labels the logs by a frames file. It is sure of the utterances whose intent and slots all have a
// confidence of at least threshold.
func (l Logs) Label(ctx context.Context, schemaPath string, threshold float64) (*Labels, error) {
	file, err := schema.Load(schemaPath)
	if err != nil {
		return nil, err
	}
	labels := &Labels{Unsure: []Doubt{}}
	for _, intent := range file.Intents {
		if intent.Name != nlu.Fallback && !slices.Contains(labels.Intents, intent.Name) {
			labels.Intents = append(labels.Intents, intent.Name)
		}
	}
	if len(labels.Intents) == 0 {
		return nil, fmt.Errorf("%s has no intents to label with", schemaPath)
	}
	model, err := l.startLabeller(ctx, schemaPath)
	if err != nil {
		return nil, err
	}
	defer model.Close()
	texts, of := distinctTexts(l.Data.Examples)
	times := make([]int, len(texts))
	for _, i := range of {
		times[i]++
	}
	err = l.parseEach(ctx, model, "labelling", texts, func(i int, frame *nlu.Frame) {
		if len(frame.Tokens) == 0 {
			return
		}
		doubt := Doubt{Text: texts[i], Times: times[i]}
		// A text such as "/restart" names its own intent.
		if len(frame.Ranking) > 0 && slices.Contains(labels.Intents, frame.Ranking[0].Name) &&
			frame.Ranking[0].Confidence >= min(leastGuess, threshold) {
			doubt.Guess, doubt.Confidence = frame.Ranking[0].Name, frame.Ranking[0].Confidence
			for _, slot := range frame.Slots {
				doubt.Spans = append(doubt.Spans, nlu.Span{Label: slot.Label, Start: slot.Start, End: slot.End})
				doubt.Confidence = min(doubt.Confidence, slot.Confidence)
			}
		}
		// Cut to what is shown, so that no doubt seems to reach the threshold.
		sure := doubt.Guess != "" && doubt.Confidence >= threshold
		doubt.Confidence = math.Floor(100*doubt.Confidence) / 100
		if sure {
			labels.Sure = append(labels.Sure, doubt.example())
		} else {
			doubt.columns = l.columnsOf(doubt.Text)
			labels.Unsure = append(labels.Unsure, doubt)
		}
	})
	if err != nil {
		return nil, err
	}
	if err := l.checkSure(labels, schemaPath); err != nil {
		return nil, err
	}
	labels.orderDoubts()
	return labels, nil
}

// checkSure refuses frames that fit nothing, and warns if the sure labels would train a poor model.
func (l Logs) checkSure(labels *Labels, schemaPath string) error {
	if len(labels.Sure) == 0 && !slices.ContainsFunc(labels.Unsure, func(d Doubt) bool { return d.Guess != "" }) {
		return fmt.Errorf("no utterance has an intent of %s; are the frames meant for this data?", schemaPath)
	}
	counts := labels.Counts()
	if bare := len(labels.Intents) - len(counts); bare > 0 {
		l.Host.Report.Warn(fmt.Sprintf("no utterance surely has %d of the %d intents, so a model would not know those; "+
			"accept some rows of the unsure file, or give those intents examples of your own", bare, len(labels.Intents)))
	}
	return nil
}

// Counts returns the number of sure labels of each intent that has any.
func (l *Labels) Counts() map[string]int {
	counts := map[string]int{}
	for _, example := range l.Sure {
		counts[example.Intent]++
	}
	return counts
}

func (d *Doubt) example() nlu.Example {
	return nlu.Example{Text: d.Text, Intent: d.Guess, Spans: d.Spans}
}

// startLabeller runs a model of a frames file, adapted to the data's texts.
func (l Logs) startLabeller(ctx context.Context, path string) (*host.Model, error) {
	h := l.Host.With(l.Config)
	// A JSON string is also a YAML one, whatever the path holds.
	quoted, _ := json.Marshal(path)
	tagger, err := h.LoadConfig(ctx, labellerConfig, "taggers.frames.file="+string(quoted))
	if err != nil {
		return nil, err
	}
	raw, random := &nlu.Dataset{Language: l.Data.Language}, rand.New(rand.NewPCG(l.Config.Seed, 0))
	for i, example := range l.Data.Examples {
		if random.IntN(len(l.Data.Examples)-i) < mostLearnedFrom-len(raw.Examples) {
			raw.Examples = append(raw.Examples, nlu.Example{Text: example.Text})
		}
	}
	trained, err := h.Train(ctx, l.Config.WithTaggers(tagger), raw)
	if err != nil {
		return nil, err
	}
	return h.Start(ctx, trained)
}
