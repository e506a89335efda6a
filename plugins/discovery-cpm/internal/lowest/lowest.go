// Package lowest picks the few lowest of many values.
package lowest

import (
	"cmp"
	"math"
	"slices"
)

// Entry is a value and its place among those offered.
type Entry struct {
	Index int32
	Value float64
}

// Set keeps the lowest values offered to it. Of equal values it prefers the one offered first.
type Set struct {
	size    int
	below   float64
	entries []Entry
}

// New returns a set of the size lowest values.
func New(size int) *Set { return &Set{size: size, below: math.Inf(1)} }

// Reset empties the set. It then keeps up to size values, and only those under below.
func (s *Set) Reset(size int, below float64) {
	s.size, s.below, s.entries = size, below, s.entries[:0]
}

// Offer offers values whose indexes count from first.
func (s *Set) Offer(first int, values []float64) {
	for i, value := range values {
		if value < s.below {
			s.insert(Entry{int32(first + i), value})
		}
	}
}

func (s *Set) insert(entry Entry) {
	if s.size == 0 {
		return
	}
	if len(s.entries) == s.size {
		s.entries = s.entries[:s.size-1]
	}
	at, _ := slices.BinarySearchFunc(s.entries, entry.Value, func(e Entry, value float64) int {
		return cmp.Or(cmp.Compare(e.Value, value), -1)
	})
	s.entries = slices.Insert(s.entries, at, entry)
	if len(s.entries) == s.size {
		s.below = s.entries[s.size-1].Value
	}
}

// Sorted returns the set's own entries, lowest first.
func (s *Set) Sorted() []Entry { return s.entries }
