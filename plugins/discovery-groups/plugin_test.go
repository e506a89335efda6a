package grouping

import (
	"context"
	"errors"
	"fmt"
	"math/rand/v2"
	"reflect"
	"runtime"
	"slices"
	"testing"

	"pgregory.net/rapid"

	"github.com/nluhost/nluhost/framework/nlu"
	"github.com/nluhost/nluhost/framework/sdk"
)

// corpusOf gives texts these vectors, which lie end to end.
func corpusOf(texts []string, vectors []float32) *sdk.Corpus {
	examples := make([]nlu.Example, len(texts))
	for i, text := range texts {
		examples[i].Text = text
	}
	corpus := &sdk.Corpus{Job: sdk.Job{Tokenizer: nlu.Words}, Batch: sdk.NewBatch(nlu.Words, examples...)}
	if len(vectors) > 0 {
		corpus.Features = []sdk.Features{{VectorWidth: len(vectors) / len(texts), Vectors: vectors}}
	}
	return corpus
}

// planted gives utterance i a vector near that of topic i%topics, and words that say nothing of it.
func planted(n, topics, width int) *sdk.Corpus {
	random := rand.New(rand.NewPCG(1, 1))
	centres, vectors, texts := make([]float32, topics*width), make([]float32, n*width), make([]string, n)
	for k := range centres {
		centres[k] = random.Float32() - 0.5
	}
	for i := range texts {
		for range 6 {
			texts[i] += fmt.Sprintf("w%c%c ", 'a'+random.IntN(26), 'a'+random.IntN(26))
		}
		for k, centre := range centres[i%topics*width:][:width] {
			vectors[i*width+k] = 2 + centre + 0.6*(random.Float32()-0.5)
		}
	}
	return corpusOf(texts, vectors)
}

// strays counts the utterances that are not in the group of their topic's first, or in that of another's.
func strays(found *nlu.Discovery, topics int) (n int) {
	for i, g := range found.Assignments {
		if slices.Index(found.Assignments[:topics], g) != i%topics {
			n++
		}
	}
	return n
}

func discover(t testing.TB, corpus *sdk.Corpus) *nlu.Discovery {
	t.Helper()
	found, err := (&discovery{}).Discover(t.Context(), corpus)
	if err != nil {
		t.Fatal(err)
	}
	return found
}

func TestVectorsPartWhatWordsCannot(t *testing.T) {
	for _, asked := range []int{0, 8} {
		corpus := planted(800, 8, 48)
		corpus.Groups = asked
		found := discover(t, corpus)
		if len(found.Groups) != 8 || strays(found, 8) > 0 {
			t.Errorf("asked for %d: got %d groups, with %d strays", asked, len(found.Groups), strays(found, 8))
		}
		if tightness := found.Groups[0].Tightness; tightness < 0.6 || tightness > 0.8 {
			t.Errorf("the noise leaves a cosine of about 0.7, and the tightness is %g", tightness)
		}
	}
}

func TestTheResultIsTheSameOnAnyNumberOfThreads(t *testing.T) {
	want := discover(t, planted(1500, 40, 16))
	defer runtime.GOMAXPROCS(runtime.GOMAXPROCS(1))
	if !reflect.DeepEqual(discover(t, planted(1500, 40, 16)), want) {
		t.Error("one thread gave another result")
	}
}

func TestUtterancesBeyondTheSampleAreAssigned(t *testing.T) {
	corpus := planted(22_000, 4, 16)
	corpus.Groups = 4
	if n := strays(discover(t, corpus), 4); n > 10 {
		t.Errorf("%d utterances strayed", n)
	}
}

func TestFillerAndLeftoversSaySo(t *testing.T) {
	texts := []string{"ok", "No idea.", "thanks a lot!", "ok", "hmm", "zebra xylophone", "quartz", "?!"}
	for i := range 60 {
		texts = append(texts, fmt.Sprint("block my card ", i), fmt.Sprint("no parcel came, order ", i))
	}
	found := discover(t, corpusOf(texts, nil))
	var kinds []nlu.GroupKind
	for _, g := range slices.Concat(found.Assignments[:7], found.Assignments[8:10]) {
		kinds = append(kinds, found.Groups[g].Kind)
	}
	want := append(slices.Repeat([]nlu.GroupKind{nlu.Filler}, 5), nlu.Leftovers, nlu.Leftovers, "", "")
	if !slices.Equal(kinds, want) || found.Assignments[7] != nlu.NoGroup {
		t.Errorf("got the kinds %q, of %+v", kinds, found.Groups)
	}
}

func TestAnyCorpusGetsSoundGroups(t *testing.T) {
	text := rapid.SampledFrom([]string{"a", "fly", "fly home", "rain", "rain Oslo", "7", "ok", "?", "天气", "no rain"})
	rapid.Check(t, func(t *rapid.T) {
		texts := append(rapid.SliceOfN(text, 0, 40).Draw(t, "texts"), "fly")
		numbers := len(texts) * rapid.IntRange(0, 3).Draw(t, "width")
		values := rapid.SampledFrom([]float32{0, 1, -1, 1e-30, 1e30})
		corpus := corpusOf(texts, rapid.SliceOfN(values, numbers, numbers).Draw(t, "vectors"))
		corpus.Groups = rapid.IntRange(0, 12).Draw(t, "groups")
		found, err := (&discovery{}).Discover(t.Context(), corpus)
		if err != nil {
			t.Fatal(err)
		}
		distinct := slices.DeleteFunc(slices.Compact(slices.Sorted(slices.Values(texts))), nlu.IsPunctuation)
		if corpus.Groups > 0 && len(found.Groups) != min(corpus.Groups, len(distinct)) {
			t.Fatalf("got %d groups of %d distinct utterances", len(found.Groups), len(distinct))
		}
		sizes := make([]int, len(found.Groups))
		for i, g := range found.Assignments {
			if (g == nlu.NoGroup) != (texts[i] == "?") {
				t.Fatalf("%q is in group %d", texts[i], g)
			} else if g != nlu.NoGroup {
				sizes[g]++
			}
		}
		for g, group := range found.Groups {
			inRange := group.Tightness >= 0 && group.Tightness <= 1
			if group.Size != sizes[g] || group.Size == 0 || group.Name == "" || !inRange {
				t.Fatalf("%d utterances are in %+v", sizes[g], group)
			}
		}
	})
}

func TestCancelling(t *testing.T) {
	ctx, cancel := context.WithCancel(t.Context())
	corpus := planted(300, 3, 8)
	corpus.Reporter = func(sdk.Event) { cancel() }
	if _, err := (&discovery{}).Discover(ctx, corpus); !errors.Is(err, context.Canceled) {
		t.Errorf("got %v", err)
	}
}

// BenchmarkMillion groups a million distinct utterances with vectors of an encoder's width. Their words are
// pure noise, which is the worst case for the strays.
func BenchmarkMillion(b *testing.B) {
	const topics = 150
	corpus := planted(1_000_000, topics, 384)
	for b.Loop() {
		found := discover(b, corpus)
		b.ReportMetric(float64(len(found.Groups)), "groups")
		b.ReportMetric(float64(strays(found, topics)), "strays")
	}
}
