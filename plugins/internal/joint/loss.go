package joint

import (
	"math/rand/v2"

	"github.com/nluhost/nluhost/plugins/internal/crf"
	"github.com/nluhost/nluhost/plugins/internal/nn"
)

// The intents' loss counts for intentLossWeight beside the slots'.
const intentLossWeight, labelSmoothing = 3, 0.01

// objective is the losses of one shard's batch.
type objective struct {
	intentLoss nn.CrossEntropy
	slotLoss   crf.Loss
}

func (o *objective) begin(intentWeight, slotWeight float32) {
	o.intentLoss.Targets, o.intentLoss.Weight = o.intentLoss.Targets[:0], intentWeight
	o.slotLoss.Gold, o.slotLoss.Weight = o.slotLoss.Gold[:0], slotWeight
}

// expect adds the answers of an example whose first token has this row.
func (o *objective) expect(e *example, first int) {
	o.intentLoss.Targets = append(o.intentLoss.Targets, e.intent)
	for _, s := range e.slots {
		s.Start, s.End = int32(first)+s.Start, int32(first)+s.End
		o.slotLoss.Gold = append(o.slotLoss.Gold, s)
	}
}

// losses applies those that the model has. The slots are scored given the intents' probabilities, if any.
func (o *objective) losses(
	g *nn.Graph, m *model, intentScores func() nn.Node, slotScores func(intentProbs nn.Node) nn.Node,
) (losses []nn.Node) {
	var intentProbs nn.Node
	if len(m.Intents) > 1 {
		scores := intentScores()
		losses = append(losses, g.Apply(&o.intentLoss, scores))
		if len(m.Labels) > 0 {
			intentProbs = g.Apply(detachedSoftmax{}, scores)
		}
	}
	if len(m.Labels) > 0 {
		losses = append(losses, g.Apply(&o.slotLoss, slotScores(intentProbs)))
	}
	return losses
}

// trainingNet is one shard's copy of the network in training. It augments each example afresh, so that the
// network learns from context and spelling and not only the names that it has seen.
type trainingNet struct {
	pass[nn.Node]
	augmenter
	objective
	scorer factorisedLinear
}

func (t *Tagger) newTrainingNet(m *model, n *network, c *corpus, head *factorisedLinear, rng *rand.Rand) *trainingNet {
	l := &trainingNet{augmenter: augmenter{corpus: c, rng: rng}, scorer: head.share()}
	l.init(m, n)
	l.dropoutRate = t.Dropout
	l.intentLoss.Smoothing, l.slotLoss.Layout = labelSmoothing, &l.layout
	return l
}

// Build implements nn.Net.
func (l *trainingNet) Build(g *nn.Graph) []nn.Node {
	l.runner = g
	embedded, contextual := l.encode()
	return l.losses(g, l.model,
		func() nn.Node { return l.intentScores(embedded, contextual) },
		func(intentProbs nn.Node) nn.Node { return l.slotScores(contextual, intentProbs, &l.scorer) })
}

// Feed implements nn.Net.
func (l *trainingNet) Feed(examples []int, weight float32) {
	l.reset()
	l.begin(intentLossWeight*weight, weight)
	for _, i := range examples {
		l.swapSlots(&l.corpus.examples[i])
		l.expect(&l.augmented, len(l.embedded.Ends))
		l.addWithDropout()
	}
}
