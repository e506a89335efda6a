package framestagger

import (
	"fmt"
	"math"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/nluhost/nluhost/framework/nlu"
	"github.com/nluhost/nluhost/framework/sdk"
)

const sample = `version: 1
intents:
  - {name: travel, words: [trains], templates: [from CITY to CITY], examples: [cancel the rain check]}
  - {name: weather, words: [rain]}
  - {name: travel, words: [hotel]}
classes:
  - name: CITY
    values: [oslo, lima, san remo, 北京]
    slots:
      - {name: city}
      - {name: "city:from", before: to}
      - {name: "city:from", after: from}
      - {name: "city:to", after: to}
      - {name: stop, after: on the way to}
  - {name: CITY, values: [san remo beach, perth]}
  - {name: PLANE, values: [747], slots: [{name: plane}]}
  - {name: TIME, values: [<number> pm], slots: [{name: time, after: at}]}
  - {name: unused, values: [lima beans]}
`

func batchOf(texts ...string) sdk.Batch {
	examples := make([]nlu.Example, len(texts))
	for i, text := range texts {
		examples[i].Text = text
	}
	return sdk.NewBatch(nlu.Words, examples...)
}

// logs has the intents of the sample, in words that it partly lacks, and one that it does not have.
func logs() (texts []string) {
	cities := []string{"oslo", "lima", "san remo", "perth"}
	for i := range 200 {
		extra := fmt.Sprint(" ", []string{"now", "soon", "today", "please", "thanks"}[i%5], " ", i)
		texts = append(texts,
			[]string{"trains", "express trains", "express"}[i%3]+" from "+cities[i%4]+" to "+cities[i/4%4]+extra,
			[]string{"rain forecast", "rain", "rain or snow forecast"}[i%3]+extra,
			[]string{"play jazz music", "play music"}[i%2]+extra)
	}
	return texts
}

func train(t testing.TB, logs ...string) (*tagger, []byte) {
	t.Helper()
	path := filepath.Join(t.TempDir(), "frames.yaml")
	if err := os.WriteFile(path, []byte(sample), 0o644); err != nil {
		t.Fatal(err)
	}
	trained, err := (&tagger{File: path}).Train(t.Context(), &sdk.Training{Batch: batchOf(logs...)})
	if err != nil {
		t.Fatal(err)
	}
	loaded := &tagger{}
	if err := loaded.Load(trained.State); err != nil {
		t.Fatal(err)
	}
	return loaded, trained.State
}

// tag gives the intent, if it is likelier than not, and the slots.
func tag(t testing.TB, tg *tagger, text string, allowed ...string) string {
	t.Helper()
	batch := batchOf(text)
	batch.Utterances[0].Context.Intents = allowed
	answers, err := tg.Tag(t.Context(), &batch)
	if err != nil || math.IsNaN(answers[0].None) {
		t.Fatal(answers, err)
	}
	a, parts := answers[0], []string{"none"}
	if len(a.Intents) > 0 && a.Intents[0].Confidence*(1-a.None) > 0.5 {
		parts[0] = a.Intents[0].Name
	}
	for _, s := range a.Spans {
		guessed := map[bool]string{false: "?"}[s.Listed]
		parts = append(parts, fmt.Sprintf("%s=%s%s", s.Label, nlu.Slice(text, s.Start, s.End), guessed))
	}
	return strings.Join(parts, " ")
}

func expect(t *testing.T, tg *tagger, cases map[string]string) {
	t.Helper()
	for text, want := range cases {
		if got := tag(t, tg, text); got != want {
			t.Errorf("%q: got %q, want %q", text, got, want)
		}
	}
}

func TestFramesAloneParse(t *testing.T) {
	tg, _ := train(t)
	expect(t, tg, map[string]string{
		"Trains to OSLO from San  Remo":        "travel city:to=OSLO city:from=San  Remo",
		"trains, lima to oslo to perth":        "travel city:from=lima city:to=oslo city:to=perth",
		"a hotel on the way to san remo beach": "travel stop=san remo beach",
		"rain in 北京":                           "weather city=北京",
		"Cancel the rain check!":               "travel",
		"a 747 at 5 pm, a 767 by 6 pm":         "none plane=747 time=5 pm",
		"lima beans":                           "none city=lima",
		"the way to happiness":                 "none",
		"?!":                                   "none",
	})
	if got := tag(t, tg, "rain", "travel"); got != "none" {
		t.Errorf("an intent that is not allowed gave %q", got)
	}
}

var adapted = map[string]string{
	"snow forecast":                 "weather",
	"express":                       "travel",
	"play jazz today":               "none",
	"trains from new delhi to oslo": "travel city:from=new delhi? city:to=oslo",
	"trains to express":             "travel",
}

func TestLogsWidenTheFrames(t *testing.T) {
	tg, state := train(t, logs()...)
	expect(t, tg, adapted)
	if _, again := train(t, logs()...); !slices.Equal(again, state) {
		t.Error("training twice gave two states")
	}
}

func TestRareWordsAreNotInTheState(t *testing.T) {
	texts := append(logs(), "rain for zyxel", "snow forecast zyxel", "trains qwerk", "trains qwerk", "Trains qwerk!")
	tg, state := train(t, texts...)
	for word, want := range map[string]bool{"zyxel": false, "qwerk": false, "cance": false, "check": false, "jazz": true} {
		if strings.Contains(string(state), word) != want {
			t.Errorf("%s: in the state is %t", word, !want)
		}
	}
	expect(t, tg, map[string]string{"Cancel the rain check!": "travel"})
	if tg.intents.isRare("zyxel") {
		t.Error("a word seen twice is not known by its fingerprint")
	}
}

func TestStateOfVersion1(t *testing.T) {
	state, err := os.ReadFile("testdata/version1.state")
	tg := &tagger{}
	if err != nil || tg.Load(state) != nil {
		t.Fatal("cannot load the state", err)
	}
	expect(t, tg, adapted)
}

func FuzzLoad(f *testing.F) {
	_, state := train(f, logs()[:30]...)
	f.Add(state)
	f.Fuzz(func(t *testing.T, state []byte) {
		if tg := (&tagger{}); tg.Load(state) == nil {
			tag(t, tg, "trains from oslo to cairo at 5 pm")
			tag(t, tg, "cancel the rain check")
		}
	})
}

func BenchmarkTag(b *testing.B) {
	tg, _ := train(b, logs()...)
	batch := batchOf(logs()...)
	for b.Loop() {
		if _, err := tg.Tag(b.Context(), &batch); err != nil {
			b.Fatal(err)
		}
	}
}
