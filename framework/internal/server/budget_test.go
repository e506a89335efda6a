package server

import (
	"context"
	"errors"
	"testing"
)

func granted(t *turn) bool {
	select {
	case <-t.granted:
		return true
	default:
		return false
	}
}

func TestSmallWorkPassesLargeButCannotStarveIt(t *testing.T) {
	var all turns
	large := all.join(10_000)
	passed := 0
	for ; passed < 1000; passed++ {
		small := all.join(1000)
		all.pass()
		if !granted(small) {
			break
		}
	}
	if !granted(large) || passed < 10 || passed > 20 {
		t.Errorf("%d small pieces went first; the large one's turn came: %t", passed, granted(large))
	}
}

func TestATurnThatIsGivenUpIsNotLost(t *testing.T) {
	all := turns{free: 1}
	cancelled, cancel := context.WithCancel(t.Context())
	cancel()
	err := all.take(t.Context(), 1, func() error {
		return all.take(cancelled, 1, func() error { return errors.New("two ran at once") })
	})
	if !errors.Is(err, context.Canceled) || all.free != 1 || len(all.waiting) != 0 {
		t.Errorf("got %v, with %d free and %d waiting", err, all.free, len(all.waiting))
	}
}

func TestLargeRequestsLeaveRoomForSmall(t *testing.T) {
	g := gate{limit: demand{100, 1000}}
	large := demand{1, 250}
	for range 10 {
		_ = g.enter(large)
	}
	if err := g.enter(demand{1, 10}); err != nil || g.used.bytes > g.limit.bytes {
		t.Errorf("got %v, with %d bytes in use", err, g.used.bytes)
	}
}

func TestAModelCannotFillAnothersShare(t *testing.T) {
	var whole, slow, other gates
	whole.short.limit = demand{200, 1000}
	slow.divide(&whole, 2)
	other.divide(&whole, 2)
	for _, request := range []demand{{1, 1}, {1, 100}} {
		entered := 0
		for slow.short.enter(request) == nil {
			entered++
		}
		if err := other.short.enter(request); err != nil || whole.short.waiting() != entered+1 {
			t.Fatalf("after %d of %v: %v", entered, request, err)
		}
		other.short.leave(request)
		slow.short.leave(demand{entered, entered * request.bytes})
	}
	if whole.short.used != (demand{}) {
		t.Errorf("%v is still held", whole.short.used)
	}
}
