package main

import (
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"strconv"
	"strings"
)

// dimensions gives the kind of value that each of Duckling's folders tests.
var dimensions = map[string]string{
	"AmountOfMoney": "amount-of-money", "CreditCardNumber": "credit-card-number", "Distance": "distance",
	"Duration": "duration", "Email": "email", "Numeral": "number", "Ordinal": "ordinal", "PhoneNumber": "phone-number",
	"Quantity": "quantity", "Temperature": "temperature", "Time": "time", "Url": "url", "Volume": "volume",
}

// Duckling's corpora are all said at this moment, two hours west of Greenwich.
const (
	ducklingNow  = "2013-02-12T04:30:00-02:00"
	ducklingZone = "Etc/GMT+2"
)

// exampleGroup is some sentences that have one value.
type exampleGroup struct {
	// want is the value, as summary writes one.
	want  string
	texts []string
}

const haskellString = `"(?:[^"\\\n]|\\.)*"`

var (
	stringOrComment = regexp.MustCompile(haskellString + `|--.*|(?s:\{-.*?-\})`)
	allExamples     = regexp.MustCompile(`(?m)^allExamples *=.*\n(?:(?: .*)?\n)*`)
	groupPattern    = regexp.MustCompile(
		`examples\s*\(((?:` + haskellString + `|[^"\[])*)\[((?:` + haskellString + `|[^"\]])*)\]`)
	haskellToken  = regexp.MustCompile(haskellString + `|-?\d[\d_.]*(?:e-?\d+)?|[A-Za-z]+`)
	haskellEscape = regexp.MustCompile(`\\(?:x[[:xdigit:]]+|\d+|.)`)
)

// readCorpus returns the groups in the list allExamples of a folder's Corpus.hs.
func readCorpus(folder string) (groups []exampleGroup) {
	source := stringOrComment.ReplaceAllStringFunc(string(must(os.ReadFile(filepath.Join(folder, "Corpus.hs")))),
		func(match string) string {
			if match[0] == '"' {
				return match
			}
			return ""
		})
	for _, match := range groupPattern.FindAllStringSubmatch(allExamples.FindString(source), -1) {
		groups = append(groups, exampleGroup{expected(tokens(match[1])), tokens(match[2])})
	}
	return groups
}

// tokens returns the names, numbers and strings of some Haskell.
func tokens(source string) []string {
	list := haskellToken.FindAllString(source, -1)
	for i, token := range list {
		if token[0] == '"' {
			list[i] = haskellEscape.ReplaceAllStringFunc(token[1:len(token)-1], unescape)
		}
	}
	return list
}

func unescape(escape string) string {
	if n, err := strconv.ParseInt(strings.Replace(escape[1:], "x", "0x", 1), 0, 32); err == nil {
		return string(rune(n))
	}
	return strings.NewReplacer(`\&`, "", `\n`, " ", `\t`, " ", `\`, "").Replace(escape)
}

// expected turns a call such as `between Dollar (10, 20)` into the form that summary gives.
func expected(call []string) string {
	number := func(i int) string { return rounded(must(strconv.ParseFloat(call[i], 64))) }
	moment := func(at int) string {
		n := func(i int) int { return must(strconv.Atoi(call[at+i])) }
		// Some files write 0 for the first month or day.
		return fmt.Sprintf("%04d-%02d-%02dT%02d:%02d:%02d", n(0), max(n(1), 1), max(n(2), 1), n(3), n(4), n(5))
	}
	switch call[0] {
	case "datetime", "datetimeHoliday":
		return moment(1) + " " + strings.ToLower(call[7])
	case "datetimeInterval", "datetimeIntervalHoliday":
		return moment(1) + ".." + moment(7)
	case "datetimeOpenInterval":
		if call[1] == "Before" {
			return ".." + moment(2)
		}
		return moment(2) + ".."
	case "simple":
		return number(2) + " " + unitName(call[1])
	case "between":
		return number(2) + ".." + number(3) + " " + unitName(call[1])
	case "above":
		return number(2) + ".. " + unitName(call[1])
	case "under":
		return ".." + number(2) + " " + unitName(call[1])
	case "NumeralValue", "OrdinalData":
		return number(1)
	case "DurationData":
		return rounded(must(strconv.ParseFloat(call[1], 64))*secondsIn[call[2]]) + " second"
	}
	return call[1] // an address, a phone number or a card's
}

var secondsIn = map[string]float64{
	"Second": 1, "Minute": 60, "Hour": 3600, "Day": 86400, "Week": 7 * 86400,
	"Month": 30 * 86400, "Quarter": 90 * 86400, "Year": 365 * 86400,
}

// unitName gives one spelling to a unit, whether the corpus names it or an answer does.
func unitName(unit string) string {
	return strings.NewReplacer("$", "dollar", "£", "pound", "unknown", "unnamed").Replace(strings.ToLower(unit))
}

func rounded(n float64) string { return strconv.FormatFloat(n, 'g', 12, 64) }
