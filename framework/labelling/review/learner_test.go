package review

import (
	"math"
	"slices"
	"testing"

	"pgregory.net/rapid"

	"github.com/nluhost/nluhost/framework/nlu"
)

func TestPredictionsAreThoseOfAFitWithoutTheLabel(t *testing.T) {
	initial, model := start(unlabelled())
	for i := range initial.marks {
		initial.corpus.utterances[i].heldOut = false
	}
	model.priors[0] = []nlu.Intent{{Name: "hotel", Confidence: 0.9}}
	initial.corpus.known = []string{"hotel"}
	rapid.Check(t, func(t *rapid.T) {
		chosen := rapid.SliceOfNDistinct(rapid.IntRange(0, len(initial.marks)-1), 2, 12, rapid.ID).Draw(t, "labelled")
		texts := initial.corpus.texts(chosen)
		with := model.predict(initial.after(1, judge(texts...)))[chosen[0]]
		without := model.predict(initial.after(1, judge(texts[1:]...)))[chosen[0]]
		if math.Abs(float64(with.best().Score-without.best().Score)) > 0.01 ||
			without.margin() > 0.01 && with.best().Intent != without.best().Intent {
			t.Fatalf("left out in closed form it gets %v, and in fact %v", with.guesses, without.guesses)
		}
	})
}

func TestTheQueueTurnsToWhatNoLabelExplains(t *testing.T) {
	s, model := start(unlabelled())
	var known []string
	for _, example := range labelled() {
		if example.Intent != "weather" && example.Text[len(example.Text)-1] != 'a' {
			known = append(known, example.Text)
		}
	}
	f := model.fit(s.after(1, judge(known...)))
	if first := s.marks[f.queue[0]].Text; truthOf(first) != "weather" {
		t.Errorf("the queue starts with %q", first)
	}
	want := slices.DeleteFunc(f.state.where((*mark).askable), func(i int) bool { return s.corpus.utterances[i].heldOut })
	if !slices.Equal(slices.Sorted(slices.Values(f.queue)), want) {
		t.Errorf("the queue has %v, want each of %v once", f.queue, want)
	}
}

func TestAccuracyCountsOnlyTheRandomSample(t *testing.T) {
	s, model := start(unlabelled())
	texts := s.corpus.texts(s.corpus.draws)
	if q := model.fit(s.after(1, judge(texts[1:]...))).quality; q.Sample != 0 || q.Low != 0 || q.High != 1 {
		t.Errorf("with the first draw unjudged, got %+v", q)
	}
	d := judge(slices.Concat(texts[:10], texts[11:])...)
	d.Labels[3].Intent, d.Labels[4] = "unheard_of", Label{Text: texts[4], Discard: true}
	if q := model.fit(s.after(1, d)).quality; q.Sample != 9 || q.Right != 8 || q.Coverage != 1 {
		t.Errorf("got %+v, want 8 of 9", q)
	}
}

func TestWilson(t *testing.T) {
	if low, high := wilson(81, 263); math.Abs(low-0.2553) > 1e-4 || math.Abs(high-0.3662) > 1e-4 {
		t.Errorf("got %v to %v", low, high)
	}
}

func TestDoubtsFindWrongLabelsUntilTheyHaveHadASecondLook(t *testing.T) {
	data := &nlu.Dataset{Examples: append(labelled(),
		nlu.Example{Text: "Fly to Oslo", Intent: "hotel"}, nlu.Example{Text: "a hotel by the sea", Intent: "lone"})}
	data.Examples[20].Intent = "weather"
	s, model := start(data)
	want := []string{"fly to Oslo", data.Examples[20].Text}
	if got := s.corpus.texts(model.fit(s).doubts(s)); !slices.Equal(got, want) {
		t.Fatalf("got %q, want %q", got, want)
	}
	d := judge(want...)
	d.Labels[1].Intent = "weather"
	s = s.after(1, d)
	f := model.fit(s)
	if got := f.doubts(s); len(got) > 0 {
		t.Errorf("still doubts %q", s.corpus.texts(got))
	}
	out := written(data, f)
	if out["Fly to Oslo"] != "" || out["fly to Oslo"] != "person flight" || out["fly to Rome"] != "data flight" {
		t.Errorf("wrote %v", out)
	}
}
