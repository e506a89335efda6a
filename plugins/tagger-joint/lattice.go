package joint

import (
	"math"
	"slices"

	"github.com/nluhost/nluhost/plugins/internal/kernel"
	"github.com/nluhost/nluhost/plugins/internal/nn"
)

const (
	// bound limits a score, so that products of three exponentials fit in a float32.
	bound = 25
	// Training pays restraint/2 times the square of what a score has beyond ample. Without that, scores
	// on small data grow past the bound, where their gradient is wrong, and the network falls apart.
	ample, restraint = 6, 0.01
)

// lattice is a conditional random field over the ways to cut an utterance into slots. A token has
// three scores for each label: for opening a slot, for lying in one and for closing one. A slot's score
// is their sum, and a token outside slots scores zero. Work grows with the labels, not with their square.
type lattice struct {
	// weights holds the exponentials of the scores.
	weights nn.Matrix
	// open[t] is the weight of being in each label's slot at t, against that of no slot running on past t.
	open nn.Matrix
	// growth[t] is how much the total weight grows at t; closed[t] is the chance that no slot runs on past t.
	growth, closed, row []float32
}

func thirds(row []float32) (begin, inside, end []float32) {
	n := len(row) / 3
	return row[:n], row[n : 2*n], row[2*n:]
}

func sized[T any](s []T, n int) []T { return slices.Grow(s[:0], n)[:n] }

// forward sums over the ways to cut one utterance.
func (l *lattice) forward(scores nn.Matrix) {
	n, labels := scores.Rows, scores.Cols/3
	l.weights.Resize(n, scores.Cols)
	l.open.Resize(n, labels)
	l.growth, l.closed = sized(l.growth, n), sized(l.closed, n)
	kernel.Clamp(l.weights.Data, scores.Data, bound)
	kernel.Exp(l.weights.Data, l.weights.Data, 0)
	for t := range n {
		begin, inside, end := thirds(l.weights.Row(t))
		open := l.open.Row(t)
		if kernel.Mul(open, inside, begin); t > 0 {
			kernel.MulAdd(open, inside, l.open.Row(t-1))
		}
		l.growth[t] = 1 + kernel.Dot(open, end)
		// The trace keeps hopeless labels out of denormal numbers, which are slow.
		kernel.Affine(open, open, 1/l.growth[t], 1e-20)
	}
}

// backward fills closed and, if chances is not nil, the chance that each score is used.
func (l *lattice) backward(chances *nn.Matrix) {
	l.row = sized(l.row, l.open.Cols)
	rest, closed := l.row, float32(1)
	clear(rest)
	for t := l.open.Rows - 1; t >= 0; t-- {
		begin, inside, end := thirds(l.weights.Row(t))
		l.closed[t] = closed
		kernel.Axpy(rest, end, closed)
		var begins, insides, ends []float32
		if chances != nil {
			begins, insides, ends = thirds(chances.Row(t))
			kernel.Mul(insides, l.open.Row(t), rest)
			kernel.Affine(ends, end, closed, 0)
			kernel.Mul(ends, ends, l.open.Row(t))
		}
		kernel.Mul(rest, rest, inside)
		kernel.Affine(rest, rest, 1/l.growth[t], 1e-20)
		kernel.Mul(begins, begin, rest)
		closed = closed/l.growth[t] + kernel.Dot(begin, rest)
	}
}

// chance returns the probability of a slot, after forward and backward.
func (l *lattice) chance(s stretch) float64 {
	labels := l.open.Cols
	p := float64(l.weights.Row(int(s.start))[s.label]) * float64(l.closed[s.end-1])
	for t := s.start; t < s.end; t++ {
		p *= float64(l.weights.Row(int(t))[labels+int(s.label)]) / float64(l.growth[t])
	}
	if p *= float64(l.weights.Row(int(s.end - 1))[2*labels+int(s.label)]); p <= 1 {
		return p
	}
	return 1
}

// best appends the slots of the best way to cut one utterance, in order.
func (l *lattice) best(slots []stretch, scores nn.Matrix) []stretch {
	n, labels := scores.Rows, scores.Cols/3
	// Here open[t] is the best score of being in each slot, less that of the best cut closed before t.
	l.open.Resize(n, labels)
	l.growth, l.row = sized(l.growth, n), sized(l.row, labels)
	for t := range n {
		begin, inside, end := thirds(scores.Row(t))
		open, closing := l.open.Row(t), l.row
		if t == 0 {
			copy(open, begin)
		} else {
			kernel.Affine(open, l.open.Row(t-1), 1, -l.growth[t-1])
			kernel.Max(open, open, begin)
		}
		kernel.Add(open, inside)
		copy(closing, end)
		kernel.Add(closing, open)
		l.growth[t] = max(0, kernel.Largest(closing))
	}
	first := len(slots)
	for t := n - 1; t >= 0; t-- {
		if l.growth[t] <= 0 {
			continue
		}
		_, _, end := thirds(scores.Row(t))
		s := stretch{end: int32(t + 1)}
		for label, open := range l.open.Row(t) {
			if open+end[label] == l.growth[t] {
				s.label = int32(label)
				break
			}
		}
		for t > 0 && l.open.Row(t - 1)[s.label]-l.growth[t-1] > scores.Row(t)[s.label] {
			t--
		}
		s.start = int32(t)
		slots = append(slots, s)
	}
	slices.Reverse(slots[first:])
	return slots
}

// slotLoss is the negative log likelihood of the right slots.
type slotLoss struct {
	nn.NoParams
	*layout
	// slots counts items from the start of the batch.
	slots  []stretch
	weight float32

	lattice     lattice
	use, excess nn.Matrix
}

// eachScore visits the place of every score that the right slots use.
func (s *slotLoss) eachScore(cols int, visit func(at int)) {
	for _, slot := range s.slots {
		start, last, label := int(slot.start), int(slot.end-1), int(slot.label)
		visit(start*cols + label)
		for t := start; t <= last; t++ {
			visit(t*cols + cols/3 + label)
		}
		visit(last*cols + cols/3*2 + label)
	}
}

func (s *slotLoss) Forward(out *nn.Matrix, in ...*nn.Matrix) {
	scores := in[0]
	s.use.Resize(scores.Rows, scores.Cols)
	loss := 0.0
	s.eachScore(scores.Cols, func(at int) { loss -= float64(scores.Data[at]) })
	for start, end := range s.sentences {
		use := s.use.RowRange(start, end)
		s.lattice.forward(scores.RowRange(start, end))
		s.lattice.backward(&use)
		for _, growth := range s.lattice.growth {
			loss += math.Log(float64(growth))
		}
	}
	s.excess.Resize(scores.Rows, scores.Cols)
	kernel.Clamp(s.excess.Data, scores.Data, ample)
	kernel.Axpy(s.excess.Data, scores.Data, -1)
	loss += restraint / 2 * float64(kernel.Dot(s.excess.Data, s.excess.Data))
	kernel.Axpy(s.use.Data, s.excess.Data, -restraint)
	out.Resize(1, 1)
	out.Data[0] = s.weight * float32(loss)
}

func (s *slotLoss) Backward(p *nn.Pass) {
	scale := s.weight * p.DOut.Data[0]
	kernel.Affine(p.DIn[0].Data, s.use.Data, scale, 1e-20)
	s.eachScore(s.use.Cols, func(at int) { p.DIn[0].Data[at] -= scale })
}
