package review

import (
	"cmp"
	"context"
	"slices"
)

// doubtfulLead is how far another intent must lead a label, in cross-validation, for the label to be doubted.
const doubtfulLead = 0.3

// Why a label is doubted.
const (
	reasonDisputed = "disputed"
	reasonIntent   = "intent"
	reasonSlots    = "slots"
)

// Doubts returns up to count labels that deserve a second look, the most doubtful first. After those with a
// doubtful intent come the reviewer's own that seem to lack a slot.
func (r *Review) Doubts(ctx context.Context, count int) []Line {
	s, f := r.current()
	lines := []Line{}
	for _, i := range f.doubts(s) {
		reason := reasonIntent
		if s.disputed(i) {
			reason = reasonDisputed
		}
		if len(lines) < count {
			lines = append(lines, f.line(s, i, reason))
		}
	}
	for _, missed := range r.slots.missed(s, f) {
		if len(lines) < count {
			lines = append(lines, missed)
		}
	}
	return r.slots.fill(ctx, s, lines)
}

func (s *state) disputed(i int) bool {
	return s.corpus.utterances[i].disputed && s.marks[i].by == byData
}

// doubts returns the examples whose intent the other examples speak against.
func (f *fit) doubts(s *state) []int {
	examples := s.examples()
	lead := func(i int) float32 { return f.predictions[i].best().Score - f.predictions[i].own }
	var disputed, doubted []int
	for i := range s.marks {
		m, fitted := &s.marks[i], &f.state.marks[i]
		switch {
		case !m.labelled() || m.confirmed || !fitted.labelled() || fitted.Intent != m.Intent:
		case s.disputed(i):
			disputed = append(disputed, i)
		// An intent's only example cannot be predicted from the others.
		case lead(i) >= doubtfulLead && examples[m.Intent] > 1:
			doubted = append(doubted, i)
		}
	}
	slices.SortStableFunc(doubted, func(a, b int) int { return cmp.Compare(lead(b), lead(a)) })
	return append(disputed, doubted...)
}
