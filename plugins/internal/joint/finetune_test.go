package joint

import (
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/nluhost/nluhost/plugins/internal/crf"
	"github.com/nluhost/nluhost/plugins/internal/nn"
	"github.com/nluhost/nluhost/plugins/internal/transformer"
	"github.com/nluhost/nluhost/plugins/internal/transformer/transformertest"
)

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func TestGradientsOfTheEncodersHeads(t *testing.T) {
	dir := t.TempDir()
	if err := transformertest.New(6, 16).Write(dir); err != nil {
		t.Fatal(err)
	}
	description := must(transformer.Describe(dir))
	description.Precision = nn.Float32
	f := FineTuning{Rank: 2, Dropout: 0.1, Freeze: 0.5, checkpoint: must(description.Open(dir))}
	defer f.checkpoint.Close()
	f.encoder = must(f.checkpoint.Encoder())
	data := tiny()
	m := &model{header: header{Features: featureBlocks(&data.Batch)}}
	c := must(m.newCorpus(&data.Batch))
	c.collectSlotValues(m.Labels, 0.5)
	must(f.start(t.Context(), m, c))
	rng := rand.New(rand.NewPCG(1, 1))
	shared := must(f.newTuning(m, c, rng))
	// Prototypes that are the examples themselves would leave little gradient to check.
	m.prototypes.directions = nn.NewParam(len(m.Intents), 6, 1, rng)
	shared.scorer.parts = nn.NewParam(shared.scorer.parts.Rows, 6, 0.3, rng)
	if err := nn.CheckGradients(shared.newNet, 0, 1, 2, 3); err != nil {
		t.Error(err)
	}
}

func TestGradientsOfFrozenPrototypes(t *testing.T) {
	rng := rand.New(rand.NewPCG(1, 1))
	p := prototypes{directions: nn.NewParam(3, 5, 1, rng)}
	net := &prototypeNet{
		vectors: nn.NewParam(4, 5, 0.4, rng).Matrix, intents: []int32{0, 1, 2, 1}, cosineScorer: p.head().scorer,
	}
	if err := nn.CheckGradients(func(*rand.Rand) nn.Net { return net }, 0, 1, 2, 3); err != nil {
		t.Error(err)
	}
}

// Each token's word number is its slot's label plus 1, or 0, so any slip of a slot's bounds shows.
func TestCrossoverAndCropsKeepSlotsOnTheirTokens(t *testing.T) {
	rng := rand.New(rand.NewPCG(2, 2))
	random := func() (e example) {
		for range 1 + rng.IntN(60) {
			label, start := rng.Int32N(6)-3, int32(len(e.tokens))
			for range 1 + rng.IntN(3) {
				e.tokens = append(e.tokens, token{word: max(label+1, 0), text: strings.Repeat("é", 1+rng.IntN(14))})
			}
			if label >= 0 {
				e.slots = append(e.slots, crf.Segment{Start: start, End: int32(len(e.tokens)), Label: label})
			}
		}
		return e
	}
	for range 2000 {
		l, other := augmenter{rng: rng, augmented: random()}, random()
		l.crossOver(&other)
		l.crop()
		e := l.augmented
		labels, size := make([]int32, len(e.tokens)), 0
		for _, s := range e.slots {
			for i := s.Start; i < s.End; i++ {
				labels[i] = s.Label + 1
			}
		}
		for _, tok := range e.tokens {
			size += len(tok.text)
		}
		same := slices.EqualFunc(e.tokens, labels, func(tok token, label int32) bool { return tok.word == label })
		if !same || len(e.tokens) == 0 || len(e.tokens) > maxCropTokens || size > maxCropBytes {
			t.Fatalf("got %v", e)
		}
	}
}

func TestTheWeakerModelHasLessSay(t *testing.T) {
	ratio := func(encoder, linear float32) float32 {
		s := tunedFusion.semantics(1, leaveOneOut{accuracy: encoder}, linear)
		return s.LexicalWeight / s.Weight
	}
	if known, unknown := ratio(0.9, 0.8), ratio(0.3, 0.8); known > 0.1 || unknown < 1 {
		t.Errorf("the lexical models weigh %g beside a good encoder and %g beside a poor one", known, unknown)
	}
}
