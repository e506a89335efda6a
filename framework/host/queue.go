package host

import (
	"context"
	"runtime"
)

const (
	queueLength = 4096
	// A batch ends at whichever comes first: so many utterances, or requests of so much Size.
	batchUtterances = 256
	batchSize       = 32 << 10
	// middlingBatchSize keeps a batch of middling requests from holding up the next for long.
	middlingBatchSize = 4 * LongRequest
)

// The sizes at which requests part ways, so that none waits behind a much longer one.
const (
	// ShortRequest is the Size of an ordinary sentence, at most.
	ShortRequest = 128
	// LongRequest is the Size past which a request gains nothing from company, and runs by itself.
	LongRequest = 1024
)

// queues holds the requests that wait for a model.
type queues struct {
	short, middling chan *call
	// bulk has a slot for each batch that may run beside the queues' own. It leaves those a stream of
	// every plugin that offers as many as the SDK does.
	bulk chan struct{}
}

// startQueues sizes the queues for plugins that have so many threads, or all cores if that is 0.
func (m *Model) startQueues(threads int) {
	cores := runtime.GOMAXPROCS(0)
	if threads > 0 {
		cores = min(cores, threads)
	}
	m.queues = queues{
		short: make(chan *call, queueLength), middling: make(chan *call, queueLength),
		// One more than the cores, since each spends part of its time waiting for a plugin.
		bulk: make(chan struct{}, cores+1),
	}
	// Half the cores leaves some for the callers, and keeps batches large under load.
	for range max(1, cores/2) {
		m.workers.Go(func() { m.work(m.queues.short, m.batchSize) })
		m.workers.Go(func() { m.work(m.queues.middling, min(m.batchSize, middlingBatchSize)) })
	}
}

func (q *queues) close() {
	if q.short != nil {
		close(q.short)
		close(q.middling)
	}
}

// work answers a queue. There is no timer: a batch is whatever came while the last was running.
func (m *Model) work(queue chan *call, mostSize int) {
	var calls []*call
	for next := range queue {
		calls = calls[:0]
		for size := 0; next != nil; {
			next.err = next.ctx.Err()
			if next.err == nil {
				calls, size = append(calls, next), size+next.Size()
			} else {
				close(next.done)
			}
			next = nil
			if len(calls) < batchUtterances && size < mostSize {
				select {
				case next = <-queue:
				default:
				}
			}
		}
		_ = m.answer(context.Background(), calls) // each call has its own error
		for _, c := range calls {
			close(c.done)
		}
		clear(calls)
	}
}
