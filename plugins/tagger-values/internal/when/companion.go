package when

import g "github.com/nluhost/nluhost/plugins/tagger-values/internal/grammar"

const (
	partOfDayFields g.Set = 1<<g.Opens | 1<<g.Closes | 1<<g.Around
	timeOfDayFields g.Set = 1<<g.Hour | 1<<g.Minute | 1<<g.Second | 1<<g.Half | 1<<g.Exact | zoneFields | partOfDayFields
)

// IsBareClock reports whether an item is a time of day that names no day.
func (r *Resolver) IsBareClock(item int) bool {
	v := r.Chart.Value(item)
	return v.Has(g.Hour) && v.HasOnly(timeOfDayFields)
}

// TakeDay makes bare times of day fall on the day of an item, until ForgetDay. It reports whether the item names
// one day, as "Friday at 9" and "tonight" do, and "next week", "every Friday" and "in an hour" do not.
func (r *Resolver) TakeDay(item int) bool {
	v := r.Chart.Value(item)
	times, _ := r.Resolve(item)
	if times.count == 0 || v.HasOnly(timeOfDayFields) || v.HasAny(1<<g.Every|1<<g.From|1<<g.To|1<<g.Window) {
		return false
	}
	day := times.list[0]
	switch {
	case day.Interval && (!v.Has(g.Opens) || v.Get(g.Closes)-v.Get(g.Opens) > 24), day.Grain > g.Days:
		return false
	case v.Has(g.Offset):
		if d, _ := ReadDuration(r.Chart, v.Get(g.Offset)); d.Unit < g.Days {
			return false
		}
	case v.Has(g.Unit) && v.Get(g.Unit) < g.Days:
		return false
	}
	r.day, r.dayItem = wallOf(day.Start).floor(g.Days), v
	return true
}

// ForgetDay undoes TakeDay.
func (r *Resolver) ForgetDay() { r.dayItem = nil }

// onDay resolves a bare time of day on the day that was taken, and in its part of the day if it has no other.
func (r Resolver) onDay(clock g.Value) Times {
	if !clock.HasAny(1<<g.Half|partOfDayFields) && !r.dayItem.Has(g.Hour) {
		clock.Inherit(r.dayItem, partOfDayFields)
	}
	return r.fixed(whole(r.day, g.Days), &clock, r.Now)
}
