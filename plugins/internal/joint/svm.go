package joint

import (
	"context"
	"encoding/binary"
	"math"
	"math/rand/v2"
	"slices"

	"github.com/nluhost/nluhost/plugins/internal/kernel"
)

const (
	// blockWidth is how many intents are screened together: one for each bit of svm.joined.
	blockWidth = 64
	folds      = 10
	// enoughHeldOut is how many held-out examples settle the calibration.
	enoughHeldOut = 600
	// A round makes some passes over each working set, and then screens every sample.
	passes = 2
	// firstNegatives is how many more of other intents' samples than of its own a working set starts with.
	firstNegatives = 48
	// dualRidge is 1/2C, which the squared hinge loss adds to the diagonal of the dual problem.
	dualRidge = 0.25
	// negativeMargin is the margin up to which a wrong intent costs nothing, which keeps the weights sparse.
	negativeMargin = 0.1
	// minWeight is the size under which a weight is not stored.
	minWeight = 0.015
	// svmStream keeps the SVM's random numbers apart from the networks'.
	svmStream = 0x5f
)

// warmUpMargins are the thresholds of the first screenings: most slight errors go away once the worst are put right.
var warmUpMargins = []float32{2.5 * negativeMargin, 1.3 * negativeMargin}

// term is an entry of a sparse vector.
type term struct {
	number int32
	value  float32
}

// sample is an example as the linear model sees it.
type sample struct {
	// terms has words and word n-grams; a word stands for its grams too.
	terms  []term
	intent int32
	// squaredNorm is the square of the whole vector's length.
	squaredNorm float32
}

// member is a sample in an intent's working set. Its dual carries the sign of its side.
type member struct {
	sample int32
	dual   float32
}

// svm fits the linear model: one support vector machine for each intent, with squared hinge loss, by
// coordinate descent on the dual (Hsieh et al., 2008). There is no bias, so that an empty text has a margin of 0.
//
// Few samples lie near any one intent, so each is solved on a working set, which screening adds to.
// Only that costs samples times intents, and it is a few vector operations for a sample and a block.
type svm struct {
	*model
	// samples starts with the real examples, in random order; the intents' names follow.
	samples []sample
	real    int
	// spelling holds each word's grams.
	spelling [][]term
	rng      *rand.Rand

	// The rest is for the block of intents from first on.
	first   int
	working [][]member
	// joined says, for each sample, which working sets it is in.
	joined  []uint64
	weights kernel.Matrix
	// used marks the rows of weights that are not all zeros.
	used []bool
	// column holds the weights of the intent being solved.
	column, margins []float32
}

func newSVM(m *model, c *corpus, seed uint64) *svm {
	s := &svm{model: m, spelling: make([][]term, m.Words), rng: rand.New(rand.NewPCG(seed, svmStream))}
	for word, grams := range c.vocabulary.grams {
		lost := gramWeight * gramWeight
		m.eachGramTerm(grams, c.vocabulary.unseen[word], func(number int32, value float32) {
			s.spelling[word], lost = append(s.spelling[word], term{number, value}), lost-float64(value*value)
		})
		// The word itself takes the weight of the grams that are too rare to keep.
		if c.vocabulary.unseen[word] > 0 {
			s.spelling[word] = slices.Insert(s.spelling[word], 0, term{int32(word), float32(math.Sqrt(1+lost) - 1)})
		}
	}
	dense := make([]float32, m.terms())
	add := func(e example) {
		sm := sample{intent: e.intent}
		length := m.eachTerm(e.tokens, func(number int32, value float32) {
			sm.terms = append(sm.terms, term{number, value})
		})
		for i := range sm.terms {
			sm.terms[i].value /= length
		}
		s.expand(&sm, func(t term) { dense[t.number] += t.value })
		s.expand(&sm, func(t term) { sm.squaredNorm, dense[t.number] = sm.squaredNorm+dense[t.number]*dense[t.number], 0 })
		s.samples = append(s.samples, sm)
	}
	for _, i := range s.rng.Perm(len(c.examples)) {
		if c.examples[i].intent >= 0 {
			add(c.examples[i])
		}
	}
	s.real = len(s.samples)
	for _, name := range c.names {
		add(name)
	}
	s.joined, s.used, s.column = make([]uint64, len(s.samples)), make([]bool, len(dense)), dense
	return s
}

// expand visits every entry of a sample's vector.
func (s *svm) expand(sm *sample, visit func(term)) {
	for _, t := range sm.terms {
		visit(t)
		if int(t.number) < len(s.spelling) {
			for _, gram := range s.spelling[t.number] {
				visit(term{gram.number, gram.value * t.value})
			}
		}
	}
}

// fit sets the model's linear weights and their calibration.
func (s *svm) fit(ctx context.Context) error {
	size := min((s.real+folds-1)/folds, enoughHeldOut)
	heldOut := kernel.NewMatrix(min(s.real, (enoughHeldOut+size-1)/size*size), len(s.Intents))
	rows, positives := make([][]byte, s.terms()), make([][]int, len(s.Intents))
	for i, sm := range s.samples {
		positives[sm.intent] = append(positives[sm.intent], i)
	}
	for s.first = 0; s.first < len(s.Intents); s.first += blockWidth {
		s.begin(positives[s.first:min(s.first+blockWidth, len(s.Intents))])
		for _, threshold := range warmUpMargins {
			s.solve(ctx, 0, size)
			s.screen(threshold)
		}
		// The dual makes it cheap to forget some examples, score them as new, and learn them again.
		for from := 0; from < heldOut.Rows; from += size {
			to := min(from+size, heldOut.Rows)
			s.solve(ctx, from, to)
			s.screen(negativeMargin)
			for i := from; i < to; i++ {
				copy(heldOut.Row(i)[s.first:], s.score(i))
			}
		}
		s.solve(ctx, 0, 0)
		s.screen(negativeMargin)
		s.solve(ctx, 0, 0)
		if ctx.Err() != nil {
			return ctx.Err()
		}
		s.store(rows)
	}
	s.linear.starts = []int32{0}
	for _, row := range rows {
		s.linear.entries = append(s.linear.entries, row...)
		s.linear.starts = append(s.linear.starts, int32(len(s.linear.entries)/entrySize))
	}
	s.Calibration = calibrate(heldOut, func(i int) int32 { return s.samples[i].intent })
	return nil
}

// begin starts each working set of a block with the intent's own samples and a few others, which are
// enough to show that the commonest words say little.
func (s *svm) begin(positives [][]int) {
	s.working, s.margins = make([][]member, len(positives)), sized(s.margins, len(positives))
	clear(s.joined)
	for c, own := range positives {
		for _, i := range own {
			s.join(c, i)
		}
		for range firstNegatives + len(own) {
			s.join(c, s.rng.IntN(len(s.samples)))
		}
	}
}

func (s *svm) join(c, i int) {
	if s.joined[i]>>c&1 == 0 {
		s.joined[i] |= 1 << c
		s.working[c] = append(s.working[c], member{sample: int32(i)})
	}
}

// screen adds to the working sets the samples whose margin exceeds threshold.
func (s *svm) screen(threshold float32) {
	s.fold(s.Words)
	for i := range s.samples {
		if kernel.Largest(s.score(i)) <= threshold {
			continue
		}
		for c, margin := range s.margins {
			if margin > threshold {
				s.join(c, i)
			}
		}
	}
}

// fold makes the block's weights for each of the first words include those of its grams.
func (s *svm) fold(words int) {
	for word, spelling := range s.spelling {
		for _, gram := range spelling {
			if s.used[gram.number] && (word < words || int(gram.number) == word) {
				s.used[word] = true
				kernel.Axpy(s.weights.Row(word), s.weights.Row(int(gram.number)), gram.value)
			}
		}
	}
}

// score gives a sample's margins for the block's intents, once every word is folded.
func (s *svm) score(i int) []float32 {
	clear(s.margins)
	for _, t := range s.samples[i].terms {
		if s.used[t.number] {
			kernel.Axpy(s.margins, s.weights.Row(int(t.number)), t.value)
		}
	}
	return s.margins
}

// solve sets the block's weights from its working sets, less the samples from skipFrom up to skipTo.
func (s *svm) solve(ctx context.Context, skipFrom, skipTo int) {
	s.weights.Reset(s.terms(), len(s.working))
	clear(s.used)
	skipped := func(m member) bool { return skipFrom <= int(m.sample) && int(m.sample) < skipTo }
	for c, members := range s.working {
		for i, m := range members {
			if skipped(m) {
				members[i].dual = 0
			}
			s.move(&s.samples[m.sample], members[i].dual)
		}
		for pass := 0; pass < passes && ctx.Err() == nil; pass++ {
			s.rng.Shuffle(len(members), func(i, j int) { members[i], members[j] = members[j], members[i] })
			for i, m := range members {
				if !skipped(m) {
					s.coordinateStep(&members[i], s.first+c)
				}
			}
		}
		s.commit(c, s.first+c)
	}
}

// commit moves the weights just solved into the block, and drops the negatives that have no part in them.
func (s *svm) commit(c, intent int) {
	s.working[c] = slices.DeleteFunc(s.working[c], func(m member) bool {
		sm := &s.samples[m.sample]
		if m.dual != 0 {
			s.expand(sm, func(t term) {
				if weight := s.column[t.number]; weight != 0 {
					s.weights.Row(int(t.number))[c], s.column[t.number], s.used[t.number] = weight, 0, true
				}
			})
		} else if int(sm.intent) != intent {
			s.joined[m.sample] &^= 1 << c
			return true
		}
		return false
	})
	clear(s.column)
}

// coordinateStep gives a member the best dual for the intent being solved, given all the others.
func (s *svm) coordinateStep(m *member, intent int) {
	sm, column := &s.samples[m.sample], s.column
	var margin, step float32
	s.expand(sm, func(t term) { margin += column[t.number] * t.value })
	stepSize := 1 / (sm.squaredNorm + dualRidge)
	if int(sm.intent) == intent {
		step = max(-m.dual, (1-margin-dualRidge*m.dual)*stepSize)
	} else {
		step = min(-m.dual, (negativeMargin-margin-dualRidge*m.dual)*stepSize)
	}
	m.dual += step
	s.move(sm, step)
}

// move adds a multiple of a sample to the weights of the intent being solved.
func (s *svm) move(sm *sample, step float32) {
	if step != 0 {
		column := s.column
		s.expand(sm, func(t term) { column[t.number] += step * t.value })
	}
}

// store appends the block's weights to each term's row.
func (s *svm) store(rows [][]byte) {
	s.fold(s.Folded)
	for number := range rows {
		row := s.weights.Row(number)
		if !s.used[number] {
			continue
		}
		for c, weight := range row {
			if math.Abs(float64(weight)) >= minWeight {
				units := int16(max(-math.MaxInt16, min(math.MaxInt16, math.Round(float64(weight/weightUnit)))))
				rows[number] = binary.LittleEndian.AppendUint32(rows[number], uint32(s.first+c)|uint32(uint16(units))<<16)
			}
		}
	}
}
