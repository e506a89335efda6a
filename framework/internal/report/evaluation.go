package report

import (
	"cmp"
	"io"
	"maps"
	"slices"

	"github.com/nluhost/nluhost/framework/internal/score"
	"github.com/nluhost/nluhost/framework/nlu"
)

// mostPairs is how many of the most confused pairs are listed.
const mostPairs = 12

type evaluationPage struct {
	*score.Evaluation
	Headlines []headline
	Chart     *Drawing
	Cutoffs   []score.Cutoff
	Sections  []labelSection
	Errors    []mistake
}

type headline struct {
	Title string
	Value float64
}

// labelSection is what the page says of the intents, or of the slots.
type labelSection struct {
	ID, Title string
	Labels    []labelRow
	Pairs     []pairRow
}

type labelRow struct {
	Name string
	score.Counts
}

// pair is a wanted label and the one that was predicted in its place. Either may be empty, for none.
type pair struct{ Wanted, Got string }

type pairRow struct {
	pair
	Count int
}

// mistake is an example that the model got wrong, with its text cut at the wanted and the found spans.
type mistake struct {
	Source        nlu.Source
	Intent, Guess string
	Confidence    float64
	WrongIntent   bool
	FellBack      bool
	Wanted, Got   []piece
}

type piece struct {
	Text, Label string
	Wrong       bool
}

// WriteEvaluation writes the page of a model's scores and errors.
func WriteEvaluation(w io.Writer, title string, e *score.Evaluation) error {
	examples, frames := e.Scored()
	page := evaluationPage{Evaluation: e}
	for _, m := range []score.Metric{
		score.SentenceAccuracy, score.SentencesAfterFallback, score.IntentAccuracy, score.FallbackRate,
		score.SlotF1, score.SlotPrecision, score.SlotRecall,
	} {
		if m.Measurable(page.Tally) {
			page.Headlines = append(page.Headlines, headline{m.Title(), m.Of(page.Tally)})
		}
	}
	if curve, now := score.Coverage(examples, frames); len(curve) > 0 {
		page.Chart = new(coverageChart(curve, now))
		for _, threshold := range []float64{0, 0.1, 0.2, 0.3, 0.4, 0.5, 0.6, 0.7, 0.8, 0.9, 0.95, 0.99} {
			page.Cutoffs = append(page.Cutoffs, curve.At(threshold))
		}
	}
	intentPairs, slotPairs, ranks := map[pair]int{}, map[pair]int{}, score.RanksIntents(frames)
	for _, wrong := range score.Mistakes(examples, frames) {
		page.Errors = append(page.Errors, mistakeOf(wrong, ranks))
		if wrong.WrongIntent {
			intentPairs[pair{wrong.Example.Intent, wrong.Guess}]++
		}
		countSlotPairs(slotPairs, wrong.Verdict)
	}
	page.addSection("intents", "Intents", page.Intents.Labels, intentPairs)
	page.addSection("slots", "Slots", page.Slots.Labels, slotPairs)
	return writePage(w, "evaluation.html", title, page)
}

func mistakeOf(v score.Mistake, ranks bool) mistake {
	example, frame := v.Example, v.Frame
	m := mistake{
		Source: example.Source, FellBack: frame.Intent.Name == nlu.Fallback,
		Wanted: pieces(example.Text, example.Spans, v.Missed), Got: pieces(example.Text, score.SpansOf(frame), v.Spurious),
	}
	if ranks && example.Intent != "" {
		m.Intent, m.Guess, m.WrongIntent = example.Intent, v.Guess, v.WrongIntent
	}
	if len(frame.Ranking) > 0 {
		m.Confidence = frame.Ranking[0].Confidence
	}
	return m
}

// pieces cuts a text at its spans. A span that overlaps an earlier one repeats the words that they share.
func pieces(text string, spans, wrong []nlu.Span) []piece {
	var all []piece
	done := 0
	byStart := func(a, b nlu.Span) int { return a.Start - b.Start }
	for _, span := range slices.SortedStableFunc(slices.Values(spans), byStart) {
		if span.Start > done {
			all = append(all, piece{Text: nlu.Slice(text, done, span.Start)})
		}
		all = append(all, piece{nlu.Slice(text, span.Start, span.End), span.String(), score.IndexOf(wrong, span) >= 0})
		done = max(done, span.End)
	}
	return append(all, piece{Text: nlu.Slice(text, done, len(text))})
}

// countSlotPairs pairs each missed span with a spurious one that overlaps it, if there is one.
func countSlotPairs(pairs map[pair]int, v score.Verdict) {
	for _, missed := range v.Missed {
		p := pair{Wanted: missed.String()}
		if i := slices.IndexFunc(v.Spurious, missed.Overlaps); i >= 0 {
			p.Got = v.Spurious[i].String()
		}
		pairs[p]++
	}
	for _, spurious := range v.Spurious {
		if !slices.ContainsFunc(v.Missed, spurious.Overlaps) {
			pairs[pair{Got: spurious.String()}]++
		}
	}
}

func (p *evaluationPage) addSection(id, title string, labels map[string]score.Counts, pairs map[pair]int) {
	if len(labels) == 0 {
		return
	}
	s := labelSection{ID: id, Title: title}
	for _, name := range slices.Sorted(maps.Keys(labels)) {
		s.Labels = append(s.Labels, labelRow{name, labels[name]})
	}
	errors := func(r labelRow) int { return r.Support + r.Found - 2*r.Correct }
	slices.SortStableFunc(s.Labels, func(a, b labelRow) int { return errors(b) - errors(a) })
	for labels, n := range pairs {
		s.Pairs = append(s.Pairs, pairRow{labels, n})
	}
	slices.SortFunc(s.Pairs, func(a, b pairRow) int {
		return cmp.Or(b.Count-a.Count, cmp.Compare(a.Wanted, b.Wanted), cmp.Compare(a.Got, b.Got))
	})
	s.Pairs = s.Pairs[:min(len(s.Pairs), mostPairs)]
	p.Sections = append(p.Sections, s)
}
