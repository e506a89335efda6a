package nn

import (
	"runtime"
	"sync/atomic"
	"time"
)

// patience is how long the helper waits for more work before it ends. A step hands work over several
// times a millisecond, and waking a sleeping core can take longer than the work does.
const patience = 2 * time.Millisecond

// offer is the second part of some work, for whoever gets to it first.
type offer struct {
	work func(part int)
	done atomic.Bool
}

var (
	offered atomic.Pointer[offer]
	helping atomic.Bool
)

// inParts runs work for each of one or two parts, at once if a core is free for it.
func inParts(parts int, work func(part int)) {
	o := &offer{work: work}
	if parts == 1 || runtime.GOMAXPROCS(0) == 1 || !offered.CompareAndSwap(nil, o) {
		for part := range parts {
			work(part)
		}
		return
	}
	if helping.CompareAndSwap(false, true) {
		go help()
	}
	work(0)
	// On a busy machine the helper may not have got a core, and waiting for it would only add to the load.
	if offered.CompareAndSwap(o, nil) {
		work(1)
		return
	}
	for spins := 0; !o.done.Load(); spins++ {
		pause(spins)
	}
}

func help() {
	defer helping.Store(false)
	for idle, spins := time.Now(), 0; time.Since(idle) < patience; spins++ {
		if o := offered.Load(); o != nil && offered.CompareAndSwap(o, nil) {
			o.work(1)
			o.done.Store(true)
			idle = time.Now()
		}
		pause(spins)
	}
}

// pause now and then lets other threads have the core.
func pause(spins int) {
	if spins%64 == 63 {
		yield()
	}
}
