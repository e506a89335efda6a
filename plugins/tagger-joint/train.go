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
)

// Train implements sdk.Tagger.
func (t *tagger) Train(ctx context.Context, data *sdk.Training) (sdk.Trained, error) {
	m := &model{header: header{shape: t.shape, Endings: learnEndings(data.Utterances), Features: featureBlocks(&data.Batch)}}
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
	group.Go(func() error { return m.fitLinear(ctx, c, data.Seed) })
	group.Go(func() error { return t.fitNetwork(ctx, m, c, data.Job) })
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
		blocks = append(blocks, featureBlock{f.Width, float32(x("fscale", 2) * math.Sqrt(rows/max(squares, 1e-30)))})
	}
	return blocks
}

func (m *model) fitLinear(ctx context.Context, c *corpus, seed uint64) error {
	if len(m.Intents) == 0 {
		m.linear.starts = make([]int32, m.terms()+1)
		return nil
	}
	return newSVM(m, c.examples, c.vocabulary, seed).fit(ctx)
}

// plan makes more passes over less data, in smaller steps.
func (t *tagger) plan(examples int) nn.Plan {
	root := math.Sqrt(float64(examples))
	return nn.Plan{
		Examples: examples, Rate: t.Rate, Beta2: x("beta2", 0.99),
		Epochs: cmp.Or(t.Epochs, int(min(max(x("ek", 1600)/root, 6), 150))),
		Batch:  cmp.Or(t.Batch, int(min(max(root*x("bk", 0.5), 8), 64))),
	}
}

func (t *tagger) fitNetwork(ctx context.Context, m *model, c *corpus, job sdk.Job) error {
	rng := rand.New(rand.NewPCG(job.Seed, 0))
	m.weights(func(p **nn.Param, rows, cols int) {
		deviation := x("init", 1) / math.Sqrt(3*float64(rows))
		if p == &m.table {
			deviation = x("einit", 0.05)
		} else if rows <= 1 {
			deviation = 0
		}
		*p = nn.NewParam(rows, cols, deviation, rng)
		(*p).Decay = float32(x("decay", 0.01))
	})
	m.table.Sparse, m.table.Rate, m.table.Decay = true, float32(x("erate", 1)), float32(x("edecay", 0))
	// What training never shows, such as capitals in lower-case data, must have no effect.
	clear(m.table.Data[int(m.lookRow())*m.Embedding:])
	clear(m.features.Data)
	clear(m.mask.W.Data)
	m.mask.W.Rate, m.steer.W.Rate = float32(x("mrate", 1)), float32(x("srate", 1))
	kernel.Affine(m.slots.B.Data, m.slots.B.Data, 0, -1.5)
	sums, parts := factors(m.Labels)
	scorer := factored{parts: nn.NewParam(parts, m.Hidden, 0.02, rng), bias: m.slots.B, sums: sums}
	scorer.parts.Decay, scorer.parts.Rate = float32(x("decay", 0.01)), float32(x("prate", 1))
	if len(m.Intents) > 1 || len(m.Labels) > 0 {
		err := nn.Train(ctx, job, t.plan(len(c.examples)), func(rng *rand.Rand) nn.Net { return t.newLesson(m, c, &scorer, rng) })
		if err != nil {
			return err
		}
	}
	if len(m.Labels) > 0 {
		m.slots = scorer.flatten()
	}
	// A known word needs only one row from now on.
	for word, grams := range c.vocabulary.grams {
		for _, gram := range grams {
			if int(gram) < m.Shared {
				kernel.Add(m.table.Row(word), m.table.Row(int(m.gramRow()+gram)))
			}
		}
	}
	return nil
}
