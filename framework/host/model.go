package host

import (
	"encoding/json"
	"errors"
	"slices"
	"sync"
	"sync/atomic"

	"github.com/nluhost/nluhost/framework/internal/assets"
	"github.com/nluhost/nluhost/framework/internal/bundle"
	"github.com/nluhost/nluhost/framework/internal/domain"
	"github.com/nluhost/nluhost/framework/internal/supervisor"
)

// ErrClosed is returned by the methods of a Model that has been closed.
var ErrClosed = errors.New("the model is closed")

// ErrPluginLost marks an error that came of a plugin crashing or freezing, even on a second try.
var ErrPluginLost = supervisor.ErrLost

// Model is a running model. Its methods may be called from many goroutines. A plugin of it that
// dies or freezes is started again.
type Model struct {
	manifest     bundle.Manifest
	domain       *domain.Domain
	fallback     atomic.Pointer[Fallback]
	fingerprints bundle.Fingerprints
	files        map[string]*assets.File
	keepers      []*supervisor.Keeper

	featurizers       []*featurizer
	taggers, refiners []tagger
	// weights has those of the taggers, and then of the refiners.
	weights []float64
	// weighted is set if some tagger's weight is not 1.
	weighted bool
	// batchSize is the most Size that a batch takes requests up to.
	batchSize int

	queues  queues
	workers sync.WaitGroup
	// open is read-locked by every call in flight, so that Close can wait for them.
	open   sync.RWMutex
	closed bool
	// solo is write-locked for second tries, so that a crash in one is that utterance's own doing.
	solo sync.RWMutex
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
	for _, file := range m.files {
		file.Release()
	}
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
func (m *Model) ID() string { return m.manifest.ID }

// Intents returns the names of the intents that the training data showed or declared, sorted.
func (m *Model) Intents() []string { return slices.Clone(m.domain.Intents) }

// HeapBytes estimates what the model keeps on this process's heap. Weights that its plugins map are not there.
func (m *Model) HeapBytes() int64 {
	// Maps of short strings take about this many times their JSON.
	const growth = 4
	manifest, _ := json.Marshal(m.manifest) // it was read from JSON
	total := int64(growth*len(manifest) + len(m.fingerprints))
	for _, file := range m.files {
		if file.OS == nil {
			total += file.Blob().Size
		}
	}
	return total
}
