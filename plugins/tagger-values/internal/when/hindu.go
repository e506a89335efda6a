package when

import "math"

// The Hindu calendar follows the true sun and moon. These are the leading terms of their longitudes, as
// in Meeus's Astronomical Algorithms, and place a lunar day to within a few minutes. Times are in days
// from noon on 1 January 2000, and angles in degrees.

const (
	j2000        wall = 946728000
	indianOffset      = 5*hour + 30*minute
	lunation          = 29.530589
	siderealYear      = 365.256363
)

func sine(degrees float64) float64 { return math.Sin(degrees * math.Pi / 180) }

func sunAnomaly(t float64) float64 { return 357.5291 + 0.98560028*t }

func sunCentre(t float64) float64 { return 1.9146*sine(sunAnomaly(t)) + 0.02*sine(2*sunAnomaly(t)) }

// siderealSun is the sun's longitude from the start of Mesha, by Lahiri's reckoning. It grows without bound.
func siderealSun(t float64) float64 {
	return 280.4665 - 23.857 - 0.0057 + 360/siderealYear*t + sunCentre(t)
}

// elongation is how far the moon is ahead of the sun. It grows without bound.
func elongation(t float64) float64 {
	d, s, m, f := 297.8502+12.19074912*t, sunAnomaly(t), 134.9634+13.06499295*t, 93.2721+13.22935024*t
	return d - sunCentre(t) + 6.2888*sine(m) + 1.274*sine(2*d-m) + 0.6583*sine(2*d) + 0.2136*sine(2*m) -
		0.1851*sine(s) - 0.1143*sine(2*f) + 0.0588*sine(2*d-2*m) + 0.0571*sine(2*d-s-m) + 0.0533*sine(2*d+m) +
		0.0458*sine(2*d-s) - 0.0409*sine(s-m) - 0.0347*sine(d) - 0.0304*sine(s+m)
}

// reaches returns when an angle that turns once in a period has this value.
func reaches(angle func(float64) float64, period, value float64) (t float64) {
	for range 8 {
		t += (value - angle(t)) * period / 360
	}
	return t
}

func inIndia(t float64) wall { return j2000 + wall(t*float64(day)) + indianOffset }

// entersSign returns when the sun enters a sign in a Gregorian year. Mesha, in April, is sign 1.
func entersSign(year, sign int) float64 {
	const makara = 10 // the year's first
	turns := year - 2000
	if sign < makara {
		turns++
	}
	return reaches(siderealSun, siderealYear, float64(360*turns+30*(sign-1)))
}

// sankranti returns the day on which the sun's entry into a sign is kept: the next, if the sun has set.
func sankranti(year, sign int) wall { return inIndia(entersSign(year, sign)) + 6*hour }

// hinduDay returns the day on which a lunar day, 1 to 30, is under way at some hour in India. Chaitra is
// month 1. A month starts with the last new moon before the sun enters its sign, which skips leap months.
func hinduDay(year, month, tithi, hourOfDay int) wall {
	newMoon := 360 * math.Floor(elongation(entersSign(year, month))/360)
	start := inIndia(reaches(elongation, lunation, newMoon+float64(12*(tithi-1))))
	end := inIndia(reaches(elongation, lunation, newMoon+float64(12*tithi)))
	at := wall(hourOfDay) * hour
	w := start + (at - start).mod(day)
	if w > end {
		w -= day // it is under way at that hour on no day
	}
	return w - at
}
