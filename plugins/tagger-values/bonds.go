package values

import "github.com/nluhost/nluhost/plugins/tagger-values/internal/grammar"

// A bond is a few words that belong to one value, such as "and a half" and what comes before it.
// A reading that starts or ends within a bond is a fragment of something that no rule reads.

const (
	unitKinds kinds = 1<<kindMoney | 1<<kindPercentage | 1<<kindTemperature | everydayKinds |
		1<<kindDuration | 1<<kindTime
	numberKinds kinds = unitKinds | 1<<kindNumber | 1<<kindOrdinal
)

func (r *reader) placeBonds() {
	for _, bond := range r.notes {
		var bonded kinds
		switch bond.Goal {
		case goalNumberBond:
			bonded = numberKinds
		case goalUnitBond:
			bonded = unitKinds
		case goalTimeBond:
			bonded = 1 << kindTime
		default:
			continue
		}
		// A tagger knows better: the words of a slot that holds something else are no part of this value.
		for _, p := range r.places[bond.Start:bond.End] {
			if p.slot != 0 && !r.slots[p.slot-1].modifier {
				bonded &= r.slots[p.slot-1].kinds
			}
		}
		for i := bond.Start + 1; i < bond.End; i++ {
			r.places[i].bonded |= bonded
		}
	}
}

func (r *reader) isFragment(x grammar.Reading) bool {
	k := kind(x.Goal)
	return r.places[x.Start].bonded.has(k) || x.End < len(r.places) && r.places[x.End].bonded.has(k)
}
