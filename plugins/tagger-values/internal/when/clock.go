package when

import g "github.com/nluhost/nluhost/plugins/tagger-values/internal/grammar"

const (
	// firstWakingHour is the least hour that "Friday at N" puts in the morning: few plans are for the small hours.
	firstWakingHour = 7
	// A part of the day that is centred after nightfall runs on past midnight.
	nightfall = 20 * hour
)

// clocks returns the times of day that v may mean, likeliest first. They may pass midnight.
// Without a named day, the likeliest is the next to come, so they are in order.
func clocks(v *g.Value, dated bool) (times [2]wall, count int) {
	h := wall(v.Get(g.Hour))
	rest := wall(v.Get(g.Minute))*minute + wall(v.Get(g.Second))
	step := day
	switch {
	case v.Has(g.Half) && h > 12 && (v.Get(g.Half) == 0 || h == 24), h == 24 && rest >= hour:
		return times, 0
	case v.Has(g.Half):
		h = h%12 + 12*wall(v.Get(g.Half))
	case h >= 1 && h <= 12 && (!v.Has(g.Exact) || v.Has(g.Around)):
		h, step = h%12, 12*hour
	}
	t := h*hour + rest
	switch {
	case v.Has(g.Around):
		// "At one" said of the night is the hour after midnight.
		around := wall(v.Get(g.Around)) * hour
		for around-t > step/2 && (step < day || around > nightfall) {
			t += step
		}
		if opens := wall(v.Get(g.Opens)) * hour; opens >= 12*hour && t < 11*hour+30*minute {
			return times, 0 // "this afternoon at 11"
		}
		return [2]wall{t}, 1
	case step == day:
		return [2]wall{t}, 1
	case v.Has(g.Every) && h < firstWakingHour:
		return [2]wall{t + step}, 1
	case v.Has(g.Every):
		return [2]wall{t}, 1
	case dated && h < firstWakingHour:
		return [2]wall{t + step, t}, 2
	}
	return [2]wall{t, t + step}, 2
}

func clockGrain(v *g.Value) int {
	switch {
	case v.Has(g.Second):
		return g.Seconds
	case v.HasAny(1<<g.Minute | zoneFields): // some zones are half an hour from others
		return g.Minutes
	}
	return g.Hours
}
