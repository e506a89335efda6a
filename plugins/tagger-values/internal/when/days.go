package when

import g "github.com/nluhost/nluhost/plugins/tagger-values/internal/grammar"

const (
	dateFields g.Set = 1<<g.Year | 1<<g.Month | 1<<g.Day | 1<<g.Weekday | 1<<g.Nth | 1<<g.Easter |
		1<<g.Unit | 1<<g.Shift | 1<<g.Which | 1<<g.Offset | 1<<g.Base | 1<<g.Sign
	partFields  g.Set = 1<<g.Opens | 1<<g.Closes | 1<<g.Around
	zoneFields  g.Set = 1<<g.Zone | 1<<g.East
	clockFields g.Set = 1<<g.Hour | 1<<g.Opens
)

// period is a run of whole days.
type period struct {
	start, end wall
	grain      int
	// ranged is set for a period that is no single day, week, month, quarter or year.
	ranged bool
}

func whole(start wall, unit int) period {
	return period{start: start, end: start.add(1, unit), grain: unit}
}

// cycle returns the unit with which a date that names no year recurs, and how many of them to search.
func cycle(v *g.Value) (unit, tries int) {
	switch {
	case v.Has(g.Month) && v.Has(g.Day) && v.Has(g.Weekday) && !v.Has(g.Nth):
		return g.Years, 1 // "Friday 5 June" is this year's or next year's, or else a slip
	case v.HasAny(1<<g.Month | 1<<g.Easter):
		return g.Years, 16 // three leap days
	case v.HasAny(1<<g.Day | 1<<g.Nth):
		return g.Months, 36
	case v.Has(g.Weekday):
		return g.Weeks, 4
	}
	return g.Days, 4
}

// narrow finds within a year, month, week or day the part that v names, if there is one.
func narrow(s period, v *g.Value) (period, bool) {
	if v.HasAny(1<<g.Month | 1<<g.Easter) {
		year, _, _ := s.start.date()
		switch {
		case s.grain != g.Years:
			return s, false
		case v.Has(g.Easter):
			s = whole(easter(year).add(v.Get(g.Easter), g.Days), g.Days)
		case v.Has(g.Grain):
			s = whole(date(year, v.Get(g.Month), 1), v.Get(g.Grain))
		default:
			s = whole(date(year, v.Get(g.Month), 1), g.Months)
		}
	}
	within := s
	if v.Has(g.Day) {
		start := s.start.add(v.Get(g.Day)-1, g.Days)
		if s.grain != g.Months || start < s.start || start >= s.end {
			return s, false
		}
		s, within.start = whole(start, g.Days), start
	}
	switch weekday := v.Get(g.Weekday); {
	case v.Has(g.Nth):
		s = nth(within, v)
		if s.start < within.start || s.start >= within.end {
			return s, false
		}
	case weekday != 0 && s.grain == g.Weeks:
		s = whole(s.start.add(weekday-1, g.Days), g.Days)
	case weekday != 0 && (s.grain != g.Days || s.start.weekday() != weekday):
		return s, false
	}
	if v.Has(g.Lasts) {
		s.end, s.grain, s.ranged = s.start.add(v.Get(g.Lasts), g.Months), min(s.grain, g.Years), true
	}
	if v.Has(g.Third) {
		s = third(s, v.Get(g.Third))
	}
	return s, true
}

// nth returns the nth or the last of a period's days, of its days with one name, or of its weeks.
func nth(s period, v *g.Value) period {
	n, weekday, grain := v.Get(g.Nth), v.Get(g.Weekday), g.Days
	if weekday == 0 && v.Get(g.Grain) == g.Weeks {
		weekday, grain = 1, g.Weeks
	}
	step := 7 * day
	if weekday == 0 {
		step = day
	}
	start := s.start + wall(n-1)*step
	if n < 0 {
		start = s.end - step
	}
	if weekday != 0 {
		start += wall((weekday-start.weekday()+7)%7) * day
	}
	return whole(start, grain)
}

// third returns the beginning, middle or end of a period.
func third(s period, n int) period {
	unit, cuts := g.Days, [2]int{10, 20}
	switch {
	case s.ranged || s.grain == g.Quarters:
		days := int((s.end - s.start) / day)
		cuts = [2]int{days / 3, days * 2 / 3}
	case s.grain == g.Years:
		unit, cuts = g.Months, [2]int{4, 8}
	case s.grain == g.Weeks:
		cuts = [2]int{2, 4}
	}
	bounds := [...]wall{s.start, s.start.add(cuts[0], unit), s.start.add(cuts[1], unit), s.end}
	return period{bounds[n-1], bounds[n], unit, true}
}
