package values

import (
	"strings"
	"unicode"

	"github.com/nluhost/nluhost/framework/nlu"
	"github.com/nluhost/nluhost/plugins/tagger-values/internal/dial"
	"github.com/nluhost/nluhost/plugins/tagger-values/internal/grammar"
)

// needsPlan reports whether a reading is a phone number only if the region's numbering plan has it.
func (r *reader) needsPlan(x grammar.Reading) bool { return r.chart.Value(x.Item).Has(grammar.Label) }

// phoneNumber keeps the digits, and puts a country code in brackets. It returns "" for a number that
// its country cannot have.
func phoneNumber(text string) string {
	text, extension := nlu.Fold(text), ""
	if at := strings.IndexFunc(text, unicode.IsLetter); at >= 0 {
		text, extension = text[:at], " ext "+grammar.Digits(text[at:])
	}
	if !strings.Contains(text, "+") {
		return grammar.Digits(text) + extension
	}
	code, national, ok := dial.International(grammar.Digits(text))
	if !ok {
		return ""
	}
	return "(+" + code + ") " + national + extension
}
