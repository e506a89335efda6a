package nlu

import (
	"strings"
	"unicode"
	"unicode/utf8"
)

// Stored models depend on both of these tests: a change to either changes their answers.

// IsPunctuation reports whether a token holds nothing but punctuation (Unicode's category P), and so is no word.
// Symbols such as "$" and "+" are words.
func IsPunctuation(token string) bool { return strings.TrimLeftFunc(token, unicode.IsPunct) == "" }

// IsSentencePunctuation reports whether a token starts with the kind of punctuation that people add or leave out
// as they please: stops, commas and quotation marks. Hyphens, slashes, "%" and the like carry meaning, and are not.
func IsSentencePunctuation(token string) bool {
	r, _ := utf8.DecodeRuneInString(token)
	if r < utf8.RuneSelf {
		return r < 'A' && strings.IndexByte(`.,;:!?"`, byte(r)) >= 0
	}
	return unicode.Is(unicode.Terminal_Punctuation, r) || strings.ContainsRune("…¡¿“”„«»「」", r)
}
