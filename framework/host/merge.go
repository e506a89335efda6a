package host

import (
	"cmp"
	"slices"
	"sort"

	"github.com/nluhost/nluhost/framework/nlu"
)

func appendSlots(slots []nlu.Slot, spans []nlu.Span, extractor string) []nlu.Slot {
	for i := range spans {
		slots = append(slots, nlu.Slot{Span: spans[i], Extractor: extractor})
	}
	return slots
}

// mergeSlots turns what several taggers found into slots that are in order and do not overlap.
//
// A learned span has seen the context, so it wins over a listed one of another type. But a list
// knows best where its entries begin and end, so a learned span yields to listed spans of its own
// type that cover both its ends, and passes its role and group on to them.
func mergeSlots(found []nlu.Slot) []nlu.Slot {
	if apart(found) {
		return found
	}
	var learned, listed, yielded []nlu.Slot
	for _, slot := range found {
		if slot.Listed {
			listed = append(listed, slot)
		} else {
			learned = append(learned, slot)
		}
	}
	longer := func(a, b nlu.Slot) int { return cmp.Compare(b.End-b.Start, a.End-a.Start) }
	slices.SortStableFunc(learned, func(a, b nlu.Slot) int {
		return cmp.Or(cmp.Compare(b.Confidence, a.Confidence), longer(a, b))
	})
	slices.SortStableFunc(listed, longer)
	merged := found[:0]
	for _, slot := range learned {
		if yields(slot, listed) {
			yielded = append(yielded, slot)
		} else {
			merged = place(merged, withListedValue(slot, listed))
		}
	}
	// Those that yielded come back where their listed spans found no room.
	for _, slot := range slices.Concat(listed, yielded) {
		merged = place(merged, slot)
	}
	return merged
}

func apart(slots []nlu.Slot) bool {
	for i := 1; i < len(slots); i++ {
		if slots[i].Start < slots[i-1].End {
			return false
		}
	}
	return true
}

// yields reports whether a learned slot gives way to listed ones, which then take its role and group.
// The listed slots are longest first.
func yields(slot nlu.Slot, listed []nlu.Slot) bool {
	covering := func(point int) int {
		for i := range listed {
			if l := &listed[i]; l.Start <= point && point < l.End && l.Entity == slot.Entity {
				return i
			}
		}
		return -1
	}
	first, last := covering(slot.Start), covering(slot.End-1)
	if first < 0 || last < 0 || listed[first].Start == slot.Start && listed[first].End == slot.End {
		return false
	}
	for i := range listed {
		if l := &listed[i]; l.Overlaps(slot.Span) && l.Label == (nlu.Label{Entity: slot.Entity}) {
			l.Label = slot.Label
		}
	}
	return true
}

// withListedValue gives a learned slot the value that a list has for the same words, as it does for a misspelt entry.
func withListedValue(slot nlu.Slot, listed []nlu.Slot) nlu.Slot {
	for i := range listed {
		l := &listed[i]
		if slot.Value == nil && l.Value != nil && l.Start == slot.Start && l.End == slot.End && l.Entity == slot.Entity {
			slot.Value, slot.Listed, slot.Confidence = l.Value, true, min(slot.Confidence, l.Confidence)
		}
	}
	return slot
}

// search returns the index of the first slot that ends after a point.
func search(slots []nlu.Slot, point int) int {
	return sort.Search(len(slots), func(i int) bool { return slots[i].End > point })
}

// place adds a slot to ordered slots, unless it overlaps one of them.
func place(slots []nlu.Slot, slot nlu.Slot) []nlu.Slot {
	i := search(slots, slot.Start)
	if i < len(slots) && slots[i].Overlaps(slot.Span) {
		return slots
	}
	return slices.Insert(slots, i, slot)
}

// refineSlots gives slots the values that a refining tagger found for them, and adds its other spans.
func refineSlots(slots []nlu.Slot, spans []nlu.Span, extractor string) []nlu.Slot {
	for _, span := range spans {
		if i := search(slots, span.Start); i < len(slots) && slots[i].Start == span.Start && slots[i].End == span.End {
			if span.Value != nil {
				slots[i].Value, slots[i].Info, slots[i].Refined = span.Value, span.Info, true
			}
			continue
		}
		slots = place(slots, nlu.Slot{Span: span, Extractor: extractor})
	}
	return slots
}
