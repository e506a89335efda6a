// Package crf turns scores for each token into slots.
//
// Lattice and Loss are a semi-Markov conditional random field (Sarawagi and Cohen, 2004). A token has three scores
// for each label: for beginning a slot, for lying in one and for ending one. A slot's score is their sum, and a token
// outside slots scores zero. As there are no transition scores, work grows with the labels, not with their square.
//
// TagSet and Decoder serve models that score BIO tags instead.
package crf

import (
	"slices"

	"github.com/nluhost/nluhost/plugins/internal/kernel"
)

// ScoresPerLabel is how many scores a token has for each label. A row holds every label's score for beginning,
// then those for lying inside, then those for ending.
const ScoresPerLabel = 3

const (
	// maxScore clips scores, so that products of three exponentials fit in a float32.
	maxScore = 25
	// epsilon keeps hopeless labels out of denormal numbers, which are slow.
	epsilon = 1e-20
)

// Segment is a slot over the rows from Start up to End.
type Segment struct{ Start, End, Label int32 }

// Lattice runs the dynamic programs over one utterance's scores, which have a row for each token. It keeps its
// memory from call to call, and serves one goroutine.
type Lattice struct {
	// potentials holds the exponentials of the scores.
	potentials kernel.Matrix
	// alpha[t] is the weight of being in each label's slot at t, against that of no slot running on past t.
	alpha kernel.Matrix
	// scale[t] is how much the partition function grows at t.
	scale []float32
	// closed[t] is the probability that no slot runs on past t.
	closed []float32
	row    []float32
}

func splitRow(row []float32) (begin, inside, end []float32) {
	n := len(row) / ScoresPerLabel
	return row[:n], row[n : 2*n], row[2*n:]
}

func sized[T any](s []T, n int) []T { return slices.Grow(s[:0], n)[:n] }

// ForwardBackward sums over all segmentations, after which Marginal can be asked. If marginals is not nil, it must
// have the shape of scores, and gets the probability that each score is used.
func (l *Lattice) ForwardBackward(scores kernel.Matrix, marginals *kernel.Matrix) {
	l.forward(scores)
	l.backward(marginals)
}

func (l *Lattice) forward(scores kernel.Matrix) {
	n := scores.Rows
	l.potentials.Resize(n, scores.Cols)
	l.alpha.Resize(n, scores.Cols/ScoresPerLabel)
	l.scale, l.closed = sized(l.scale, n), sized(l.closed, n)
	kernel.Clamp(l.potentials.Data, scores.Data, maxScore)
	kernel.Exp(l.potentials.Data, l.potentials.Data, 0)
	for t := range n {
		begin, inside, end := splitRow(l.potentials.Row(t))
		alpha := l.alpha.Row(t)
		kernel.Mul(alpha, inside, begin)
		if t > 0 {
			kernel.MulAdd(alpha, inside, l.alpha.Row(t-1))
		}
		l.scale[t] = 1 + kernel.Dot(alpha, end)
		kernel.Affine(alpha, alpha, 1/l.scale[t], epsilon)
	}
}

func (l *Lattice) backward(marginals *kernel.Matrix) {
	l.row = sized(l.row, l.alpha.Cols)
	beta, closed := l.row, float32(1)
	clear(beta)
	for t := l.alpha.Rows - 1; t >= 0; t-- {
		begin, inside, end := splitRow(l.potentials.Row(t))
		l.closed[t] = closed
		kernel.Axpy(beta, end, closed)
		var begins, insides, ends []float32
		if marginals != nil {
			begins, insides, ends = splitRow(marginals.Row(t))
			kernel.Mul(insides, l.alpha.Row(t), beta)
			kernel.Affine(ends, end, closed, 0)
			kernel.Mul(ends, ends, l.alpha.Row(t))
		}
		kernel.Mul(beta, beta, inside)
		kernel.Affine(beta, beta, 1/l.scale[t], epsilon)
		kernel.Mul(begins, begin, beta)
		closed = closed/l.scale[t] + kernel.Dot(begin, beta)
	}
}

// Marginal returns the probability of a slot, after ForwardBackward.
func (l *Lattice) Marginal(s Segment) float64 {
	begin, _, _ := splitRow(l.potentials.Row(int(s.Start)))
	p := float64(begin[s.Label]) * float64(l.closed[s.End-1])
	for t := s.Start; t < s.End; t++ {
		_, inside, _ := splitRow(l.potentials.Row(int(t)))
		p *= float64(inside[s.Label]) / float64(l.scale[t])
	}
	_, _, end := splitRow(l.potentials.Row(int(s.End - 1)))
	p *= float64(end[s.Label])
	if p <= 1 {
		return p
	}
	return 1 // unlike min, also for NaN
}

// Viterbi appends the slots of the best segmentation, in order. It overwrites what ForwardBackward found.
func (l *Lattice) Viterbi(slots []Segment, scores kernel.Matrix) []Segment {
	n, labels := scores.Rows, scores.Cols/ScoresPerLabel
	l.alpha.Resize(n, labels)
	l.scale, l.row = sized(l.scale, n), sized(l.row, labels)
	// open[t] is the best score of being in each label's slot at t, less that of the best segmentation that ends
	// before t. gain[t] is what the best slot that ends at t adds to that, or zero.
	open, gain, closing := &l.alpha, l.scale, l.row
	for t := range n {
		begin, inside, end := splitRow(scores.Row(t))
		row := open.Row(t)
		if t == 0 {
			copy(row, begin)
		} else {
			kernel.Affine(row, open.Row(t-1), 1, -gain[t-1])
			kernel.Max(row, row, begin)
		}
		kernel.Add(row, inside)
		copy(closing, end)
		kernel.Add(closing, row)
		gain[t] = max(0, kernel.Largest(closing))
	}
	first := len(slots)
	for t := n - 1; t >= 0; t-- {
		if gain[t] <= 0 {
			continue
		}
		_, _, end := splitRow(scores.Row(t))
		s := Segment{End: int32(t + 1)}
		for label, score := range open.Row(t) {
			if score+end[label] == gain[t] {
				s.Label = int32(label)
				break
			}
		}
		for t > 0 && open.Row(t - 1)[s.Label]-gain[t-1] > scores.Row(t)[s.Label] {
			t--
		}
		s.Start = int32(t)
		slots = append(slots, s)
	}
	slices.Reverse(slots[first:])
	return slots
}
