package server

import (
	"io"
	"sync"
	"time"
)

const (
	// logBytes is how far the reader of the log may fall behind.
	logBytes = 8 << 20
	// logPatience is how long a stopping server waits for that reader.
	logPatience = 2 * time.Second
)

// answerLog writes answers, a line each, without ever making a request wait for its reader.
type answerLog struct {
	// behind is called when answers begin to be left out.
	behind func()
	wake   chan struct{}
	done   chan struct{}

	mu               sync.Mutex
	lines            []byte
	dropping, closed bool
}

func newAnswerLog(w io.Writer, behind func()) *answerLog {
	l := &answerLog{behind: behind, wake: make(chan struct{}, 1), done: make(chan struct{})}
	go func() {
		defer close(l.done)
		for range l.wake {
			l.mu.Lock()
			lines := l.lines
			l.lines, l.dropping = nil, false
			l.mu.Unlock()
			_, _ = w.Write(lines) // a reader that has gone must not take the server with it
		}
	}()
	return l
}

// add reports whether there was room for the answer.
func (l *answerLog) add(answer []byte) bool {
	l.mu.Lock()
	defer l.mu.Unlock()
	if l.closed {
		return false
	}
	if len(l.lines) >= logBytes {
		if !l.dropping {
			l.dropping = true
			go l.behind() // standard error may be the same stalled pipe
		}
		return false
	}
	l.lines = append(append(l.lines, answer...), '\n')
	select {
	case l.wake <- struct{}{}:
	default:
	}
	return true
}

func (l *answerLog) close() {
	l.mu.Lock()
	l.closed = true
	close(l.wake)
	l.mu.Unlock()
	select {
	case <-l.done:
	case <-time.After(logPatience):
	}
}
