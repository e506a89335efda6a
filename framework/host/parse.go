package host

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"sync/atomic"

	"github.com/nluhost/nluhost/framework/nlu"
)

// mostLosses is how many crashes in a row show that the plugin is at fault, not the utterances.
const mostLosses = 3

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
	// given, if set, stands in for the slots that the taggers find.
	given *nlu.Slot
	// ctx and done are set for a call that waits in the queue.
	ctx  context.Context
	done chan struct{}
}

// Parse returns the frame of one text.
func (m *Model) Parse(ctx context.Context, text string) (*nlu.Frame, error) {
	return m.ParseRequest(ctx, Request{Text: text})
}

// ParseRequest is Parse with a context, segments or an explanation. Requests of like size that
// wait at the same moment go to the plugins as one batch.
func (m *Model) ParseRequest(ctx context.Context, request Request) (*nlu.Frame, error) {
	m.open.RLock()
	defer m.open.RUnlock()
	if m.closed {
		return nil, ErrClosed
	}
	c := &call{Request: request, frame: &nlu.Frame{}, ctx: ctx}
	var err error
	switch {
	case !m.admit(c):
	case c.Size() <= ShortRequest:
		err = c.waitIn(m.queues.short)
	case c.Size() <= LongRequest:
		err = c.waitIn(m.queues.middling)
	default:
		err = m.inBulk(ctx, 1, func(ctx context.Context, _ int) error { return m.answer(ctx, []*call{c}) })
	}
	if err != nil {
		return nil, err
	}
	if c.err != nil {
		return nil, c.err
	}
	return c.frame, nil
}

// waitIn returns when the queue's worker has answered the call, or its context has ended.
func (c *call) waitIn(queue chan *call) error {
	c.done = make(chan struct{})
	select {
	case queue <- c:
	case <-c.ctx.Done():
		return c.ctx.Err()
	}
	select {
	case <-c.done:
		return nil
	case <-c.ctx.Done():
		return c.ctx.Err()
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
	all := make([]*call, len(requests))
	for i, request := range requests {
		calls[i] = call{Request: request, frame: &frames[i]}
		all[i] = &calls[i]
	}
	batches := m.batchesOf(all)
	err := m.inBulk(ctx, len(batches), func(ctx context.Context, i int) error {
		return m.answer(ctx, slices.DeleteFunc(batches[i], func(c *call) bool { return !m.admit(c) }))
	})
	if err != nil {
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

// batchesOf divides calls into batches, in order.
func (m *Model) batchesOf(calls []*call) (batches [][]*call) {
	from, size := 0, 0
	for i, c := range calls {
		size += c.Size()
		if i+1-from == batchUtterances || size >= m.batchSize || i+1 == len(calls) {
			batches, from, size = append(batches, calls[from:i+1:i+1]), i+1, 0
		}
	}
	return batches
}

// inBulk spreads batches over the cores, and gives up at the first error. A plugin cannot be
// interrupted, so batches under way may outlast the call; Close waits for them.
func (m *Model) inBulk(ctx context.Context, batches int, answer func(ctx context.Context, batch int) error) error {
	if batches == 0 {
		return ctx.Err()
	}
	ctx, stop := context.WithCancelCause(ctx)
	defer stop(nil)
	var next, answered atomic.Int64
	for range min(batches, cap(m.queues.bulk)) {
		m.workers.Go(func() {
			for i := int(next.Add(1) - 1); i < batches && ctx.Err() == nil; i = int(next.Add(1) - 1) {
				select {
				case m.queues.bulk <- struct{}{}:
				case <-ctx.Done():
					return
				}
				err := answer(ctx, i)
				<-m.queues.bulk
				if err != nil {
					stop(err)
				} else if int(answered.Add(1)) == batches {
					stop(errFinished)
				}
			}
		})
	}
	<-ctx.Done()
	if cause := context.Cause(ctx); !errors.Is(cause, errFinished) {
		return cause
	}
	return nil
}

var errFinished = errors.New("finished")

// answer gives every call a frame or an error. A batch that a plugin refuses is halved until the
// cause is found. The error returned, if any, is the context's, or that of a plugin that keeps dying
// whatever it is sent.
func (m *Model) answer(ctx context.Context, calls []*call) error {
	if len(calls) == 0 || ctx.Err() != nil {
		return ctx.Err()
	}
	m.solo.RLock()
	err := m.run(calls)
	m.solo.RUnlock()
	switch {
	case err == nil:
		return nil
	case errors.Is(err, ErrPluginLost):
		return m.retryAlone(ctx, calls)
	case len(calls) == 1:
		calls[0].err = err
		return nil
	}
	first, second := calls[:len(calls)/2], calls[len(calls)/2:]
	if err := m.answer(ctx, first); err != nil {
		return failAll(second, err)
	}
	return m.answer(ctx, second)
}

// retryAlone gives each call one more try, with nothing else in the plugins, so that a second crash is
// its own doing. Other batches run between the tries.
func (m *Model) retryAlone(ctx context.Context, calls []*call) error {
	losses := 0
	for i, c := range calls {
		if ctx.Err() != nil {
			return ctx.Err()
		}
		m.solo.Lock()
		c.err = m.run(calls[i : i+1])
		m.solo.Unlock()
		losses++
		if !errors.Is(c.err, ErrPluginLost) {
			losses = 0
		}
		if losses == mostLosses {
			return failAll(calls[i+1:], c.err)
		}
	}
	return nil
}

func failAll(calls []*call, err error) error {
	for _, c := range calls {
		c.err = err
	}
	return err
}
