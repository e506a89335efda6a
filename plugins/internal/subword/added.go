package subword

import (
	"bytes"
	"unicode"
	"unicode/utf8"
)

// addedTokens are those, such as [MASK], that are cut out of a text whole wherever they stand.
// A value of the trie is an id and two flags.
type addedTokens struct{ trie }

const (
	stripsLeft  = 1 << 30 // the token swallows the white space before it
	stripsRight = 1 << 29
)

// addedMatch divides a text: ordinary up to before, the token at start:end, and ordinary again from after.
type addedMatch struct {
	found                     bool
	id                        uint32
	before, start, end, after int
}

// find returns the leftmost longest token. If there is none, all of text is before it.
func (a addedTokens) find(text []byte) addedMatch {
	if len(a.trie) == 0 {
		return addedMatch{before: len(text)}
	}
	root := a.root()
	for start, b := range text {
		if next, _ := a.step(root, b); next == nowhere {
			continue
		}
		value, length := a.longest(root, text[start:])
		end := start + length
		splitsRune := !utf8.RuneStart(b) || end < len(text) && !utf8.RuneStart(text[end]) // the trie is damaged
		if length == 0 || splitsRune {
			continue
		}
		match := addedMatch{true, value &^ (stripsLeft | stripsRight), start, start, end, end}
		if value&stripsLeft != 0 {
			match.before = len(bytes.TrimRightFunc(text[:start], unicode.IsSpace))
		}
		if value&stripsRight != 0 {
			match.after = len(text) - len(bytes.TrimLeftFunc(text[end:], unicode.IsSpace))
		}
		return match
	}
	return addedMatch{before: len(text)}
}
