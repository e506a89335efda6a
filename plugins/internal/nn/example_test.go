package nn_test

import (
	"context"
	"fmt"
	"math/rand/v2"

	"github.com/nluhost/nluhost/framework/sdk"
	"github.com/nluhost/nluhost/plugins/internal/kernel"
	"github.com/nluhost/nluhost/plugins/internal/nn"
)

// sum is a layer of our own: it adds two inputs.
type sum struct{ nn.NoParams }

func (sum) Forward(out *nn.Matrix, in ...*nn.Matrix) {
	out.Resize(in[0].Rows, in[0].Cols)
	copy(out.Data, in[0].Data)
	kernel.Add(out.Data, in[1].Data)
}

func (sum) Backward(p *nn.Pass) {
	kernel.Add(p.DIn[0].Data, p.DOut.Data)
	kernel.Add(p.DIn[1].Data, p.DOut.Data)
}

// weights are shared by the shards.
type weights struct {
	table          *nn.Param
	hidden, scores nn.Linear
}

func newWeights() *weights {
	rng := rand.New(rand.NewPCG(1, 0))
	w := &weights{nn.NewParam(20, 8, 0.5, rng), nn.NewLinear(8, 8, rng), nn.NewLinear(8, 3, rng)}
	w.table.Sparse = true
	return w
}

// net learns the remainder of a number divided by three.
type net struct {
	*weights
	words nn.Lookup
	loss  nn.CrossEntropy
}

func (w *weights) newNet(*rand.Rand) nn.Net {
	return &net{weights: w, words: nn.Lookup{Table: w.table}, loss: nn.CrossEntropy{Smoothing: 0.1}}
}

func (n *net) Build(g *nn.Graph) []nn.Node {
	x := g.Apply(&n.words)
	h := g.Apply(nn.Relu{}, g.Apply(n.hidden, x))
	h = g.Dropout(g.Apply(sum{}, h, x), 0.1)
	return []nn.Node{g.Apply(&n.loss, g.Apply(n.scores, h))}
}

func (n *net) Feed(examples []int, weight float32) {
	n.words.IDs, n.loss.Targets, n.loss.Weight = n.words.IDs[:0], n.loss.Targets[:0], weight
	for _, e := range examples {
		n.words.IDs = append(n.words.IDs, int32(e))
		n.loss.Targets = append(n.loss.Targets, int32(e%3))
	}
}

func Example() {
	fmt.Println(nn.CheckGradients(newWeights().newNet, 1, 5, 5, 9))

	w := newWeights()
	plan := nn.Plan{Examples: 20, Epochs: 50, Batch: 7, Rate: 0.03, Shards: 2}
	fmt.Println(nn.Train(context.Background(), sdk.Job{Seed: 1}, plan, w.newNet))

	// Inference calls the same layers with no graph.
	var run nn.Eager
	x := run.Apply(&nn.Lookup{Table: w.table, IDs: []int32{9, 10, 11}})
	h := run.Apply(nn.Relu{}, run.Apply(w.hidden, x))
	scores := run.Apply(w.scores, run.Apply(sum{}, h, x))
	for i := range scores.Rows {
		fmt.Println(scores.Row(i)[i] == kernel.Largest(scores.Row(i)))
	}
	// Output:
	// <nil>
	// <nil>
	// true
	// true
	// true
}
