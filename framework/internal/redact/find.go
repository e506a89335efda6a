package redact

import (
	"regexp"
	"slices"
	"sort"
	"strings"
	"unicode"

	"golang.org/x/text/width"
)

type kind int

const (
	// harmless text, such as a date, is found only so that it is not taken for part of a number.
	harmless kind = iota
	email
	iban
	card
	phone
)

// match is a stretch of code points.
type match struct {
	kind       kind
	start, end int
}

// rule finds one shape. If it has a check, that says how much of a match to keep, perhaps none.
type rule struct {
	kind    kind
	pattern *regexp.Regexp
	check   func(before, found, after string) int
}

const (
	fewestDigits = 7
	// contextLength is how much of the text on either side a check sees.
	contextLength = 32
)

// rules go in order: each sees the text less what the earlier ones found.
var rules = []rule{
	{email, regexp.MustCompile(`\w[\w.%+'-]*@[a-z0-9][a-z0-9-]*(?:\.[a-z0-9-]+)*\.[a-z]{2,}`), nil},
	{iban, regexp.MustCompile(`\b[a-z]{2}\d\d(?:[ -]?[a-z0-9]){11,30}\b`), checkIBAN},
	{harmless, regexp.MustCompile(`\b(?:(?:19|20)\d\d[-./][01]?\d[-./][0-3]?\d|` +
		`[0-3]?\d[-./][0-3]?\d[-./](?:19|20)?\d\d|[0-2]?\d:[0-5]\d|[01]?\d/\d\d(?:\d\d)?)\b`), checkDate},
	{phone, regexp.MustCompile(`(?:\(\+\d{1,3}\)|\+ ?\d)(?:[ ./-]{0,3}(?:\(\d{1,4}\)|\d)){5,14}`), checkPhone(8)},
	{card, regexp.MustCompile(`\b\d{4}[ .-]{1,3}(?:(?:\d{4}[ .-]{1,3}){2}\d{4}|\d{6}[ .-]\d{4,5})\b`), checkGroups},
	{card, regexp.MustCompile(`\d{13,}`), checkCard},
	{card, regexp.MustCompile(`\d(?:[ -]?\d){12,}`), checkCard},
	// With a trunk prefix, as in most of the world.
	{phone, regexp.MustCompile(`(?:\(0\d{1,4}\)|\b0\d)(?:[ ./-]{0,3}\d){6,13}\b`), checkPhone(9)},
	// With an area code in brackets; in North America; in China and Brazil; in Russia; in India; in Spain; in one piece.
	{phone, regexp.MustCompile(`(?:\b[178][ .-]?)?\(\d{2,4}\)(?:[ .-]?\d){7,9}\b|` +
		`\b(?:(?:1[ .-])?\d{3}[ .-]\d{3}[ .-]?\d{4}|\d{2,3}[ -]\d{4,5}[ -]\d{4}|[78][ -]\d{3}[ -]\d{3}[ -]\d\d[ -]\d\d|` +
		`[6-9]\d{4}[ -]\d{5}|[6-9]\d\d[ -](?:\d{3}[ -]\d{3}|\d\d[ -]\d\d[ -]\d\d)|\d{10,11})\b`), checkBare},
	{phone, regexp.MustCompile(`\d(?:[ .-]?\d){6,14}`), checkCalled},
}

var (
	moneyBefore = regexp.MustCompile(`(?:\$|\b(?:usd|eur|gbp|chf|inr|rs\.?)) ?$`)
	moneyAfter  = regexp.MustCompile(`^(?:[.,]\d\d?\b| ?(?:\$(?:\D|$)|%|` +
		`(?:usd|eur|gbp|chf|euro|dollar|pound|yen|rupee)s?\b))`)
	fraction  = regexp.MustCompile(`\d[.,]$`)
	reference = regexp.MustCompile(`(?:#|\b(?:order|invoice|ticket|tracking|reference|ref|booking|isbn|id)\b` +
		`(?: (?:number|no|id|code))?(?: is)?)[ .:#]*$`)
	// An accented letter is an x here.
	calling = regexp.MustCompile(`\b(?:(?:tele)?phone|tel|t[ex]l[ex](?:f|ph)on\w*|call|ring|text|dial|fax|sms|whatsapp|` +
		`cell|m[ox][bv]il\w*|celular|handy|my number)\b\D{0,20}$`)
	// figures is a list of years or of round amounts.
	figures = regexp.MustCompile(`^(?:(?:(?:19|20)\d\d|[1-9]\d00)(?:\D+|$))+$`)
	inFours = regexp.MustCompile(`^(?:\w{4}[ -]?)*\w*$`)
)

// find returns the personal data in a text, in order.
func find(s string) (found []match) {
	if !suspect(s) {
		return nil
	}
	text := shadow(s)
	for _, r := range rules {
		seen := string(text)
		for _, at := range r.pattern.FindAllStringIndex(seen, -1) {
			start, end := at[0], at[1]
			if r.check != nil {
				before, after := seen[max(0, start-contextLength):start], seen[end:min(len(seen), end+contextLength)]
				end = start + r.check(before, seen[start:end], after)
			}
			copy(text[start:end], strings.Repeat("~", end-start))
			if end > start && r.kind != harmless {
				found = append(found, match{r.kind, start, end})
			}
		}
	}
	slices.SortFunc(found, func(a, b match) int { return a.start - b.start })
	return found
}

func touches(found []match, start, end int) bool {
	i := sort.Search(len(found), func(i int) bool { return found[i].end > start })
	return i < len(found) && found[i].start < end
}

// suspect spares most texts the patterns.
func suspect(s string) bool {
	count := 0
	for _, r := range s {
		if unicode.IsDigit(r) {
			count++
		}
	}
	return count >= fewestDigits || strings.ContainsAny(s, "@＠")
}

// shadow has a lower-case ASCII byte for each code point, so that one pattern serves every script and its
// offsets are in code points.
func shadow(s string) []byte {
	text := make([]byte, 0, len(s))
	for _, r := range s {
		text = append(text, plain(r))
	}
	return text
}

func plain(r rune) byte {
	if wide := width.LookupRune(r); wide.Kind() == width.EastAsianFullwidth {
		r = wide.Narrow()
	}
	switch {
	case unicode.IsSpace(r):
		return ' '
	case r <= unicode.MaxASCII:
		return byte(unicode.ToLower(r))
	case unicode.IsDigit(r):
		return '0' + byte(digitValue(r))
	case unicode.In(r, unicode.Latin, unicode.Cyrillic, unicode.Greek, unicode.Mn):
		return 'x'
	case unicode.Is(unicode.Pd, r):
		return '-'
	case unicode.Is(unicode.Sc, r) || r == '円' || r == '元':
		return '$'
	case r == '’':
		return '\''
	}
	return '~'
}

// digitValue relies on Unicode's keeping each script's digits in runs of ten, from zero.
func digitValue(r rune) rune {
	first := r
	for unicode.IsDigit(first - 1) {
		first--
	}
	return (r - first) % 10
}
