// Package compare trains several configs on the same data, and says which is better and at what cost.
package compare

import (
	"cmp"
	"context"
	"fmt"
	"runtime"
	"sync"
	"time"

	"golang.org/x/sync/errgroup"

	"github.com/nluhost/nluhost/framework/host"
	"github.com/nluhost/nluhost/framework/internal/dataset/split"
	"github.com/nluhost/nluhost/framework/internal/progress"
	"github.com/nluhost/nluhost/framework/internal/score"
	"github.com/nluhost/nluhost/framework/nlu"
)

// Options says what to compare on. The zero value takes each config's own data.
type Options struct {
	// Data replaces both the training and the test data of every config; Test replaces the latter.
	Data, Test []string
	// Seeds is how many times each config is trained, with seeds counting up from its own.
	Seeds int
	// Folds, if set, cross-validates on the training data.
	Folds int
	// Jobs is how many models train at once; one for each core if zero.
	Jobs int
	// Metric ranks the configs. If empty, it is the broadest score that all of them have.
	Metric score.Metric
}

// contender is a config and what its runs have shown so far.
type contender struct {
	config  *host.Config
	host    *host.Host
	testbed *testbed

	mu sync.Mutex
	// tallies has, for each seed, a tally for each distinct text of the test.
	tallies  [][]score.Tally
	training []time.Duration
	// first is the model of the first run, which is kept to be timed.
	first *host.Trained
}

// Run trains and scores every config, then times each while nothing else of the comparison runs.
func Run(ctx context.Context, h *host.Host, configs []*host.Config, options Options) (*Result, error) {
	testbeds, err := testbedsOf(ctx, h, configs, options)
	if err != nil {
		return nil, err
	}
	muted := *h
	muted.Report = progress.WarningsOnce(h.Report)
	contenders := make([]*contender, len(configs))
	for i, c := range configs {
		bed := testbeds[i]
		contenders[i] = &contender{
			config: c, host: muted.With(c), testbed: bed, tallies: make([][]score.Tally, len(bed.rounds)),
		}
		for seed := range bed.rounds {
			contenders[i].tallies[seed] = make([]score.Tally, len(bed.texts))
		}
	}
	runs := schedule(contenders)
	jobs := min(len(runs), cmp.Or(options.Jobs, runtime.GOMAXPROCS(0)))
	if err := runAll(ctx, h, runs, jobs); err != nil {
		return nil, err
	}
	result := summarise(contenders, options.Metric)
	result.Jobs = jobs
	for i, c := range contenders {
		h.Report.Progress("timing", i, len(contenders))
		result.Configs[i].Cost, err = c.cost(ctx)
		if err != nil {
			return nil, fmt.Errorf("%s: %w", c.config.Name, err)
		}
	}
	return result, nil
}

// run is the training and scoring of one model.
type run struct {
	*contender
	seed, fold int
}

// schedule has the configs take turns, so that a broken one fails early and all meet the same load.
func schedule(contenders []*contender) []run {
	var runs []run
	for turn, more := 0, true; more; turn++ {
		more = false
		for _, c := range contenders {
			if folds := len(c.testbed.rounds[0]); turn < len(c.testbed.rounds)*folds {
				runs, more = append(runs, run{c, turn / folds, turn % folds}), true
			}
		}
	}
	return runs
}

func runAll(ctx context.Context, h *host.Host, runs []run, jobs int) error {
	task := fmt.Sprintf("training %d models", len(runs))
	h.Report.Progress(task, 0, len(runs))
	var mu sync.Mutex
	done := 0
	group, ctx := errgroup.WithContext(ctx)
	group.SetLimit(jobs)
	for _, r := range runs {
		group.Go(func() error {
			if err := r.do(ctx); err != nil {
				return fmt.Errorf("%s: %w", r.config.Name, err)
			}
			mu.Lock()
			defer mu.Unlock()
			done++
			h.Report.Progress(task, done, len(runs))
			return nil
		})
	}
	return group.Wait()
}

func (r run) do(ctx context.Context) error {
	if ctx.Err() != nil {
		return ctx.Err()
	}
	fold := r.testbed.rounds[r.seed][r.fold]
	config, data := *r.config, r.testbed.data
	if len(fold.Train) < len(data.Examples) {
		data = split.Only(data, fold.Train)
	}
	config.Seed += uint64(r.seed)
	began := time.Now()
	trained, err := r.host.Train(ctx, &config, data)
	if err != nil {
		return err
	}
	took := time.Since(began)
	frames, err := r.host.Predict(ctx, trained, fold.Test)
	if err != nil {
		return err
	}
	score.DropUnannotatedValues(r.testbed.examples, frames)

	r.mu.Lock()
	defer r.mu.Unlock()
	r.training = append(r.training, took)
	if r.seed == 0 && r.fold == 0 {
		r.first = trained
	}
	ranks := score.RanksIntents(frames)
	for i := range fold.Test {
		example, frame := &fold.Test[i], &frames[i]
		text := r.testbed.texts[nlu.FoldPhrase(example.Text)]
		r.tallies[r.seed][text].Add(score.Judge(example, frame).Tally(example, frame, ranks))
	}
	return nil
}
