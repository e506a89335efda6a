package when

import (
	"testing"

	g "github.com/nluhost/nluhost/plugins/tagger-values/internal/grammar"
)

func TestEveryYearHasItsFeasts(t *testing.T) {
	for _, name := range []string{
		"easter", "orthodox-easter", "islamic/1/1", "islamic/9", "islamic/12/10", "chinese/1/1", "hebrew/7/1",
		"hebrew/12/14", "hindu/1/1/6", "hindu/7/30/18", "hindu/12/15/15", "sankranti/10",
	} {
		var previous wall
		for year := firstLunarYear; year <= lastLunarYear; year++ {
			feasts := feastsIn(name, year)
			if len(feasts) == 0 {
				t.Fatalf("%d has no %s", year, name)
			}
			for _, feast := range feasts {
				// Twelve or thirteen lunar months, or up to 55 weeks for Easter.
				gap := (feast.start - previous) / day
				if feast.start.floor(g.Years) != date(year, 1, 1) || previous != 0 && (gap < 350 || gap > 386) {
					t.Errorf("%s in %d comes %d days after the last", name, year, gap)
				}
				previous = feast.start
			}
		}
	}
}
