package cnn

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"math/rand/v2"
	"os"
	"reflect"
	"runtime"
	"strings"
	"testing"

	"github.com/nluhost/nluhost/framework/nlu"
	"github.com/nluhost/nluhost/framework/sdk"
	"github.com/nluhost/nluhost/plugins/internal/nn"
)

// featurize gives capitalised words a feature, as a library would give names one.
func featurize(examples ...nlu.Example) sdk.Batch {
	batch := sdk.NewBatch(nlu.Words, examples...)
	f := sdk.Features{Width: 2, Rows: []float32{1, 0, 0, 1}}
	for _, u := range batch.Utterances {
		for _, token := range u.Tokens {
			f.Index = append(f.Index, 0)
			if token.Text != strings.ToLower(token.Text) {
				f.Index[len(f.Index)-1] = 1
			}
		}
	}
	batch.Features = []sdk.Features{f}
	return batch
}

func trips() *sdk.Training {
	examples := []nlu.Example{{Text: ""}, {Text: "fly to work"}, {Text: "fly from home"}}
	cities := []string{"Oslo", "Bern", "St. Louis", "New York"}
	for i, from := range cities {
		for j, to := range cities {
			text := []string{"fly from %[1]s to %[2]s", "go to %[2]s from %[1]s today"}[(i+j)%2]
			e := nlu.Example{Text: fmt.Sprintf(text, from, to)}
			for _, slot := range [][2]string{{"from", from}, {"to", to}} {
				start := strings.Index(e.Text, slot[0]+" ") + len(slot[0]) + 1
				label := nlu.Label{Entity: "city", Role: slot[0]}
				e.Spans = append(e.Spans, nlu.Span{Label: label, Start: start, End: start + len(slot[1])})
			}
			examples = append(examples, e)
		}
	}
	return &sdk.Training{Job: sdk.Job{Seed: 1}, Batch: featurize(examples...)}
}

func small(future bool) *Tagger {
	t := New(future)
	t.Embedding, t.Filters, t.Hidden = 20, 12, 24
	return t
}

func train(tb testing.TB, t *Tagger, data *sdk.Training) (*Tagger, []byte) {
	tb.Helper()
	trained, err := t.Train(tb.Context(), data)
	loaded := New(t.future)
	if err == nil {
		err = loaded.Load(trained.State)
	}
	if err != nil {
		tb.Fatal(err)
	}
	return loaded, trained.State
}

func tag(tb testing.TB, t *Tagger, texts ...string) []sdk.Answer {
	tb.Helper()
	examples := make([]nlu.Example, len(texts))
	for i, text := range texts {
		examples[i].Text = text
	}
	batch := featurize(examples...)
	answers, err := t.Tag(tb.Context(), &batch)
	if err != nil {
		tb.Fatal(err)
	}
	return answers
}

func TestGradients(t *testing.T) {
	for _, future := range []bool{false, true} {
		tagger, data := New(future), trips()
		tagger.Shape = Shape{Embedding: 3, Filters: 4, Width: 2, Context: 5, Hidden: 5}
		m := tagger.newModel(&data.Batch)
		m.initialise(rand.New(rand.NewPCG(1, 1)))
		e := tagger.encode(m, &data.Batch)
		if err := nn.CheckGradients(func(rng *rand.Rand) nn.Net { return tagger.newNet(m, e, rng) }, 0, 4, 5); err != nil {
			t.Errorf("future %t: %v", future, err)
		}
	}
}

func TestLearnsRolesUnseenNamesAndTypedText(t *testing.T) {
	for _, future := range []bool{false, true} {
		tagger, _ := train(t, small(future), trips())
		for text, want := range map[string]string{
			"fly from Riga to Oslo.":            "city:from=Riga city:to=Oslo ",
			"go, to St. Louis from Bern? today": "city:to=St. Louis city:from=Bern ",
			"fly to work":                       "",
			"?!":                                "",
		} {
			got := ""
			for _, span := range tag(t, tagger, text)[0].Spans {
				got += fmt.Sprintf("%s=%s ", span.Label, nlu.Slice(text, span.Start, span.End))
			}
			if got != want {
				t.Errorf("future %t, %q: got %q, want %q", future, text, got, want)
			}
		}
	}
}

func TestOnlyTheBidirectionalTaggerSeesFarAhead(t *testing.T) {
	for _, future := range []bool{false, true} {
		tagger, _ := train(t, small(future), trips())
		answers := tag(t, tagger, "fly to Oslo today today today today go", "fly to Oslo today today today today Bern")
		if sees := answers[0].Spans[0].Confidence != answers[1].Spans[0].Confidence; sees != future {
			t.Errorf("future %t: the fifth word ahead counts: %t", future, sees)
		}
	}
}

func TestAnswersIgnoreTheBatchAndTheCache(t *testing.T) {
	tagger, state := train(t, small(true), trips())
	rng, words := rand.New(rand.NewPCG(1, 2)), strings.Fields("fly from to Oslo oslo New York Riga , today")
	texts := make([]string, 200)
	for i := range texts {
		for range rng.IntN(12) {
			texts[i] += words[rng.IntN(len(words))] + " "
		}
	}
	together := tag(t, tagger, texts...)
	if err := tagger.Load(state); err != nil {
		t.Fatal(err)
	}
	forgetful := tagger.takeWorker()
	forgetful.mostRows = 3
	tagger.returnWorker(forgetful)
	for i, text := range texts {
		if alone := tag(t, tagger, text)[0]; !reflect.DeepEqual(alone, together[i]) {
			t.Fatalf("%q: %v alone, %v in a batch", text, alone, together[i])
		}
	}
}

func TestOneSeedGivesOneModel(t *testing.T) {
	defer runtime.GOMAXPROCS(runtime.GOMAXPROCS(1))
	tagger, data := small(true), trips()
	tagger.Epochs = 20
	_, one := train(t, tagger, data)
	runtime.GOMAXPROCS(8)
	_, many := train(t, tagger, data)
	data.Seed++
	_, other := train(t, tagger, data)
	if !bytes.Equal(one, many) || bytes.Equal(one, other) {
		t.Errorf("equal across threads: %t; across seeds: %t", bytes.Equal(one, many), bytes.Equal(one, other))
	}
}

func TestRefusals(t *testing.T) {
	slotless := &sdk.Training{Batch: featurize(nlu.Example{Text: "hello"})}
	if _, err := New(true).Train(t.Context(), slotless); !errors.Is(err, sdk.ErrIdle) {
		t.Errorf("no slots: %v", err)
	}
	cancelled, cancel := context.WithCancel(t.Context())
	cancel()
	if _, err := New(true).Train(cancelled, trips()); !errors.Is(err, context.Canceled) {
		t.Errorf("cancelled: %v", err)
	}
	err := (&Shape{Width: 9, Context: 4}).Validate()
	if err == nil || !strings.Contains(err.Error(), "odd") || !strings.Contains(err.Error(), "width") {
		t.Errorf("a bad shape: %v", err)
	}
	tagger, _ := train(t, small(false), trips())
	if _, err := tagger.Tag(t.Context(), &sdk.Batch{}); err == nil {
		t.Error("a batch without the model's features was accepted")
	}
}

// The state was trained on trips, and must open in every later release: never make it again.
func TestFormat2StillAnswers(t *testing.T) {
	tagger := New(true)
	stored, err := os.ReadFile("testdata/format2.state")
	if err := cmp.Or(err, tagger.Load(stored)); err != nil {
		t.Fatal(err)
	}
	if spans := tag(t, tagger, "work to Oslo home")[0].Spans; len(spans) != 1 || spans[0].Role != "to" {
		t.Errorf("got %v", spans)
	}
	if id, _ := tagger.model.Vocabulary.id("work"); id == tagger.model.Vocabulary.unknown() {
		t.Error("a rare word is no longer known")
	}
}

func FuzzLoad(f *testing.F) {
	tiny, data := New(true), trips()
	tiny.Shape, tiny.Epochs = Shape{Embedding: 1, Filters: 1, Width: 1, Context: 1, Hidden: 1}, 1
	_, state := train(f, tiny, data)
	f.Add(state)
	f.Fuzz(func(t *testing.T, state []byte) {
		if tagger := New(true); tagger.Load(state) == nil {
			_, _ = tagger.Tag(t.Context(), &data.Batch)
		}
	})
}

// atisLike has the sizes of ATIS: 11 words an utterance from a skewed vocabulary, and 79 labels.
func atisLike(utterances int) *sdk.Training {
	rng := rand.New(rand.NewPCG(1, 1))
	zipf := rand.NewZipf(rng, 1.6, 8, 700)
	examples := make([]nlu.Example, utterances)
	for i := range examples {
		for range 11 {
			n := zipf.Uint64()
			examples[i].Text += fmt.Sprintf("w%c%c ", 'a'+n%26, 'a'+n/26%26)
		}
		examples[i].Spans = []nlu.Span{{Label: nlu.Label{Entity: fmt.Sprint(i % 79)}, End: 3}}
	}
	return &sdk.Training{Batch: featurize(examples...)}
}

func BenchmarkTrainEpoch(b *testing.B) {
	tagger, data := New(true), atisLike(4978)
	tagger.Embedding, tagger.Epochs = 300, 1
	for b.Loop() {
		train(b, tagger, data)
	}
}

func BenchmarkTag1000(b *testing.B) {
	tagger, data := New(true), atisLike(1000)
	tagger.Embedding, tagger.Epochs = 300, 1
	tagger, _ = train(b, tagger, data)
	for b.Loop() {
		_, _ = tagger.Tag(b.Context(), &data.Batch)
	}
}
