package server

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"sync"
	"sync/atomic"
	"syscall"
	"time"

	"github.com/prometheus/client_golang/prometheus"
	"github.com/valyala/fasthttp"

	"github.com/nluhost/nluhost/framework/host"
	"github.com/nluhost/nluhost/framework/internal/config"
)

const (
	modelSuffix = ".nlu"
	// watchInterval is for polling, which also sees network disks and swapped links.
	watchInterval = 500 * time.Millisecond
)

// unnamed is the label of a server's only model, if it was given no name.
const unnamed = "default"

var (
	errNoModels = errors.New("it holds no " + modelSuffix + " file")
	errNoFile   = errors.New("no such file")
)

// served holds the running model of one Source, and swaps it without failing a request.
type served struct {
	host *host.Host
	// label is the name, or unnamed.
	name, label    string
	source, folder string
	loads          *prometheus.CounterVec
	meter          *answerMeter
	swapped        func()
	// flags are the changes to its limits that the server was started with.
	flags []config.FallbackChange
	// opened is set once the first load has been tried.
	opened bool
	// shares are its parts of the server's gates, so that a slow model cannot shut the others out.
	shares gates

	current atomic.Pointer[running]
	// changing lets one load run at a time. It guards tried, the state of source at the last reload, and
	// requested, the last change that a request made to the limits.
	changing  sync.Mutex
	tried     fs.FileInfo
	requested config.FallbackChange
}

func newServed(s *Server, source Source) *served {
	m := &served{
		host: s.Host, name: source.Name, label: cmp.Or(source.Name, unnamed), source: source.Path, folder: s.Folder,
		loads: s.metrics.loads, swapped: s.limitHeap, flags: []config.FallbackChange{s.Fallback, source.Fallback},
	}
	m.meter = s.metrics.answers.meter(m.label)
	m.shares.divide(&s.gates, len(s.Models))
	if m.folder == "" {
		m.folder = filepath.Dir(m.source)
		if isDir(m.source) {
			m.folder = m.source
		}
	}
	return m
}

// title is the name or else, if a model is running, its file's.
func (m *served) title(model *running) string {
	if m.name == "" && model != nil {
		return filepath.Base(model.file)
	}
	return m.label
}

func (m *served) errUnloaded() error {
	if m.name == "" {
		return fail(fasthttp.StatusConflict, "no model is loaded; load one with PUT /model")
	}
	return fail(fasthttp.StatusConflict, "no model is loaded as %q; load one with PUT /model?model=%[1]s", m.name)
}

type running struct {
	*host.Model
	file    string
	intents []string
	// trained holds the limits that are in its file.
	trained   config.Fallback
	heapBytes int64
}

func newRunning(model *host.Model, file string) *running {
	return &running{model, file, model.Intents(), config.Fallback(model.Fallback()), model.HeapBytes()}
}

func (r *running) has(intent string) bool {
	_, found := slices.BinarySearch(r.intents, intent)
	return found
}

// goesBy reports whether a name is its file's or its id.
func (r *running) goesBy(name string) bool {
	own := filepath.Base(r.file)
	return name == own || name+modelSuffix == own || name == r.ID()
}

func isDir(path string) bool {
	info, err := os.Stat(path)
	return err == nil && info.IsDir()
}

// use calls f with the current model, and again with the next if that one was swapped out under it.
func (m *served) use(f func(*running) error) error {
	for {
		current := m.current.Load()
		if current == nil {
			return m.errUnloaded()
		}
		if err := f(current); !errors.Is(err, host.ErrClosed) {
			return err
		}
	}
}

// swap serves the model that load gives, unless that fails.
func (m *served) swap(load func() (*running, error)) error {
	m.changing.Lock()
	defer m.changing.Unlock()
	next, err := load()
	if err == nil && next != nil {
		err = m.carryLimits(m.current.Load(), next)
	}
	if err != nil {
		if next != nil {
			next.Close()
		}
		m.loads.WithLabelValues("failed").Inc()
		return err
	}
	if old := m.current.Swap(next); old != nil {
		old.Close()
	}
	m.meter.swapped(next)
	m.swapped()
	if next != nil {
		m.loads.WithLabelValues("loaded").Inc()
		as := ""
		if m.name != "" {
			as = " as " + m.name
		}
		m.host.Note(fmt.Sprintf("loaded %s%s (id %s)", next.file, as, next.ID()))
	}
	return nil
}

func (m *served) unload() { _ = m.swap(func() (*running, error) { return nil, nil }) }

// reload serves the source again, or if that is a folder its newest model. If that fails, the old one stays.
func (m *served) reload(ctx context.Context) {
	err := m.swap(func() (*running, error) {
		newest := m.newest()
		m.tried = newest.info
		return m.load(ctx, newest)
	})
	if err != nil && ctx.Err() == nil {
		m.host.Report.Warn(fmt.Sprintf("the model was not changed: %v", err))
	}
}

// open is the first reload. With no model to go on serving, it passes over a folder's damaged files.
func (m *served) open(ctx context.Context) error {
	defer func() { m.opened = true }()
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

func (m *served) load(ctx context.Context, c candidate) (*running, error) {
	if c.path == "" {
		return nil, fmt.Errorf("%s: %w", m.source, errNoModels)
	}
	model, err := m.host.Load(ctx, c.path)
	if err != nil {
		return nil, err
	}
	return newRunning(model, c.path), nil
}

func (m *served) watch(ctx context.Context) {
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
			m.reload(ctx)
		}
	}
}

// start runs a model that a request names. The name may be the file's own, or a path to it as the
// server sees it, but neither it nor a link can lead out of the folder.
func (m *served) start(ctx context.Context, name string) (*running, error) {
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
		return nil, noFile(name)
	}
	defer file.Close()
	info, err := file.Stat()
	if err != nil || !info.Mode().IsRegular() {
		return nil, noFile(name)
	}
	model, err := m.host.LoadFrom(ctx, file, info.Size())
	if errors.Is(err, host.ErrDamaged) || errors.Is(err, host.ErrNewer) {
		return nil, badRequest("%s: %v", inside, err)
	}
	if err != nil {
		return nil, err
	}
	return newRunning(model, filepath.Join(m.folder, inside)), nil
}

func noFile(name string) error {
	return errors.Join(errNoFile, badRequest("the server's models folder has no file %.200q", name))
}
