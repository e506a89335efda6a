package wire

import (
	"unicode/utf8"

	"github.com/nluhost/nluhost/framework/nlu"
)

// AppendTokens adds a text's tokens to dst, given their packed offsets, in one pass over the text.
func AppendTokens(dst []nlu.Token, text string, offsets []uint32) []nlu.Token {
	ascii := utf8.RuneCountInString(text) == len(text)
	at, point := 0, 0
	byteOffset := func(target int) int {
		if ascii {
			return target
		}
		for ; point < target; point++ {
			_, size := utf8.DecodeRuneInString(text[at:])
			at += size
		}
		return at
	}
	for i := 0; i < len(offsets); i += 2 {
		start, end := int(offsets[i]), int(offsets[i+1])
		from := byteOffset(start)
		dst = append(dst, nlu.Token{Text: text[from:byteOffset(end)], Start: start, End: end})
	}
	return dst
}
