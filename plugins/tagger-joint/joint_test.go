package joint

import (
	"cmp"
	"math"
	"math/rand/v2"
	"os"
	"reflect"
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"github.com/nluhost/nluhost/framework/nlu"
	"github.com/nluhost/nluhost/framework/sdk"
	"github.com/nluhost/nluhost/plugins/internal/kernel"
	"github.com/nluhost/nluhost/plugins/internal/nn"
)

// tiny has two intents, two roles of one kind, an example without an intent, and a featurizer.
func tiny() *sdk.Training {
	city := func(role string, start, end int) nlu.Span {
		return nlu.Span{Label: nlu.Label{Entity: "city", Role: role}, Start: start, End: end}
	}
	batch := sdk.NewBatch(nlu.Words,
		nlu.Example{Text: "fly from Oslo to New York", Intent: "fly", Spans: []nlu.Span{city("from", 9, 13), city("to", 17, 25)}},
		nlu.Example{Text: "to Oslo, please", Intent: "fly", Spans: []nlu.Span{city("to", 3, 7)}},
		nlu.Example{Text: "hello", Intent: "greet"},
		nlu.Example{Text: "to St. Paul", Spans: []nlu.Span{city("to", 3, 11)}})
	index := make([]uint32, batch.Tokens())
	index[2] = 1
	batch.Features = []sdk.Features{{Width: 2, Rows: []float32{0, 1, 3, -2}, Index: index}}
	return &sdk.Training{Batch: batch}
}

func small() *tagger {
	return &tagger{shape: shape{Embedding: 4, Hidden: 5, Layers: 2, Networks: 2}, Epochs: 3, Rate: 0.01, Dropout: 0.1, Swap: 0.5}
}

func TestGradients(t *testing.T) {
	data, options := tiny(), small()
	m := &model{header: header{shape: options.shape, Features: featureBlocks(&data.Batch)}}
	c, err := m.read(&data.Batch)
	if err != nil {
		t.Fatal(err)
	}
	rng, n := rand.New(rand.NewPCG(1, 1)), &network{}
	m.weights(n, func(_ string, p **nn.Param, rows, cols int) { *p = nn.NewParam(rows, cols, 0.5, rng) })
	sums, parts := factors(m.Labels)
	scorer := &factored{parts: nn.NewParam(parts, m.Hidden, 0.5, rng), bias: n.slots.B, sums: sums}
	// The beliefs pass no gradient by design, so the slots must not depend on them here.
	clear(n.steer.W.Data)
	clear(n.mask.W.Data)
	if err := nn.CheckGradients(func(rng *rand.Rand) nn.Net { return options.newLesson(m, n, c, scorer, rng) }, 0, 1, 2, 3); err != nil {
		t.Error(err)
	}
}

// cuts lists every way to cut the rows from start on into slots, with its score.
func cuts(scores nn.Matrix, start int, before []stretch, score float64, visit func([]stretch, float64)) {
	if start == scores.Rows {
		visit(before, score)
		return
	}
	cuts(scores, start+1, before, score, visit)
	labels := scores.Cols / 3
	for label := range labels {
		open := score + float64(scores.Row(start)[label])
		for last := start; last < scores.Rows; last++ {
			open += float64(scores.Row(last)[labels+label])
			s := stretch{int32(start), int32(last + 1), int32(label)}
			cuts(scores, last+1, append(slices.Clip(before), s), open+float64(scores.Row(last)[2*labels+label]), visit)
		}
	}
}

func TestLatticeAgreesWithTryingEveryCut(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		rng := rand.New(rand.NewPCG(rapid.Uint64().Draw(t, "seed"), 0))
		scores := nn.NewParam(1+rng.IntN(5), 3*(1+rng.IntN(3)), 3, rng).Matrix
		var best []stretch
		total, top, weights := 0.0, math.Inf(-1), map[stretch]float64{}
		cuts(scores, 0, nil, 0, func(slots []stretch, score float64) {
			if total += math.Exp(score); score > top {
				best, top = slots, score
			}
			for _, s := range slots {
				weights[s] += math.Exp(score)
			}
		})
		var l lattice
		if got := l.best(nil, scores); !slices.Equal(got, best) {
			t.Fatalf("the best cut is %v, not %v", best, got)
		}
		l.forward(scores)
		l.backward(nil)
		for s, weight := range weights {
			if got := l.chance(s); math.Abs(got-weight/total) > 1e-4 {
				t.Fatalf("%v has chance %v, not %v", s, weight/total, got)
			}
		}
	})
}

func TestLatticeStaysFiniteOnExtremeScores(t *testing.T) {
	rng := rand.New(rand.NewPCG(1, 1))
	scores, chances := nn.NewParam(2000, 30, 100, rng).Matrix, kernel.NewMatrix(2000, 30)
	var l lattice
	slots := l.best(nil, scores)
	l.forward(scores)
	l.backward(&chances)
	for _, s := range slots {
		if p := l.chance(s); !(p >= 0 && p <= 1) {
			t.Fatalf("%v has chance %v", s, p)
		}
	}
}

func TestMarksAndShoutingLeaveTheSameWords(t *testing.T) {
	read := func(text string) (words []string, all look) {
		for _, it := range appendItems(nil, &sdk.NewBatch(nlu.Words, nlu.Example{Text: text}).Utterances[0]) {
			words, all = append(words, it.text), all|it.look
		}
		return words, all
	}
	want, _ := read("dim the hall lamp")
	for _, text := range []string{"Dim, the hall lamp.", "DIM THE HALL LAMP", "¿dim the “hall” lamp?!"} {
		if got, looks := read(text); !slices.Equal(got, want) || looks&caseLooks != 0 {
			t.Errorf("%q is read as %q with looks %b", text, got, looks)
		}
	}
}

func TestNearest(t *testing.T) {
	var l lexicon
	items := appendItems(nil, &sdk.NewBatch(nlu.Words, nlu.Example{Text: "flight from hotel"}).Utterances[0])
	examples := []example{{items: items}, {items: items[:2]}, {items: items[:1]}, {items: items[1:]}}
	if _, err := l.learnWords(examples, nil); err != nil {
		t.Fatal(err)
	}
	flight := items[0].word
	for typo, want := range map[string]int32{
		"flihgt": flight, "fligt": flight, "flightt": flight, "fkight": flight, "fright s": unknown, "hotle": unknown, "form": unknown,
	} {
		if got := l.nearest(typo); got != want {
			t.Errorf("%q is taken for word %d, want %d", typo, got, want)
		}
	}
}

func TestAnExampleGivesItselfNoHint(t *testing.T) {
	m := &model{}
	c, err := m.read(&tiny().Batch)
	if err != nil {
		t.Fatal(err)
	}
	hinted := func(own func(start, end int32) int32) (words []string) {
		for _, h := range m.phrases.appendHints(nil, c.examples[0].items, own) {
			words = append(words, c.examples[0].items[h.item].text)
		}
		return words
	}
	if got := hinted(nil); !reflect.DeepEqual(got, []string{"oslo", "new", "york"}) {
		t.Errorf("in use the hints are at %q", got)
	}
	if got := hinted(func(_, _ int32) int32 { return 0 }); !reflect.DeepEqual(got, []string{"oslo"}) {
		t.Errorf("in training the hints are at %q", got)
	}
}

// The state was trained on tiny, and must open in every later release: never make it again.
func TestFormat2StillAnswers(t *testing.T) {
	var loaded tagger
	stored, err := os.ReadFile("testdata/format2.state")
	if err = cmp.Or(err, loaded.Load(stored)); err != nil {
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
	least := &tagger{shape: shape{Embedding: 2, Hidden: 2, Layers: 1, Networks: 1}, Epochs: 1, Rate: 0.01}
	trained, err := least.Train(f.Context(), data)
	if err != nil {
		f.Fatal(err)
	}
	f.Add(trained.State)
	f.Add([]byte(strings.Replace(string(trained.State), `"kinds":1`, `"kinds":0`, 1)))
	f.Fuzz(func(t *testing.T, state []byte) {
		var loaded tagger
		if loaded.Load(state) != nil {
			return
		}
		if answers, err := loaded.Tag(t.Context(), &data.Batch); err == nil && len(answers) != len(data.Utterances) {
			t.Fatalf("got %d answers", len(answers))
		}
	})
}
