package nn

import (
	"cmp"
	"context"
	"errors"
	"math/rand/v2"

	"gorgonia.org/gorgonia"

	"github.com/nluhost/nluhost/framework/sdk"
	"github.com/nluhost/nluhost/plugins/internal/parallel"
)

// Plan says how to train.
type Plan struct {
	// Task names the work in reports of progress; empty means "training".
	Task string
	// Examples is their number; a Net is fed numbers below it.
	Examples, Epochs, Batch int
	// Rate is Adam's peak learning rate. The rate climbs to it over the first tenth of the steps
	// and then falls in a line to zero.
	Rate float64
	// Beta2 is the decay of Adam's second moment; zero means 0.999.
	Beta2 float64
	// Shards is how many copies of the net share each batch (data parallelism); zero means 1. It keeps cores busy
	// in layers that do not share their own work among them, at the price of a gradient for each copy. It changes
	// the order of sums, so it must not follow the machine.
	Shards int
}

// These keep apart the random streams of one seed. Each shard adds its number.
const shuffleStream, shardStream = 0x0d3e, 0x9a27

// Train fits the Params of a network on all the free cores. It calls newNet once for each shard, with a random
// source of that shard's own; the nets must share their Params. The result depends on job.Seed alone.
func Train(ctx context.Context, job sdk.Job, plan Plan, newNet func(rng *rand.Rand) Net) error {
	solver := &adam{beta2: cmp.Or(plan.Beta2, defaultBeta2)}
	var nets []Net
	var graphs []*Graph
	for shard := range max(1, plan.Shards) {
		rng := rand.New(rand.NewPCG(job.Seed, uint64(shardStream+shard)))
		net := newNet(rng)
		graph, err := compile(net, shard, rng)
		if err != nil {
			return err
		}
		nets, graphs = append(nets, net), append(graphs, graph)
	}
	var model []gorgonia.ValueGrad
	for _, p := range graphs[0].params {
		model = append(model, p)
	}
	rng := rand.New(rand.NewPCG(job.Seed, shuffleStream))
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
			job.Progress(cmp.Or(plan.Task, "training"), step+1, steps)
		}
	}
	for _, p := range graphs[0].params {
		p.m, p.v, p.grads = Matrix{}, Matrix{}, nil
	}
	return nil
}

// gradients runs each shard of a batch forwards and backwards.
func gradients(nets []Net, graphs []*Graph, batch []int) error {
	errs := make([]error, len(nets))
	parallel.For(len(nets), func(shard int) {
		from, to := parallel.Range(len(batch), 1, shard, len(nets))
		if from == to {
			return
		}
		nets[shard].Feed(batch[from:to], 1/float32(len(batch)))
		loss, err := graphs[shard].run()
		if !finite(loss) {
			err = errors.New("training diverged; lower the learning rate, or scale the features down")
		}
		errs[shard] = err
	})
	return cmp.Or(errs...)
}

// schedule gives the share of the peak rate to use when this share of the steps is done.
func schedule(done float64) float64 {
	const warmUp = 0.1
	return min(done/warmUp, (1-done)/(1-warmUp))
}
