package parallel

import (
	"fmt"
	"runtime/debug"
	"sync"
	"sync/atomic"
)

// job is one call of For. Each thread begins with a lane of its own, and then steals from the others'.
type job struct {
	work  func(i int)
	lanes []lane
	// pending and finished both count the calls that have not returned: one to spin on, and one to sleep on.
	pending  atomic.Int64
	finished sync.WaitGroup
	panicked atomic.Pointer[string]
}

// lane is a range of a job's numbers.
type lane struct {
	next atomic.Int64
	end  int64
	_    [48]byte // fills the cache line
}

func newJob(n, lanes int, work func(i int)) *job {
	j := &job{work: work, lanes: make([]lane, lanes)}
	for i := range j.lanes {
		from, to := Range(n, 1, i, lanes)
		j.lanes[i].next.Store(int64(from))
		j.lanes[i].end = int64(to)
	}
	j.pending.Store(int64(n))
	j.finished.Add(n)
	return j
}

// unclaimed reports whether some call has not begun.
func (j *job) unclaimed() bool {
	for i := range j.lanes {
		if j.lanes[i].next.Load() < j.lanes[i].end {
			return true
		}
	}
	return false
}

// drain makes calls until all have begun, and returns how many it made.
func (j *job) drain(firstLane int) (calls int) {
	for k := range j.lanes {
		l := &j.lanes[(firstLane+k)%len(j.lanes)]
		for i := l.next.Add(1) - 1; i < l.end; i = l.next.Add(1) - 1 {
			j.call(int(i))
			calls++
		}
	}
	return calls
}

func (j *job) call(i int) {
	defer func() {
		if cause := recover(); cause != nil {
			message := fmt.Sprintf("%v\n\n%s", cause, debug.Stack())
			j.panicked.CompareAndSwap(nil, &message)
		}
	}()
	j.work(i)
}

func (j *job) report(calls int) {
	j.finished.Add(-calls)
	j.pending.Add(-int64(calls))
}

// wait returns when the calls that helpers have begun are over.
func (j *job) wait() {
	if !spinUntil(func() bool { return j.pending.Load() == 0 }) {
		j.finished.Wait()
	}
	if message := j.panicked.Load(); message != nil {
		panic(*message)
	}
}
