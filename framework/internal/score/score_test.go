package score

import (
	"encoding/json"
	"fmt"
	"math"
	"os"
	"path/filepath"
	"reflect"
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"github.com/nluhost/nluhost/framework/nlu"
)

// tagged makes an example and a frame from two rows of BIO tags.
func tagged(gold, predicted []string) (nlu.Example, nlu.Frame) {
	text := strings.Repeat("w ", len(gold))
	tokens := nlu.Spaces.Split(text)
	spans := func(names []string) []nlu.Span {
		tags := make([]nlu.Tag, len(names))
		for i, name := range names {
			tags[i], _ = nlu.ParseTag(name)
		}
		return nlu.Spans(tokens, tags)
	}
	frame := nlu.Frame{Text: text, Tokens: tokens}
	for _, span := range spans(predicted) {
		frame.Slots = append(frame.Slots, nlu.Slot{Span: span})
	}
	return nlu.Example{Text: text, Spans: spans(gold)}, frame
}

// guessed makes a frame as the host does at a threshold.
func guessed(intent string, confidence, threshold float64) nlu.Frame {
	frame := nlu.Frame{Ranking: []nlu.Intent{{Name: intent, Confidence: confidence}}}
	frame.Intent = frame.Ranking[0]
	if confidence < threshold {
		frame.Intent = nlu.Intent{Name: nlu.Fallback, Confidence: threshold}
	}
	return frame
}

func TestInsideTagOpensASpan(t *testing.T) {
	example, frame := tagged([]string{"O", "B-dish", "I-dish"}, []string{"O", "I-dish", "I-dish"})
	s := Of([]nlu.Example{example}, []nlu.Frame{frame})
	if s.Slots.Correct != 1 || s.Slots.F1 != 1 || !strings.Contains(s.Slots.Scheme, "conlleval") {
		t.Errorf("got %+v", s.Slots)
	}
}

func TestMatchesConlleval(t *testing.T) {
	content, err := os.ReadFile(filepath.Join(os.Getenv("NLUHOST_DATA"), "conlleval", "output.txt"))
	if err != nil {
		unavailable := t.Skipf
		if os.Getenv("CI") != "" {
			unavailable = t.Fatalf
		}
		unavailable("needs conlleval/output.txt: set NLUHOST_DATA to a folder, and fill it with .ci/fetch-data")
	}
	var examples []nlu.Example
	var frames []nlu.Frame
	var gold, predicted []string
	for line := range strings.Lines(string(content) + "\n\n") {
		if fields := strings.Fields(line); len(fields) == 4 {
			gold, predicted = append(gold, fields[2]), append(predicted, fields[3])
		} else if len(gold) > 0 {
			example, frame := tagged(gold, predicted)
			examples, frames, gold, predicted = append(examples, example), append(frames, frame), nil, nil
		}
	}
	s := Of(examples, frames)
	show := func(c Counts) string {
		return fmt.Sprintf("%.2f %.2f %.2f %d", 100*c.Precision, 100*c.Recall, 100*c.F1, c.Found)
	}
	got := map[string]string{"": show(s.Slots.Counts)}
	for label, counts := range s.Slots.Labels {
		got[label] = show(counts)
	}
	// The figures of conlleval/result.txt.
	want := map[string]string{
		"": "68.83 80.83 74.35 539", "ADJP": "0.00 0.00 0.00 1", "ADVP": "45.45 62.50 52.63 11",
		"NP": "64.98 78.63 71.16 317",
		"PP": "83.18 98.89 90.36 107", "SBAR": "66.67 33.33 44.44 3", "VP": "69.00 79.31 73.80 100",
	}
	if !reflect.DeepEqual(got, want) || s.Slots.Support != 459 || s.Slots.Correct != 371 || s.Tally.Tokens != 961 {
		t.Errorf("got %v and %+v, want %v", got, s.Tally, want)
	}
}

func TestAccuracyIsBeforeFallback(t *testing.T) {
	var frames []nlu.Frame
	for _, confidence := range []float64{0.5, 0.6, 0.79, 0.8, 0.9, 0.9, 0.9, 1, 1, 1} {
		frames = append(frames, guessed("greet", confidence, 0.8))
	}
	s := Of(slices.Repeat([]nlu.Example{{Intent: "greet"}}, 10), frames).Intents
	if s.Accuracy != 1 || s.FallbackRate != 0.3 || s.AccuracyAfterFallback != 0.7 {
		t.Errorf("got %+v", s)
	}
}

func TestGuessFollowsTheExamplesLabel(t *testing.T) {
	faq := guessed("faq", 0.9, 0.3)
	faq.Retrieval = &nlu.Retrieval{Choices: []nlu.Choice{{Intent: "faq", Ranking: []nlu.Intent{{Name: "faq/hours"}}}}}
	for _, c := range []struct {
		wanted, guess string
		frame         nlu.Frame
	}{
		{"faq", "faq", faq},
		{"faq/prices", "faq/hours", faq},
		{nlu.Fallback, nlu.Fallback, guessed("greet", 0.1, 0.3)},
		{nlu.Fallback, "greet", guessed("greet", 0.9, 0.3)},
		{"greet", "", nlu.Frame{}},
	} {
		if got := Judge(&nlu.Example{Intent: c.wanted}, &c.frame).Guess; got != c.guess {
			t.Errorf("wanting %s: the guess is %q, not %q", c.wanted, got, c.guess)
		}
	}
}

func TestRoleAndGroupMustMatch(t *testing.T) {
	for _, label := range []nlu.Label{
		{Entity: "city"}, {Entity: "city", Role: "from"}, {Entity: "city", Role: "to", Group: "1"},
	} {
		example := nlu.Example{Spans: []nlu.Span{{Label: nlu.Label{Entity: "city", Role: "to"}, End: 4}}}
		frame := nlu.Frame{Slots: []nlu.Slot{{Span: nlu.Span{Label: label, End: 4}}}}
		if v := Judge(&example, &frame); len(v.Missed) != 1 || len(v.Spurious) != 1 {
			t.Errorf("%s counts as city:to", label)
		}
	}
}

// chunks lists spans straight from the tags, by the definition in conlleval's manual.
func chunks(tags []string) map[string]bool {
	found := map[string]bool{}
	for start, tag := range tags {
		if tag == "O" || tag[0] == 'I' && start > 0 && tags[start-1][1:] == tag[1:] {
			continue
		}
		end := start + 1
		for end < len(tags) && tags[end] == "I"+tag[1:] {
			end++
		}
		found[fmt.Sprint(tag[2:], start, end)] = true
	}
	return found
}

type randomTest struct {
	examples []nlu.Example
	frames   []nlu.Frame
	// chunks is what the plain definition counts.
	chunks Counts
}

func drawTest(t *rapid.T, threshold float64) (r randomTest) {
	tag := rapid.SampledFrom([]string{"O", "O", "B-a", "I-a", "B-b", "I-b"})
	for range rapid.IntRange(0, 12).Draw(t, "examples") {
		n := rapid.IntRange(0, 6).Draw(t, "tokens")
		gold, predicted := rapid.SliceOfN(tag, n, n).Draw(t, "gold"), rapid.SliceOfN(tag, n, n).Draw(t, "predicted")
		example, frame := tagged(gold, predicted)
		example.Intent = rapid.SampledFrom([]string{"x", "y", "z", "", nlu.Fallback}).Draw(t, "intent")
		guess := guessed(rapid.SampledFrom([]string{"x", "y"}).Draw(t, "guess"),
			float64(rapid.IntRange(0, 10).Draw(t, "tenths"))/10, threshold)
		frame.Intent, frame.Ranking = guess.Intent, guess.Ranking
		r.examples, r.frames = append(r.examples, example), append(r.frames, frame)
		wanted, found := chunks(gold), chunks(predicted)
		r.chunks = r.chunks.Plus(len(wanted), len(found), 0)
		for chunk := range found {
			r.chunks = r.chunks.Plus(0, 0, count(wanted[chunk]))
		}
	}
	return r
}

func TestScoresAgreeWithTheDefinition(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		r := drawTest(t, 0.3)
		s := Of(r.examples, r.frames)
		var slots, intents Counts
		for _, c := range s.Slots.Labels {
			slots = slots.Plus(c.Support, c.Found, c.Correct)
		}
		for _, c := range s.Intents.Labels {
			intents = intents.Plus(c.Support, c.Found, c.Correct)
		}
		if s.Slots.Counts != r.chunks || slots != r.chunks {
			t.Fatalf("overall %+v and by label %+v, want %+v", s.Slots.Counts, slots, r.chunks)
		}
		if intents.Recall != s.Intents.Accuracy || s.Intents.AccuracyAfterFallback > s.Intents.Accuracy {
			t.Fatalf("by label %+v, overall %+v", intents, s.Intents)
		}
		if p, r := s.Slots.Precision, s.Slots.Recall; math.Abs(s.Slots.F1*(p+r)-2*p*r) > 1e-12 {
			t.Fatalf("F1 is not the harmonic mean: %+v", s.Slots.Counts)
		}
	})
}

func TestEveryMetricIsAtItsPathInTheJSON(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		r := drawTest(t, 0.3)
		s := Of(r.examples, r.frames)
		text, err := json.Marshal(s)
		if err != nil {
			t.Fatal(err)
		}
		for _, metric := range Metrics() {
			var value any
			if err := json.Unmarshal(text, &value); err != nil {
				t.Fatal(err)
			}
			for key := range strings.SplitSeq(string(metric), ".") {
				value = value.(map[string]any)[key]
			}
			if got := metric.Of(s.Tally); value != got || got < 0 || got > 1 || metric.Title() == "" {
				t.Fatalf("%s is %v, but %v in the JSON", metric, got, value)
			}
		}
	})
}

func TestTalliesAddUpInAnyOrder(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		r := drawTest(t, 0.3)
		cut := rapid.IntRange(0, len(r.examples)).Draw(t, "cut")
		parts := Of(r.examples[cut:], r.frames[cut:]).Tally
		parts.Add(Of(r.examples[:cut], r.frames[:cut]).Tally)
		whole := Of(r.examples, r.frames)
		slices.Reverse(r.examples)
		slices.Reverse(r.frames)
		if reversed := Of(r.examples, r.frames); parts != whole.Tally || !reflect.DeepEqual(whole, reversed) {
			t.Fatalf("whole %+v, parts %+v, reversed %+v", whole, parts, reversed)
		}
	})
}

func TestCoverageForetellsAnyThreshold(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		r := drawTest(t, 0.3)
		curve, _ := Coverage(r.examples, r.frames)
		threshold := float64(rapid.IntRange(0, 10).Draw(t, "threshold")) / 10
		for i, frame := range r.frames {
			r.frames[i] = guessed(frame.Ranking[0].Name, frame.Ranking[0].Confidence, threshold)
		}
		_, retrained := Coverage(r.examples, r.frames)
		retrained.Threshold = threshold
		if curve.At(threshold) != retrained {
			t.Fatalf("foretold %+v, got %+v", curve.At(threshold), retrained)
		}
	})
}

func TestCoverageKeepsRefusalsThatNoThresholdCaused(t *testing.T) {
	refused := guessed("greet", 0.6, 0)
	refused.Intent = nlu.Intent{Name: nlu.Fallback, Confidence: 0.3}
	examples := []nlu.Example{{Intent: "greet"}, {Intent: "greet"}, {Intent: "bye"}, {Intent: "bye"}}
	curve, now := Coverage(examples,
		[]nlu.Frame{refused, guessed("greet", 0.9, 0.3), guessed("greet", 0.2, 0.3), guessed("greet", 0.5, 0.3)})
	if now != (Cutoff{0, 2, 1, 0.5, 0.5}) || curve.At(0).Answered != 3 || curve.At(0.9) != (Cutoff{0.9, 1, 0, 0.25, 1}) {
		t.Errorf("now %+v, curve %+v", now, curve)
	}
}

func BenchmarkOf(b *testing.B) {
	example, frame := tagged(strings.Fields("O O O B-a I-a O B-b O O B-a"), strings.Fields("O O O B-a I-a O B-a O O B-a"))
	examples, frames := slices.Repeat([]nlu.Example{example}, 1000), slices.Repeat([]nlu.Frame{frame}, 1000)
	for b.Loop() {
		Of(examples, frames)
	}
}
