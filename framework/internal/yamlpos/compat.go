package yamlpos

import (
	"regexp"
	"strconv"
	"strings"
	"sync"
	"unicode/utf16"
)

var (
	versionDirective = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`(?m)^%YAML[ \t]+1\.2`) })
	// A doubled backslash is matched too, so that its second half starts no escape.
	surrogatePair = sync.OnceValue(func() *regexp.Regexp {
		return regexp.MustCompile(`\\\\|\\u[dD][89abAB][[:xdigit:]]{2}\\u[dD][c-fC-F][[:xdigit:]]{2}`)
	})
)

// parsable rewrites what other YAML parsers take and the library does not: the directive "%YAML 1.2",
// and a character escaped as a surrogate pair. Every line keeps its number.
func parsable(text string) string {
	if strings.Contains(text, "%YAML") {
		text = versionDirective().ReplaceAllString(text, "%YAML 1.1")
	}
	if !strings.Contains(text, `\u`) {
		return text
	}
	return surrogatePair().ReplaceAllStringFunc(text, func(pair string) string {
		if pair == `\\` {
			return pair
		}
		return string(utf16.DecodeRune(codeUnit(pair[2:6]), codeUnit(pair[8:])))
	})
}

func codeUnit(hexDigits string) rune {
	n, _ := strconv.ParseUint(hexDigits, 16, 16) // The pattern lets only four digits through.
	return rune(n)
}
