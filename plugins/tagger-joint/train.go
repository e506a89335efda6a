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
	decay = 0.01
	// featureLength is the usual length, once scaled, of a featurizer's vector that is not empty.
	featureLength = 2
	// levelling is how much of a common intent's head start is taken back, since the number of an
	// intent's examples says more about who wrote the data than about what users will ask.
	levelling = 0.45
)

// Train implements sdk.Tagger.
func (t *tagger) Train(ctx context.Context, data *sdk.Training) (sdk.Trained, error) {
	m := &model{header: header{shape: t.shape, Features: featureBlocks(&data.Batch)}}
	c, err := m.read(&data.Batch)
	if err != nil {
		return sdk.Trained{}, err
	}
	if len(m.Intents)+len(m.Labels) == 0 || len(c.examples) == 0 {
		return sdk.Trained{}, sdk.ErrIdle
	}
	if len(m.Intents) > math.MaxUint16 {
		return sdk.Trained{}, fmt.Errorf("the data has %d intents and the limit is %d; is the intent column the right one?", len(m.Intents), math.MaxUint16)
	}
	if len(m.Intents) == 1 {
		data.Warn(fmt.Sprintf("the data has only the intent %q, so every text gets that or nlu_fallback", m.Intents[0]))
	}
	group, ctx := errgroup.WithContext(ctx)
	start := func(task func() error) {
		group.Go(func() error {
			defer parallel.Reserve()()
			return task()
		})
	}
	start(func() error { return m.fitLinear(ctx, c, data.Seed) })
	m.networks = make([]network, m.Networks)
	for i := range m.networks {
		job := data.Job
		if job.Seed += uint64(i) << 32; i > 0 {
			job.Reporter = nil
		}
		start(func() error { return t.fitNetwork(ctx, m, &m.networks[i], c, job) })
	}
	if err := group.Wait(); err != nil {
		return sdk.Trained{}, err
	}
	state, err := m.save()
	return sdk.Trained{State: state}, err
}

func featureBlocks(batch *sdk.Batch) []featureBlock {
	var blocks []featureBlock
	for i := range batch.Features {
		f := &batch.Features[i]
		squares, rows := 0.0, 0.0
		for token := range f.Index {
			if square := kernel.Dot(f.Row(token), f.Row(token)); square > 0 {
				squares, rows = squares+float64(square), rows+1
			}
		}
		blocks = append(blocks, featureBlock{f.Width, float32(featureLength * math.Sqrt(rows/max(squares, 1e-30)))})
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
func (t *tagger) plan(examples int) nn.Plan {
	// Several networks run side by side already.
	shards := 1
	if t.Networks == 1 {
		shards = 2
	}
	root := math.Sqrt(float64(examples))
	return nn.Plan{
		Examples: examples, Rate: t.Rate, Beta2: 0.99, Shards: shards,
		Epochs: cmp.Or(t.Epochs, int(min(max(900/root, 6), 150))),
		Batch:  cmp.Or(t.Batch, int(min(max(root/2, 8), 64))),
	}
}

func (t *tagger) fitNetwork(ctx context.Context, m *model, n *network, c *corpus, job sdk.Job) error {
	rng := rand.New(rand.NewPCG(job.Seed, 0))
	m.weights(n, func(_ string, p **nn.Param, rows, cols int) {
		deviation := 1 / math.Sqrt(3*float64(rows))
		if p == &n.table {
			deviation = 0.07
		} else if rows <= 1 {
			deviation = 0
		}
		*p = nn.NewParam(rows, cols, deviation, rng)
		(*p).Decay = decay
	})
	n.table.Sparse, n.table.Decay = true, 0
	// What training never shows, such as capitals in lower-case data, must have no effect.
	clear(n.table.Data[int(m.lookRow())*m.Embedding:])
	clear(n.features.Data)
	clear(n.mask.W.Data)
	// Most tokens are in no slot.
	kernel.Affine(n.slots.B.Data, n.slots.B.Data, 0, -1.5)
	sums, parts := factors(m.Labels)
	scorer := factored{parts: nn.NewParam(parts, m.Hidden, 0.02, rng), bias: n.slots.B, sums: sums}
	scorer.parts.Decay = decay
	if len(m.Intents) > 1 || len(m.Labels) > 0 {
		err := nn.Train(ctx, job, t.plan(len(c.examples)), func(rng *rand.Rand) nn.Net { return t.newLesson(m, n, c, &scorer, rng) })
		if err != nil {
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
		for _, it := range e.items {
			learned[it.word] = true
		}
	}
	for intent, count := range counts {
		n.intents.B.Data[intent] -= float32(levelling / networkShare * math.Log(count))
	}
	// A folded word needs only one row from now on.
	for word, grams := range c.vocabulary.grams {
		if !learned[word] {
			copy(n.table.Row(word), n.table.Row(unknown))
		}
		for _, gram := range grams {
			if word < m.Folded && int(gram) < m.Shared {
				kernel.Add(n.table.Row(word), n.table.Row(int(m.gramRow()+gram)))
			}
		}
	}
}
