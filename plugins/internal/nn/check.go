package nn

import (
	"fmt"
	"math"
	"math/rand/v2"
)

// CheckGradients compares the gradient of every weight of a small net with a finite difference of
// its loss on some examples. The random source that newNet gets starts afresh before every run,
// so dropout repeats itself.
func CheckGradients(newNet func(rng *rand.Rand) Net, examples ...int) error {
	source := rand.NewPCG(1, 1)
	rng := rand.New(source)
	net := newNet(rng)
	g, err := compile(net, 0, rng)
	if err != nil {
		return err
	}
	loss := func() float64 {
		source.Seed(2, 2)
		net.Feed(examples, 1)
		value, runErr := g.run()
		if runErr != nil {
			err = runErr
		}
		return float64(value)
	}
	loss() // Layers may draw numbers on their first run only.
	for _, p := range g.params {
		clear(p.grads[0].Data)
	}
	base := loss()
	var grads [][]float32
	for _, p := range g.params {
		grad, _ := p.Grad()
		grads = append(grads, floats(grad))
	}
	for n, p := range g.params {
		for i, w := range p.Data {
			const h = 2e-3
			p.Data[i] = w + h
			up := (loss() - base) / h
			p.Data[i] = w - h
			down := (base - loss()) / h
			p.Data[i] = w
			// At a kink, as relu and max have, any slope between the two sides is right.
			got := float64(grads[n][i])
			tolerance := 0.01*math.Abs(got) + 3e-4*(1+math.Abs(base))
			agrees := min(up, down)-tolerance <= got && got <= max(up, down)+tolerance
			if err == nil && (!agrees || !finite(grads[n][i])) {
				return fmt.Errorf("weight %d of Param %d (%dx%d) has gradient %g, but the loss's slope is %g",
					i, n, p.Rows, p.Cols, got, (up+down)/2)
			}
		}
	}
	return err
}

func finite(x float32) bool { return math.Abs(float64(x)) <= math.MaxFloat32 }
