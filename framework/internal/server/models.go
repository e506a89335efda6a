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
	"syscall"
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
	swapped        func()

	current atomic.Pointer[running]
	// changing lets one load run at a time, and guards tried: the state of source at the last reload.
	changing sync.Mutex
	tried    fs.FileInfo
}

type running struct {
	*host.Model
	file string
	size int64
}

// check refuses a request that names another model. A model goes by its file's name or by its id.
func (r *running) check(name string) error {
	if name == "" {
		return nil
	}
	own := filepath.Base(r.file)
	if name == own || name+modelSuffix == own || name == r.ID() {
		return nil
	}
	return badRequest(`the model %.100q is not loaded; this server has %q, so name that or leave "model" out`, name, own)
}

func newModels(options Options, loads *prometheus.CounterVec, swapped func()) *models {
	m := &models{host: options.Host, source: options.Model, folder: options.Folder, loads: loads, swapped: swapped}
	if m.folder == "" {
		m.folder = filepath.Dir(m.source)
		if isDir(m.source) {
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
func (m *models) use(f func(*running) error) error {
	for {
		current := m.current.Load()
		if current == nil {
			return errUnloaded()
		}
		if err := f(current); !errors.Is(err, host.ErrClosed) {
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
	m.swapped()
	if next != nil {
		m.loads.WithLabelValues("loaded").Inc()
		m.host.Note(fmt.Sprintf("loaded %s (id %s)", next.file, next.ID()))
	}
	return nil
}

func (m *models) unload() { _ = m.swap(func() (*running, error) { return nil, nil }) }

// reload serves the source again, or if that is a folder its newest model.
func (m *models) reload(ctx context.Context) error {
	return m.swap(func() (*running, error) {
		newest := m.newest()
		m.tried = newest.info
		return m.load(ctx, newest)
	})
}

// open is the first reload. With no model to go on serving, it passes over a folder's damaged files.
func (m *models) open(ctx context.Context) error {
	return m.swap(func() (*running, error) {
		m.tried = m.newest().info
		candidates := m.candidates()
		for ; len(candidates) > 1; candidates = candidates[1:] {
			next, err := m.load(ctx, candidates[0])
			if err == nil {
				return next, nil
			}
			if !errors.Is(err, host.ErrDamaged) {
				return nil, err
			}
			m.host.Report.Warn(fmt.Sprintf("%v\n  Trying the next newest model.", err))
		}
		return m.load(ctx, first(candidates))
	})
}

func (m *models) load(ctx context.Context, c candidate) (*running, error) {
	if c.path == "" {
		return nil, fmt.Errorf("%s: %w", m.source, errNoModels)
	}
	model, err := m.host.Load(ctx, c.path)
	next := &running{Model: model, file: c.path}
	if c.info != nil {
		next.size = c.info.Size()
	}
	return next, err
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
		old, now := m.tried, m.newest().info
		m.changing.Unlock()
		if now != nil &&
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
	// With O_NONBLOCK, opening a named pipe does not wait for a writer.
	file, err := root.OpenFile(inside, os.O_RDONLY|syscall.O_NONBLOCK, 0)
	if errors.Is(err, fs.ErrPermission) {
		return nil, err
	}
	if err != nil {
		return nil, errNoFile(name)
	}
	defer file.Close()
	info, err := file.Stat()
	if err != nil || !info.Mode().IsRegular() {
		return nil, errNoFile(name)
	}
	model, err := m.host.LoadFrom(ctx, file, info.Size())
	if errors.Is(err, host.ErrDamaged) || errors.Is(err, host.ErrNewer) {
		return nil, badRequest("%s: %v", inside, err)
	}
	return &running{model, filepath.Join(m.folder, inside), info.Size()}, err
}

func errNoFile(name string) error {
	return badRequest("the server's models folder has no file %.200q", name)
}
