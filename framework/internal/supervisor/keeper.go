package supervisor

import (
	"context"
	"fmt"
	"sync"
	"sync/atomic"
	"time"
)

// The pause between restarts doubles from the first to the longest, until a process lasts.
const (
	firstPause   = 10 * time.Millisecond
	longestPause = 2 * time.Second
)

// Keeper keeps a plugin running with its state loaded, and starts it again when it dies or freezes.
type Keeper struct {
	start func(context.Context) (*Process, error)
	// lost hears why a process ended, and of every restart that fails.
	lost func(error)
	stop context.CancelFunc
	done chan struct{}

	running  atomic.Pointer[Process]
	restarts atomic.Int64
	mu       sync.Mutex
	// failure is why the last restart failed; changed closes when the next has been tried.
	failure error
	changed chan struct{}
}

// Keep starts a plugin and loads state into it, now and after every loss.
func Keep(
	ctx context.Context, start func(context.Context) (*Process, error), state State, lost func(error),
) (*Keeper, error) {
	k := &Keeper{lost: lost, done: make(chan struct{}), changed: make(chan struct{})}
	k.start = func(ctx context.Context) (*Process, error) {
		p, err := start(ctx)
		if err != nil {
			return nil, err
		}
		if err := p.Load(ctx, state); err != nil {
			p.Close()
			return nil, err
		}
		return p, nil
	}
	p, err := k.start(ctx)
	if err != nil {
		return nil, err
	}
	k.running.Store(p)
	ctx, k.stop = context.WithCancel(context.Background())
	go k.keep(ctx, p)
	return k, nil
}

func (k *Keeper) keep(ctx context.Context, p *Process) {
	defer close(k.done)
	for pause := time.Duration(0); ; {
		born := time.Now()
		watching, done := p.bound(ctx)
		p.watch(watching)
		done()
		p.Close()
		if ctx.Err() != nil {
			k.announce(nil, fmt.Errorf("plugin %s %w", p.name, errClosed))
			return
		}
		k.lost(p.explain(ctx, nil))
		if time.Since(born) > longestPause || p.answered.Load() {
			pause = 0
		}
		for {
			select {
			case <-time.After(pause):
			case <-ctx.Done():
			}
			pause = min(max(2*pause, firstPause), longestPause)
			next, err := k.start(ctx)
			k.announce(next, err)
			if err == nil {
				p = next
				break
			}
			if ctx.Err() != nil {
				return
			}
			k.lost(err)
		}
	}
}

func (k *Keeper) announce(p *Process, err error) {
	k.mu.Lock()
	defer k.mu.Unlock()
	k.failure = err
	if err == nil {
		k.running.Store(p)
		k.restarts.Add(1)
	}
	close(k.changed)
	k.changed = make(chan struct{})
}

// Process returns the running plugin. It waits for a restart, unless the last one failed.
func (k *Keeper) Process() (*Process, error) {
	for {
		if p := k.running.Load(); p.Alive() {
			return p, nil
		}
		k.mu.Lock()
		failure, changed, alive := k.failure, k.changed, k.running.Load().Alive()
		k.mu.Unlock()
		if failure != nil {
			return nil, lostError{failure}
		}
		if !alive {
			<-changed
		}
	}
}

// Err says why the plugin cannot be started again, or is nil while it runs or may yet run.
func (k *Keeper) Err() error {
	k.mu.Lock()
	defer k.mu.Unlock()
	return k.failure
}

// Restarts counts the times that the plugin has been started again.
func (k *Keeper) Restarts() int { return int(k.restarts.Load()) }

// Close ends the plugin for good.
func (k *Keeper) Close() {
	k.stop()
	<-k.done
}
