package transformer

import (
	"github.com/nluhost/nluhost/plugins/internal/kernel"
	"github.com/nluhost/nluhost/plugins/internal/nn"
)

// layers is one goroutine's copy of the network. Training and inference both run it.
type layers struct {
	embeddings embeddings
	attention  attention
	blocks     []blockLayers
	scratch    kernel.Activations
}

type blockLayers struct {
	qkv, output, up, down     dense
	attentionNorm, outputNorm layerNorm
}

func (e *Encoder) newLayers(input *windows) *layers {
	l := &layers{attention: attention{encoder: e, input: input}}
	norm := func(a *affine) layerNorm { return layerNorm{affine: a, epsilon: e.Epsilon} }
	project := func(p *projection) dense { return dense{projection: p, scratch: &l.scratch} }
	l.embeddings = embeddings{layerNorm: norm(&e.norm), encoder: e, input: input}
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
	b := &l.blocks[i]
	attended := r.Apply(&b.output, r.Apply(&l.attention, r.Apply(&b.qkv, x)))
	x = r.Apply(&b.attentionNorm, x, r.Dropout(attended, dropout))
	return r.Apply(&b.outputNorm, x, r.Dropout(feedForward(r, &b.up, &b.down, x), dropout))
}
