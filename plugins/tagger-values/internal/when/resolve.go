package when

import (
	"slices"
	"time"

	g "github.com/nluhost/nluhost/plugins/tagger-values/internal/grammar"
)

// Time is a moment with its grain, or an interval.
type Time struct {
	// Start is a moment's first instant. End is the instant after the last.
	Start, End time.Time
	Grain      int
	Interval   bool
	// NoStart and NoEnd mark an interval's open end.
	NoStart, NoEnd bool
}

// Times holds the times that a text may mean, likeliest first.
type Times struct {
	list  [3]Time
	count int
}

// All returns the times. It is empty if the text names none, as "February 30" does.
func (t *Times) All() []Time { return t.list[:t.count] }

func (t *Times) add(one Time) {
	if !t.full() {
		t.list[t.count] = one
		t.count++
	}
}

func (t *Times) full() bool { return t.count == len(t.list) }

// Resolver resolves the items of a chart.
type Resolver struct {
	Chart *g.Chart
	// Now is the reference time, in the zone of the answer.
	Now time.Time
	// Past makes "Friday" the latest Friday instead of the next.
	Past bool

	// These are set by TakeDay.
	day     wall
	dayItem *g.Value
}

// Resolve returns the times that an item may mean. If apart is set the item is better read as
// its parts: "from Friday to tomorrow" moves a meeting, and is no interval.
func (r Resolver) Resolve(item int) (times Times, apart bool) {
	v := r.Chart.Value(item)
	if v.HasAny(1<<g.From | 1<<g.To) {
		times, apart = r.interval(v)
	} else {
		times = r.moments(v, r.Now)
	}
	return r.present(times), apart
}

// present puts times in the zone of the answer, and drops them if RFC 3339 cannot write them.
func (r Resolver) present(times Times) Times {
	const first, last = -62135510400, 253402214400 // a day into year 1, and a day before year 10000
	for i := range times.count {
		t := &times.list[i]
		if t.Start.Unix() < first || t.End.Unix() > last {
			return Times{}
		}
		t.Start, t.End = t.Start.In(r.Now.Location()), t.End.In(r.Now.Location())
	}
	return times
}

// moments resolves anything but a range. What recurs is looked for from since onwards.
func (r Resolver) moments(v *g.Value, since time.Time) (times Times) {
	switch {
	case v.Has(g.East):
		r.Now = r.Now.In(time.FixedZone("", v.Get(g.East)*60))
	case v.Has(g.Zone):
		zone, err := Zone(r.Chart.Name(v.Get(g.Zone)))
		if err != nil {
			return times
		}
		r.Now = r.Now.In(zone)
	}
	since = since.In(r.Now.Location())
	unit := v.Get(g.Unit)
	switch {
	case r.dayItem != nil:
		return r.onDay(*v)
	case v.Has(g.Offset):
		return r.offset(v, since)
	case v.Has(g.Base):
		return r.beside(v, since)
	case v.Has(g.Year):
		return r.fixed(whole(date(v.Get(g.Year), 1, 1), g.Years), v, since)
	case v.Has(g.Unit) && unit < g.Days:
		times.add(moment(addTime(floorTime(r.Now, unit), v.Get(g.Shift), unit), unit))
		return times
	case v.Has(g.Unit):
		return r.fixed(whole(wallOf(r.Now).floor(unit).add(v.Get(g.Shift), unit), unit), v, since)
	}
	return r.recurring(v, since)
}

func moment(start time.Time, grain int) Time {
	return Time{Start: start, End: addTime(start, 1, grain), Grain: grain}
}

// fixed resolves v within a period that the text has named.
func (r Resolver) fixed(s period, v *g.Value, since time.Time) (times Times) {
	var room [2]period
	found := r.periods(room[:0], s, v)
	if len(found) == 0 {
		return times
	}
	times = r.within(found[0], v, true)
	// "Today at 7", said at noon, is in the evening, unless it is said of the past.
	if l := &times.list; times.count == 2 && l[0].Start.Before(since) != l[1].Start.Before(since) {
		if l[0].Start.Before(since) != r.Past {
			l[0] = l[1]
		}
		times.count = 1
	}
	return times
}

// within returns the period itself, or the times of day that v names on its first day.
func (r Resolver) within(s period, v *g.Value, dated bool) (times Times) {
	zone := r.Now.Location()
	switch {
	case v.Has(g.Hour):
		list, count := clocks(v, dated)
		for _, t := range list[:count] {
			times.add(moment((s.start+t).in(zone, r.Now), clockGrain(v)))
		}
		return times
	case v.Has(g.Opens):
		s = period{s.start.add(v.Get(g.Opens), g.Hours), s.start.add(v.Get(g.Closes), g.Hours), g.Hours, true}
	}
	times.add(Time{Start: s.start.in(zone, r.Now), End: s.end.in(zone, r.Now), Grain: s.grain, Interval: s.ranged})
	return times
}

// recurring resolves what comes round again, such as "Friday", "last March" or "7 pm".
func (r Resolver) recurring(v *g.Value, since time.Time) (times Times) {
	unit, tries := cycle(v)
	first, direction := 0, 1
	switch which := v.Get(g.Which); {
	case which < 0, which == 0 && r.Past:
		direction = -1
	case v.HasAny(1<<g.Lasts | 1<<g.LastsDays | 1<<g.Feast), unit == g.Days && (v.Has(g.Around) || v.Get(g.Hour) == 24):
		first = -1 // winter began last year, and the night yesterday
	}
	origin, skip := wallOf(since).floor(unit), max(v.Get(g.Count)-1, 0)
	tries += skip
	for i := first; i <= tries && !times.full() && (times.count == 0 || !v.Has(g.Which)); i++ {
		found := r.occurrences(whole(origin.add(i*direction, unit), unit), v)
		if direction < 0 && (unit == g.Days || v.Has(g.Feast)) {
			slices.Reverse(found.All())
		}
		for _, t := range found.All() {
			switch {
			case !r.wanted(t, v, unit, since):
			case skip > 0:
				skip--
			default:
				times.add(t)
			}
		}
	}
	if times.count == 0 && weekdayWithDate(v) && !v.Has(g.Which) {
		return r.fixed(whole(origin, unit), v, since) // the weekday shows it to be on the other side of today
	}
	return times
}

// occurrences returns the times that v names within one turn of its cycle.
func (r Resolver) occurrences(turn period, v *g.Value) (times Times) {
	var room [2]period
	for _, s := range r.periods(room[:0], turn, v) {
		found := r.within(s, v, turn.grain != g.Days)
		for _, t := range found.All() {
			times.add(t)
		}
	}
	return times
}

// wanted reports whether an occurrence is on the right side of since.
func (r Resolver) wanted(t Time, v *g.Value, cycle int, since time.Time) bool {
	// "Friday", said on a Friday, is a week away.
	bareWeekday := cycle == g.Weeks && !v.HasAny(clockFields|1<<g.Which)
	switch which := v.Get(g.Which); {
	case which < 0 && cycle == g.Weeks && v.HasAny(clockFields):
		return t.Start.Before(floorTime(since, g.Days)) && !t.End.After(since)
	case which < 0, r.Past && bareWeekday:
		return !t.End.After(since)
	case which > 0, bareWeekday:
		return t.Start.After(since)
	case r.Past:
		return !t.Start.After(since)
	case v.Has(g.Hour):
		return t.Start.Unix() > since.Unix()-60
	}
	return t.End.After(since)
}

// offset resolves "in 3 days", "an hour before noon" and "the next two weeks".
func (r Resolver) offset(v *g.Value, since time.Time) (times Times) {
	d, ok := ReadDuration(r.Chart, v.Get(g.Offset))
	if !ok {
		return times
	}
	sign := v.Get(g.Sign)
	if v.Has(g.Window) {
		times.add(r.window(d, sign, v.Get(g.Window) == 1))
		return times
	}
	from, grain := r.Now, finer[d.Unit].unit
	if v.Has(g.Base) {
		bases := r.moments(r.Chart.Value(v.Get(g.Base)), since)
		if bases.count == 0 {
			return times
		}
		base := bases.list[0]
		from, grain = base.Start, min(base.Grain, d.Unit)
		if sign > 0 && (base.Interval || base.Grain > g.Days) {
			return times // from its start, or from its end?
		}
	}
	t := d.after(from, sign)
	switch {
	case v.HasAny(1<<g.Month | 1<<g.Feast):
		if d.Unit != g.Years {
			return times
		}
		return r.fixed(whole(wallOf(t).floor(g.Years), g.Years), v, since)
	case v.Has(g.Weekday):
		return r.fixed(whole(wallOf(t).floor(g.Weeks), g.Weeks), v, since)
	case v.HasAny(clockFields):
		return r.fixed(whole(wallOf(t).floor(g.Days), g.Days), v, since)
	}
	times.add(moment(floorTime(t, grain), grain))
	return times
}

// beside resolves "the Friday after Christmas" and "the week of 3 June".
func (r Resolver) beside(v *g.Value, since time.Time) Times {
	bases := r.moments(r.Chart.Value(v.Get(g.Base)), since)
	if bases.count == 0 {
		return Times{}
	}
	base, sign := wallOf(bases.list[0].Start), v.Get(g.Sign)
	if sign*(v.Get(g.Weekday)-base.weekday()) <= 0 {
		base = base.add(sign, g.Weeks)
	}
	return r.fixed(whole(base.floor(g.Weeks), g.Weeks), v, since)
}

// window returns the time up to a duration away. If aligned, its units are whole ones, and the
// present one is left out.
func (r Resolver) window(d Duration, sign int, aligned bool) Time {
	grain := g.Seconds
	if aligned {
		grain = d.Unit
	}
	near := floorTime(r.Now, grain)
	if sign < 0 {
		return Time{Start: d.after(near, sign), End: near, Grain: grain, Interval: true}
	}
	if aligned {
		near = addTime(near, 1, grain)
	}
	return Time{Start: near, End: d.after(near, sign), Grain: grain, Interval: true}
}
