// Package slotswap augments training data by mention replacement (Dai and Adel, 2020): a slot gets another value
// of its kind, so that a tagger learns from the context, and not only the names that training happens to hold.
package slotswap

import (
	"math/rand/v2"

	"github.com/nluhost/nluhost/framework/nlu"
	"github.com/nluhost/nluhost/plugins/internal/slotkind"
)

// AnyIntent is the intent of a slot whose intent is unknown or does not matter.
const AnyIntent = -1

// Slot is a slot in an example. T is what the tagger knows of a token.
type Slot[T any] struct {
	// Label is a place among the labels given to New.
	Label, Intent int32
	// Value is shared: do not change it.
	Value []T
}

type poolKey struct{ kind, intent int32 }

type valueKey struct {
	poolKey
	text string
}

// Swapper holds the values of each kind: fromloc.city and toloc.city share theirs. It can swap a slot that it was
// given with Add. Once filled, it serves any number of goroutines.
type Swapper[T any] struct {
	// Rate is the probability that a slot gets another value.
	Rate float64
	// CrossIntentRate is the probability that a value may come from any intent, and not only from the slot's.
	CrossIntentRate float64

	labels []nlu.Label
	kinds  []int32
	pools  map[poolKey][][]T
	seen   map[valueKey]bool
	// peers lists, for each label, those of its role.
	peers    [][]int32
	roleRate float64
}

// New returns a Swapper without values.
func New[T any](labels []nlu.Label) *Swapper[T] {
	kinds, _ := slotkind.Number(labels)
	return &Swapper[T]{
		labels: labels, kinds: kinds, peers: make([][]int32, len(labels)),
		pools: map[poolKey][][]T{}, seen: map[valueKey]bool{},
	}
}

// Add keeps a slot's value, unless it has one with the same text. So a common value is drawn no more than a rare one.
func (s *Swapper[T]) Add(slot Slot[T], text string) {
	for _, intent := range []int32{slot.Intent, AnyIntent} {
		pool := poolKey{s.kinds[slot.Label], intent}
		if key := (valueKey{pool, text}); !s.seen[key] {
			s.seen[key] = true
			s.pools[pool] = append(s.pools[pool], slot.Value)
		}
	}
}

// SwapWithinRoles makes Swap, with this probability, replace a slot with one of any kind in the same role, as a
// fromloc.city with a fromloc.airport. Call it after the last Add.
func (s *Swapper[T]) SwapWithinRoles(rate float64) {
	s.roleRate = rate
	roles, byRole := make([]string, len(s.labels)), map[string][]int32{}
	for i, label := range s.labels {
		_, roles[i] = slotkind.Split(label)
		if roles[i] != "" && len(s.pools[poolKey{s.kinds[i], AnyIntent}]) > 0 {
			byRole[roles[i]] = append(byRole[roles[i]], int32(i))
		}
	}
	for i, role := range roles {
		s.peers[i] = byRole[role]
	}
}

// Swap returns the slot, or at random a replacement for it.
func (s *Swapper[T]) Swap(rng *rand.Rand, slot Slot[T]) Slot[T] {
	swap, intent := rng.Float64() < s.Rate, slot.Intent
	if peers := s.peers[slot.Label]; len(peers) > 0 && rng.Float64() < s.roleRate {
		// The slot's own intent may have no value of the new kind.
		slot.Label, intent, swap = pick(rng, peers), AnyIntent, true
	}
	if swap {
		slot.Value = s.Draw(rng, slot.Label, intent)
	}
	return slot
}

// Draw returns a random value of a label's kind.
func (s *Swapper[T]) Draw(rng *rand.Rand, label, intent int32) []T {
	if s.CrossIntentRate > 0 && rng.Float64() < s.CrossIntentRate {
		intent = AnyIntent
	}
	return pick(rng, s.pools[poolKey{s.kinds[label], intent}])
}

func pick[T any](rng *rand.Rand, from []T) T { return from[rng.IntN(len(from))] }
