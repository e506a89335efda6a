package joint

import (
	"cmp"
	"context"
	"math"
	"math/rand/v2"
	"slices"

	"github.com/nluhost/nluhost/framework/sdk"
	"github.com/nluhost/nluhost/plugins/internal/kernel"
	"github.com/nluhost/nluhost/plugins/internal/nn"
	"github.com/nluhost/nluhost/plugins/internal/transformer"
)

// FineTuning is an encoder, and the options for fitting it to a bot.
//
//nolint:lll // a struct tag cannot be wrapped
type FineTuning struct {
	Epochs  int     `json:"epochs" help:"Passes of the encoder over the data; 0 chooses from its size." min:"0" max:"1000"`
	Batch   int     `json:"batch" help:"Examples in a training step; 0 chooses from the data's size." min:"0" max:"1024"`
	Rate    float64 `json:"rate" help:"The adapters' peak learning rate." min:"0.000001" max:"0.1"`
	Rank    int     `json:"rank" help:"The rank of the change to each of the encoder's matrices." min:"1" max:"256"`
	Dropout float64 `json:"dropout" help:"The share of values that training hides from each of the encoder's layers." min:"0" max:"0.5"`
	Freeze  float64 `json:"freeze" help:"The share of the encoder's layers, from the first, that training leaves alone." min:"0" max:"1"`

	checkpoint *transformer.Checkpoint
	encoder    *transformer.Encoder
}

// DefaultFineTuning returns the options' defaults.
func DefaultFineTuning() FineTuning {
	return FineTuning{Rate: 0.0018, Rank: 16, Dropout: 0.1, Freeze: 0.33}
}

// TrainWith trains the model together with an encoder from the checkpoint, which it changes.
func (f FineTuning) TrainWith(
	ctx context.Context, data *sdk.Training, checkpoint *transformer.Checkpoint, encoder *transformer.Encoder,
) (sdk.Trained, error) {
	f.checkpoint, f.encoder = checkpoint, encoder
	trained, err := New().train(ctx, data, &f)
	if err == nil {
		trained.Assets, err = encoder.Assets()
	}
	return trained, err
}

// LoadWith restores what TrainWith returned.
func LoadWith(state []byte, encoder *transformer.Encoder) (*Tagger, error) {
	m, err := load(state, encoder)
	return &Tagger{loaded: m}, err
}

// The learning rates of all but the adapters, as multiples of theirs.
const biasRate, prototypeRate, slotHeadRate = 0.2, 0.6, 2.8

const (
	// By default, n examples get tuningEpochScale/√n epochs within these bounds, in batches of √n within theirs.
	// Past enoughShown examples in all, the epochs fall towards one.
	tuningEpochScale, minTuningEpochs, maxTuningEpochs = 260, 4, 30
	minTuningBatch, maxTuningBatch                     = 8, 32
	enoughShown                                        = 120_000
	// More shards than this would leave each too few rows to pay for phrasebookInput the weights.
	tuningShards = 4
	// tuningIntentWeight is that of the intents' loss beside the slots'.
	tuningIntentWeight = 2
	// tuningStream keeps these random numbers apart from the networks'.
	tuningStream = 0x10ba
)

func (f *FineTuning) plan(examples int) nn.Plan {
	root := math.Sqrt(float64(examples))
	epochs := int(min(max(tuningEpochScale/root, minTuningEpochs), maxTuningEpochs))
	return nn.Plan{
		Task: "fine-tuning", Examples: examples, Rate: f.Rate, Beta2: adamBeta2, Shards: tuningShards,
		Epochs: cmp.Or(f.Epochs, min(epochs, max(enoughShown/examples, 1))),
		Batch:  cmp.Or(f.Batch, int(min(max(root, minTuningBatch), maxTuningBatch))),
	}
}

// fit trains the encoder and its heads. It returns how the encoder did before.
func (f *FineTuning) fit(ctx context.Context, m *model, c *corpus, job sdk.Job) (leaveOneOut, error) {
	heldOut, err := f.start(ctx, m, c)
	if err != nil || len(m.Intents) < 2 && len(m.Labels) == 0 {
		return heldOut, err
	}
	t, err := f.newTuning(m, c, rand.New(rand.NewPCG(job.Seed, tuningStream)))
	if err == nil {
		err = nn.Train(ctx, job, f.plan(len(t.examples)), t.newNet)
	}
	if err == nil {
		err = f.checkpoint.Merge(f.encoder)
	}
	if len(m.Labels) > 0 {
		m.encoderHead.slots = t.scorer.flatten()
	}
	if err == nil && len(m.Intents) == 1 {
		// With no other intent to tell it from, nothing kept the prototype in step with the encoder.
		return m.startPrototypes(ctx, c)
	}
	return heldOut, err
}

// start gives the model the encoder as it was published, and heads for it.
func (f *FineTuning) start(ctx context.Context, m *model, c *corpus) (leaveOneOut, error) {
	m.encoder, m.Corrections = f.encoder, c.vocabulary.correctable
	m.encoderHead.weights(m, func(_ string, p **nn.Param, rows, cols int) {
		*p = nn.NewParam(rows, cols, 0, nil)
		(*p).Rate = slotHeadRate
	})
	if len(m.Intents) == 0 {
		return leaveOneOut{}, nil
	}
	return m.startPrototypes(ctx, c)
}

const (
	// examplesPerPrototype are enough to say where an intent starts.
	examplesPerPrototype = 32
	// An intent's name counts as an example of it only if its cosine to the real ones is at least minNameCosine,
	// and at least nameShare of that to any other intent. So "intent_17" or a misleading name does no harm.
	minNameCosine, nameShare = 0.15, 0.6
)

// startPrototypes puts each at the mean of its intent's vectors, and drops the names that do not fit.
func (m *model) startPrototypes(ctx context.Context, c *corpus) (leaveOneOut, error) {
	var sample []example
	var intents []int32
	// Data is often in the order in which it was written, so the sample is spread over it.
	totals, seen := make([]int, len(m.Intents)), make([]int, len(m.Intents))
	for _, e := range c.examples {
		if e.intent != noIntent {
			totals[e.intent]++
		}
	}
	for _, e := range c.examples {
		if e.intent == noIntent {
			continue
		}
		if seen[e.intent]*examplesPerPrototype%totals[e.intent] < examplesPerPrototype {
			sample, intents = append(sample, e), append(intents, e.intent)
		}
		seen[e.intent]++
	}
	vectors, err := m.encodeExamples(ctx, slices.Concat(sample, c.names), c.batch)
	if err != nil {
		return leaveOneOut{}, err
	}
	p, sums := newPrototypes(vectors, intents, len(m.Intents))
	heldOut := p.leaveOneOut(vectors, intents, sums)
	var fitting []example
	for i, name := range c.names {
		vector, intent := vectors.Row(len(sample)+i), int(name.intent)
		kernel.Normalize(vector)
		p.centre(vector)
		if kernel.Dot(vector, p.directions.Row(intent)) >= max(minNameCosine, nameShare*p.nearest(vector, intent)) {
			fitting = append(fitting, name)
			kernel.Add(sums.sums.Row(intent), vector)
		}
	}
	p.start(sums)
	p.directions.Rate = prototypeRate
	m.prototypes, c.names = p, fitting
	return heldOut, nil
}

// encodeExamples returns a vector for each.
func (m *model) encodeExamples(ctx context.Context, examples []example, batch *sdk.Batch) (nn.Matrix, error) {
	const examplesAtOnce = 128
	all, p := kernel.NewMatrix(len(examples), m.encoder.Width), m.newEncoderPass()
	rest := all.Data
	for some := range slices.Chunk(examples, examplesAtOnce) {
		p.reset()
		for _, e := range some {
			p.add(e.tokens, batch)
		}
		_, vectors, err := p.input.Encode(ctx)
		if err != nil {
			return all, err
		}
		rest = rest[copy(rest, vectors.Data):]
	}
	return all, nil
}
