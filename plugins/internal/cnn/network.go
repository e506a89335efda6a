package cnn

import "github.com/nluhost/nluhost/plugins/internal/nn"

// network is the layers of the package comment over one batch. N is a node of the graph in training and a plain
// matrix in tagging, so that the layers are put together once for both.
type network[N any] struct {
	*model
	runner nn.Runner[N]
	// These are zero in tagging.
	inputDropout, dropout float64

	layout layout
	// words and join hold the distinct inputs to embed.
	words nn.Lookup
	join  withFeatures
	// windows has an entry for each of the model's convolutions, and pools for each side.
	windows []window
	pools   []pool
	terms   []N
}

func (n *network[N]) init(m *model) {
	n.model, n.words.Table = m, m.embeddings
	for _, c := range m.convolutions() {
		n.windows = append(n.windows, window{layout: &n.layout, reach: c.reach, bias: c.bias})
	}
	for _, s := range m.sides {
		n.pools = append(n.pools, pool{layout: &n.layout, reach: s.pooled})
	}
}

// embed gives each distinct input its embedding followed by its features.
func (n *network[N]) embed() N {
	return n.runner.Apply(&n.join, n.runner.Dropout(n.runner.Apply(&n.words), n.inputDropout))
}

// tagScores scores every tag for every token. products multiplies the embedded inputs by the filters of one of
// the convolutions, which training does for each batch and tagging once for each input.
func (n *network[N]) tagScores(products func(convolution int) N) N {
	r := n.runner
	convolve := func(i int) N { return r.Apply(&n.windows[i], products(i)) }
	n.terms = append(n.terms[:0], convolve(0))
	for i := range n.sides {
		pooled := r.Apply(&n.pools[i], convolve(1+i))
		n.terms = append(n.terms, r.Apply(&n.sides[i].mix, r.Dropout(pooled, n.dropout)))
	}
	return r.Apply(&n.scores, r.Dropout(r.Apply(merge{}, n.terms...), n.dropout))
}
