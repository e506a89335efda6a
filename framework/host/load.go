package host

import (
	"cmp"
	"context"
	"fmt"
	"io"
	"maps"
	"slices"
	"sync"

	"golang.org/x/sync/errgroup"

	"github.com/nluhost/nluhost/framework/internal/assets"
	"github.com/nluhost/nluhost/framework/internal/bundle"
	"github.com/nluhost/nluhost/framework/internal/supervisor"
	"github.com/nluhost/nluhost/framework/internal/wire"
)

// ErrDamaged marks the error of a file that is not a whole model.
var ErrDamaged = bundle.ErrDamaged

// ErrNewer marks the error of a model file that only a later release can read.
var ErrNewer = bundle.ErrNewer

// Load opens a model file and starts its plugins. The context covers the start alone. The model does not
// need the file afterwards.
func (h *Host) Load(ctx context.Context, path string) (m *Model, err error) {
	err = bundle.Use(path, func(b *bundle.Bundle) error {
		m, err = h.Start(ctx, &Trained{bundle: b})
		return err
	})
	return m, err
}

// LoadFrom is Load for a file of the given size that is open or embedded. Unlike Read and Start, it takes no
// copy of the model on to the heap.
func (h *Host) LoadFrom(ctx context.Context, r io.ReaderAt, size int64) (*Model, error) {
	b, err := bundle.Read(r, size)
	if err != nil {
		return nil, err
	}
	return h.Start(ctx, &Trained{bundle: b})
}

// Read reads a model file of the given size, for one that is embedded or downloaded.
func Read(r io.ReaderAt, size int64) (*Trained, error) {
	b, err := bundle.Read(r, size)
	if err != nil {
		return nil, err
	}
	if err := b.Detach(); err != nil {
		return nil, err
	}
	return &Trained{bundle: b}, nil
}

// Start runs a model. The context covers the start alone. If any plugin fails, none is left running.
func (h *Host) Start(ctx context.Context, t *Trained) (*Model, error) {
	m := &Model{manifest: t.bundle.Manifest, files: map[string]*assets.File{}}
	m.domain = &m.manifest.Domain
	m.fallback.Store(new(Fallback(m.manifest.Fallback)))
	if err := m.start(ctx, h, t.bundle); err != nil {
		m.Close()
		return nil, err
	}
	m.startQueues(h.Threads)
	return m, nil
}

func (m *Model) start(ctx context.Context, h *Host, b *bundle.Bundle) error {
	var err error
	m.fingerprints, err = b.Blobs[b.Fingerprints].Bytes()
	if err != nil {
		return err
	}
	// Each blob is copied once, by the first stage that needs it, while other stages' processes start.
	var mu sync.Mutex
	shares := map[string]func() (*assets.File, error){}
	for name, blob := range b.Blobs {
		shares[name] = sync.OnceValues(func() (*assets.File, error) {
			file, err := assets.Share(blob)
			if err == nil {
				mu.Lock()
				defer mu.Unlock()
				m.files[name] = file
			}
			return file, err
		})
	}
	m.keepers = make([]*supervisor.Keeper, len(b.Stages))
	group, ctx := errgroup.WithContext(ctx)
	for i, stage := range b.Stages {
		group.Go(func() (err error) {
			files := map[string]*assets.File{}
			for _, name := range stage.Blobs() {
				files[name], err = shares[name]()
				if err != nil {
					return err
				}
			}
			m.keepers[i], err = h.keep(ctx, stage, files)
			return err
		})
	}
	if err := group.Wait(); err != nil {
		return err
	}
	return m.connect()
}

// keep starts a stage's plugin with its state, now and whenever it is lost.
func (h *Host) keep(
	ctx context.Context, stage bundle.Stage, files map[string]*assets.File,
) (*supervisor.Keeper, error) {
	state := supervisor.State{Data: files[stage.State].Blob(), Assets: map[string]assets.Blob{}}
	for name, blob := range stage.Assets {
		state.Assets[name] = files[blob].Blob()
	}
	start := func(ctx context.Context) (*supervisor.Process, error) {
		return h.startReader(ctx, stage, slices.Collect(maps.Values(files))...)
	}
	lost := func(err error) { h.Report.Warn(err.Error() + "\n  Starting it again.") }
	keeper, err := supervisor.Keep(ctx, start, state, lost)
	if err != nil {
		return nil, fmt.Errorf("%s %q: %w", stage.Kind, stage.Name, err)
	}
	return keeper, nil
}

// connect works out, from what the running plugins say, which stage feeds which and in what size of batch.
func (m *Model) connect() error {
	stages := m.manifest.Stages
	ignores, ignoredByAll := make([]uint32, len(stages)), uint32(wire.AllParts)
	tokens := batchSize / bytesPerToken
	for i, stage := range stages {
		p, err := m.keepers[i].Process()
		if err != nil {
			return err
		}
		ignores[i], tokens = wire.Ignores(p.Description)|stage.Withheld, p.BatchTokens(tokens)
		if stage.Kind == wire.Tagger {
			ignoredByAll &= ignores[i]
		}
	}
	m.batchSize = tokens * bytesPerToken
	for i, stage := range stages {
		if stage.Kind == wire.Featurizer && !stage.Shape().Without(ignoredByAll).Empty() {
			m.featurizers = append(m.featurizers, newFeaturizer(stage.Shape(), ignoredByAll, m.keepers[i].Process))
		}
	}
	for i, stage := range stages {
		t := tagger{Keeper: m.keepers[i], plugin: stage.Plugin, reads: m.featuresLess(ignores[i])}
		t.weight = cmp.Or(stage.Weight, 1)
		switch {
		case stage.Kind != wire.Tagger:
		case stage.Refines:
			m.refiners = append(m.refiners, t)
		default:
			m.taggers = append(m.taggers, t)
			m.weighted = m.weighted || t.weight != 1
		}
	}
	for _, t := range slices.Concat(m.taggers, m.refiners) {
		m.weights = append(m.weights, t.weight)
	}
	return nil
}

// featuresLess returns what is left of each featurizer's output, or nil if that is nothing.
func (m *Model) featuresLess(parts uint32) []wire.Shape {
	shapes := make([]wire.Shape, len(m.featurizers))
	for i, f := range m.featurizers {
		shapes[i] = f.read.Without(parts)
	}
	if !slices.ContainsFunc(shapes, func(s wire.Shape) bool { return !s.Empty() }) {
		return nil
	}
	return shapes
}
