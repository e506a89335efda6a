// Package grammar finds every reading of a text under a locale's rules. It knows no language:
// a rule matches words and fills in the fields of a Value, and its callers give those a meaning.
package grammar

import "math/bits"

// Field names one thing that a text may say.
type Field uint8

// The fields. docs/values.md says what each means to the author of a locale.
const (
	Year Field = iota
	Month
	Day
	Weekday
	Nth
	Later
	Count
	Unit
	Shift
	Which
	Grain
	Lasts
	LastsDays
	Third
	Hour
	Minute
	Second
	Half
	Exact
	Opens
	Closes
	Around
	East
	Sign
	Window
	Through
	Every
	Power
	// Zone, Feast and Label hold a number that Chart.Name turns into text.
	Zone
	Feast
	Label
	// From and the fields after it hold the number of another item of the chart.
	From
	To
	Base
	Offset
	Length
	Rest
	Product
	fieldCount
)

// The values of Unit, Grain and Every, finest first.
const (
	Seconds = iota
	Minutes
	Hours
	Days
	Weeks
	Months
	Quarters
	Years
)

// UnitNames names the values of Unit and Grain.
var UnitNames = [...]string{"second", "minute", "hour", "day", "week", "month", "quarter", "year"}

// fields gives each field's name in a rule and, for numbers, the range outside which the rule fails.
var fields = [fieldCount]struct {
	name      string
	low, high float64
}{
	Year: {"year", 1, 9999}, Month: {"month", 1, 12}, Weekday: {"weekday", 1, 7},
	Day: {"day", 0, 99}, // "March 32" must be read, to be refused as a whole
	Nth: {"nth", -5, 5}, Later: {"later", -366, 366}, Count: {"count", 1, 52}, Unit: {name: "unit"},
	Shift: {"shift", -99, 99}, LastsDays: {"days", 1, 366}, Every: {name: "every"}, Power: {"power", -3, 6},
	Which: {"which", -1, 1}, Grain: {name: "grain"}, Lasts: {"lasts", 1, 1200}, Third: {"third", 1, 3},
	Hour: {"hour", 0, 24}, Minute: {"minute", -59, 59}, Second: {"second", 0, 59},
	Half: {"half", 0, 1}, Exact: {"exact", 1, 1},
	Opens: {"opens", -6, 24}, Closes: {"closes", 1, 96}, Around: {"around", 0, 24},
	East: {"east", -840, 840}, Sign: {"sign", -1, 1}, Window: {"window", 0, 1}, Through: {"through", 1, 1},
	Zone: {name: "zone"}, Feast: {name: "feast"}, Label: {name: "label"},
	From: {name: "from"}, To: {name: "to"}, Base: {name: "base"}, Offset: {name: "offset"}, Rest: {name: "rest"},
	Length: {name: "length"}, Product: {name: "product"},
}

// Set is a set of fields.
type Set uint64

// counted marks a Value whose N is set.
const counted Set = 1 << fieldCount

// Value is what a stretch of text says: a number, some fields, or both.
type Value struct {
	N   float64
	set Set
	// A long text has tens of thousands of values, so only the fields that hold items are wide.
	items   [fieldCount - From]int32
	numbers [From]int16
	doubt   bool
}

// Has reports whether the field is set.
func (v *Value) Has(f Field) bool { return v.set&(1<<f) != 0 }

// HasAny reports whether any of the fields is set.
func (v *Value) HasAny(s Set) bool { return v.set&s != 0 }

// HasOnly reports whether no other field is set.
func (v *Value) HasOnly(s Set) bool { return v.set&^(s|counted) == 0 }

// Get returns a field, or 0 if it is not set.
func (v *Value) Get(f Field) int {
	if f >= From {
		return int(v.items[f-From])
	}
	return int(v.numbers[f])
}

// Put sets a field.
func (v *Value) Put(f Field, n int) {
	v.set |= 1 << f
	if f >= From {
		v.items[f-From] = int32(n)
	} else {
		v.numbers[f] = int16(n)
	}
}

// Inherit copies those of the fields s that other has and v lacks.
func (v *Value) Inherit(other *Value, s Set) {
	s &= other.set &^ v.set &^ counted
	for ; s != 0; s &= s - 1 {
		f := Field(bits.TrailingZeros64(uint64(s)))
		v.Put(f, other.Get(f))
	}
}

// Sure reports whether the text can be read this way without a slot to vouch for it.
func (v *Value) Sure() bool { return !v.doubt }

// merge adds what other says, unless both speak of one thing.
func (v *Value) merge(other *Value) bool {
	if v.set&other.set != 0 {
		return false
	}
	v.Inherit(other, other.set)
	if other.set&counted != 0 {
		v.N = other.N
		v.set |= counted
	}
	return true
}
