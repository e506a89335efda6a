package cnn

import (
	"context"
	"math/rand/v2"

	"github.com/nluhost/nluhost/framework/sdk"
	"github.com/nluhost/nluhost/plugins/internal/crf"
	"github.com/nluhost/nluhost/plugins/internal/nn"
)

// With no number of epochs given, training makes this many passes and at least this many steps.
const defaultEpochs, leastSteps = 25, 600

// Train implements sdk.Tagger.
func (t *Tagger) Train(ctx context.Context, data *sdk.Training) (sdk.Trained, error) {
	m := t.newModel(&data.Batch)
	e := t.encode(m, &data.Batch)
	if len(m.Tags) == 0 || len(e.sentences) == 0 {
		return sdk.Trained{}, sdk.ErrIdle
	}
	m.initialise(rand.New(rand.NewPCG(data.Seed, 0)))
	for _, p := range m.params {
		p.Decay = float32(t.Decay)
	}
	// A whole batch has a quarter fewer distinct words to project than two shards together.
	plan := nn.Plan{Examples: len(e.sentences), Epochs: t.Epochs, Batch: t.Batch, Rate: t.Rate}
	if plan.Epochs == 0 {
		plan.Epochs = max(defaultEpochs, leastSteps/((plan.Examples+plan.Batch-1)/plan.Batch))
	}
	if err := nn.Train(ctx, data.Job, plan, func(rng *rand.Rand) nn.Net { return t.newNet(m, e, rng) }); err != nil {
		return sdk.Trained{}, err
	}
	state, err := m.save()
	return sdk.Trained{State: state}, err
}

func (t *Tagger) newModel(batch *sdk.Batch) *model {
	m := &model{header: header{
		Shape: t.Shape, Future: t.future, Features: featureWidth(batch), FeatureScale: float32(t.FeatureScale),
		Tags: crf.NewTagSet(batch.Utterances), Vocabulary: vocabulary{Unk: t.Unk, MaskDigits: t.MaskDigits},
	}}
	m.Vocabulary.learn(batch.Utterances)
	return m
}

// net is the network in training.
type net struct {
	network[nn.Node]
	options  *Tagger
	examples *examples
	rng      *rand.Rand

	rowOf    map[input]int32
	features nn.Lookup
	loss     nn.CrossEntropy
}

func (t *Tagger) newNet(m *model, e *examples, rng *rand.Rand) *net {
	n := &net{options: t, examples: e, rng: rng, rowOf: map[input]int32{}}
	n.init(m)
	n.inputDropout, n.dropout = t.InputDropout, t.Dropout
	return n
}

// Build implements nn.Net.
func (n *net) Build(g *nn.Graph) []nn.Node {
	n.runner = g
	inputs, convolutions := n.embed(), n.convolutions()
	scores := n.tagScores(func(i int) nn.Node { return g.Apply(&nn.Wide{W: convolutions[i].project.W}, inputs) })
	return []nn.Node{g.Apply(&n.loss, scores)}
}

// Feed implements nn.Net.
func (n *net) Feed(sentences []int, weight float32) {
	n.layout.reset()
	clear(n.rowOf)
	n.words.IDs, n.features.IDs = n.words.IDs[:0], n.features.IDs[:0]
	n.loss.Targets, n.loss.Weight = n.loss.Targets[:0], weight
	for _, s := range sentences {
		for _, p := range n.examples.sentences[s] {
			n.feedPiece(p)
		}
		n.layout.endSentence()
	}
	n.features.Forward(&n.join.features, &n.examples.features)
}

// feedPiece adds a piece to the batch, changed at random so that the network learns to go by the
// context and the features, and not by the names that training happens to hold.
func (n *net) feedPiece(p piece) {
	if p.begin != 0 {
		slot := n.examples.swapper.Swap(n.rng, p.slot())
		p = piece{slot.Value, 1 + slot.Label}
	}
	tag, unknown := p.begin, n.Vocabulary.unknown()
	for _, in := range p.inputs {
		if n.rng.Float64() < n.options.WordDropout {
			in.word = unknown
		}
		if in.word == unknown && n.rng.Float64() < n.options.FeatureDropout {
			in.features = 0
		}
		row, ok := n.rowOf[in]
		if !ok {
			row = int32(len(n.rowOf))
			n.rowOf[in] = row
			n.words.IDs, n.features.IDs = append(n.words.IDs, in.word), append(n.features.IDs, in.features)
		}
		n.layout.rows, n.loss.Targets = append(n.layout.rows, row), append(n.loss.Targets, tag)
		tag = p.begin + int32(len(n.Tags))
	}
}
