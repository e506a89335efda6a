package lowest

import (
	"slices"
	"testing"
)

func TestSetKeepsTheLowestAndEarliest(t *testing.T) {
	s := New(3)
	s.Offer(0, []float64{5, 2, 9, 2})
	s.Offer(4, []float64{2, 1})
	if want := []Entry{{5, 1}, {1, 2}, {3, 2}}; !slices.Equal(s.Sorted(), want) {
		t.Errorf("got %v, want %v", s.Sorted(), want)
	}
	s.Reset(3, 0)
	s.Offer(0, []float64{0, -1, 4})
	if want := []Entry{{1, -1}}; !slices.Equal(s.Sorted(), want) {
		t.Errorf("got %v, want %v", s.Sorted(), want)
	}
}
