package cpm

import (
	"encoding/json"
	"fmt"
	"math"
	"reflect"
	"runtime"
	"slices"
	"strings"
	"testing"

	"github.com/nluhost/nluhost/framework/nlu"
	"github.com/nluhost/nluhost/framework/polytope"
	"github.com/nluhost/nluhost/framework/sdk"
)

// discover runs the plugin with these options, and returns its warnings too.
func discover(t *testing.T, options string, corpus sdk.Corpus, texts ...string) (*nlu.Discovery, string, error) {
	t.Helper()
	d := Plugin().New().(*discovery)
	if err := json.Unmarshal([]byte(options), d); err != nil {
		t.Fatal(err)
	}
	if err := d.Validate(); err != nil {
		return nil, "", err
	}
	examples := make([]nlu.Example, len(texts))
	for i, text := range texts {
		examples[i].Text = text
	}
	warnings := ""
	corpus.Batch, corpus.Reporter = sdk.NewBatch(nlu.Words, examples...), func(e sdk.Event) { warnings += e.Warning }
	found, err := d.Discover(t.Context(), &corpus)
	return found, warnings, err
}

// fourKinds has four ways of speaking, in turn. The first two are alike.
func fourKinds() (texts []string) {
	for i := range 30 {
		for _, kind := range []string{"play some music", "play some radio", "rain today", "call mum"} {
			texts = append(texts, fmt.Sprint(kind, " n", len(texts), strings.Repeat(" please", i%5/4)))
		}
	}
	return texts
}

func vertexWith(t *testing.T, p polytope.Polytope, word string) int {
	t.Helper()
	k := slices.IndexFunc(p.Vertices, func(v polytope.Pattern) bool { return slices.Contains(v.TopWords[:3], word) })
	if k < 0 {
		t.Fatalf("no vertex in %d dimensions has %q: %+v", p.Dims, word, p.Vertices)
	}
	return k
}

func TestVerticesFollowWaysOfSpeaking(t *testing.T) {
	texts := append(fourKinds(), "?!")
	const options = `{"mixes": true, "grouping": "vertices"}`
	found, warnings, err := discover(t, options, sdk.Corpus{Dims: []int{3, 2, 3}}, texts...)
	if err != nil || len(found.Polytopes) != 2 || !strings.Contains(warnings, "1 of 121") {
		t.Fatalf("got %+v, %q, %v", found, warnings, err)
	}
	low, high := found.Polytopes[0], found.Polytopes[1]
	for i, word := range []string{"music", "radio", "rain", "call"} {
		k := vertexWith(t, high, word)
		v := high.Vertices[k]
		if v.Share != 0.25 || found.Groups[k].Size != 30 || found.Assignments[i] != k ||
			!strings.Contains(v.Nearest[0].Text, word) || !strings.Contains(v.Templates[0], word) {
			t.Errorf("%s: vertex %+v, group %+v", word, v, found.Groups[k])
		}
		if parent := vertexWith(t, low, strings.Fields(texts[i])[0]); v.Parent == nil || *v.Parent != parent {
			t.Errorf("%s does not come from vertex %d", word, parent)
		}
	}
	for i, mix := range high.Mixes[:120] {
		sum := float32(0)
		for _, weight := range mix {
			sum += weight
		}
		if slices.Min(mix) < 0 || math.Abs(float64(sum-1)) > 1e-6 || mix[found.Assignments[i]] != slices.Max(mix) {
			t.Fatalf("utterance %d has the mix %v", i, mix)
		}
	}
	if found.Assignments[120] != nlu.NoGroup || len(high.Mixes[120]) != 0 {
		t.Error("the utterance without words has a group or a mix")
	}
	if p := found.Picture; len(p.Points) != 120 || len(p.Simplex) != 3 || len(p.Hull) < 3 {
		t.Errorf("the picture is %+v", p)
	}
}

func TestNumberOfGroupsIsKept(t *testing.T) {
	for _, groups := range []int{1, 2, 4, 12} {
		found, _, err := discover(t, `{}`, sdk.Corpus{Groups: groups}, fourKinds()...)
		if err != nil || len(found.Groups) != groups {
			t.Errorf("%d groups: got %+v, %v", groups, found, err)
		}
	}
}

func TestSmallCorpusGetsFewerDimensions(t *testing.T) {
	for _, kind := range []string{kindSimplex, kindHull} {
		for _, texts := range [][]string{{"yes", "no", "Yes!"}, {"yes", "no", "maybe so"}, {"a", "b", "c", "d", "a b"}} {
			found, warnings, err := discover(t, `{"polytope": "`+kind+`", "dims": [5, 6]}`, sdk.Corpus{}, texts...)
			if err != nil || len(found.Polytopes) != 1 || !strings.Contains(warnings, "instead of 6") {
				t.Fatalf("%s of %q: got %+v, %q, %v", kind, texts, found, warnings, err)
			}
			for _, v := range found.Polytopes[0].Vertices {
				if v.Nearest[0].Distance > 1e-6 || len(v.TopWords) != len(strings.Fields(v.Nearest[0].Text)) {
					t.Errorf("%s of %q: a vertex is no utterance: %+v", kind, texts, v)
				}
			}
		}
	}
}

func TestRefusalsNameTheCause(t *testing.T) {
	for _, c := range []struct {
		options string
		corpus  sdk.Corpus
		texts   []string
		want    string
	}{
		{`{}`, sdk.Corpus{}, []string{"", "..."}, "no utterance has a word"},
		{`{}`, sdk.Corpus{}, []string{"a b", "b a", "A B"}, "the same words"},
		{`{}`, sdk.Corpus{Dims: []int{201}}, nil, "from 1 to 200 dimensions"},
		{`{}`, sdk.Corpus{Groups: 5000}, nil, "groups, not 5000"},
		{`{"polytope": "hull", "dims": [7]}`, sdk.Corpus{}, nil, "dims: a hull can have from 1 to 6"},
		{`{"polytope": "hull", "mixes": true}`, sdk.Corpus{}, nil, "mixes: only a simplex"},
		{`{"dims": [200], "mixes": true}`, sdk.Corpus{}, make([]string, 200_000), "the limit is"},
	} {
		if _, _, err := discover(t, c.options, c.corpus, c.texts...); err == nil || !strings.Contains(err.Error(), c.want) {
			t.Errorf("got %v, want %q", err, c.want)
		}
	}
}

func TestThreadsMakeNoDifference(t *testing.T) {
	defer runtime.GOMAXPROCS(runtime.GOMAXPROCS(1))
	one, _, err := discover(t, `{"dims": [2, 5, 8, 11]}`, sdk.Corpus{}, fourKinds()...)
	runtime.GOMAXPROCS(4)
	four, _, _ := discover(t, `{"dims": [2, 5, 8, 11]}`, sdk.Corpus{}, fourKinds()...)
	if err != nil || !reflect.DeepEqual(one, four) {
		t.Errorf("the results differ, or %v", err)
	}
}

func TestTFIDFKeepsGreetingsFromTakingTheVertices(t *testing.T) {
	var texts []string
	for i := range 12 {
		texts = append(texts, fmt.Sprint("please play me some music n", i),
			fmt.Sprint("will it rain here today n", 20+i), fmt.Sprint("call my dear old mum n", 40+i))
	}
	texts = append(texts, slices.Repeat([]string{"hi", "bye"}, 4)...)
	for weighting, want := range map[string]bool{"sum": true, "tfidf": false} {
		found, _, err := discover(t, `{"weighting": "`+weighting+`", "dims": [2]}`, sdk.Corpus{}, texts...)
		if err != nil {
			t.Fatal(err)
		}
		isGreeting := func(v polytope.Pattern) bool { return v.Nearest[0].Text == "hi" }
		if got := slices.ContainsFunc(found.Polytopes[0].Vertices, isGreeting); got != want {
			t.Errorf("%s: %+v", weighting, found.Polytopes[0].Vertices)
		}
	}
}
