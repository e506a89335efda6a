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

// embed gives each piece the normalised sum of its own vector and its position's. The tables are never
// trained, so fine-tuning stores nothing under the words that it saw.
func (e *Encoder) embed(out *nn.Matrix, input *windows) {
	out.Resize(len(input.ids), e.Width)
	for start, end := range input.Sentences {
		for i := start; i < end; i++ {
			row := out.Row(i)
			e.words.row(row, int(input.ids[i]))
			e.norm.apply(row, row, e.positions.Row(i-start), e.Epsilon)
		}
	}
}
