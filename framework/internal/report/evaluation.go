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
	Chart     *Figure
	Cutoffs   []score.Cutoff
	// Now is what the model's own thresholds do.
	Now      score.Cutoff
	Filters  filters
	Sections []labelSection
	Errors   []mistake
}

type headline struct {
	Title string
	Value float64
}

// labelSection is what the page says of the intents, or of the slots.
type labelSection struct {
	ID, Title string
	// Filter is the ID of the filter for all its errors, and that of a row the ID for its own. Without errors it is empty.
	Filter string
	Labels []labelRow
	Pairs  []pairRow
}

type labelRow struct {
	Name, Filter string
	score.Counts
}

// pair is a wanted label and the one that was predicted in its place. Either may be empty, for none.
type pair struct{ Wanted, Got string }

type pairRow struct {
	pair
	Count  int
	Filter string
}

// mistake is an example that the model got wrong, with its text cut at the wanted and the found spans.
type mistake struct {
	Source        nlu.Source
	Intent, Guess string
	Confidence    float64
	WrongIntent   bool
	FellBack      bool
	Wanted, Got   []piece
	Filters       []string
}

type piece struct {
	Text, Label string
	Wrong       bool
}

// WriteEvaluation writes the page of a model's scores and errors.
func WriteEvaluation(w io.Writer, title string, e *score.Evaluation) error {
	examples, frames := e.Scored()
	page := evaluationPage{Evaluation: e, Filters: filters{byTitle: map[string]*filter{}}}
	for _, m := range []score.Metric{
		score.SentenceAccuracy, score.SentencesAfterFallback, score.IntentAccuracy, score.FallbackRate,
		score.SlotF1, score.SlotPrecision, score.SlotRecall,
	} {
		if m.Measurable(page.Tally) {
			page.Headlines = append(page.Headlines, headline{m.Title(), m.Of(page.Tally)})
		}
	}
	if curve, now := score.Coverage(examples, frames); len(curve) > 0 {
		page.Chart, page.Now = new(coverageChart(curve, now)), now
		for _, threshold := range []float64{0, 0.1, 0.2, 0.3, 0.4, 0.5, 0.6, 0.7, 0.8, 0.9, 0.95, 0.99} {
			page.Cutoffs = append(page.Cutoffs, curve.At(threshold))
		}
	}
	mistakes, ranks := score.Mistakes(examples, frames), score.RanksIntents(frames)
	intents, slots := map[pair]int{}, map[pair]int{}
	for _, wrong := range mistakes {
		if wrong.WrongIntent {
			intents[pair{wrong.Example.Intent, wrong.Guess}]++
		}
		for _, p := range slotPairs(wrong.Verdict) {
			slots[p]++
		}
	}
	page.addSection(labelSection{ID: "intents", Title: "Intents"}, "intent", wrongIntents, page.Intents.Labels, intents)
	page.addSection(labelSection{ID: "slots", Title: "Slots"}, "slot", wrongSlots, page.Slots.Labels, slots)
	for _, wrong := range mistakes {
		m := mistakeOf(wrong, ranks)
		m.Filters = page.Filters.count(wrong)
		page.Errors = append(page.Errors, m)
	}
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

// slotPairs pairs each missed span with a spurious one that overlaps it, if there is one.
func slotPairs(v score.Verdict) (pairs []pair) {
	for _, missed := range v.Missed {
		p := pair{Wanted: missed.String()}
		if i := slices.IndexFunc(v.Spurious, missed.Overlaps); i >= 0 {
			p.Got = v.Spurious[i].String()
		}
		pairs = append(pairs, p)
	}
	for _, spurious := range v.Spurious {
		if !slices.ContainsFunc(v.Missed, spurious.Overlaps) {
			pairs = append(pairs, pair{Got: spurious.String()})
		}
	}
	return pairs
}

// addSection fills in and adds the section on one kind of label. The filter of all its errors has the title all.
func (p *evaluationPage) addSection(
	s labelSection, kind, all string, labels map[string]score.Counts, pairs map[pair]int,
) {
	if len(labels) == 0 {
		return
	}
	confused := map[string]bool{}
	for labels := range pairs {
		confused[labels.Wanted], confused[labels.Got], s.Filter = true, true, p.Filters.link(all)
	}
	for _, name := range slices.Sorted(maps.Keys(labels)) {
		row := labelRow{Name: name, Counts: labels[name]}
		if confused[name] {
			row.Filter = p.Filters.link(labelTitle(kind, name))
		}
		s.Labels = append(s.Labels, row)
	}
	errors := func(r labelRow) int { return r.Support + r.Found - 2*r.Correct }
	slices.SortStableFunc(s.Labels, func(a, b labelRow) int { return errors(b) - errors(a) })
	for labels, n := range pairs {
		s.Pairs = append(s.Pairs, pairRow{pair: labels, Count: n})
	}
	slices.SortFunc(s.Pairs, func(a, b pairRow) int {
		return cmp.Or(b.Count-a.Count, cmp.Compare(a.Wanted, b.Wanted), cmp.Compare(a.Got, b.Got))
	})
	s.Pairs = s.Pairs[:min(len(s.Pairs), mostPairs)]
	for i, row := range s.Pairs {
		s.Pairs[i].Filter = p.Filters.link(pairTitle(kind, row.pair))
	}
	p.Sections = append(p.Sections, s)
}
