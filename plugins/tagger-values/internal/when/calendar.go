// Package when turns what a text says of time into moments, given the present and a zone.
package when

import (
	"time"

	"github.com/nluhost/nluhost/plugins/tagger-values/internal/grammar"
)

// wall is a reading of a clock on the wall, in seconds since it showed the start of 1970.
// Every day is as long as any other, so calendar arithmetic needs no zone.
type wall int64

const (
	minute wall = 60
	hour        = 60 * minute
	day         = 24 * hour
)

// unitSeconds gives each unit's length, with Duckling's month of 30 days and year of 365.
var unitSeconds = [...]wall{1, minute, hour, day, 7 * day, 30 * day, 90 * day, 365 * day}

// unitMonths gives the length of the units that are counted in months.
var unitMonths = [...]int{grammar.Months: 1, grammar.Quarters: 3, grammar.Years: 12}

func date(year, month, dayOfMonth int) wall {
	return wall(time.Date(year, time.Month(month), dayOfMonth, 0, 0, 0, 0, time.UTC).Unix())
}

func wallOf(t time.Time) wall {
	_, offset := t.Zone()
	return wall(t.Unix() + int64(offset))
}

func (w wall) date() (year, month, dayOfMonth int) {
	y, m, d := time.Unix(int64(w), 0).UTC().Date()
	return y, int(m), d
}

// weekday runs from 1, Monday, to 7.
func (w wall) weekday() int { return int((w+3*day).mod(7*day)/day) + 1 }

func (w wall) mod(length wall) wall { return (w%length + length) % length }

// floor returns the start of the unit that holds w. Weeks start on Monday.
func (w wall) floor(unit int) wall {
	switch {
	case unit < grammar.Weeks:
		return w - w.mod(unitSeconds[unit])
	case unit == grammar.Weeks:
		return w - (w + 3*day).mod(7*day)
	}
	year, month, _ := w.date()
	return date(year, month-(month-1)%unitMonths[unit], 1)
}

// add moves by n units. A month after 31 January is the last day of February.
func (w wall) add(n, unit int) wall {
	if unit < grammar.Months || n == 0 {
		return w + wall(n)*unitSeconds[unit]
	}
	year, month, dayOfMonth := w.date()
	month += n * unitMonths[unit]
	return min(date(year, month, dayOfMonth), date(year, month+1, 0)) + w.mod(day)
}

// in returns the moment at which clocks in a zone show w. If they show it twice, that is the
// first time, unless only the second is still to come; if they skip it, it is as far past the jump.
// time.Date promises neither.
func (w wall) in(zone *time.Location, now time.Time) time.Time {
	if zone == time.UTC {
		return time.Unix(int64(w), 0).UTC()
	}
	withOffsetAt := func(probe wall) time.Time {
		_, offset := time.Unix(int64(probe), 0).In(zone).Zone()
		return time.Unix(int64(w)-int64(offset), 0).In(zone)
	}
	early, late := withOffsetAt(w-day), withOffsetAt(w+day)
	if early.Equal(late) || wallOf(late) != w {
		return early
	}
	if wallOf(early) != w || w.mod(day) != 0 && early.Before(now) && !late.Before(now) {
		return late
	}
	return early
}

// floorTime is floor for a moment. Within a day it keeps the offset, which tells apart the two
// passes through an hour that is repeated.
func floorTime(t time.Time, unit int) time.Time {
	w := wallOf(t)
	if unit < grammar.Days {
		return time.Unix(t.Unix()-int64(w-w.floor(unit)), 0).In(t.Location())
	}
	return w.floor(unit).in(t.Location(), t)
}

// addTime is add for a moment. Hours and less are time that passes; days and more follow the calendar.
func addTime(t time.Time, n, unit int) time.Time {
	if unit < grammar.Days || n == 0 {
		return time.Unix(t.Unix()+int64(n)*int64(unitSeconds[unit]), 0).In(t.Location())
	}
	return wallOf(t).add(n, unit).in(t.Location(), t)
}
