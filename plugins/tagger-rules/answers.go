package rules

import (
	"cmp"
	"context"
	"slices"
	"strings"
	"unicode"

	"github.com/nluhost/nluhost/framework/nlu"
	"github.com/nluhost/nluhost/framework/sdk"
	"github.com/nluhost/nluhost/plugins/internal/lexicon"
)

// Train keeps the rules that are named after an entity type, as far as the examples bear them out.
func (p *plugin) Train(ctx context.Context, data *sdk.Training) (sdk.Trained, error) {
	sources, err := p.sources(data, nil)
	if err != nil {
		return sdk.Trained{}, err
	}
	if !slices.ContainsFunc(sources, func(s source) bool { return s.isEntity }) {
		return sdk.Trained{}, sdk.ErrIdle
	}
	shared, err := newLookups(ctx, data, sources)
	if err != nil {
		return sdk.Trained{}, err
	}
	sources = slices.DeleteFunc(sources, func(s source) bool { return !s.isEntity })
	for i := range sources {
		if err := p.reviewRegexes(ctx, data, &sources[i]); err != nil {
			return sdk.Trained{}, err
		}
	}
	m, err := newMatcher(shared, sources, p.CaseSensitive)
	if err != nil {
		return sdk.Trained{}, err
	}
	demoted, err := reviewLookups(ctx, data, m, sources)
	if err != nil {
		return sdk.Trained{}, err
	}
	if !slices.ContainsFunc(sources, func(s source) bool { return !s.isEmpty() }) {
		return sdk.Trained{}, sdk.ErrIdle
	}
	if demoted {
		m, err = newMatcher(shared, sources, p.CaseSensitive)
		if err != nil {
			return sdk.Trained{}, err
		}
	}
	for i, s := range sources {
		slices.Sort(s.Except)
		slices.Sort(s.Capitalised)
		r := &m.Rules[i]
		r.Except, r.Capitalised, r.Joins = slices.Compact(s.Except), s.Capitalised, s.Joins
	}
	state, assets, err := m.pack()
	return sdk.Trained{State: state, Assets: assets}, err
}

func (m match) text(u *sdk.Utterance) string { return nlu.Slice(u.Text, m.start, m.end) }

func (p *plugin) Tag(ctx context.Context, batch *sdk.Batch) ([]sdk.Answer, error) {
	answers := make([]sdk.Answer, len(batch.Utterances))
	s := p.borrowSearch()
	defer p.returnSearch(s)
	for i := range batch.Utterances {
		if err := ctx.Err(); err != nil {
			return nil, err
		}
		chosen := s.choose(&batch.Utterances[i])
		spans := slices.Grow([]nlu.Span(nil), len(chosen))
		for _, found := range chosen {
			span := found.span()
			span.Entity, span.Confidence, span.Listed = s.Rules[found.rule].Name, 1, true
			if r := found.respelled; r != nil {
				span.Value, span.Confidence = r.text, r.confidence
			}
			spans = append(spans, span)
		}
		answers[i].Spans = spans
	}
	return answers, nil
}

// choose returns the matches that are answered, in order.
func (s *search) choose(u *sdk.Utterance) []match {
	matches := slices.DeleteFunc(s.find(u), func(m match) bool {
		return s.excepts(u, m) || len(s.patterns) > 0 && (s.splitsRun(m.start) || s.splitsRun(m.end))
	})
	apart := s.keepLongest(u, matches)
	matches = apart[:0]
	for _, m := range apart {
		if n := len(matches); n > 0 && s.Rules[m.rule].Joins && m.follows(matches[n-1], s.runes(u)) {
			matches[n-1].end = m.end
		} else {
			matches = append(matches, m)
		}
	}
	return matches
}

// follows reports whether two entries of one lookup have only spaces and hyphens between them.
func (m match) follows(before match, text []rune) bool {
	return m.rule == before.rule && m.pattern == nil && before.pattern == nil &&
		m.respelled == nil && before.respelled == nil &&
		strings.Trim(string(text[before.end:m.start]), " -") == ""
}

func (s *search) excepts(u *sdk.Utterance, m match) bool {
	r := &s.Rules[m.rule]
	if len(r.Except)+len(r.Capitalised) == 0 {
		return false
	}
	text := nlu.FoldPhrase(string(s.runes(u)[m.start:m.end]))
	if m.respelled != nil {
		text = nlu.FoldPhrase(m.respelled.text)
	}
	_, never := slices.BinarySearch(r.Except, text)
	_, needsCapital := slices.BinarySearch(r.Capitalised, text)
	return never || needsCapital && !m.isCapitalised(u)
}

// isCapitalised reports whether an entry has a capital that neither the start of a sentence nor
// shouting accounts for.
func (m match) isCapitalised(u *sdk.Utterance) bool {
	first, _ := m.span().Covered(u.Tokens)
	if first == 0 || first >= len(u.Tokens) || !lexicon.IsCapitalised(u.Tokens[first].Text) {
		return false
	}
	return strings.ContainsFunc(u.Tokens[first-1].Text, unicode.IsLower)
}

// keepLongest returns matches that do not overlap, in order: the longest win, then the earliest.
func (s *search) keepLongest(u *sdk.Utterance, matches []match) []match {
	if len(matches) < 2 {
		return matches
	}
	slices.SortStableFunc(matches, func(a, b match) int {
		return cmp.Or((b.end-b.start)-(a.end-a.start), a.start-b.start)
	})
	s.taken = append(s.taken[:0], make([]bool, len(u.Text))...)
	taken := s.taken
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
	return inSpacedWord(before) && inSpacedWord(after) && before != '_' && after != '_' &&
		unicode.IsDigit(before) == unicode.IsDigit(after)
}
