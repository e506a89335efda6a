package when

import (
	"time"

	g "github.com/nluhost/nluhost/plugins/tagger-values/internal/grammar"
)

// longestNight is the most that a range of clock times may last if it passes midnight.
const longestNight = 18 * time.Hour

// End returns the time that one end of a range stands for, in the light of the rest:
// the 2 of "tomorrow from 2 to 5 pm" is at 14:00 tomorrow.
func (r Resolver) End(item int, end g.Field) (times Times, apart bool) {
	v := r.Chart.Value(item)
	from, to := r.ends(v)
	switch {
	case !v.Has(g.To):
		times = r.moments(&from, r.Now)
	case !v.Has(g.From):
		times = r.moments(&to, r.Now)
	default:
		starts, stops, apart := r.pairs(&from, &to)
		if end == g.To {
			starts = stops
		}
		return r.present(starts), apart
	}
	return r.present(times), false
}

func (r Resolver) interval(v *g.Value) (times Times, apart bool) {
	from, to := r.ends(v)
	if v.Has(g.Length) {
		return r.lasting(&from, v.Get(g.Length)), false
	}
	if !v.Has(g.From) || !v.Has(g.To) {
		return r.open(v, &from, &to), false
	}
	times, stops, apart := r.pairs(&from, &to)
	for i, stop := range stops.All() {
		t := &times.list[i]
		t.Grain, t.End, t.Interval = min(t.Grain, stop.Grain), stop.End, true
		if stop.Grain < g.Days && !stop.Interval {
			t.End = addTime(stop.Start, 1, max(t.Grain, min(stop.Grain, g.Minutes)))
		}
	}
	return times, apart
}

// lasting resolves "from 4 pm for 30 minutes". Like any range, it ends one grain past what was said.
func (r Resolver) lasting(from *g.Value, length int) Times {
	d, ok := ReadDuration(r.Chart, length)
	if !ok {
		return Times{}
	}
	times := r.moments(from, r.Now)
	for i := range times.count {
		t := &times.list[i]
		t.Grain, t.Interval = min(t.Grain, d.Unit), true
		t.End = addTime(d.after(t.Start, 1), 1, t.Grain)
	}
	return times
}

// open resolves "after 6 pm" and "by Friday".
func (r Resolver) open(v, from, to *g.Value) Times {
	if v.Has(g.To) {
		from = to
	}
	times := r.moments(from, r.Now)
	for i := range times.count {
		t := &times.list[i]
		if v.Has(g.To) && (!v.Has(g.Through) || t.Grain < g.Days && !t.Interval) {
			t.End = t.Start
		}
		t.Interval, t.NoStart, t.NoEnd = true, v.Has(g.To), v.Has(g.From)
		if v.Has(g.Window) && t.End.After(r.Now) {
			t.Start, t.Grain, t.NoStart = floorTime(r.Now, g.Seconds), g.Seconds, false
		}
	}
	return times
}

// ends returns the two ends of a range, each with what it leaves to the other or to the whole to say.
func (r Resolver) ends(v *g.Value) (from, to g.Value) {
	from, to = *r.Chart.Value(v.Get(g.From)), *r.Chart.Value(v.Get(g.To))
	switch {
	case !v.Has(g.To):
		to = g.Value{}
	case !v.Has(g.From):
		from = g.Value{}
	}
	const shared = dateFields | partFields | zoneFields | 1<<g.Every
	if v.Has(g.From) && from.HasAny(1<<g.Unit|1<<g.Year|1<<g.Offset) {
		from.Inherit(v, shared&^(1<<g.Which))
	} else {
		from.Inherit(v, shared)
	}
	if !v.Has(g.From) {
		to.Inherit(v, shared)
	}
	if !v.Has(g.From) || !v.Has(g.To) {
		return from, to
	}
	to.Inherit(v, zoneFields)
	from.Inherit(&to, zoneFields)
	to.Inherit(&from, zoneFields)
	shareDate(&from, &to)
	if from.Has(g.Hour) && to.Has(g.Hour) {
		shareHalf(&from, &to)
	}
	return from, to
}

func shareDate(from, to *g.Value) {
	const month g.Set = 1<<g.Month | 1<<g.Unit | 1<<g.Shift
	switch days := from.Has(g.Day) && to.Has(g.Day) && from.Get(g.Day) <= to.Get(g.Day); {
	case !from.HasAny(dateFields) && from.HasAny(clockFields) && to.HasAny(clockFields):
		from.Inherit(to, dateFields) // "2 to 5 pm tomorrow"
		var clock g.Value
		clock.Inherit(to, ^dateFields)
		*to = clock
	case days && !from.HasAny(month):
		from.Inherit(to, month) // "3 to 6 June"
	case days && !to.HasAny(month):
		to.Inherit(from, month) // "June 3 to 6"
	case from.Has(g.Day) && !from.HasAny(month) && to.Has(g.Month) && to.Has(g.Day):
		from.Put(g.Month, (to.Get(g.Month)+10)%12+1) // "the 28th to 3 June"
	case from.Has(g.Weekday) && to.Has(g.Weekday) && to.Has(g.Unit) && from.Get(g.Weekday) < to.Get(g.Weekday) &&
		!from.HasAny(dateFields&^(1<<g.Weekday)):
		from.Inherit(to, month) // "Monday to Friday next week"
	}
	if to.Has(g.Year) && from.Has(g.Month) && !from.HasAny(1<<g.Year|1<<g.Unit) {
		from.Put(g.Year, to.Get(g.Year))
		if from.Get(g.Month) > to.Get(g.Month) {
			from.Put(g.Year, to.Get(g.Year)-1)
		}
	}
}

// shareHalf settles whether a range starts before noon or after: by its end, or else by daylight.
func shareHalf(from, to *g.Value) {
	starts, count := clocks(from, true)
	if count != 2 {
		return
	}
	start := starts[0]
	if stops, count := clocks(to, true); count == 1 && (stops[0]-starts[1]-1).mod(day) < (stops[0]-start-1).mod(day) {
		start = starts[1]
	}
	from.Put(g.Half, int((start-wall(from.Get(g.Minute))*minute)/(12*hour)))
}

// pairs resolves the start of a range, and for each of its readings the first end that follows.
func (r Resolver) pairs(from, to *g.Value) (starts, stops Times, apart bool) {
	found := r.moments(from, r.Now)
	if !r.Past && from.Has(g.Month) && to.HasAny(1<<g.Month|1<<g.Day) && !from.HasAny(1<<g.Year|1<<g.Unit|1<<g.Which) {
		// "May 10 to 20", said on the 15th, is under way.
		begun := *from
		begun.Put(g.Which, -1)
		if past := r.moments(&begun, r.Now); past.count > 0 {
			if stop := r.stop(to, past.list[0]); stop.count > 0 && stop.list[0].End.After(r.Now) {
				found = past
			}
		}
	}
	for _, start := range found.All() {
		stop := r.stop(to, start)
		if stop.count == 0 {
			break
		}
		t := stop.list[0]
		overlong := !to.HasAny(dateFields) && t.Start.Sub(start.Start) > longestNight && t.Start.Day() != start.Start.Day()
		if !t.End.After(start.Start) || overlong {
			return starts, stops, starts.count == 0
		}
		starts.add(start)
		stops.add(t)
	}
	return starts, stops, false
}

func (r Resolver) stop(to *g.Value, start Time) Times {
	r.Past = false // it follows the start
	if to.Has(g.Hour) {
		return r.moments(to, start.Start.Add(time.Minute))
	}
	return r.moments(to, start.Start)
}
