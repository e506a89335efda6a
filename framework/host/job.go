package host

import (
	"cmp"
	"context"
	"fmt"
	"sync"
	"sync/atomic"

	"golang.org/x/sync/errgroup"

	"github.com/nluhost/nluhost/framework/internal/assets"
	"github.com/nluhost/nluhost/framework/internal/config"
	"github.com/nluhost/nluhost/framework/internal/supervisor"
	"github.com/nluhost/nluhost/framework/internal/wire"
	"github.com/nluhost/nluhost/framework/nlu"
	"github.com/nluhost/nluhost/framework/pluginpb"
)

func newJob(c *Config, data *nlu.Dataset) (*pluginpb.Job, error) {
	job, err := wire.NewJob(data, c.Tokenizer)
	if err != nil {
		return nil, err
	}
	job.Seed, job.Language = c.Seed, cmp.Or(c.Language, data.Language)
	return job, nil
}

// stageCall makes the long call of the stage with this index.
type stageCall func(ctx context.Context, stage int, p *supervisor.Process, job supervisor.Job) error

// runStages fits the config's featurizers, and makes the calls of the stages that read them. All run
// side by side, and only a stage that reads features waits for those. With no readers, it fits every featurizer.
func (h *Host) runStages(
	ctx context.Context, c *Config, job *pluginpb.Job, readers []config.Stage, call stageCall,
) ([]learnedStage, error) {
	ignored := uint32(wire.AllParts)
	for _, stage := range readers {
		ignored &= stage.Ignores
	}
	featurizers := c.featurizersFor(ignored)
	if len(readers) == 0 {
		featurizers = c.stagesOf(wire.Featurizer)
	}
	fitted, spools := make([]learnedStage, len(featurizers)), make([]spool, len(featurizers))
	defer func() {
		for i := range spools {
			spools[i].release()
		}
	}()
	group, ctx := errgroup.WithContext(ctx)
	var featurizing sync.WaitGroup
	var failed atomic.Bool
	for i, stage := range featurizers {
		featurizing.Add(1)
		group.Go(func() error {
			defer featurizing.Done()
			err := h.withStage(ctx, stage, nil, func(p *supervisor.Process) (err error) {
				fitted[i], err = learn(ctx, p, stage, h.jobOf(stage, job))
				if err != nil || fitted[i].idle {
					return err
				}
				return spools[i].fill(ctx, p, fitted[i], job.Batch, ignored, h.Report)
			})
			failed.CompareAndSwap(false, err != nil)
			return err
		})
	}
	for i, stage := range readers {
		group.Go(func() error {
			own := h.jobOf(stage, job)
			var files []*assets.File
			if stage.Ignores != wire.AllParts {
				featurizing.Wait()
				own.Features, files = featuresFor(spools, stage.Ignores)
			}
			if failed.Load() {
				return nil
			}
			return h.withStage(ctx, stage, files, func(p *supervisor.Process) error { return call(ctx, i, p, own) })
		})
	}
	return fitted, group.Wait()
}

func (h *Host) jobOf(stage config.Stage, job *pluginpb.Job) supervisor.Job {
	return supervisor.Job{Packed: job, Options: stage.OptionsJSON(), Report: h.Report}
}

// withStage runs a stage's plugin for as long as use takes.
func (h *Host) withStage(
	ctx context.Context, stage config.Stage, files []*assets.File, use func(*supervisor.Process) error,
) error {
	p, err := h.start(ctx, stage.Plugin, files...)
	if err == nil {
		defer p.Close()
		err = use(p)
	}
	if err != nil {
		return fmt.Errorf("%s %q: %w", stage.Kind, stage.Name, err)
	}
	return nil
}
