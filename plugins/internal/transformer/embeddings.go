package transformer

import (
	"github.com/nluhost/nluhost/plugins/internal/kernel"
	"github.com/nluhost/nluhost/plugins/internal/nn"
)

// wordTable has a row for each piece of the vocabulary: exact, or in bytes with a scale.
type wordTable struct {
	exact  nn.Matrix
	bytes  []byte
	scales []float32
}

func (t *wordTable) row(dst []float32, id int) {
	if t.bytes == nil {
		copy(dst, t.exact.Row(id))
	} else {
		kernel.DequantizeRow(dst, t.bytes[id*len(dst):], t.scales[id])
	}
}

// embeddings gives each piece the normalised sum of its own vector and its position's. The tables are never
// trained, so fine-tuning stores nothing under the words that it saw.
type embeddings struct {
	layerNorm
	encoder *Encoder
	input   *windows

	words, positions, unused nn.Matrix
}

func (l *embeddings) Forward(out *nn.Matrix, _ ...*nn.Matrix) {
	e := l.encoder
	l.words.Resize(len(l.input.ids), e.Width)
	l.positions.Resize(len(l.input.ids), e.Width)
	for start, end := range l.input.Sentences {
		copy(l.positions.RowRange(start, end).Data, e.positions.Data)
		for i := start; i < end; i++ {
			e.words.row(l.words.Row(i), int(l.input.ids[i]))
		}
	}
	l.layerNorm.Forward(out, &l.words, &l.positions)
}

func (l *embeddings) Backward(p *nn.Pass) {
	l.unused.Resize(p.Out.Rows, p.Out.Cols)
	l.backward(&l.unused, p, &l.words, &l.positions)
}
