// Package dial checks phone numbers against libphonenumber's numbering plans.
//
// Its Go port unpacks every country's plan as a program starts, which would slow the start of the
// host and of every plugin. So the test writes plans.tsv from the port and checks that the two
// agree, and only the plan in use is compiled.
package dial

import (
	_ "embed"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"sync"
)

//go:embed plans.tsv
var table string

// plan is a region's numbering plan.
type plan struct {
	region, code string
	// trunk is dialled before a number from within the region.
	trunk   string
	lengths []string
	pattern func() *regexp.Regexp
}

// plans holds each plan by its region, and each country code's main plan by that code.
var plans = sync.OnceValue(func() map[string]*plan {
	all := map[string]*plan{}
	for line := range strings.Lines(table) {
		if line[0] == '#' {
			continue
		}
		cells := strings.Split(strings.TrimSpace(line), "\t")
		p := &plan{cells[0], cells[1], cells[2], strings.Fields(cells[3]),
			sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile("^(?:" + cells[4] + ")$") })}
		all[p.region] = p
		if all[p.code] == nil {
			all[p.code] = p
		}
	}
	return all
})

// Region is a region such as "GB", for its numbering plan.
type Region string

// Has reports whether digits are a number in the region, as people there would write it.
func (r Region) Has(digits string) bool {
	p := plans()[string(r)]
	if p == nil {
		return false
	}
	if national, ok := strings.CutPrefix(digits, p.trunk); ok && p.pattern().MatchString(national) {
		return true
	}
	// Where people write the 0, almost any digits would be a number without it.
	return (p.trunk != "0" || r == "BR" || r == "CN" || r == "CO") && p.pattern().MatchString(digits)
}

// International splits the digits that follow a plus sign, if there is such a country and it has numbers so long.
func International(digits string) (code, national string, ok bool) {
	for n := 1; n <= min(3, len(digits)); n++ {
		p := plans()[digits[:n]]
		if p == nil || p.code != digits[:n] {
			continue
		}
		national = digits[n:]
		// "+44 (0)20" shows what is dialled only from within the country.
		bare, cut := strings.CutPrefix(national, p.trunk)
		if cut && p.allows(bare) && (p.trunk == "0" || !p.allows(national)) {
			national = bare
		}
		return p.code, national, p.allows(national)
	}
	return "", "", false
}

func (p *plan) allows(national string) bool {
	return slices.Contains(p.lengths, strconv.Itoa(len(national)))
}
