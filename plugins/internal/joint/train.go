package joint

import (
	"cmp"
	"context"
	"fmt"
	"math"
	"math/rand/v2"

	"golang.org/x/sync/errgroup"

	"github.com/nluhost/nluhost/framework/sdk"
	"github.com/nluhost/nluhost/plugins/internal/kernel"
	"github.com/nluhost/nluhost/plugins/internal/nn"
	"github.com/nluhost/nluhost/plugins/internal/parallel"
)

const (
	weightDecay, adamBeta2 = 0.01, 0.99
	// featureLength is the usual length, once scaled, of a featurizer's vector that is not empty.
	featureLength = 2
	// logitAdjustment is the share of an intent's log prior that is taken off its logit after training (Menon et
	// al., 2021). The number of its examples says more about who wrote the data than about what users will ask.
	logitAdjustment = 0.45
)

// Initial weights.
const (
	embeddingDeviation, factorDeviation = 0.07, 0.02
	// initialSlotBias is negative because most tokens are in no slot.
	initialSlotBias = -1.5
)

// By default, n examples get epochScale/√n epochs in batches of batchScale·√n, within these bounds.
const (
	epochScale, minEpochs, maxEpochs = 900, 6, 150
	batchScale, minBatch, maxBatch   = 0.5, 8, 64
)

// Some thousands of examples still gain from usualEpochs, so they get those, up to mostShown examples in all.
const usualEpochs, mostShown = 14, 200_000

// Train implements sdk.Tagger.
func (t *Tagger) Train(ctx context.Context, data *sdk.Training) (sdk.Trained, error) {
	return t.train(ctx, data, nil)
}

// train fine-tunes an encoder too, if it is given one.
func (t *Tagger) train(ctx context.Context, data *sdk.Training, tuning *FineTuning) (sdk.Trained, error) {
	m := &model{header: header{Shape: t.Shape, Features: featureBlocks(&data.Batch)}}
	c, err := m.newCorpus(&data.Batch)
	if err != nil {
		return sdk.Trained{}, err
	}
	if len(m.Intents)+len(m.Labels) == 0 || len(c.examples) == 0 {
		return sdk.Trained{}, sdk.ErrIdle
	}
	if len(m.Intents) > math.MaxUint16 {
		return sdk.Trained{}, fmt.Errorf(
			"the data has %d intents and the limit is %d; is the intent column the right one?", len(m.Intents), math.MaxUint16)
	}
	if len(m.Intents) == 1 {
		data.Warn(fmt.Sprintf("the data has only the intent %q, so every text gets that or nlu_fallback", m.Intents[0]))
	}
	if len(m.Intents) > 0 {
		m.learnConversation(c, data.Language)
	}
	c.collectSlotValues(m.Labels, t.Swap)
	fusion, heldOut := &frozenFusion, leaveOneOut{}
	switch {
	case tuning != nil:
		heldOut, err = tuning.fit(ctx, m, c, data.Job)
		if len(m.Intents) > 1 {
			fusion = &tunedFusion
		}
	case m.vectorWidth() > 0 && len(m.Intents) > 0:
		heldOut, err = m.fitFrozen(ctx, c, data.Job)
	}
	if err == nil {
		err = t.fitLexical(ctx, m, c, data.Job)
	}
	if err != nil {
		return sdk.Trained{}, err
	}
	if m.prototypes.directions != nil {
		m.Semantics = fusion.semantics(m.vectorWidth(), heldOut, m.Calibration.accuracy)
	}
	state, err := m.save()
	return sdk.Trained{State: state}, err
}

// fitLexical trains the linear model and the networks side by side.
func (t *Tagger) fitLexical(ctx context.Context, m *model, c *corpus, job sdk.Job) error {
	group, ctx := errgroup.WithContext(ctx)
	start := func(task func() error) {
		group.Go(func() error {
			defer parallel.Reserve()()
			return task()
		})
	}
	start(func() error { return m.fitLinear(ctx, c, job.Seed) })
	m.networks = make([]network, m.Networks)
	for i := range m.networks {
		job := job
		job.Seed += uint64(i) << 32
		if i > 0 {
			job.Reporter = nil
		}
		start(func() error { return t.fitNetwork(ctx, m, &m.networks[i], c, job) })
	}
	return group.Wait()
}

func featureBlocks(batch *sdk.Batch) []featureBlock {
	var blocks []featureBlock
	for i := range batch.Features {
		f := &batch.Features[i]
		squares, rows := 0.0, 0.0
		for row := range f.Index {
			if squaredNorm := kernel.Dot(f.Row(row), f.Row(row)); squaredNorm > 0 {
				squares, rows = squares+float64(squaredNorm), rows+1
			}
		}
		blocks = append(blocks, featureBlock{
			Width: f.Width, VectorWidth: f.VectorWidth, Scale: float32(featureLength * math.Sqrt(rows/max(squares, 1e-30))),
		})
	}
	return blocks
}

func (m *model) fitLinear(ctx context.Context, c *corpus, seed uint64) error {
	if len(m.Intents) == 0 {
		m.linear.starts = make([]int32, m.terms()+1)
		return nil
	}
	return newSVM(m, c, seed).fit(ctx)
}

// plan makes more passes over less data, in smaller steps.
func (t *Tagger) plan(examples int) nn.Plan {
	// Several networks run side by side already.
	shards := 1
	if t.Networks == 1 {
		shards = 2
	}
	root := math.Sqrt(float64(examples))
	epochs := max(int(epochScale/root), min(usualEpochs, mostShown/examples), minEpochs)
	return nn.Plan{
		Examples: examples, Rate: t.Rate, Beta2: adamBeta2, Shards: shards,
		Epochs: cmp.Or(t.Epochs, min(epochs, maxEpochs)),
		Batch:  cmp.Or(t.Batch, int(min(max(batchScale*root, minBatch), maxBatch))),
	}
}

func (t *Tagger) fitNetwork(ctx context.Context, m *model, n *network, c *corpus, job sdk.Job) error {
	rng := rand.New(rand.NewPCG(job.Seed, 0))
	m.weights(n, func(_ string, p **nn.Param, rows, cols int) {
		deviation := 1 / math.Sqrt(3*float64(rows))
		if p == &n.embeddings {
			deviation = embeddingDeviation
		} else if rows <= 1 {
			deviation = 0
		}
		*p = nn.NewParam(rows, cols, deviation, rng)
		(*p).Decay = weightDecay
	})
	n.embeddings.Sparse, n.embeddings.Decay = true, 0
	// What training never shows, such as capitals in lower-case data, must have no effect.
	clear(n.embeddings.Data[int(m.shapeRow())*m.Embedding:])
	clear(n.features.Data)
	clear(n.intentToSlots.W.Data)
	scorer := newSlotScorer(m.Labels, m.Hidden, rng)
	if len(m.Intents) > 1 || len(m.Labels) > 0 {
		newNet := func(rng *rand.Rand) nn.Net { return t.newTrainingNet(m, n, c, scorer, rng) }
		if err := nn.Train(ctx, job, t.plan(len(c.examples)), newNet); err != nil {
			return err
		}
	}
	if len(m.Labels) > 0 {
		n.slots = scorer.flatten()
	}
	m.finish(n, c)
	return nil
}

// finish readies a trained network for tagging.
func (m *model) finish(n *network, c *corpus) {
	counts, learned := make([]float64, len(m.Intents)), make([]bool, m.Words)
	for _, e := range c.examples {
		if e.intent >= 0 {
			counts[e.intent]++
		}
		for _, tok := range e.tokens {
			learned[tok.word] = true
		}
	}
	for intent, count := range counts {
		n.intents.B.Data[intent] -= float32(logitAdjustment / networkWeight * math.Log(count))
	}
	// A folded word needs only one row from now on.
	for word, grams := range c.vocabulary.grams {
		if !learned[word] {
			copy(n.embeddings.Row(word), n.embeddings.Row(unknown))
		}
		for _, gram := range grams {
			if word < m.Folded && int(gram) < m.Shared {
				kernel.Add(n.embeddings.Row(word), n.embeddings.Row(int(m.gramRow()+gram)))
			}
		}
	}
}
