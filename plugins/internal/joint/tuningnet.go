package joint

import (
	"math"
	"math/rand/v2"
	"slices"

	"github.com/nluhost/nluhost/plugins/internal/nn"
	"github.com/nluhost/nluhost/plugins/internal/transformer"
)

// tuning is what the shards of fine-tuning share.
type tuning struct {
	model  *model
	corpus *corpus
	// examples includes the intents' names.
	examples []example
	byIntent [][]*example
	scorer   *factorisedLinear
	dropout  float64
}

func (f *FineTuning) newTuning(m *model, c *corpus, rng *rand.Rand) (*tuning, error) {
	t := &tuning{
		model: m, corpus: c, examples: slices.Concat(c.examples, c.names), byIntent: make([][]*example, len(m.Intents)),
		scorer: newSlotScorer(m.Labels, f.encoder.Width, rng), dropout: f.Dropout,
	}
	t.scorer.parts.Rate, t.scorer.bias.Rate = slotHeadRate, slotHeadRate
	for i, e := range t.examples {
		if e.intent != noIntent {
			t.byIntent[e.intent] = append(t.byIntent[e.intent], &t.examples[i])
		}
	}
	frozen := int(math.Round(f.Freeze * float64(f.encoder.Layers)))
	return t, f.checkpoint.Adapt(f.encoder, transformer.Adaptation{Rank: f.Rank, Frozen: frozen, BiasRate: biasRate}, rng)
}

// tuningNet is one shard's copy of the encoder and its heads.
type tuningNet struct {
	shared *tuning
	*encoderPass
	augmenter
	objective
	scorer factorisedLinear
}

func (t *tuning) newNet(rng *rand.Rand) nn.Net {
	n := &tuningNet{
		shared: t, encoderPass: t.model.newEncoderPass(), augmenter: augmenter{corpus: t.corpus, rng: rng},
		scorer: t.scorer.share(),
	}
	n.slotLoss.Layout = &n.layout
	return n
}

// Build implements nn.Net.
func (n *tuningNet) Build(g *nn.Graph) []nn.Node {
	tokens, texts := n.input.Build(g, n.shared.dropout)
	return n.losses(g, n.model,
		func() nn.Node { return cosineLogits(g, n.model.prototypes.head(), texts()) },
		func(intentProbs nn.Node) nn.Node {
			return encoderSlotScores(g, n.encoderPass, tokens(), intentProbs, &n.scorer)
		})
}

// Feed implements nn.Net.
func (n *tuningNet) Feed(examples []int, weight float32) {
	n.reset()
	n.begin(tuningIntentWeight*weight, weight)
	for _, i := range examples {
		n.swapSlots(&n.shared.examples[i])
		if intent := n.augmented.intent; intent != noIntent && n.chance(crossoverRate) {
			n.crossOver(n.shared.byIntent[intent][n.rng.IntN(len(n.shared.byIntent[intent]))])
		}
		n.crop()
		hints := &n.extras.features
		first := hints.Rows
		n.expect(&n.augmented, first)
		n.add(n.augmented.tokens, n.corpus.batch)
		if n.chance(featureDropout) {
			clear(hints.Data[first*hints.Cols:])
		}
	}
}
