// Package jsontext prepares JSON for jx, so that it reads strings as encoding/json and Python do.
package jsontext

import (
	"bytes"
	"strconv"
	"unicode"
	"unicode/utf16"
)

const replacement = `\ufffd`

// ReplaceLoneSurrogates rewrites, in place, each escape of half a surrogate pair as that of U+FFFD. jx lets
// one swallow half of a pair after it, which shifts every later offset in the text. No byte moves.
func ReplaceLoneSurrogates(text []byte) []byte {
	for rest := text; ; {
		at := bytes.IndexByte(rest, '\\')
		if at < 0 {
			return text
		}
		rest = rest[at:]
		size := len(`\n`)
		if unit := codeUnit(rest); utf16.IsSurrogate(unit) {
			size = len(replacement)
			if utf16.DecodeRune(unit, codeUnit(rest[size:])) == unicode.ReplacementChar {
				copy(rest, replacement)
			} else {
				size *= 2
			}
		}
		rest = rest[min(size, len(rest)):]
	}
}

// codeUnit reads the \u escape that text starts with. It is 0 if there is none, or if it cannot be a surrogate.
func codeUnit(text []byte) rune {
	if len(text) < len(replacement) || text[0] != '\\' || text[1] != 'u' || text[2] != 'd' && text[2] != 'D' {
		return 0
	}
	unit, _ := strconv.ParseUint(string(text[2:len(replacement)]), 16, 16)
	return rune(unit)
}
