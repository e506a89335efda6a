package transformer

import (
	"context"

	"github.com/nluhost/nluhost/plugins/internal/kernel"
	"github.com/nluhost/nluhost/plugins/internal/nn"
	"github.com/nluhost/nluhost/plugins/internal/parallel"
)

// groupRows is about how many pieces go through the layers together: enough to pay for reading the weights, and
// few enough for a core's own cache.
const groupRows = 96

// BatchTokens is a batch that takes about ten milliseconds, for sdk.BatchSizer.
func (e *Encoder) BatchTokens() int {
	const multiplyAdds = 3e9
	perToken := e.Layers * e.Width * (4*e.Width + 2*e.Inner)
	return min(max(multiplyAdds/perToken, groupRows), 4*groupRows)
}

// output is the memory of Encode.
type output struct {
	states, tokenVectors, textVectors nn.Matrix
	// cuts has the first window of each group, and then the number of windows.
	cuts []int
}

// Encode runs the encoder on the cores that are free. It gives each token the mean of its pieces, and each text
// its vector. Both are valid until the Input is changed or released.
func (in *Input) Encode(ctx context.Context) (tokens, texts nn.Matrix, err error) {
	defer parallel.Reserve()()
	e := in.encoder
	in.states.Resize(len(in.windows.ids), e.Width)
	in.cutGroups(&in.windows)
	parallel.For(len(in.cuts)-1, func(group int) {
		if ctx.Err() != nil {
			return
		}
		w, _ := e.workers.Get().(*worker)
		if w == nil {
			w = new(worker)
			w.layers = e.newLayers(&w.group)
		}
		w.run(&in.states, &in.windows, in.cuts[group], in.cuts[group+1])
		e.workers.Put(w)
	})
	in.tokens.Forward(&in.tokenVectors, &in.states)
	in.texts.Forward(&in.textVectors, &in.states)
	if e.Normalize {
		for i := range in.textVectors.Rows {
			kernel.Normalize(in.textVectors.Row(i))
		}
	}
	return in.tokenVectors, in.textVectors, ctx.Err()
}

// cutGroups shares the windows among groups of about equal size.
func (out *output) cutGroups(w *windows) {
	groups := (len(w.ids) + groupRows - 1) / groupRows
	out.cuts = append(out.cuts[:0], 0)
	start := 0
	for i, end := range w.Ends {
		if (end-start)*groups >= len(w.ids) || i == len(w.Ends)-1 {
			out.cuts, start = append(out.cuts, i+1), end
		}
	}
}

// worker runs one group of windows at a time.
type worker struct {
	*layers
	group windows
	eager nn.Eager
	x     nn.Matrix
}

// run fills the rows of states that belong to the windows from first up to last.
func (w *worker) run(states *nn.Matrix, all *windows, first, last int) {
	start, _ := all.Sentence(first)
	w.group.ids = all.ids[start:all.Ends[last-1]]
	w.group.Reset()
	for _, end := range all.Ends[first:last] {
		w.group.End(end - start)
	}
	w.runBlocks(&w.eager, &w.x, len(w.blocks), 0)
	copy(states.Data[start*states.Cols:], w.x.Data)
}
