package slotswap

import (
	"fmt"
	"maps"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/nluhost/nluhost/framework/nlu"
)

func TestWhatASlotCanBecome(t *testing.T) {
	labels := []nlu.Label{{Entity: "from.city"}, {Entity: "to.city"}, {Entity: "from.airport"}, {Entity: "from.state"}}
	slots := []Slot[string]{
		{0, 0, []string{"oslo"}}, {1, 0, []string{"rome"}}, {1, 1, []string{"bern"}}, {2, 1, []string{"jfk"}},
	}
	for name, c := range map[string]struct {
		rate, crossIntent, role float64
		want                    []string
	}{
		"never":          {0, 1, 0, []string{"0 [oslo]"}},
		"its own intent": {1, 0, 0, []string{"0 [oslo]", "0 [rome]"}},
		"any intent":     {1, 0.5, 0, []string{"0 [bern]", "0 [oslo]", "0 [rome]"}},
		"its role":       {0, 0, 1, []string{"0 [bern]", "0 [oslo]", "0 [rome]", "2 [jfk]"}},
	} {
		s := New[string](labels)
		s.Rate, s.CrossIntentRate = c.rate, c.crossIntent
		for _, slot := range slots {
			s.Add(slot, slot.Value[0])
		}
		s.SwapWithinRoles(c.role)
		rng, seen := rand.New(rand.NewPCG(1, 1)), map[string]bool{}
		for range 200 {
			got := s.Swap(rng, slots[0])
			seen[fmt.Sprint(got.Label, got.Value)] = true
		}
		if got := slices.Sorted(maps.Keys(seen)); !slices.Equal(got, c.want) {
			t.Errorf("%s: got %q, want %q", name, got, c.want)
		}
	}
}
