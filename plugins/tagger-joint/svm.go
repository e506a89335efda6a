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
	// blockWidth is how many intents are solved together, which bounds the memory that it takes.
	blockWidth = 64
	folds      = 10
	// enoughHeldOut is how many held-out examples settle the scope.
	enoughHeldOut = 600
	passes        = 4
	// softness is 1/2C. Evidence up to slack for a wrong intent is free, which keeps the weights sparse.
	softness, slack = 0.25, 0.1
	leastWeight     = 0.015
)

// term is an entry of a sparse vector.
type term struct {
	number int32
	value  float32
}

// sample is an example as the linear model sees it.
type sample struct {
	// terms has words and runs; a word stands for its grams too.
	terms  []term
	intent int32
	// square is the square of the whole vector's length.
	square float32
}

// svm fits the linear model: one support vector machine for each intent, with squared hinge loss, by
// coordinate descent on the dual. There is no bias, so that no text means no evidence.
type svm struct {
	*model
	// samples starts with the real examples, in random order; the intents' names follow.
	samples []sample
	real    int
	// spelling holds each word's grams.
	spelling [][]term
	rng      *rand.Rand

	// The rest is for the block of intents from first on.
	first, width   int
	weights, duals kernel.Matrix
	evidence, step []float32
}

func newSVM(m *model, c *corpus, seed uint64) *svm {
	s := &svm{model: m, spelling: make([][]term, m.Words), rng: rand.New(rand.NewPCG(seed, 0x5f))}
	for word, grams := range c.vocabulary.grams {
		lost := gramShare * gramShare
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
		length := m.eachTerm(e.items, func(number int32, value float32) { sm.terms = append(sm.terms, term{number, value}) })
		for i := range sm.terms {
			sm.terms[i].value /= length
		}
		s.expand(&sm, func(t term) { dense[t.number] += t.value })
		s.expand(&sm, func(t term) { sm.square, dense[t.number] = sm.square+dense[t.number]*dense[t.number], 0 })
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

// fit sets the model's linear weights and its scope.
func (s *svm) fit(ctx context.Context) error {
	n, intents := len(s.samples), len(s.Intents)
	size := min((s.real+folds-1)/folds, enoughHeldOut)
	heldOut := kernel.NewMatrix(min(s.real, (enoughHeldOut+size-1)/size*size), intents)
	rows := make([][]byte, s.terms())
	for s.first = 0; s.first < intents; s.first += blockWidth {
		s.width = min(blockWidth, intents-s.first)
		s.weights.Reset(s.terms(), s.width)
		s.duals.Reset(n, s.width)
		s.evidence, s.step = sized(s.evidence, s.width), sized(s.step, s.width)
		// The dual makes it cheap to forget some examples, score them as new, and learn them again.
		for from := 0; from < heldOut.Rows; from += size {
			to := min(from+size, heldOut.Rows)
			for i := from; i < to; i++ {
				kernel.Affine(s.step, s.duals.Row(i), -1, 0)
				s.move(i)
			}
			s.solve(ctx, from, to)
			for i := from; i < to; i++ {
				copy(heldOut.Row(i)[s.first:], s.score(i))
			}
		}
		if s.solve(ctx, 0, 0); ctx.Err() != nil {
			return ctx.Err()
		}
		s.store(rows)
	}
	s.linear.starts = []int32{0}
	for _, row := range rows {
		s.linear.entries = append(s.linear.entries, row...)
		s.linear.starts = append(s.linear.starts, int32(len(s.linear.entries)/4))
	}
	s.Scope = learnScope(heldOut, func(i int) int32 { return s.samples[i].intent })
	return nil
}

func (s *svm) score(i int) []float32 {
	clear(s.evidence)
	s.expand(&s.samples[i], func(t term) { kernel.Axpy(s.evidence, s.weights.Row(int(t.number)), t.value) })
	return s.evidence
}

// move adds step to a sample's duals, which carry the sign of its side.
func (s *svm) move(i int) {
	if slices.ContainsFunc(s.step, func(x float32) bool { return x != 0 }) {
		kernel.Add(s.duals.Row(i), s.step)
		s.expand(&s.samples[i], func(t term) { kernel.Axpy(s.weights.Row(int(t.number)), s.step, t.value) })
	}
}

// solve makes passes over the samples, but for those from skipFrom up to skipTo.
func (s *svm) solve(ctx context.Context, skipFrom, skipTo int) {
	for pass := 0; pass < passes && ctx.Err() == nil; pass++ {
		for _, i := range s.rng.Perm(len(s.samples)) {
			if skipFrom <= i && i < skipTo {
				continue
			}
			own, duals, pace := int(s.samples[i].intent)-s.first, s.duals.Row(i), 1/(s.samples[i].square+softness)
			for c, evidence := range s.score(i) {
				if dual := duals[c]; c == own {
					s.step[c] = max(-dual, (1-evidence-softness*dual)*pace)
				} else {
					s.step[c] = min(-dual, (slack-evidence-softness*dual)*pace)
				}
			}
			s.move(i)
		}
	}
}

// store appends the block's weights to each term's row.
func (s *svm) store(rows [][]byte) {
	// Words come first, so they take in their grams' weights before anything is left out.
	for number := range rows {
		row := s.weights.Row(number)
		if number < len(s.spelling) {
			for _, gram := range s.spelling[number] {
				if int(gram.number) == number || !s.rare(int32(number)) {
					kernel.Axpy(row, s.weights.Row(int(gram.number)), gram.value)
				}
			}
		}
		for c, weight := range row {
			if math.Abs(float64(weight)) >= leastWeight {
				units := int16(max(-math.MaxInt16, min(math.MaxInt16, math.Round(float64(weight/weightUnit)))))
				rows[number] = binary.LittleEndian.AppendUint32(rows[number], uint32(s.first+c)|uint32(uint16(units))<<16)
			}
		}
	}
}
