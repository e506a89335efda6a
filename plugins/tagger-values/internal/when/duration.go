package when

import (
	"math"
	"time"

	g "github.com/nluhost/nluhost/plugins/tagger-values/internal/grammar"
)

// maxSeconds keeps a duration exact in a JSON number and within reach of the calendar's arithmetic.
const maxSeconds = 1e15

// roundingError is the part of a unit within which a count is taken as whole.
const roundingError = 1e-6

// Duration is a length of time in the units that it was said in.
type Duration struct {
	counts [g.Years + 1]int
	// Unit is the finest unit that it needs.
	Unit int
	// fraction is what is left of a second.
	fraction float64
}

// finer gives the unit in which a fraction of each unit is counted, and how many of it make the whole.
var finer = [...]struct {
	unit  int
	count float64
}{
	g.Minutes: {g.Seconds, 60}, g.Hours: {g.Minutes, 60}, g.Days: {g.Hours, 24}, g.Weeks: {g.Days, 7},
	g.Months: {g.Days, 30}, g.Quarters: {g.Months, 3}, g.Years: {g.Months, 12},
}

// ReadDuration sums an item such as "an hour and a half" or "2 days and 3 hours".
func ReadDuration(chart *g.Chart, item int) (d Duration, ok bool) {
	d.Unit = g.Years
	for {
		v := chart.Value(item)
		n, unit := v.N, v.Get(g.Unit)
		if n < 0 || n*float64(unitSeconds[unit]) > maxSeconds {
			return d, false
		}
		for {
			count := math.Floor(n + roundingError)
			d.counts[unit] += int(count)
			d.Unit = min(d.Unit, unit)
			n -= count
			if n < roundingError {
				break
			}
			if unit == g.Seconds {
				d.fraction = n
				break
			}
			n, unit = n*finer[unit].count, finer[unit].unit
		}
		if !v.Has(g.Rest) {
			return d, true
		}
		item = v.Get(g.Rest)
	}
}

// Count returns the duration as a number of its Unit, and of seconds.
func (d Duration) Count() (units, seconds float64) {
	months := 0
	for unit, n := range d.counts {
		seconds += float64(n) * float64(unitSeconds[unit])
		months += n * unitMonths[unit]
	}
	if d.Unit >= g.Months {
		units = float64(months / unitMonths[d.Unit])
		return units, units * float64(unitSeconds[d.Unit])
	}
	seconds += d.fraction
	return seconds / float64(unitSeconds[d.Unit]), seconds
}

// after returns the moment that is d after t, or before it if sign is -1.
func (d Duration) after(t time.Time, sign int) time.Time {
	c := &d.counts
	if months, days := c[g.Years]*12+c[g.Quarters]*3+c[g.Months], c[g.Weeks]*7+c[g.Days]; months+days != 0 {
		t = wallOf(t).add(sign*months, g.Months).add(sign*days, g.Days).in(t.Location(), t)
	}
	return addTime(t, sign*(c[g.Hours]*3600+c[g.Minutes]*60+c[g.Seconds]), g.Seconds)
}
