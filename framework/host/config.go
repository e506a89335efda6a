package host

import (
	"context"
	"os"
	"slices"
	"sync"

	"github.com/nluhost/nluhost/framework/internal/config"
	"github.com/nluhost/nluhost/framework/internal/supervisor"
	"github.com/nluhost/nluhost/framework/internal/wire"
	"github.com/nluhost/nluhost/framework/nlu"
)

// Config is a checked config. Its fields may be changed before it is used.
type Config struct {
	// Name is the file or builtin: name that it was read from.
	Name string
	Data struct{ Train, Test []string }
	// Language is a BCP 47 tag. If it is empty, the data's is used.
	Language  string
	Seed      uint64
	Tokenizer nlu.Tokenizer
	Fallback  Fallback
	// Published holds a paper's figures for this config, by the name of the score.
	Published map[string]float64

	plugins map[string]Plugin
	stages  []config.Stage
}

func configOf(read *config.Config) *Config {
	c := &Config{
		Name: read.Name, Language: read.Language, Seed: read.Seed, Tokenizer: read.Tokenizer, Published: read.Published,
		plugins: map[string]Plugin{}, stages: read.Stages,
	}
	c.Data.Train, c.Data.Test = read.Data.Train, read.Data.Test
	c.Fallback = Fallback(read.Fallback)
	for name, plugin := range read.Plugins {
		c.plugins[name] = Plugin(plugin)
	}
	return c
}

func (c *Config) stagesOf(kind string) []config.Stage {
	return slices.DeleteFunc(slices.Clone(c.stages), func(s config.Stage) bool { return s.Kind != kind })
}

// Unsupervised reports whether the config has taggers, and none of them reads labels.
func (c *Config) Unsupervised() bool {
	taggers := c.stagesOf(wire.Tagger)
	return len(taggers) > 0 && !slices.ContainsFunc(taggers, func(s config.Stage) bool { return !s.Unsupervised })
}

// featurizersFor returns the featurizers, but for those that say they give nothing except what is ignored.
func (c *Config) featurizersFor(ignored uint32) []config.Stage {
	return slices.DeleteFunc(c.stagesOf(wire.Featurizer), func(s config.Stage) bool {
		return s.Gives != 0 && s.Gives&^ignored == 0
	})
}

// WithTaggers returns a config whose featurizers feed another config's taggers, in place of its own.
func (c *Config) WithTaggers(other *Config) *Config {
	next := *c
	next.Fallback, next.stages = other.Fallback, slices.Concat(c.stagesOf(wire.Featurizer), other.stagesOf(wire.Tagger))
	return &next
}

// ReadConfig reads a config for its data and its plugins section, as a trained model needs. It starts
// no plugin, and leaves the stages out.
func ReadConfig(name string) (*Config, error) {
	read, err := config.Load(name, os.Environ(), nil)
	if err != nil {
		return nil, err
	}
	read.Stages = nil
	return configOf(read), read.Err()
}

// LoadConfig reads a config: a file, builtin:NAME, or "" for the default. Over it go the
// NLUHOST_SET_ environment variables, then overrides of the form KEY=VALUE. It asks each stage's
// plugin about its options, and reports every mistake at once.
func (h *Host) LoadConfig(ctx context.Context, name string, overrides ...string) (*Config, error) {
	c, err := config.Load(name, os.Environ(), overrides)
	if err != nil {
		return nil, err
	}
	h = h.With(configOf(c))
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
	c.ShareOptions()
	return configOf(c), nil
}

func checkStage(ctx context.Context, c *config.Config, stage *config.Stage, p *supervisor.Process) error {
	if !c.CheckStage(stage, p.Description) {
		return nil
	}
	problems, err := p.Validate(ctx, stage.OptionsJSON())
	for _, problem := range problems {
		c.Reject(*stage, problem.GetOption(), problem.GetMessage())
	}
	return err
}
