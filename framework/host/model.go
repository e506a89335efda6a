package host

import (
	"context"
	"errors"
	"fmt"
	"io"
	"slices"
	"sync"

	"golang.org/x/sync/errgroup"

	"github.com/nluhost/nluhost/framework/internal/bundle"
	"github.com/nluhost/nluhost/framework/internal/supervisor"
	"github.com/nluhost/nluhost/framework/pluginpb"
)

// ErrClosed is returned by the methods of a Model that has been closed.
var ErrClosed = errors.New("the model is closed")

// ErrPluginLost marks an error that came of a plugin crashing or freezing, even on a second try.
var ErrPluginLost = supervisor.ErrLost

// Model is a running model. Its methods may be called from many goroutines. A plugin of it that
// dies or freezes is started again.
type Model struct {
	bundle      *bundle.Bundle
	domain      domain
	keepers     []*supervisor.Keeper
	featurizers []*featurizer
	// taggers has the refining ones last.
	taggers []tagger

	queues  queues
	workers sync.WaitGroup
	// open is read-locked by every call in flight, so that Close can wait for them.
	open   sync.RWMutex
	closed bool
	// solo is write-locked for second tries, so that a crash in one is that utterance's own doing.
	solo sync.RWMutex
}

type tagger struct {
	*supervisor.Keeper
	plugin  string
	refines bool
}

// Load opens a model file and starts its plugins. The context covers the start alone.
func (h *Host) Load(ctx context.Context, path string) (*Model, error) {
	b, err := bundle.Open(path)
	if err != nil {
		return nil, err
	}
	m, err := h.Start(ctx, &Trained{bundle: b})
	if err != nil {
		return nil, fmt.Errorf("%s: %w", path, err)
	}
	return m, nil
}

// Read reads a model file of the given size, for one that is embedded or downloaded.
func Read(r io.ReaderAt, size int64) (*Trained, error) {
	b, err := bundle.Read(r, size)
	if err != nil {
		return nil, err
	}
	return &Trained{bundle: b}, nil
}

// Start runs a model. The context covers the start alone. If any plugin fails, none is left running.
func (h *Host) Start(ctx context.Context, t *Trained) (*Model, error) {
	b := t.bundle
	m := &Model{
		bundle: b, domain: newDomain(b.Domain),
		keepers: make([]*supervisor.Keeper, len(b.Stages)),
	}
	group, starting := errgroup.WithContext(ctx)
	for i, stage := range b.Stages {
		start := func(ctx context.Context) (*supervisor.Process, error) { return h.startReader(ctx, stage) }
		lost := func(err error) { h.Report.Warn(err.Error() + "\n  Starting it again.") }
		group.Go(func() (err error) {
			if m.keepers[i], err = supervisor.Keep(starting, start, stage.State, lost); err != nil {
				return fmt.Errorf("%s %q: %w", stage.Kind, stage.Name, err)
			}
			return nil
		})
	}
	if err := group.Wait(); err != nil {
		m.Close()
		return nil, err
	}
	var refiners []tagger
	for i, stage := range b.Stages {
		switch t := (tagger{m.keepers[i], stage.Plugin, stage.Refines}); {
		case stage.Kind == pluginpb.Featurizer:
			m.featurizers = append(m.featurizers, newFeaturizer(stage, m.keepers[i].Process))
		case stage.Refines:
			refiners = append(refiners, t)
		default:
			m.taggers = append(m.taggers, t)
		}
	}
	m.taggers = append(m.taggers, refiners...)
	m.startQueues()
	return m, nil
}

// Close waits for the calls in flight, then ends the model's plugins.
func (m *Model) Close() {
	m.open.Lock()
	defer m.open.Unlock()
	if m.closed {
		return
	}
	m.closed = true
	m.queues.close()
	for _, keeper := range m.keepers {
		if keeper != nil {
			m.workers.Go(keeper.Close)
		}
	}
	m.workers.Wait()
}

// Err is nil while the model can answer, and otherwise says which plugin cannot be started again.
func (m *Model) Err() error {
	var errs []error
	for _, keeper := range m.keepers {
		errs = append(errs, keeper.Err())
	}
	return errors.Join(errs...)
}

// Restarts counts the times that the model's plugins have been started again.
func (m *Model) Restarts() int {
	total := 0
	for _, keeper := range m.keepers {
		total += keeper.Restarts()
	}
	return total
}

// ID is a hash of the model's content.
func (m *Model) ID() string { return m.bundle.ID }

// Intents returns the names of the intents that the training data showed or declared, sorted.
func (m *Model) Intents() []string { return slices.Clone(m.domain.Intents) }

// TestCorpora returns the corpus: names that the model's config gave as its test data, if any.
func (m *Model) TestCorpora() []string {
	return slices.DeleteFunc(slices.Clone(m.bundle.TestCorpora), isPath)
}
