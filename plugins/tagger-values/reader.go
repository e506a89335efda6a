package values

import (
	"cmp"
	"slices"
	"time"

	"github.com/nluhost/nluhost/framework/nlu"
	"github.com/nluhost/nluhost/framework/sdk"
	"github.com/nluhost/nluhost/plugins/tagger-values/internal/grammar"
	"github.com/nluhost/nluhost/plugins/tagger-values/internal/when"
)

// reader chooses among the readings of a text. It serves one call at a time, and keeps its memory.
type reader struct {
	*model
	text, intent string
	chart        grammar.Chart
	times        when.Resolver
	// places says what is known of each atom.
	places []place
	// tenses has an entry for each atom, once a time has needed them.
	tenses []tense
	// notes holds what the chart found that is no value, in the order of their ends.
	notes    []grammar.Reading
	slots    []slot
	spans    []nlu.Span
	answered []answeredTime
	info     []byte
}

type place struct {
	// slot is one more than the index of the slot that covers the atom, or 0.
	slot int32
	// excluded holds the kinds that can no longer be read here.
	excluded kinds
	// bonded holds the kinds whose values cannot start or end just before the atom.
	bonded kinds
}

// parse finds every reading of a text, as if slots vouched for all of it.
func (r *reader) parse(text string) {
	r.text = text
	r.chart.Lex(r.grammar, text)
	for i := range r.chart.Atoms {
		r.chart.Atoms[i].Vouched = true
	}
	r.findReadings()
}

func (r *reader) findReadings() {
	r.chart.Parse()
	r.notes = r.notes[:0]
	r.chart.Readings = slices.DeleteFunc(r.chart.Readings, func(x grammar.Reading) bool {
		if x.Goal >= len(kindNames) && r.chart.Value(x.Item).Sure() {
			r.notes = append(r.notes, x)
		}
		return x.Goal >= len(kindNames)
	})
}

func (r *reader) read(u *sdk.Utterance, now time.Time) []nlu.Span {
	r.text, r.intent, r.tenses = u.Text, u.Intent, r.tenses[:0]
	r.chart.Lex(r.grammar, u.Text)
	r.placeSlots(u.Spans)
	r.findReadings()
	if len(r.chart.Readings) == 0 {
		return nil
	}
	r.times = when.Resolver{Chart: &r.chart, Now: now}
	r.spans, r.answered = r.spans[:0], r.answered[:0]
	r.findModifiers()
	r.placeBonds()
	readings := slices.DeleteFunc(r.chart.Readings, func(x grammar.Reading) bool { return !r.credible(x) })
	slices.SortFunc(readings, func(a, b grammar.Reading) int {
		if longer := (b.End - b.Start) - (a.End - a.Start); longer != 0 {
			return longer
		}
		// Of "2 March 5" the later two words are the date. "May 5 2018" is no time of day.
		return cmp.Or(r.doubt(a)-r.doubt(b), r.rank(a)-r.rank(b), b.Start-a.Start, a.Order-b.Order, a.Item-b.Item)
	})
	for _, x := range readings {
		r.consider(x)
	}
	r.dateClocks()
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

// rank orders the kinds. Digits that are a phone number only by the numbering plan are sooner a date.
func (r *reader) rank(x grammar.Reading) int {
	if kind(x.Goal) == kindPhone && r.needsPlan(x) {
		return 2*int(kindTime) + 1
	}
	return 2 * x.Goal
}

// credible reports whether a reading cuts no word or code in two, and touches no slot that holds
// some other value.
func (r *reader) credible(x grammar.Reading) bool {
	for _, p := range r.places[x.Start:x.End] {
		if p.slot != 0 && !r.slots[p.slot-1].kinds.has(kind(x.Goal)) && !r.slots[p.slot-1].modifier {
			return false
		}
	}
	if r.chart.Value(x.Item).Has(grammar.Product) && r.places[x.End-1].slot != r.places[x.Start].slot {
		return false // the product is a slot of its own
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
	case !r.checksOut(x):
		return
	case r.kinds.has(k) && r.isFragment(x):
	case inSlot:
		if !r.fillSlots(x) {
			return
		}
	case r.kinds.has(k):
		atoms := r.chart.Atoms
		if !r.answer(x, wholeValue, nlu.Span{Start: atoms[x.Start].Start, End: atoms[x.End-1].End}) {
			return
		}
	case k >= kindMoney && k <= kindTime || k == kindDuration || (k == kindPhone || k == kindCard) && len(places) == 1:
		// With only numbers wanted, "$5" holds one; with only times, "at 5 percent" holds none.
		exclude = ^kinds(1<<kindNumber | 1<<kindOrdinal | 1<<kindDuration | 1<<kindQuantity | 1<<kindNothing)
	}
	for i := range places {
		places[i].excluded |= exclude
	}
}

// checksOut is false of digits that only have the shape of a phone's or a card's number.
func (r *reader) checksOut(x grammar.Reading) bool {
	switch kind(x.Goal) {
	case kindPhone:
		return !r.needsPlan(x) || r.plan.Has(grammar.Digits(r.textOf(x.Start, x.End)))
	case kindCard:
		return cardIssuer(grammar.Digits(r.textOf(x.Start, x.End))) != ""
	}
	return true
}

// textOf returns the text from one atom up to another.
func (r *reader) textOf(start, end int) string {
	return r.text[r.chart.Atoms[start].From:r.chart.Atoms[end-1].To]
}

// answer adds a span with the value of a reading or of one of its ends. A reading with no value,
// such as "February 30", still uses up its words, unless answer returns false.
func (r *reader) answer(x grammar.Reading, end grammar.Field, span nlu.Span) bool {
	r.info = r.info[:0]
	if kind(x.Goal) == kindTime {
		r.times.Past = r.isPast(x, span.Label)
	}
	var apart bool
	span.Value, apart = r.value(x, end)
	if span.Value != nil {
		span.Entity = cmp.Or(span.Entity, kindNames[x.Goal])
		span.Info, span.Confidence = slices.Clone(r.info), 1
		if kind(x.Goal) == kindTime && end == wholeValue {
			r.answered = append(r.answered, answeredTime{x, len(r.spans)})
		}
		r.spans = append(r.spans, span)
	}
	return !apart
}
