package rules

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"slices"
	"unicode"

	"github.com/nluhost/nluhost/framework/nlu"
	"github.com/nluhost/nluhost/framework/sdk"
)

// Train keeps the rules that are named after an entity type.
func (p *plugin) Train(ctx context.Context, data *sdk.Training) (sdk.Trained, error) {
	sources, err := p.sources(data, nil)
	if err != nil {
		return sdk.Trained{}, err
	}
	if sources = slices.DeleteFunc(sources, func(s source) bool { return !s.isEntity }); len(sources) == 0 {
		return sdk.Trained{}, sdk.ErrIdle
	}
	m, err := newMatcher(ctx, data.Tokenizer, sources, p.CaseSensitive)
	if err != nil {
		return sdk.Trained{}, err
	}
	if err := m.findExceptions(ctx, data); err != nil {
		return sdk.Trained{}, err
	}
	state, err := m.pack()
	return sdk.Trained{State: state}, err
}

// findExceptions leaves to the learner the matches that the examples show to be ordinary words,
// like "may" in a list of names: unlabelled at least twice, and more often than labelled.
func (m *matcher) findExceptions(ctx context.Context, data *sdk.Training) error {
	type uses struct{ labelled, plain int }
	counts := make([]map[string]uses, len(m.Rules))
	for i := range counts {
		counts[i] = map[string]uses{}
	}
	s := search{matcher: m}
	for i := range data.Utterances {
		if err := ctx.Err(); err != nil {
			return err
		}
		u := &data.Utterances[i]
		for _, found := range s.choose(u) {
			text := found.folded(u)
			count := counts[found.rule][text]
			if slices.ContainsFunc(u.Spans, found.span().Overlaps) {
				count.labelled++
			} else {
				count.plain++
			}
			counts[found.rule][text] = count
		}
	}
	shown := annotated(data)
	for i := range m.Rules {
		rule := &m.Rules[i]
		if !shown[rule.Name] {
			continue // with no annotations, the lack of one says nothing
		}
		for _, text := range slices.Sorted(maps.Keys(counts[i])) {
			if count := counts[i][text]; count.plain >= 2 && count.plain > count.labelled {
				rule.Except = append(rule.Except, text)
			}
		}
		if n := len(rule.Except); n > 0 {
			data.Warn(fmt.Sprintf("the examples mostly leave %d of the matches of %q unlabelled, such as %q; the learner decides on those, unless you label them",
				n, rule.Name, rule.Except[:min(n, 3)]))
		}
	}
	return nil
}

func (m match) folded(u *sdk.Utterance) string {
	return nlu.FoldPhrase(nlu.Slice(u.Text, m.start, m.end))
}

func (p *plugin) Tag(ctx context.Context, batch *sdk.Batch) ([]sdk.Answer, error) {
	answers := make([]sdk.Answer, len(batch.Utterances))
	s := search{matcher: &p.loaded}
	for i := range batch.Utterances {
		if err := ctx.Err(); err != nil {
			return nil, err
		}
		for _, found := range s.choose(&batch.Utterances[i]) {
			span := found.span()
			span.Entity, span.Confidence, span.Listed = s.Rules[found.rule].Name, 1, true
			answers[i].Spans = append(answers[i].Spans, span)
		}
	}
	return answers, nil
}

// choose returns matches that do not overlap, in order: the longest win, then the earliest.
func (s *search) choose(u *sdk.Utterance) []match {
	matches := slices.DeleteFunc(s.find(u), func(m match) bool {
		if except := s.Rules[m.rule].Except; len(except) > 0 {
			if _, found := slices.BinarySearch(except, m.folded(u)); found {
				return true
			}
		}
		return len(s.patterns) > 0 && (s.splitsRun(m.start) || s.splitsRun(m.end))
	})
	if len(matches) < 2 {
		return matches
	}
	slices.SortStableFunc(matches, func(a, b match) int {
		return cmp.Or((b.end-b.start)-(a.end-a.start), a.start-b.start)
	})
	taken := make([]bool, len(u.Text))
	matches = slices.DeleteFunc(matches, func(m match) bool {
		// An earlier match is no shorter, so if it overlaps this one it holds one of its ends.
		if taken[m.start] || taken[m.end-1] {
			return true
		}
		for i := m.start; i < m.end; i++ {
			taken[i] = true
		}
		return false
	})
	slices.SortFunc(matches, func(a, b match) int { return a.start - b.start })
	return matches
}

// splitsRun reports whether a place lies inside a number or a word: five digits of a phone number
// are no postcode.
func (s *search) splitsRun(at int) bool {
	if at == 0 || at >= len(s.text) {
		return false
	}
	before, after := s.text[at-1], s.text[at]
	return inSpacedWord(before) && inSpacedWord(after) && before != '_' && after != '_' && unicode.IsDigit(before) == unicode.IsDigit(after)
}
