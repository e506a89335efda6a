package wordmap

import (
	"strings"
	"unicode"

	"github.com/nluhost/nluhost/framework/nlu"
)

// Word returns the key of a token: its folded text, with every digit made 0 if maskDigits is set,
// so that numbers of one length are one word.
func Word(text string, maskDigits bool) string {
	word := nlu.Fold(text)
	if !maskDigits || !strings.ContainsFunc(word, unicode.IsDigit) {
		return word
	}
	return strings.Map(func(r rune) rune {
		if unicode.IsDigit(r) {
			return '0'
		}
		return r
	}, word)
}
