package server

import (
	"sync"
	"time"
)

const (
	// logBytes is how far the writer of a log may fall behind.
	logBytes = 8 << 20
	// logPatience is how long a stopping server waits for that writer.
	logPatience = 2 * time.Second
)

// backlog hands a log's entries to its writer, without ever making a request wait.
type backlog[T any] struct {
	// behind is called when entries begin to be left out.
	behind func()
	wake   chan struct{}
	done   chan struct{}

	mu               sync.Mutex
	entries          []T
	bytes            int
	dropping, closed bool
}

func newBacklog[T any](write func([]T), behind func()) *backlog[T] {
	l := &backlog[T]{behind: behind, wake: make(chan struct{}, 1), done: make(chan struct{})}
	go func() {
		defer close(l.done)
		for range l.wake {
			l.mu.Lock()
			entries := l.entries
			l.entries, l.bytes, l.dropping = nil, 0, false
			l.mu.Unlock()
			write(entries)
		}
	}()
	return l
}

// add reports whether there was room for an entry that takes so much memory.
func (l *backlog[T]) add(entry T, bytes int) bool {
	l.mu.Lock()
	defer l.mu.Unlock()
	if l.closed {
		return false
	}
	if l.bytes >= logBytes {
		if !l.dropping {
			l.dropping = true
			go l.behind() // standard error may be the same stalled pipe
		}
		return false
	}
	l.entries, l.bytes = append(l.entries, entry), l.bytes+bytes
	select {
	case l.wake <- struct{}{}:
	default:
	}
	return true
}

// close reports whether the writer has finished.
func (l *backlog[T]) close() bool {
	l.mu.Lock()
	l.closed = true
	close(l.wake)
	l.mu.Unlock()
	select {
	case <-l.done:
		return true
	case <-time.After(logPatience):
		return false
	}
}
