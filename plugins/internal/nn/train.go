package nn

import (
	"cmp"
	"context"
	"errors"
	"math/rand/v2"

	"gorgonia.org/gorgonia"

	"github.com/nluhost/nluhost/framework/sdk"
)

// Plan says how to train.
type Plan struct {
	// Examples is their number; a Net is fed numbers below it.
	Examples, Epochs, Batch int
	// Rate is Adam's peak learning rate. The rate climbs to it over the first tenth of the steps
	// and then falls in a line to zero.
	Rate float64
	// Beta2 is the decay of Adam's second moment; zero means 0.999.
	Beta2 float64
	// Whole gives every batch to one net, for layers that share their own work among the parts.
	Whole bool
	// Serial does so too, and also updates the weights in one piece, for a caller that fills the
	// cores with several networks.
	Serial bool
}

// Train fits the Params of a network. It calls newNet once for each part, with a random source of
// that part's own; the nets must share their Params. The result depends on job.Seed alone.
func Train(ctx context.Context, job sdk.Job, plan Plan, newNet func(rng *rand.Rand) Net) error {
	solver, parts := &adam{parts: Parts, beta2: cmp.Or(plan.Beta2, 0.999)}, Parts
	if plan.Whole || plan.Serial {
		parts, solver.whole = 1, true
	}
	if plan.Serial {
		solver.parts = 1
	}
	nets, graphs := make([]Net, parts), make([]*Graph, parts)
	for part := range parts {
		nets[part] = newNet(rand.New(rand.NewPCG(job.Seed, uint64(0x9a27+part))))
		var err error
		if graphs[part], err = compile(nets[part], part); err != nil {
			return err
		}
	}
	var model []gorgonia.ValueGrad
	for _, p := range graphs[0].params {
		model = append(model, p)
	}
	rng := rand.New(rand.NewPCG(job.Seed, 0x0d3e))
	batches := (plan.Examples + plan.Batch - 1) / plan.Batch
	steps := plan.Epochs * batches
	var order []int
	for step := range steps {
		if err := ctx.Err(); err != nil {
			return err
		}
		i := step % batches
		if i == 0 {
			order = rng.Perm(plan.Examples)
		}
		if err := gradients(nets, graphs, order[i*len(order)/batches:(i+1)*len(order)/batches]); err != nil {
			return err
		}
		solver.rate = plan.Rate * schedule((float64(step)+0.5)/float64(steps))
		if err := solver.Step(model); err != nil {
			return err
		}
		if step*100/steps != (step+1)*100/steps {
			job.Progress("training", step+1, steps)
		}
	}
	for _, p := range graphs[0].params {
		p.m, p.v, p.grads = Matrix{}, Matrix{}, [Parts]Gradient{}
	}
	return nil
}

// gradients runs each part's share of a batch forwards and backwards.
func gradients(nets []Net, graphs []*Graph, batch []int) error {
	var errs [Parts]error
	inParts(len(nets), func(part int) {
		share := batch[part*len(batch)/len(nets) : (part+1)*len(batch)/len(nets)]
		if len(share) == 0 {
			return
		}
		nets[part].Feed(share, 1/float32(len(batch)))
		var loss float32
		if loss, errs[part] = graphs[part].run(); !finite(loss) {
			errs[part] = errors.New("training diverged; lower the learning rate, or scale the features down")
		}
	})
	return cmp.Or(errs[:]...)
}

// schedule gives the share of the peak rate to use when this share of the steps is done.
func schedule(done float64) float64 {
	const warmUp = 0.1
	return min(done/warmUp, (1-done)/(1-warmUp))
}
