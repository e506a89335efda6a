package parallel

import (
	"fmt"
	"runtime"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
)

func TestEveryCallIsMadeOnceWhenNestedAndConcurrent(t *testing.T) {
	defer runtime.GOMAXPROCS(runtime.GOMAXPROCS(0))
	for _, threads := range []int{1, 2, 3, 8} {
		runtime.GOMAXPROCS(threads)
		var callers sync.WaitGroup
		for range 2 * len(offered) {
			callers.Go(func() {
				for n := range 40 {
					calls := make([]int, n*n)
					For(n, func(i int) {
						Ranges(n, 3, func(from, to int) {
							For(to-from, func(k int) { calls[i*n+from+k]++ })
						})
					})
					if slices.ContainsFunc(calls, func(count int) bool { return count != 1 }) {
						t.Errorf("%d threads made these calls: %v", threads, calls)
						return
					}
				}
			})
		}
		callers.Wait()
	}
}

func TestEveryThreadTakesPart(t *testing.T) {
	const threads = 8
	defer runtime.GOMAXPROCS(runtime.GOMAXPROCS(threads))
	// A helper that is just ending misses a job, so some tries may fall short.
	for range 1000 {
		var inside, most atomic.Int32
		For(threads, func(int) {
			defer inside.Add(-1)
			if inside.Add(1) == threads {
				most.Store(threads)
			}
			for try := 0; try < 10 && most.Load() == 0; try++ {
				spinUntil(func() bool { return most.Load() > 0 })
			}
		})
		if most.Load() == threads {
			return
		}
	}
	t.Error("the calls never all ran at once")
}

func TestReservedCoresAreLeftAlone(t *testing.T) {
	defer runtime.GOMAXPROCS(runtime.GOMAXPROCS(3))
	for _, want := range []int{3, 2, 1, 1} {
		t.Cleanup(Reserve())
		if got := Threads(); got != want {
			t.Errorf("got %d threads, want %d", got, want)
		}
	}
}

func TestAPanicReachesTheCaller(t *testing.T) {
	defer runtime.GOMAXPROCS(runtime.GOMAXPROCS(4))
	defer func() {
		if cause := fmt.Sprint(recover()); !strings.Contains(cause, "the last call") {
			t.Errorf("recovered %s", cause)
		}
	}()
	For(100, func(i int) {
		if i == 99 {
			panic("the last call")
		}
	})
}

func BenchmarkFor(b *testing.B) {
	for b.Loop() {
		For(8, func(int) {})
	}
}
