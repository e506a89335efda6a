package joint

import (
	"math/rand/v2"

	"github.com/nluhost/nluhost/plugins/internal/crf"
	"github.com/nluhost/nluhost/plugins/internal/nn"
)

// The intents' loss counts for intentLossWeight beside the slots'.
const intentLossWeight, labelSmoothing = 3, 0.01

// trainingNet is one shard's copy of the network in training. It augments each example afresh, so that the
// network learns from context and spelling and not only the names that it has seen.
type trainingNet struct {
	pass[nn.Node]
	corpus *corpus
	rng    *rand.Rand

	scorer     factorisedLinear
	intentLoss nn.CrossEntropy
	slotLoss   crf.Loss
	// augmented is the example being fed, with its slots swapped.
	augmented example
}

func (t *Tagger) newTrainingNet(m *model, n *network, c *corpus, head *factorisedLinear, rng *rand.Rand) *trainingNet {
	l := &trainingNet{corpus: c, rng: rng}
	l.scorer = factorisedLinear{parts: head.parts, bias: head.bias, sums: head.sums}
	l.init(m, n)
	l.dropoutRate = t.Dropout
	l.intentLoss.Smoothing, l.slotLoss.Layout = labelSmoothing, &l.layout
	return l
}

// Build implements nn.Net.
func (l *trainingNet) Build(g *nn.Graph) (losses []nn.Node) {
	l.runner = g
	embedded, contextual := l.encode()
	var intentProbs nn.Node
	if len(l.Intents) > 1 {
		scores := l.intentScores(embedded, contextual)
		losses = append(losses, g.Apply(&l.intentLoss, scores))
		if len(l.Labels) > 0 {
			intentProbs = g.Apply(detachedSoftmax{}, scores)
		}
	}
	if len(l.Labels) > 0 {
		losses = append(losses, g.Apply(&l.slotLoss, l.slotScores(contextual, intentProbs, &l.scorer)))
	}
	return losses
}

// Feed implements nn.Net.
func (l *trainingNet) Feed(examples []int, weight float32) {
	l.reset()
	l.intentLoss.Targets, l.intentLoss.Weight = l.intentLoss.Targets[:0], intentLossWeight*weight
	l.slotLoss.Gold, l.slotLoss.Weight = l.slotLoss.Gold[:0], weight
	for _, i := range examples {
		l.swapSlots(&l.corpus.examples[i])
		first := int32(len(l.embedded.Ends))
		l.addWithDropout()
		l.intentLoss.Targets = append(l.intentLoss.Targets, l.augmented.intent)
		for _, s := range l.augmented.slots {
			s.Start, s.End = first+s.Start, first+s.End
			l.slotLoss.Gold = append(l.slotLoss.Gold, s)
		}
	}
}
