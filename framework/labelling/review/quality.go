package review

import (
	"context"
	"math"
)

// Quality says how good the review's own model is on the log's traffic.
type Quality struct {
	// Sample counts the lines drawn at random that have a label, and Right those that the model gets right.
	Sample int `json:"sample"`
	Right  int `json:"right"`
	// Low and High bound the accuracy with 95% confidence.
	Low  float64 `json:"low"`
	High float64 `json:"high"`
	// Coverage is the share of the log's lines that have a label or a sure guess, less those discarded.
	Coverage float64 `json:"coverage"`
}

// Sample returns the next utterances of the random sample, up to count.
func (r *Review) Sample(ctx context.Context, count int) []Line {
	s, f := r.current()
	lines, shown := []Line{}, map[int]bool{}
	for _, i := range s.corpus.draws {
		if len(lines) < count && s.marks[i].askable() && !shown[i] {
			lines, shown[i] = append(lines, f.line(s, i, reasonRandom)), true
		}
	}
	return r.slots.fill(ctx, s, lines)
}

// measure scores the draws up to the first that awaits a judgement. Any further ones were judged because the
// queue or the reviewer chose them, and would bias the figure.
func (f *fit) measure() (q Quality) {
	s, drawn := f.state, map[int]int{}
	for _, i := range s.corpus.draws {
		if s.marks[i].askable() {
			break
		}
		if s.marks[i].labelled() {
			drawn[i]++
		}
	}
	for i, times := range drawn {
		q.Sample += times
		// Leaving out one draw of a text that was drawn twice leaves its label in.
		if times > 1 || f.predictions[i].best().Intent == s.marks[i].Intent {
			q.Right += times
		}
	}
	q.Low, q.High = wilson(q.Right, q.Sample)
	var covered, all int
	for i, u := range s.corpus.utterances {
		if !s.marks[i].Discard {
			all += u.times
		}
		if s.marks[i].labelled() || f.trusted(i) != "" {
			covered += u.times
		}
	}
	q.Coverage = float64(covered) / float64(max(1, all))
	return q
}

// trusted returns the intent that an unread utterance may be given, if any. Being in an accepted group halves
// the margin that it needs for that group's intent, and rules out every other.
func (f *fit) trusted(i int) string {
	m, p := &f.state.marks[i], f.predictions[i]
	switch guess := p.best().Intent; {
	case !m.askable(), guess == m.rejected:
	case m.by == byGroup && guess == m.Intent && p.margin() >= f.sure/2, m.by == "" && p.margin() >= f.sure:
		return guess
	}
	return ""
}

// wilson returns Wilson's 95% interval for a share.
func wilson(right, trials int) (low, high float64) {
	if trials == 0 {
		return 0, 1
	}
	const z = 1.96
	p, k := float64(right)/float64(trials), z*z/float64(trials)
	half := math.Sqrt(k*p*(1-p) + k*k/4)
	return max(0, (p+k/2-half)/(1+k)), min(1, (p+k/2+half)/(1+k))
}
