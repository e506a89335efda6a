package values

import (
	"sort"

	"github.com/nluhost/nluhost/framework/nlu"
	"github.com/nluhost/nluhost/plugins/tagger-values/internal/grammar"
)

// slot is another tagger's span.
type slot struct {
	span *nlu.Span
	// start and end count atoms.
	start, end int
	kinds      kinds
	// modifier is set for a slot of no kind that holds no value of its own, such as the "next" of
	// "next Friday". A value may run through it, but it keeps its text.
	modifier bool
}

// kindsOf returns the kinds of value that a slot with this label may be given.
func (m *model) kindsOf(label nlu.Label) kinds {
	set, ok := m.slots[label.Role]
	if !ok || label.Role == "" {
		set, ok = m.slots[label.Entity]
		if !ok {
			set = namedKind(label.Entity)
		}
	}
	return set & m.kinds
}

// atomsOf returns the atoms that a span touches.
func (r *reader) atomsOf(span nlu.Span) (start, end int) {
	atoms := r.chart.Atoms
	start = sort.Search(len(atoms), func(i int) bool { return atoms[i].End > span.Start })
	end = start
	for end < len(atoms) && atoms[end].Start < span.End {
		end++
	}
	return start, end
}

// placeSlots notes where the slots are. Those of some kind vouch for doubtful readings of their text.
func (r *reader) placeSlots(spans []nlu.Span) {
	r.places = append(r.places[:0], make([]place, len(r.chart.Atoms))...)
	r.slots = r.slots[:0]
	for i := range spans {
		s := slot{span: &spans[i], kinds: r.kindsOf(spans[i].Label)}
		s.start, s.end = r.atomsOf(spans[i])
		for atom := s.start; atom < s.end; atom++ {
			r.places[atom].slot = int32(len(r.slots) + 1)
			r.chart.Atoms[atom].Vouched = s.kinds != 0
		}
		// A tagger often takes in the sentence's punctuation.
		for s.end-s.start > 1 && r.isPunctuation(s.end-1) {
			s.end--
		}
		s.modifier = s.kinds == 0
		r.slots = append(r.slots, s)
	}
}

func (r *reader) findModifiers() {
	for _, x := range r.chart.Readings {
		if n := r.places[x.Start].slot; n != 0 && x.End <= r.slots[n-1].end {
			r.slots[n-1].modifier = false
		}
	}
}

func (r *reader) isPunctuation(atom int) bool {
	a := &r.chart.Atoms[atom]
	return nlu.IsSentencePunctuation(r.text[a.From:a.To])
}

// fillSlots gives a reading's value to the slots within it, and reports whether it could. A slot
// that is part of a value gets the whole value, but a slot within one end of a range gets that end.
func (r *reader) fillSlots(x grammar.Reading) bool {
	for _, p := range [...]place{r.places[x.Start], r.places[x.End-1]} {
		if p.slot != 0 && (r.slots[p.slot-1].start < x.Start || r.slots[p.slot-1].end > x.End) {
			return false
		}
	}
	before, timesBefore, previous := len(r.spans), len(r.answered), int32(0)
	for _, p := range r.places[x.Start:x.End] {
		if p.slot == 0 || p.slot == previous || r.slots[p.slot-1].modifier {
			continue
		}
		previous = p.slot
		s := &r.slots[p.slot-1]
		if !r.answer(x, r.endHolding(x, s), nlu.Span{Label: s.span.Label, Start: s.span.Start, End: s.span.End}) {
			r.spans, r.answered = r.spans[:before], r.answered[:timesBefore]
			return false
		}
	}
	return true
}

// endHolding returns the end of a range that a slot lies within, or wholeValue.
func (r *reader) endHolding(x grammar.Reading, s *slot) grammar.Field {
	v := r.chart.Value(x.Item)
	for _, field := range [...]grammar.Field{grammar.From, grammar.To} {
		if start, end := r.chart.Bounds(v.Get(field)); v.Has(field) && start <= s.start && s.end <= end {
			return field
		}
	}
	return wholeValue
}
