// Package parallel shares short pieces of work among the cores, up to GOMAXPROCS.
//
// A training step hands work over several times a millisecond, and waking a sleeping core can take longer
// than the work does. So helpers spin for a while between jobs, and a caller does whatever no helper has begun.
package parallel

import (
	"runtime"
	"sync/atomic"
)

// reserved counts the goroutines between Reserve and its release.
var reserved atomic.Int32

// Reserve says that the calling goroutine will keep a core busy until it calls release. Use it in each of
// several long tasks that run side by side, so that For uses only the cores that they leave.
func Reserve() (release func()) {
	reserved.Add(1)
	return func() { reserved.Add(-1) }
}

// spareCores is how many helpers there may be.
func spareCores() int { return max(0, runtime.GOMAXPROCS(0)-max(1, int(reserved.Load()))) }

// Threads is how many goroutines a call of For could use now, the caller among them. It changes from
// moment to moment, so it may decide how work is cut only where that cannot change the result.
func Threads() int { return 1 + max(0, spareCores()-int(working.Load())) }

// For calls work once for each i below n, in any order and on any goroutines, and returns when all the
// calls have. It may be nested, and called from several goroutines. A panic in work reaches the caller.
//
// From call to call, a thread tends to get the same range of i, and so finds its data in its own cache.
func For(n int, work func(i int)) {
	if n > 1 {
		if spare := spareCores(); spare > 0 {
			share(newJob(n, min(n, 1+spare), work), spare)
			return
		}
	}
	for i := range n {
		work(i)
	}
}

// Ranges cuts the numbers below n into a range for each thread, and calls work on each as For does. Every
// cut is at a multiple of grain. The cuts vary with Threads, so the result must not depend on them.
func Ranges(n, grain int, work func(from, to int)) {
	pieces := min(Threads(), n/grain)
	if pieces <= 1 {
		work(0, n)
		return
	}
	For(pieces, func(piece int) { work(Range(n, grain, piece, pieces)) })
}

// Range returns one of some nearly equal pieces of the numbers below n, cut at multiples of grain. It may be empty.
func Range(n, grain, piece, pieces int) (from, to int) {
	cut := func(piece int) int { return min(n, (n*piece/pieces+grain-1)/grain*grain) }
	return cut(piece), cut(piece + 1)
}
