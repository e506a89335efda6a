package mixture

import (
	"context"

	"github.com/nluhost/nluhost/framework/sdk"
	"github.com/nluhost/nluhost/plugins/internal/kernel"
	"github.com/nluhost/nluhost/plugins/internal/parallel"
)

// Vectors reads the utterance vectors of a batch. Those of several featurizers are joined.
type Vectors struct {
	// Width is 0 if there are none.
	Width    int
	features []sdk.Features
}

// VectorsOf returns the vectors of a batch.
func VectorsOf(batch *sdk.Batch) Vectors {
	v := Vectors{features: batch.Features}
	for _, f := range batch.Features {
		v.Width += f.VectorWidth
	}
	return v
}

// Centred returns an utterance's vector less a mean, which may be nil, at unit length. It reuses dst.
func (v Vectors) Centred(dst []float32, utterance int, mean []float32) []float32 {
	if v.Width == 0 {
		return nil
	}
	dst = dst[:0]
	for i := range v.features {
		from := len(dst)
		dst = append(dst, v.features[i].Vector(utterance)...)
		kernel.Normalize(dst[from:]) // so that no featurizer's scale drowns the others
	}
	if mean != nil {
		kernel.Axpy(dst, mean, -1)
	}
	kernel.Normalize(dst)
	return dst
}

// Embed gives the items their vectors, if there are any. Centring takes out what all of a corpus has in
// common, which in a log of one domain is most of a vector.
func (s *Sample) Embed(v Vectors) {
	if v.Width == 0 || len(s.Items) == 0 {
		return
	}
	s.Mean = make([]float32, v.Width)
	vectors := kernel.NewMatrix(len(s.Items), v.Width)
	// The mean is shrunk as if by one more item at the origin, or a lone item would have no direction left.
	share := float32(1) / float32(len(s.Items)+1)
	for i, it := range s.Items {
		kernel.Axpy(s.Mean, v.Centred(vectors.Row(i), it.Utterance, nil), share)
	}
	for i := range s.Items {
		s.Items[i].Vector = v.Centred(vectors.Row(i), s.Items[i].Utterance, s.Mean)
	}
}

// eachProducts calls use with the dot products of every row of x with all rows of y. Calls run side by side,
// and end early with the context.
func eachProducts(ctx context.Context, x, y kernel.Matrix, use func(row int, products []float32)) {
	const blockRows = 96
	columns := kernel.NewMatrix(y.Cols, y.Rows)
	kernel.Transpose(columns, y)
	parallel.Ranges(x.Rows, blockRows, func(from, to int) {
		var products kernel.Matrix
		for first := from; first < to && ctx.Err() == nil; first += blockRows {
			products.Reset(min(blockRows, to-first), y.Rows)
			kernel.Product(products, x.RowRange(first, first+products.Rows), columns)
			for i := range products.Rows {
				use(first+i, products.Row(i))
			}
		}
	})
}
