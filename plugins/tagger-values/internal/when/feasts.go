package when

import (
	"fmt"
	"slices"
	"strings"
	"sync"
	"time"

	chinese "github.com/6tail/lunar-go/calendar"
	"github.com/hablullah/go-hijri"
	"github.com/rickar/cal/v2"
	"github.com/rickar/cal/v2/de"
	"github.com/rickar/cal/v2/gb"
	"github.com/rickar/cal/v2/nz"

	g "github.com/nluhost/nluhost/plugins/tagger-values/internal/grammar"
)

// The lunar calendars are trusted only in these years.
const firstLunarYear, lastLunarYear = 1938, 2075

// holidays holds those that no month, day and weekday can state.
var holidays = map[string][]*cal.Holiday{
	"easter":          {{Func: cal.CalcEasterOffset}},
	"orthodox-easter": {{Func: cal.CalcEasterOffset, Julian: true}},
	"early-may":       {gb.EarlyMay, gb.VEDay},
	"spring-bank":     {gb.SpringHoliday},
	"matariki":        {nz.Matariki},
	"buss-und-bettag": {de.BussUndBettag},
}

type feastYear struct {
	name string
	year int
}

// lunarFeasts remembers their days, since a text may name one thousands of times.
var lunarFeasts sync.Map

// feastsIn returns the times that a feast starts in a year. Its name is one of the holidays, or a
// calendar's and a date in it, such as "islamic/10/1".
func feastsIn(name string, year int) (feasts []period) {
	for _, holiday := range holidays[name] {
		if actual, _ := holiday.Calc(year); !actual.IsZero() {
			// It is at midnight in the machine's zone, whose clocks may skip that.
			feasts = append(feasts, dayOf(wallOf(actual.Add(12*time.Hour))))
		}
	}
	if holidays[name] != nil || year < firstLunarYear || year > lastLunarYear {
		return feasts
	}
	if known, ok := lunarFeasts.Load(feastYear{name, year}); ok {
		return known.([]period)
	}
	inAnotherYear := func(s period) bool { return s.start.floor(g.Years) != date(year, 1, 1) }
	feasts = slices.DeleteFunc(lunar(name, year), inAnotherYear)
	lunarFeasts.Store(feastYear{name, year}, feasts)
	return feasts
}

func dayOf(w wall) period { return whole(w.floor(g.Days), g.Days) }

// lunar returns a feast's times in a year, and perhaps in the years on either side.
func lunar(name string, year int) []period {
	calendar, numbers, _ := strings.Cut(name, "/")
	var month, dayOfMonth, hourOfDay int
	_, _ = fmt.Sscanf(numbers, "%d/%d/%d", &month, &dayOfMonth, &hourOfDay) // most have fewer than three
	switch calendar {
	case "islamic":
		return islamic(year, month, dayOfMonth)
	case "chinese":
		solar := chinese.NewLunarFromYmd(year, month, dayOfMonth).GetSolar()
		return []period{dayOf(date(solar.GetYear(), solar.GetMonth(), solar.GetDay()))}
	case "hebrew":
		return []period{dayOf(hebrewDay(year, month, dayOfMonth))}
	case "hindu":
		return []period{dayOf(hinduDay(year, month, dayOfMonth, hourOfDay))}
	case "sankranti":
		return []period{dayOf(sankranti(year, month))}
	}
	return nil
}

// islamic returns a day, or for day 0 the whole month, in each Islamic year that a Gregorian one touches.
func islamic(year, month, dayOfMonth int) (feasts []period) {
	first, _ := hijri.CreateUmmAlQuraDate(time.Date(year, 1, 1, 0, 0, 0, 0, time.UTC)) // the year is in its range
	last, _ := hijri.CreateUmmAlQuraDate(time.Date(year, 12, 31, 0, 0, 0, 0, time.UTC))
	for y := first.Year; y <= last.Year; y++ {
		on := func(month, dayOfMonth int) period {
			return dayOf(wallOf(hijri.UmmAlQuraDate{Year: y, Month: int64(month), Day: int64(dayOfMonth)}.ToGregorian()))
		}
		feast := on(month, max(dayOfMonth, 1))
		if dayOfMonth == 0 {
			feast.end, feast.ranged = on(month+1, 1).start, true
		}
		feasts = append(feasts, feast)
	}
	return feasts
}
