package review

import (
	"cmp"
	"context"
	"slices"
	"strings"

	"github.com/nluhost/nluhost/framework/nlu"
)

// Line is an utterance as it is shown. The slots of one that is unread are guesses.
type Line struct {
	Label
	// By says who gave the label: "person", "data" or "group". It is empty if there is none.
	By string `json:"labelled_by,omitempty"`
	// Times is how often the log has the text.
	Times   int     `json:"times"`
	Guesses []Guess `json:"guesses"`
	// Reason says why the queue or the doubts have it.
	Reason string `json:"reason,omitempty"`
}

func (f *fit) line(s *state, i int, reason string) Line {
	m := &s.marks[i]
	line := Line{Label: m.Label, By: m.by, Times: s.corpus.utterances[i].times, Guesses: []Guess{}, Reason: reason}
	// A fit from before a renaming has names that are gone.
	if len(f.state.renames) != len(s.renames) {
		return line
	}
	for _, guess := range f.predictions[i].guesses {
		if guess.Intent != m.rejected {
			line.Guesses = append(line.Guesses, Guess{guess.Intent, min(1, guess.Score)})
		}
	}
	return line
}

func (r *Review) lines(ctx context.Context, s *state, f *fit, indexes []int, count int) []Line {
	lines := make([]Line, min(count, len(indexes)))
	for n := range lines {
		lines[n] = f.line(s, indexes[n], "")
	}
	return r.slots.fill(ctx, s, lines)
}

// Search returns up to count of the utterances that have every word of a query, in their text or as their
// intent, and how many there are. The unread and the frequent come first.
func (r *Review) Search(ctx context.Context, query string, count int) ([]Line, int) {
	s, f := r.current()
	words := strings.Fields(nlu.Fold(query))
	found := s.where(func(m *mark) bool {
		text, intent := nlu.Fold(m.Text), nlu.Fold(m.Intent)
		return !slices.ContainsFunc(words, func(word string) bool { return word != intent && !strings.Contains(text, word) })
	})
	rank := func(i int) int {
		if s.marks[i].read() {
			return -1
		}
		return s.corpus.utterances[i].times
	}
	slices.SortStableFunc(found, func(a, b int) int { return cmp.Compare(rank(b), rank(a)) })
	return r.lines(ctx, s, f, found, count), len(found)
}
