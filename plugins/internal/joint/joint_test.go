package joint

import (
	"cmp"
	"math/rand/v2"
	"os"
	"reflect"
	"slices"
	"strings"
	"testing"

	"github.com/nluhost/nluhost/framework/nlu"
	"github.com/nluhost/nluhost/framework/sdk"
	"github.com/nluhost/nluhost/plugins/internal/nn"
)

// tiny has two intents, two roles of one kind, an example without an intent, and a featurizer.
func tiny() *sdk.Training {
	city := func(role string, start, end int) nlu.Span {
		return nlu.Span{Label: nlu.Label{Entity: "city", Role: role}, Start: start, End: end}
	}
	batch := sdk.NewBatch(nlu.Words,
		nlu.Example{
			Text: "fly from Oslo to New York", Intent: "fly", Spans: []nlu.Span{city("from", 9, 13), city("to", 17, 25)},
		},
		nlu.Example{Text: "to Oslo, please", Intent: "fly", Spans: []nlu.Span{city("to", 3, 7)}},
		nlu.Example{Text: "hello", Intent: "greet"},
		nlu.Example{Text: "to St. Paul", Spans: []nlu.Span{city("to", 3, 11)}})
	index := make([]uint32, batch.Tokens())
	index[2] = 1
	batch.Features = []sdk.Features{{Width: 2, Rows: []float32{0, 1, 3, -2}, Index: index}}
	return &sdk.Training{Batch: batch}
}

func small() *Tagger {
	return &Tagger{
		Shape: Shape{Embedding: 4, Hidden: 5, Layers: 2, Networks: 2}, Epochs: 3, Rate: 0.01, Dropout: 0.1, Swap: 0.5,
	}
}

func TestGradients(t *testing.T) {
	data, options := tiny(), small()
	m := &model{header: header{Shape: options.Shape, Features: featureBlocks(&data.Batch)}}
	c, err := m.newCorpus(&data.Batch)
	if err != nil {
		t.Fatal(err)
	}
	c.collectSlotValues(m.Labels, options.Swap)
	rng, n := rand.New(rand.NewPCG(1, 1)), &network{}
	m.weights(n, func(_ string, p **nn.Param, rows, cols int) { *p = nn.NewParam(rows, cols, 0.5, rng) })
	sums, parts := factors(m.Labels)
	scorer := &factorisedLinear{parts: nn.NewParam(parts, m.Hidden, 0.5, rng), bias: n.slots.B, sums: sums}
	// The intents' probabilities pass no gradient by design, so the slots must not depend on them here.
	clear(n.intentToHidden.W.Data)
	clear(n.intentToSlots.W.Data)
	newNet := func(rng *rand.Rand) nn.Net { return options.newTrainingNet(m, n, c, scorer, rng) }
	if err := nn.CheckGradients(newNet, 0, 1, 2, 3); err != nil {
		t.Error(err)
	}
}

func TestMarksAndShoutingLeaveTheSameWords(t *testing.T) {
	read := func(text string) (words []string, all shapeFlags) {
		for _, tok := range appendTokens(nil, &sdk.NewBatch(nlu.Words, nlu.Example{Text: text}).Utterances[0]) {
			words, all = append(words, tok.text), all|tok.flags
		}
		return words, all
	}
	want, _ := read("dim the hall lamp")
	for _, text := range []string{"Dim, the hall lamp.", "DIM THE HALL LAMP", "¿dim the “hall” lamp?!"} {
		if got, flags := read(text); !slices.Equal(got, want) || flags&caseFlags != 0 {
			t.Errorf("%q is read as %q with shape flags %b", text, got, flags)
		}
	}
}

func TestNearest(t *testing.T) {
	var l lexicon
	tokens := appendTokens(nil, &sdk.NewBatch(nlu.Words, nlu.Example{Text: "flight from hotel"}).Utterances[0])
	examples := []example{{tokens: tokens}, {tokens: tokens[:2]}, {tokens: tokens[:1]}, {tokens: tokens[1:]}}
	if _, err := l.learnWords(examples, nil); err != nil {
		t.Fatal(err)
	}
	flight := tokens[0].word
	for typo, want := range map[string]int32{
		"flihgt": flight, "fligt": flight, "flightt": flight, "fkight": flight,
		"fright s": unknown, "hotle": unknown, "form": unknown,
	} {
		if got := l.nearest(typo); got != want {
			t.Errorf("%q is taken for word %d, want %d", typo, got, want)
		}
	}
}

func TestAnExampleDoesNotMatchItselfInTheGazetteer(t *testing.T) {
	m := &model{}
	c, err := m.newCorpus(&tiny().Batch)
	if err != nil {
		t.Fatal(err)
	}
	matched := func(own func(start, end int32) int32) (words []string) {
		for _, h := range m.gazetteer.appendMatches(nil, c.examples[0].tokens, own) {
			words = append(words, c.examples[0].tokens[h.token].text)
		}
		return words
	}
	if got := matched(nil); !reflect.DeepEqual(got, []string{"oslo", "new", "york"}) {
		t.Errorf("in use the matches are at %q", got)
	}
	if got := matched(func(_, _ int32) int32 { return 0 }); !reflect.DeepEqual(got, []string{"oslo"}) {
		t.Errorf("in training the matches are at %q", got)
	}
}

// The state was trained on tiny, and must open in every later release: never make it again.
func TestFormat2StillAnswers(t *testing.T) {
	var loaded Tagger
	stored, err := os.ReadFile("testdata/format2.state")
	if err := cmp.Or(err, loaded.Load(stored)); err != nil {
		t.Fatal(err)
	}
	data := tiny()
	answers, err := loaded.Tag(t.Context(), &data.Batch)
	if err != nil {
		t.Fatal(err)
	}
	for i, u := range data.Utterances[:3] {
		if a := answers[i]; a.Intents[0].Name != u.Intent || a.None > 0.001 || len(a.Spans) != len(u.Spans) {
			t.Errorf("%q: got %+v", u.Text, a)
		}
	}
}

func FuzzLoad(f *testing.F) {
	data := tiny()
	// The fuzzer gets further with a short state.
	least := &Tagger{Shape: Shape{Embedding: 2, Hidden: 2, Layers: 1, Networks: 1}, Epochs: 1, Rate: 0.01}
	trained, err := least.Train(f.Context(), data)
	if err != nil {
		f.Fatal(err)
	}
	f.Add(trained.State)
	f.Add([]byte(strings.Replace(string(trained.State), `"kinds":1`, `"kinds":0`, 1)))
	f.Fuzz(func(t *testing.T, state []byte) {
		var loaded Tagger
		if loaded.Load(state) != nil {
			return
		}
		if answers, err := loaded.Tag(t.Context(), &data.Batch); err == nil && len(answers) != len(data.Utterances) {
			t.Fatalf("got %d answers", len(answers))
		}
	})
}
