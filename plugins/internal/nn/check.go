package nn

import (
	"cmp"
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
)

// probe runs a net again and again on the same examples. The random source that the net gets starts afresh before
// every run, so dropout repeats itself.
type probe struct {
	*Graph
	net      Net
	source   *rand.PCG
	examples []int
	err      error
}

func newProbe(newNet func(rng *rand.Rand) Net, examples []int) (_ *probe, err error) {
	p := &probe{source: rand.NewPCG(1, 1), examples: examples}
	rng := rand.New(p.source)
	p.net = newNet(rng)
	p.Graph, err = compile(p.net, 0, rng)
	return p, err
}

func (p *probe) loss() float64 {
	p.source.Seed(2, 2)
	p.net.Feed(p.examples, 1)
	value, err := p.run()
	p.err = cmp.Or(p.err, err)
	return float64(value)
}

// gradients returns the loss, and its gradient by each Param.
func (p *probe) gradients() (loss float64, grads [][]float32) {
	p.loss() // Layers may draw numbers on their first run only.
	for _, param := range p.params {
		clear(param.grads[0].Data)
	}
	loss = p.loss()
	for _, param := range p.params {
		grad, _ := param.Grad()
		grads = append(grads, floats(grad))
	}
	return loss, grads
}

// Gradients returns those of all a net's weights on some examples, end to end, for a test to compare.
func Gradients(newNet func(rng *rand.Rand) Net, examples ...int) ([]float32, error) {
	p, err := newProbe(newNet, examples)
	if err != nil {
		return nil, err
	}
	_, grads := p.gradients()
	return slices.Concat(grads...), p.err
}

// CheckGradients compares the gradient of every weight of a small net with a finite difference of
// its loss on some examples.
func CheckGradients(newNet func(rng *rand.Rand) Net, examples ...int) error {
	g, err := newProbe(newNet, examples)
	if err != nil {
		return err
	}
	base, grads := g.gradients()
	for n, p := range g.params {
		for i, w := range p.Data {
			const h = 2e-3
			p.Data[i] = w + h
			up := (g.loss() - base) / h
			p.Data[i] = w - h
			down := (base - g.loss()) / h
			p.Data[i] = w
			// At a kink, as relu and max have, any slope between the two sides is right.
			got := float64(grads[n][i])
			tolerance := 0.01*math.Abs(got) + 3e-4*(1+math.Abs(base))
			agrees := min(up, down)-tolerance <= got && got <= max(up, down)+tolerance
			if g.err == nil && (!agrees || !finite(grads[n][i])) {
				return fmt.Errorf("weight %d of Param %d (%dx%d) has gradient %g, but the loss's slope is %g",
					i, n, p.Rows, p.Cols, got, (up+down)/2)
			}
		}
	}
	return g.err
}

func finite(x float32) bool { return math.Abs(float64(x)) <= math.MaxFloat32 }
