package parallel

import (
	"runtime"
	"sync/atomic"
	"time"
)

const (
	// spinTime is how long a helper waits for work before it ends, and a caller for a helper before it sleeps.
	spinTime = 2 * time.Millisecond
	// A spinning thread offers its core to other threads this often, and then less often to other goroutines.
	spinsPerYield, spinsPerGosched = 64, 64 * 64
	maxHelpers                     = 255
)

var (
	// offered holds the jobs that helpers may join. One that finds no place is done by its caller alone.
	offered [16]atomic.Pointer[job]
	// alive says which helpers exist, and working counts those that are in a job.
	alive   [maxHelpers]atomic.Bool
	working atomic.Int32
)

// share does a job with as many of the first helpers as turn up.
func share(j *job, helpers int) {
	place := offer(j)
	for id := range min(helpers, len(j.lanes)-1+int(working.Load()), maxHelpers) {
		if !alive[id].Load() && alive[id].CompareAndSwap(false, true) {
			go help(id)
		}
	}
	j.report(j.drain(0))
	if place != nil {
		place.Store(nil)
	}
	j.wait()
}

func offer(j *job) *atomic.Pointer[job] {
	for i := range offered {
		if offered[i].CompareAndSwap(nil, j) {
			return &offered[i]
		}
	}
	return nil
}

func help(id int) {
	defer alive[id].Store(false)
	var j *job
	found := func() bool {
		for i := range offered {
			// Helpers start at different places, so that they spread over the jobs.
			j = offered[(id+i)%len(offered)].Load()
			if j != nil && j.unclaimed() {
				return true
			}
		}
		return false
	}
	for spinUntil(found) {
		working.Add(1)
		calls := j.drain(1 + id)
		working.Add(-1)
		j.report(calls)
	}
}

// spinUntil reports whether the condition came true within spinTime.
func spinUntil(condition func() bool) bool {
	if condition() {
		return true
	}
	start := time.Now()
	for spins := 1; !condition(); spins++ {
		switch {
		case spins%spinsPerYield != 0:
		case time.Since(start) > spinTime:
			return false
		case spins%spinsPerGosched == 0:
			runtime.Gosched()
		default:
			yield()
		}
	}
	return true
}
