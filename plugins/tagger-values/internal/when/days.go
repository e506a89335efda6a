package when

import g "github.com/nluhost/nluhost/plugins/tagger-values/internal/grammar"

const (
	dateFields g.Set = 1<<g.Year | 1<<g.Month | 1<<g.Day | 1<<g.Weekday | 1<<g.Nth | 1<<g.Feast | 1<<g.Later | 1<<g.Count |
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

func weekdayWithDate(v *g.Value) bool {
	return v.Has(g.Month) && v.Has(g.Day) && v.Has(g.Weekday) && !v.Has(g.Nth)
}

// cycle returns the unit with which a date that names no year recurs, and how many of them to search.
func cycle(v *g.Value) (unit, tries int) {
	switch {
	case weekdayWithDate(v):
		return g.Years, 1 // "Friday 5 June" is this year's or next year's, or else a slip
	case v.HasAny(1<<g.Month | 1<<g.Feast):
		return g.Years, 16 // three leap days
	case v.HasAny(1<<g.Day | 1<<g.Nth):
		return g.Months, 36
	case v.Has(g.Weekday):
		return g.Weeks, 4
	}
	return g.Days, 4
}

// periods appends the parts of a year, month, week or day that v names. A lunar feast may come twice in a year.
func (r Resolver) periods(found []period, s period, v *g.Value) []period {
	if !v.Has(g.Feast) {
		if s, ok := narrow(s, v); ok {
			found = append(found, adjust(s, v))
		}
	} else if year, _, _ := s.start.date(); s.grain == g.Years {
		for _, feast := range feastsIn(r.Chart.Name(v.Get(g.Feast)), year) {
			found = append(found, adjust(feast, v))
		}
	}
	return found
}

// narrow finds within a year, month, week or day the part that v names, if there is one.
func narrow(s period, v *g.Value) (period, bool) {
	if v.Has(g.Month) {
		year, _, _ := s.start.date()
		switch {
		case s.grain != g.Years:
			return s, false
		case v.Get(g.Grain) == g.Quarters:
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
	return s, true
}

// adjust moves a period, gives it another length, or takes a part of it.
func adjust(s period, v *g.Value) period {
	later := wall(v.Get(g.Later)) * day
	s.start, s.end = s.start+later, s.end+later
	if v.HasAny(1<<g.Lasts | 1<<g.LastsDays) {
		s.end, s.ranged = s.start.add(v.Get(g.Lasts), g.Months).add(v.Get(g.LastsDays), g.Days), true
	}
	if v.Has(g.Third) {
		s = third(s, v.Get(g.Third))
	}
	return s
}

// nth returns the nth of a period's days, of its days with one name, or of its whole weeks. Below 0, n counts back.
func nth(s period, v *g.Value) period {
	n, weekday, grain := v.Get(g.Nth), v.Get(g.Weekday), g.Days
	if weekday == 0 && v.Get(g.Grain) == g.Weeks {
		weekday, grain, s.end = 1, g.Weeks, s.end-6*day
	}
	step := 7 * day
	if weekday == 0 {
		step = day
	}
	start := s.start + wall(n-1)*step
	if n < 0 {
		start = s.end + wall(n)*step
	}
	if weekday != 0 {
		start += wall((weekday-start.weekday()+7)%7) * day
	}
	return whole(start, grain)
}

// third returns the beginning, middle or end of a period.
func third(s period, n int) period {
	days := int((s.end - s.start) / day)
	unit, parts := g.Days, [3][2]int{{0, days / 3}, {days / 3, days * 2 / 3}, {days * 2 / 3, days}}
	switch {
	case s.ranged:
	case s.grain == g.Years:
		unit, parts = g.Months, [3][2]int{{0, 3}, {4, 8}, {8, 12}}
	case s.grain == g.Months:
		parts = [3][2]int{{0, 10}, {10, 20}, {20, days}}
	case s.grain == g.Weeks:
		parts = [3][2]int{{0, 3}, {1, 4}, {4, 7}}
	}
	return period{s.start.add(parts[n-1][0], unit), s.start.add(parts[n-1][1], unit), unit, true}
}
