package split

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"pgregory.net/rapid"

	"github.com/nluhost/nluhost/framework/internal/dataset/tally"
	"github.com/nluhost/nluhost/framework/nlu"
)

func examplesSized(sizes ...int) []nlu.Example {
	var examples []nlu.Example
	for intent, size := range sizes {
		for i := range size {
			examples = append(examples, nlu.Example{Text: fmt.Sprint("text ", intent, i), Intent: fmt.Sprint(intent)})
		}
	}
	return examples
}

func TestDivideIsStratifiedAndSeeded(t *testing.T) {
	data := &nlu.Dataset{Examples: examplesSized(100, 50, 10, 1), Lookups: []nlu.Lookup{{Name: "l"}}}
	divide := func(seed uint64) map[Name]*nlu.Dataset {
		parts, err := Divide(data, 0.1, 0.2, seed)
		if err != nil {
			t.Fatal(err)
		}
		return parts
	}
	parts := divide(1)
	for split, want := range map[Name]map[string]int{
		Train: {"0": 70, "1": 35, "2": 7, "3": 1}, Dev: {"0": 10, "1": 5, "2": 1}, Test: {"0": 20, "1": 10, "2": 2},
	} {
		intents, _ := tally.Labels(parts[split].Examples)
		equal(t, intents.Counts(), want)
		equal(t, len(parts[split].Lookups) == 1, split == Train)
	}
	equal(t, divide(1), parts)
	if slices.Equal(texts(divide(2)[Test].Examples), texts(parts[Test].Examples)) {
		t.Error("another seed gave the same split")
	}
	if _, err := Divide(&nlu.Dataset{Examples: examplesSized(1, 1)}, 0, 0.2, 1); err == nil {
		t.Error("got an empty test split and no error")
	}
}

func TestFoldsCoverEverythingAndKeepCopiesTogether(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		examples := examplesSized(rapid.SliceOfN(rapid.IntRange(5, 30), 1, 5).Draw(t, "sizes")...)
		copies := rapid.SliceOfN(rapid.SampledFrom(examples), 0, 3).Draw(t, "copies")
		for _, example := range copies {
			examples = append(examples, nlu.Example{Text: strings.ToUpper(example.Text) + " ", Intent: "other"})
		}
		k := rapid.IntRange(2, 5).Draw(t, "k")
		folds, err := Folds(examples, k, rapid.Uint64().Draw(t, "seed"))
		if err != nil {
			t.Fatal(err)
		}
		var tested []nlu.Example
		for _, fold := range folds {
			tested = append(tested, fold.Test...)
			if off := len(fold.Test) - len(examples)/k; len(fold.Train)+len(fold.Test) != len(examples) ||
				max(off, -off) > 1+len(copies) {
				t.Fatalf("a fold has %d and %d of %d", len(fold.Train), len(fold.Test), len(examples))
			}
			for _, example := range fold.Test {
				if slices.ContainsFunc(fold.Train, func(e nlu.Example) bool {
					return nlu.FoldPhrase(e.Text) == nlu.FoldPhrase(example.Text)
				}) {
					t.Fatalf("%q is on both sides", example.Text)
				}
			}
		}
		if !slices.Equal(slices.Sorted(slices.Values(texts(tested))), slices.Sorted(slices.Values(texts(examples)))) {
			t.Fatal("not every example is tested once")
		}
	})
	if _, err := Folds(slices.Repeat(examplesSized(1), 5), 2, 1); err == nil {
		t.Error("made two folds of one text")
	}
}

func equal(t *testing.T, got, want any) {
	t.Helper()
	if diff := cmp.Diff(want, got); diff != "" {
		t.Errorf("(-want +got):\n%s", diff)
	}
}

func texts(examples []nlu.Example) []string {
	var all []string
	for _, e := range examples {
		all = append(all, e.Text)
	}
	return all
}

func TestFillsOfATemplateShareAFold(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		examples := examplesSized(20)
		for range 30 {
			examples = append(examples, nlu.Example{
				Text:     fmt.Sprint("fill ", rapid.IntRange(0, 60).Draw(t, "text")),
				Template: fmt.Sprint(rapid.IntRange(0, 12).Draw(t, "template")),
			})
		}
		folds, err := Folds(examples, 2, rapid.Uint64().Draw(t, "seed"))
		if err != nil {
			t.Skip(err)
		}
		for _, held := range folds[0].Test {
			for _, seen := range folds[0].Train {
				if held.Text == seen.Text || held.Template != "" && held.Template == seen.Template {
					t.Fatalf("%v is held out, and %v is not", held, seen)
				}
			}
		}
	})
}
