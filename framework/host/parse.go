package host

import (
	"context"
	"errors"
	"fmt"
	"runtime"
	"slices"
	"strings"
	"sync"
	"sync/atomic"

	"github.com/nluhost/nluhost/framework/nlu"
)

const (
	queueLength = 4096
	// A batch ends at whichever comes first.
	batchUtterances = 256
	batchBytes      = 32 << 10
	// mostLosses is how many crashes in a row show that the plugin is at fault, not the utterances.
	mostLosses = 3
)

// queueWorkers leaves cores for the callers, and keeps batches large under load.
func queueWorkers() int { return max(1, runtime.GOMAXPROCS(0)/2) }

// Failure is the error of one request of a batch.
type Failure struct {
	Index int
	Err   error
}

// Failures is the error of a batch in which some requests failed. The others have their frames.
type Failures []Failure

func (f Failures) Error() string {
	message := fmt.Sprintf("utterance %d: %v", f[0].Index+1, f[0].Err)
	if len(f) > 1 {
		message += fmt.Sprintf(" (and %d more failed)", len(f)-1)
	}
	return message
}

// Unwrap gives the first failure's error.
func (f Failures) Unwrap() error { return f[0].Err }

// Of returns the error of the request with this index, or nil.
func (f Failures) Of(index int) error {
	if i, failed := slices.BinarySearchFunc(f, index, func(f Failure, index int) int { return f.Index - index }); failed {
		return f[i].Err
	}
	return nil
}

// call is one request on its way through the model.
type call struct {
	Request
	frame *nlu.Frame
	err   error
	// ctx and done are set for a call that waits in the queue.
	ctx  context.Context
	done chan struct{}
}

// Parse returns the frame of one text.
func (m *Model) Parse(ctx context.Context, text string) (*nlu.Frame, error) {
	return m.ParseRequest(ctx, Request{Text: text})
}

// ParseRequest is Parse with allowed intents, a reference time or a zone. Requests that wait at the
// same moment go to the plugins as one batch.
func (m *Model) ParseRequest(ctx context.Context, request Request) (*nlu.Frame, error) {
	m.open.RLock()
	defer m.open.RUnlock()
	if m.closed {
		return nil, ErrClosed
	}
	c := &call{Request: request, frame: &nlu.Frame{}, ctx: ctx, done: make(chan struct{})}
	select {
	case m.queue <- c:
	case <-ctx.Done():
		return nil, ctx.Err()
	}
	select {
	case <-c.done:
		if c.err != nil {
			return nil, c.err
		}
		return c.frame, nil
	case <-ctx.Done():
		return nil, ctx.Err()
	}
}

// work answers the queue. There is no timer: a batch is whatever came while the last was running.
func (m *Model) work() {
	var calls []*call
	for next := range m.queue {
		calls = calls[:0]
		for size := 0; next != nil; {
			if next.err = next.ctx.Err(); next.err == nil {
				calls, size = append(calls, next), size+len(next.Text)
			} else {
				close(next.done)
			}
			if next = nil; len(calls) < batchUtterances && size < batchBytes {
				select {
				case next = <-m.queue:
				default:
				}
			}
		}
		_ = m.answer(calls) // each call has its own error
		for _, c := range calls {
			close(c.done)
		}
		clear(calls)
	}
}

// ParseBatch returns a frame for each request, using every core. If only some requests fail, the
// error is a Failures and the frames of the others are whole.
func (m *Model) ParseBatch(ctx context.Context, requests []Request) ([]nlu.Frame, error) {
	m.open.RLock()
	defer m.open.RUnlock()
	if m.closed {
		return nil, ErrClosed
	}
	frames, calls := make([]nlu.Frame, len(requests)), make([]call, len(requests))
	var batches [][]*call
	size := 0
	for i, request := range requests {
		if i == 0 || len(batches[len(batches)-1]) == batchUtterances || size >= batchBytes {
			batches, size = append(batches, make([]*call, 0, min(batchUtterances, len(requests)-i))), 0
		}
		calls[i] = call{Request: request, frame: &frames[i]}
		batches[len(batches)-1], size = append(batches[len(batches)-1], &calls[i]), size+len(request.Text)
	}
	if err := m.answerAll(ctx, batches); err != nil {
		return nil, err
	}
	var failures Failures
	for i := range calls {
		if calls[i].err != nil {
			failures = append(failures, Failure{i, calls[i].err})
			frames[i] = nlu.Frame{Text: strings.ToValidUTF8(requests[i].Text, "\uFFFD")}
		}
	}
	if failures != nil {
		return frames, failures
	}
	return frames, nil
}

// answerAll spreads batches over the cores. It gives up if the plugins fail a whole batch.
func (m *Model) answerAll(ctx context.Context, batches [][]*call) error {
	ctx, stop := context.WithCancelCause(ctx)
	defer stop(nil)
	finished := errors.New("finished")
	var next atomic.Int64
	var running sync.WaitGroup
	// One more than the cores, since each spends part of its time waiting for a plugin.
	for range min(len(batches), runtime.GOMAXPROCS(0)+1) {
		running.Go(func() {
			for i := next.Add(1) - 1; int(i) < len(batches) && ctx.Err() == nil; i = next.Add(1) - 1 {
				if err := m.answer(batches[i]); err != nil {
					stop(err)
				}
			}
		})
	}
	go func() {
		running.Wait()
		stop(finished)
	}()
	<-ctx.Done()
	if cause := context.Cause(ctx); !errors.Is(cause, finished) {
		return cause
	}
	return nil
}

// answer gives every call a frame or an error. If the batch fails, each call gets one more try, on
// its own. The error returned, if any, is that of a plugin that keeps failing whatever it is sent.
func (m *Model) answer(calls []*call) error {
	calls = slices.DeleteFunc(slices.Clone(calls), func(c *call) bool { return !m.admit(c) })
	if len(calls) == 0 {
		return nil
	}
	m.solo.RLock()
	err := m.run(calls)
	m.solo.RUnlock()
	if err == nil {
		return nil
	}
	m.solo.Lock()
	defer m.solo.Unlock()
	var broken error
	losses := 0
	for i, c := range calls {
		if c.err = broken; broken != nil {
			continue
		}
		if c.err = m.run(calls[i : i+1]); !errors.Is(c.err, ErrPluginLost) {
			losses = 0
		} else if losses++; losses == mostLosses {
			broken = c.err
		}
	}
	return broken
}
