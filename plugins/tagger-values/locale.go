package values

import (
	"embed"
	"fmt"
	"io/fs"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"golang.org/x/text/currency"
	"golang.org/x/text/language"
	"golang.org/x/text/message"

	"github.com/nluhost/nluhost/plugins/tagger-values/internal/dial"
	"github.com/nluhost/nluhost/plugins/tagger-values/internal/grammar"
)

// locales has a folder of rules for each language whose words are read, "und" for all the others,
// and folders with longer names that they share.
//
//go:embed locales
var locales embed.FS

// wordedLanguages returns the languages whose words are read.
func wordedLanguages() (names []string) {
	folders, _ := locales.ReadDir("locales") // the folder is embedded
	for _, folder := range folders {
		if len(folder.Name()) == 2 {
			names = append(names, folder.Name())
		}
	}
	return names
}

// locale is a language and region, made ready for use.
type locale struct {
	grammar *grammar.Grammar
	plan    dial.Region
	// worded is set if the language's words are read, and not only digits and signs.
	worded bool
}

// compileLocale returns the rules for a BCP 47 tag. A tag with no region gets its language's likeliest.
func compileLocale(name string) (l locale, err error) {
	tag, err := language.Parse(name)
	if err != nil {
		return l, fmt.Errorf("%q is not a language tag such as en-US or en-GB", name)
	}
	base, _, _ := tag.Raw()
	region, _ := tag.Region()
	l.plan, l.worded = dial.Region(region.String()), slices.Contains(wordedLanguages(), base.String())
	tag, _ = tag.SetTypeForKey("nu", "latn") // a known key and type
	printer := message.NewPrinter(tag)
	rules := grammar.Locale{Folder: "und", Decimal: ".", Rules: currencyRules(printer, region)}
	if l.worded {
		rules.Folder = base.String()
	}
	mark := "point"
	if strings.Contains(printer.Sprintf("%.1f", 0.5), ",") {
		rules.Decimal, mark = ",", "comma"
	}
	rules.Traits = []string{region.String(), mark, dateOrder(base.String(), region.String())}
	files, err := fs.Sub(locales, "locales")
	if err == nil {
		l.grammar, err = grammar.Compile(files, rules, goals[:])
	}
	return l, err
}

// dateOrder says how a date in digits is written, which golang.org/x/text does not tell.
func dateOrder(base, region string) string {
	switch {
	case base == "fil", base == "en" && slices.Contains([]string{"US", "PH", "CA"}, region):
		return "MDY"
	case slices.Contains([]string{"zh", "yue", "ja", "ko", "hu", "lt", "mn", "eu", "fa"}, base):
		return "YMD"
	}
	return "DMY"
}

// wordlikeCodes are currencies' codes that count only in capitals. Of those, unlikelyCodes count only at home.
const (
	unlikelyCodes = "ALL CUP TOP SOS AMD KGS BBD"
	wordlikeCodes = unlikelyCodes + " BAM BOB COP DOP GEL LAK MAD MOP PEN PHP RON RUB SAR TRY YER ANG ARS DZD"
)

// currencyRules returns rules for the codes of the world's currencies, and for the sign of the region's own.
func currencyRules(printer *message.Printer, region language.Region) string {
	own, _ := currency.FromRegion(region)
	var rules strings.Builder
	rules.WriteString("[Code]\n")
	seen := map[currency.Unit]bool{}
	for all := currency.Query(); all.Next(); {
		unit := all.Unit()
		code := unit.String()
		word := strings.ToLower(code)
		if seen[unit] || unit != own && strings.Contains(unlikelyCodes, code) {
			continue
		}
		seen[unit] = true
		if strings.Contains(wordlikeCodes, code) {
			word = "^" + code
		}
		rules.WriteString(word + " label=" + code + "\n")
	}
	// The rules have the signs that are no letters.
	sign := strings.ToLower(strings.TrimSuffix(printer.Sprint(currency.NarrowSymbol(own)), "."))
	isWord := utf8.RuneCountInString(sign) > 1 && strings.TrimFunc(sign, unicode.IsLetter) == ""
	if isWord && !strings.EqualFold(sign, own.String()) {
		fmt.Fprintf(&rules, "[Sign]\n%s label=%v\n[Code]\n%[1]s . label=%v (INT|D1|D2|D3)\n", sign, own)
	}
	return rules.String()
}
