package server

import (
	"context"
	"math"
	"os"
	"runtime/debug"
	"slices"
	"sort"
	"sync"

	"github.com/valyala/fasthttp"
)

// The memory that requests may hold. With every connection open and the plugins at their largest, the
// sum fits the limit in deploy/serve.yaml; `go run ./e2e/bench worst` checks it.
const (
	// Requests that are arriving and answers that are leaving: those up to smallHolderBytes, and the rest.
	smallStallBytes  = 16 << 20
	largeStallBytes  = 40 << 20
	smallHolderBytes = 128 << 10
	// Requests that are waiting for the model: short parses, other parses, and batches.
	shortBytes = 24 << 20
	longBytes  = 16 << 20
	batchBytes = 24 << 20
	// intakeRate is how many bytes of large bodies are taken in a second, for every two cores. It is several
	// times what a model can parse, and gives a body a second before later ones can push it out.
	intakeRate = 32 << 20
	// pooledBytes is the largest buffer that is kept for another request.
	pooledBytes = 16 << 10
	// heapBytes is where the collector stops letting garbage double the heap.
	heapBytes = 224 << 20
)

// limitHeap sets the collector's soft limit, unless the operator has. Training needs what it needs.
func (s *Server) limitHeap() {
	if os.Getenv("GOMEMLIMIT") != "" {
		return
	}
	s.limiting.Lock()
	defer s.limiting.Unlock()
	limit := int64(math.MaxInt64)
	if loaded := s.models.running(); len(loaded) > 0 && s.jobs.Load() == 0 {
		limit = heapBytes
		for _, model := range loaded {
			limit += model.heapBytes
		}
	}
	debug.SetMemoryLimit(limit)
}

// demand is what a request takes up while it waits for the model.
type demand struct{ utterances, bytes int }

// gates has a gate for short parses, for other parses, and for batches.
type gates struct{ short, long, batches gate }

// divide makes each gate one of so many equal shares.
func (g *gates) divide(whole *gates, shares int) {
	for share, of := range map[*gate]*gate{&g.short: &whole.short, &g.long: &whole.long, &g.batches: &whole.batches} {
		share.whole, share.limit = of, demand{of.limit.utterances / shares, of.limit.bytes / shares}
	}
}

// gate bounds the requests of one class that wait for the model, so that no class can shut out another.
type gate struct {
	limit demand
	// whole, if set, is the gate that this one is a share of. A request is in both.
	whole *gate
	mu    sync.Mutex
	used  demand
}

// enter admits a request, which must leave. One that finds nothing waiting is admitted whatever its size.
func (g *gate) enter(d demand) error {
	g.mu.Lock()
	defer g.mu.Unlock()
	switch {
	case g.used.utterances > 0 && g.used.utterances+d.utterances > g.limit.utterances:
		return fail(fasthttp.StatusTooManyRequests,
			"more than %d utterances are waiting; try again shortly", g.limit.utterances)
	// A request leaves as much as it takes, so that smaller ones still fit when large ones do not.
	case g.used.bytes > 0 && g.used.bytes+2*d.bytes > g.limit.bytes:
		return fail(fasthttp.StatusTooManyRequests, "too many requests of this size are waiting; try again shortly")
	}
	if g.whole != nil {
		if err := g.whole.enter(d); err != nil {
			return err
		}
	}
	g.used = demand{g.used.utterances + d.utterances, g.used.bytes + d.bytes}
	return nil
}

func (g *gate) leave(d demand) { g.resume(demand{-d.utterances, -d.bytes}) }

// resume lets a request that has stepped out back in.
func (g *gate) resume(d demand) {
	if g.whole != nil {
		g.whole.resume(d)
	}
	g.mu.Lock()
	defer g.mu.Unlock()
	g.used = demand{g.used.utterances + d.utterances, g.used.bytes + d.bytes}
}

func (g *gate) waiting() int {
	g.mu.Lock()
	defer g.mu.Unlock()
	return g.used.utterances
}

// turns lets only so many pieces of long work run at once, which leaves cores for short requests. Those
// that wait are served by fair queueing: in the order in which they would end if all shared the time.
type turns struct {
	mu   sync.Mutex
	free int
	// clock is how much work has been done for each that waits.
	clock   float64
	waiting []*turn
}

type turn struct {
	size, due float64
	granted   chan struct{}
}

// take runs work of the given size when its turn comes.
func (t *turns) take(ctx context.Context, size int, work func() error) error {
	if own := t.join(size); own != nil {
		select {
		case <-own.granted:
		case <-ctx.Done():
			if t.withdraw(own) {
				return ctx.Err()
			}
		}
	}
	defer t.pass()
	return work()
}

// join returns a place in the queue, or nil if there is no need to wait.
func (t *turns) join(size int) *turn {
	t.mu.Lock()
	defer t.mu.Unlock()
	if t.free > 0 {
		t.free--
		return nil
	}
	own := &turn{float64(size), t.clock + float64(size), make(chan struct{})}
	place := sort.Search(len(t.waiting), func(i int) bool { return t.waiting[i].due > own.due })
	t.waiting = slices.Insert(t.waiting, place, own)
	return own
}

// withdraw reports whether the turn had not come yet.
func (t *turns) withdraw(own *turn) bool {
	t.mu.Lock()
	defer t.mu.Unlock()
	place := slices.Index(t.waiting, own)
	if place >= 0 {
		t.waiting = slices.Delete(t.waiting, place, place+1)
	}
	return place >= 0
}

func (t *turns) pass() {
	t.mu.Lock()
	defer t.mu.Unlock()
	if len(t.waiting) == 0 {
		t.free++
		return
	}
	t.clock += t.waiting[0].size / float64(len(t.waiting))
	close(t.waiting[0].granted)
	t.waiting = slices.Delete(t.waiting, 0, 1)
}
