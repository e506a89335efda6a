package values

import (
	"cmp"
	"slices"
	"time"

	"github.com/nluhost/nluhost/framework/nlu"
	"github.com/nluhost/nluhost/plugins/tagger-values/internal/grammar"
	"github.com/nluhost/nluhost/plugins/tagger-values/internal/when"
)

// reader chooses among the readings of a text. It serves one call at a time, and keeps its memory.
type reader struct {
	*model
	text  string
	chart grammar.Chart
	times when.Resolver
	// places says what is known of each atom.
	places []place
	slots  []slot
	spans  []nlu.Span
	info   []byte
}

type place struct {
	// slot is one more than the index of the slot that covers the atom, or 0.
	slot int32
	// excluded holds the kinds that can no longer be read here.
	excluded kinds
}

// parse finds every reading of a text, as if slots vouched for all of it.
func (r *reader) parse(text string) {
	r.text = text
	r.chart.Lex(r.grammar, text)
	for i := range r.chart.Atoms {
		r.chart.Atoms[i].Vouched = true
	}
	r.chart.Parse()
}

func (r *reader) read(text string, slots []nlu.Span, now time.Time) []nlu.Span {
	r.text = text
	r.chart.Lex(r.grammar, text)
	r.placeSlots(slots)
	r.chart.Parse()
	if len(r.chart.Readings) == 0 {
		return nil
	}
	r.times = when.Resolver{Chart: &r.chart, Now: now}
	r.spans = r.spans[:0]
	r.findModifiers()
	readings := slices.DeleteFunc(r.chart.Readings, func(x grammar.Reading) bool { return !r.credible(x) })
	slices.SortFunc(readings, func(a, b grammar.Reading) int {
		if longer := (b.End - b.Start) - (a.End - a.Start); longer != 0 {
			return longer
		}
		// Of "2 March 5" the later two words are the date. "May 5 2018" is no time of day.
		return cmp.Or(r.doubt(a)-r.doubt(b), a.Goal-b.Goal, b.Start-a.Start, a.Order-b.Order, a.Item-b.Item)
	})
	for _, x := range readings {
		r.consider(x)
	}
	if len(r.spans) == 0 {
		return nil
	}
	slices.SortFunc(r.spans, func(a, b nlu.Span) int { return a.Start - b.Start })
	return slices.Clone(r.spans)
}

func (r *reader) doubt(x grammar.Reading) int {
	if r.chart.Value(x.Item).Sure() {
		return 0
	}
	return 1
}

// credible reports whether a reading cuts no word or code in two, and touches no slot that holds
// some other value.
func (r *reader) credible(x grammar.Reading) bool {
	for _, p := range r.places[x.Start:x.End] {
		if p.slot != 0 && !r.slots[p.slot-1].kinds.has(kind(x.Goal)) && !r.slots[p.slot-1].modifier {
			return false
		}
	}
	return r.cuts(x.Start) && r.cuts(x.End)
}

// cuts reports whether a value may start or end just before an atom.
func (r *reader) cuts(atom int) bool {
	if atom == len(r.chart.Atoms) || !r.chart.Atoms[atom].Inside {
		return true
	}
	// A slot may be the 5 of "5kg", but not of "5.25.1".
	before, after := &r.chart.Atoms[atom-1], &r.chart.Atoms[atom]
	return r.places[atom-1].slot != r.places[atom].slot && !before.IsMark() && !after.IsMark()
}

// consider takes a reading unless a better one has taken some of its words.
func (r *reader) consider(x grammar.Reading) {
	k := kind(x.Goal)
	places := r.places[x.Start:x.End]
	inSlot := false
	for _, p := range places {
		if p.excluded.has(k) {
			return
		}
		inSlot = inSlot || p.slot != 0
	}
	exclude := ^kinds(0)
	switch {
	case inSlot:
		if !r.fillSlots(x) {
			return
		}
	case r.kinds.has(k):
		atoms := r.chart.Atoms
		if !r.answer(x, wholeValue, nlu.Span{Start: atoms[x.Start].Start, End: atoms[x.End-1].End}) {
			return
		}
	case k >= kindMoney && k <= kindTime || k == kindDuration || k == kindPhone && len(places) == 1:
		// With only numbers wanted, "$5" holds one; with only times, "at 5 percent" holds none.
		exclude = ^kinds(1<<kindNumber | 1<<kindOrdinal | 1<<kindDuration | 1<<kindNothing)
	}
	for i := range places {
		places[i].excluded |= exclude
	}
}

// answer adds a span with the value of a reading or of one of its ends. A reading with no value,
// such as "February 30", still uses up its words, unless answer returns false.
func (r *reader) answer(x grammar.Reading, end grammar.Field, span nlu.Span) bool {
	r.info = r.info[:0]
	var apart bool
	span.Value, apart = r.value(x, end)
	if span.Value != nil {
		span.Entity = cmp.Or(span.Entity, kindNames[x.Goal])
		span.Info, span.Confidence = slices.Clone(r.info), 1
		r.spans = append(r.spans, span)
	}
	return !apart
}
