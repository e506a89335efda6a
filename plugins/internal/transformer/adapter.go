package transformer

import (
	"math"
	"math/rand/v2"

	"github.com/nluhost/nluhost/plugins/internal/kernel"
	"github.com/nluhost/nluhost/plugins/internal/nn"
)

// adapter is a low-rank change A·B to a matrix that itself stays fixed (LoRA; Hu et al., 2022). So the matrix
// can stay in bytes both forwards and backwards, and needs no gradient and no moments of its own.
type adapter struct {
	a, b       *nn.Param
	transposed matrix
}

// Adaptation says how an encoder is fine-tuned.
type Adaptation struct {
	Rank int
	// Frozen is how many of the first layers stay as they are. They cost a third of the others to train.
	Frozen int
	// BiasRate multiplies the learning rate of biases and layer norms.
	BiasRate float32
}

// Adapt gives each projection of an encoder made from this checkpoint an adapter that as yet changes nothing.
func (c *Checkpoint) Adapt(e *Encoder, how Adaptation, rng *rand.Rand) error {
	e.frozen = min(how.Frozen, e.Layers)
	e.visit(visitor{
		param: func(_ part, p **nn.Param, _, _ int) { (*p).Rate = how.BiasRate },
		projection: func(name part, p *projection, in, out int) {
			if name.block < e.frozen {
				return
			}
			p.adapter = &adapter{
				a: nn.NewParam(in, how.Rank, 1/math.Sqrt(float64(in)), rng),
				b: nn.NewParam(how.Rank, out, 0, nil),
			}
			p.transposed.set(transpose(c.read(name, out, in)), e.Precision)
		},
	})
	return c.err
}

// Merge folds the adapters into the matrices. It starts from the checkpoint's exact values: a change is often
// smaller than a byte's step, and added to rounded values it would be rounded away.
func (c *Checkpoint) Merge(e *Encoder) error {
	e.visit(visitor{projection: func(name part, p *projection, in, out int) {
		if p.adapter == nil {
			return
		}
		weights := c.read(name, out, in)
		if c.err == nil {
			kernel.ProductT(weights, p.b.Matrix, transpose(p.a.Matrix))
			p.weights.set(weights, e.Precision)
			p.adapter = nil
		}
	}})
	return c.err
}

// Build adds the adapted encoder to a shard's graph. Each run of the graph reads what the Input then holds, and
// gives a vector for each token and each text; the latter is not normalised.
func (in *Input) Build(g *nn.Graph, dropout float64) (tokens, texts func() nn.Node) {
	l := in.encoder.newLayers(&in.windows)
	x := g.Apply(&frozenBlocks{layers: l, encoder: in.encoder, eager: g.Eager(), dropout: dropout})
	for i := in.encoder.frozen; i < len(l.blocks); i++ {
		x = applyBlock(g, l, i, x, dropout)
	}
	// A graph must not hold a node that no loss reads, so each is made on demand.
	return func() nn.Node { return g.Apply(&in.tokens, x) }, func() nn.Node { return g.Apply(&in.texts, x) }
}

// frozenBlocks is the embeddings and the blocks that are not trained, as one layer. Only their last bias learns.
type frozenBlocks struct {
	layers  *layers
	encoder *Encoder
	eager   nn.Eager
	dropout float64
}

func (f *frozenBlocks) Params() []*nn.Param {
	if e := f.encoder; e.frozen > 0 {
		return []*nn.Param{e.blocks[e.frozen-1].outputNorm.bias}
	}
	return []*nn.Param{f.encoder.norm.bias}
}

func (f *frozenBlocks) Forward(out *nn.Matrix, _ ...*nn.Matrix) {
	f.layers.runBlocks(&f.eager, out, f.encoder.frozen, f.dropout)
}

func (*frozenBlocks) Backward(p *nn.Pass) {
	for i := range p.DOut.Rows {
		kernel.Add(p.Grads[0].Data, p.DOut.Row(i))
	}
}
