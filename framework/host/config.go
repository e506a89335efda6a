package host

import (
	"context"
	"os"
	"sync"

	"github.com/nluhost/nluhost/framework/internal/config"
	"github.com/nluhost/nluhost/framework/internal/supervisor"
)

// Config is a checked config. Its Seed and Data may be changed before it is used.
type Config = config.Config

// LoadConfig reads a config: a file, builtin:NAME, or "" for the default. Over it go the
// NLUHOST_SET_ environment variables, then overrides of the form KEY=VALUE. It asks each stage's
// plugin about its options, and reports every mistake at once.
func (h *Host) LoadConfig(ctx context.Context, name string, overrides ...string) (*Config, error) {
	c, err := config.Load(name, os.Environ(), overrides)
	if err != nil {
		return nil, err
	}
	h = h.With(c)
	processes := make([]*supervisor.Process, len(c.Stages))
	failures := make([]error, len(c.Stages))
	var running sync.WaitGroup
	for i, stage := range c.Stages {
		running.Go(func() { processes[i], failures[i] = h.start(ctx, stage.Plugin) })
	}
	running.Wait()
	for i, p := range processes {
		stage := &c.Stages[i]
		if failures[i] == nil {
			failures[i] = checkStage(ctx, c, stage, p)
			running.Go(p.Close)
		}
		if failures[i] != nil {
			c.Reject(*stage, "plugin", failures[i].Error())
		}
	}
	running.Wait()
	if ctx.Err() != nil {
		return nil, ctx.Err()
	}
	if err := c.Err(); err != nil {
		return nil, err
	}
	return c, nil
}

func checkStage(ctx context.Context, c *Config, stage *config.Stage, p *supervisor.Process) error {
	if !c.CheckStage(stage, p.Description) {
		return nil
	}
	problems, err := p.Validate(ctx, stage.OptionsJSON())
	for _, problem := range problems {
		c.Reject(*stage, problem.GetOption(), problem.GetMessage())
	}
	return err
}
