package supervisor

import (
	"sync"
	"time"
)

// watchdog calls a function when a wait lasts too long. Setting a timer for each wait would wake a thread
// each time, so one timer runs on and looks at whichever wait is under way when it ends.
type watchdog struct {
	timeout time.Duration
	expired func()

	mu sync.Mutex
	// since is zero between waits.
	since time.Time
	armed bool
}

func (w *watchdog) start() {
	w.mu.Lock()
	defer w.mu.Unlock()
	w.since = time.Now()
	if !w.armed {
		w.armed = true
		time.AfterFunc(w.timeout, w.check)
	}
}

func (w *watchdog) stop() {
	w.mu.Lock()
	defer w.mu.Unlock()
	w.since = time.Time{}
}

func (w *watchdog) check() {
	w.mu.Lock()
	defer w.mu.Unlock()
	left := w.timeout - time.Since(w.since)
	w.armed = !w.since.IsZero() && left > 0
	if w.armed {
		time.AfterFunc(left, w.check)
	} else if !w.since.IsZero() {
		w.expired()
	}
}
