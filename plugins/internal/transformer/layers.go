package transformer

import (
	"github.com/nluhost/nluhost/plugins/internal/kernel"
	"github.com/nluhost/nluhost/plugins/internal/nn"
)

// layers is one goroutine's copy of the network. Training and inference both run it.
type layers struct {
	attention attention
	blocks    []blockLayers
	scratch   kernel.Activations
}

type blockLayers struct {
	qkv, output, up, down     dense
	attentionNorm, outputNorm layerNorm
}

func (e *Encoder) newLayers(input *windows) *layers {
	l := &layers{attention: attention{encoder: e, input: input}}
	norm := func(a *affine) layerNorm { return layerNorm{affine: a, epsilon: e.Epsilon} }
	project := func(p *projection) dense { return dense{projection: p, scratch: &l.scratch} }
	for i := range e.blocks {
		b := &e.blocks[i]
		l.blocks = append(l.blocks, blockLayers{
			qkv: project(&b.qkv), output: project(&b.output), up: project(&b.up), down: project(&b.down),
			attentionNorm: norm(&b.attentionNorm), outputNorm: norm(&b.outputNorm),
		})
	}
	return l
}

// applyBlock runs one transformer layer.
func applyBlock[N any](r nn.Runner[N], l *layers, i int, x N, dropout float64) N {
	if i == 0 {
		x = r.Dropout(x, dropout)
	}
	b := &l.blocks[i]
	attended := r.Apply(&b.output, r.Apply(&l.attention, r.Apply(&b.qkv, x)))
	x = r.Apply(&b.attentionNorm, x, r.Dropout(attended, dropout))
	return r.Apply(&b.outputNorm, x, r.Dropout(feedForward(r, &b.up, &b.down, x), dropout))
}

// runBlocks sets x to the output of the first n blocks, keeping nothing for a way back.
func (l *layers) runBlocks(r *nn.Eager, x *nn.Matrix, n int, dropout float64) {
	l.attention.encoder.embed(x, l.attention.input)
	for i := range n {
		// Every block works in the same memory, which so stays in the cache.
		r.Reset()
		next := applyBlock(r, l, i, x, dropout)
		*x, *next = *next, *x
	}
}
