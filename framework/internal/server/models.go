package server

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"sync"
	"sync/atomic"
	"time"

	"github.com/prometheus/client_golang/prometheus"
	"github.com/valyala/fasthttp"

	"github.com/nluhost/nluhost/framework/host"
)

const (
	modelSuffix = ".nlu"
	// watchInterval is for polling, which also sees network disks and swapped links.
	watchInterval = 500 * time.Millisecond
)

var errNoModels = errors.New("it holds no " + modelSuffix + " file")

func errUnloaded() error {
	return fail(fasthttp.StatusConflict, "no model is loaded; load one with PUT /model")
}

// models holds the running model, and swaps it without failing a request.
type models struct {
	host           *host.Host
	source, folder string
	loads          *prometheus.CounterVec

	current atomic.Pointer[running]
	// changing lets one load run at a time, and guards tried: the state of source at the last reload.
	changing sync.Mutex
	tried    fs.FileInfo
}

type running struct {
	*host.Model
	file string
}

func newModels(options Options, loads *prometheus.CounterVec) *models {
	m := &models{host: options.Host, source: options.Model, folder: options.Folder, loads: loads}
	if m.folder == "" {
		if m.folder = filepath.Dir(m.source); isDir(m.source) {
			m.folder = m.source
		}
	}
	return m
}

func isDir(path string) bool {
	info, err := os.Stat(path)
	return err == nil && info.IsDir()
}

// use calls f with the current model, and again with the next if that one was swapped out under it.
func (m *models) use(f func(*host.Model) error) error {
	for {
		current := m.current.Load()
		if current == nil {
			return errUnloaded()
		}
		if err := f(current.Model); !errors.Is(err, host.ErrClosed) {
			return err
		}
	}
}

// swap serves the model that load gives, unless that fails.
func (m *models) swap(load func() (*running, error)) error {
	m.changing.Lock()
	defer m.changing.Unlock()
	next, err := load()
	if err != nil {
		m.loads.WithLabelValues("failed").Inc()
		return err
	}
	if old := m.current.Swap(next); old != nil {
		old.Close()
	}
	if next != nil {
		m.loads.WithLabelValues("loaded").Inc()
		m.host.Note(fmt.Sprintf("loaded %s (id %s)", next.file, next.ID()))
	}
	return nil
}

func (m *models) unload() { _ = m.swap(func() (*running, error) { return nil, nil }) }

func (m *models) reload(ctx context.Context) error {
	return m.swap(func() (*running, error) {
		file, info := m.newest()
		if m.tried = info; file == "" {
			return nil, fmt.Errorf("%s: %w", m.source, errNoModels)
		}
		model, err := m.host.Load(ctx, file)
		return &running{model, file}, err
	})
}

// newest returns the source, or if that is a folder its newest model.
func (m *models) newest() (file string, info fs.FileInfo) {
	if !isDir(m.source) {
		info, _ = os.Stat(m.source)
		return m.source, info
	}
	entries, _ := os.ReadDir(m.source)
	for _, entry := range entries {
		path := filepath.Join(m.source, entry.Name())
		if other, err := os.Stat(path); err == nil && filepath.Ext(path) == modelSuffix &&
			(info == nil || !other.ModTime().Before(info.ModTime())) {
			file, info = path, other
		}
	}
	return file, info
}

func (m *models) watch(ctx context.Context, reload func(context.Context)) {
	ticker := time.NewTicker(watchInterval)
	defer ticker.Stop()
	for {
		select {
		case <-ctx.Done():
			return
		case <-ticker.C:
		}
		m.changing.Lock()
		old := m.tried
		m.changing.Unlock()
		if _, now := m.newest(); now != nil &&
			(old == nil || !os.SameFile(old, now) || old.Size() != now.Size() || !old.ModTime().Equal(now.ModTime())) {
			reload(ctx)
		}
	}
}

// start runs a model that a request names. The name may be the file's own, or a path to it as the
// server sees it, but neither it nor a link can lead out of the folder.
func (m *models) start(ctx context.Context, name string) (*running, error) {
	folder, err := filepath.Abs(m.folder)
	if err != nil {
		return nil, err
	}
	inside := name
	if path, err := filepath.Abs(name); err == nil {
		if relative, err := filepath.Rel(folder, path); err == nil && filepath.IsLocal(relative) {
			inside = relative
		}
	}
	root, err := os.OpenRoot(folder)
	if err != nil {
		return nil, err
	}
	defer root.Close()
	// Opening a named pipe would wait for ever.
	info, err := root.Stat(inside)
	if err != nil || !info.Mode().IsRegular() {
		return nil, badRequest("the server's models folder has no file %.200q", name)
	}
	file, err := root.Open(inside)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	trained, err := host.Read(file, info.Size())
	if err != nil {
		return nil, badRequest("%s: %v", inside, err)
	}
	model, err := m.host.Start(ctx, trained)
	return &running{model, filepath.Join(m.folder, inside)}, err
}
