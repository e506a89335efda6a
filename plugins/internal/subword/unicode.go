package subword

import (
	"unicode"
	"unicode/utf8"

	"golang.org/x/text/unicode/rangetable"
)

// Hugging Face's tokenizers takes categories from Unicode 8 and decompositions from Unicode 9.
// To it, a later character is an ordinary letter.
var (
	unicode8 = rangetable.Assigned("8.0.0")
	unicode9 = rangetable.Assigned("9.0.0")
)

func isControl(r rune) bool {
	return unicode.In(r, unicode.Cc, unicode.Co) || unicode.Is(unicode.Cf, r) && unicode.Is(unicode8, r)
}

func isNonspacingMark(r rune) bool {
	switch r { // these have changed category since
	case 0x1734, 0x1171e:
		return true
	case 0x1885, 0x1886, 0xa9bd, 0x111c9:
		return false
	}
	return unicode.Is(unicode.Mn, r) && unicode.Is(unicode8, r)
}

func isPunctuation(r rune) bool {
	if r < utf8.RuneSelf { // BERT counts $, + and the like
		return unicode.IsPunct(r) || unicode.IsSymbol(r)
	}
	changedSince := r == 0x166d || r == 0x111c9
	return changedSince || unicode.IsPunct(r) && unicode.Is(unicode8, r)
}

// ideographs are the characters of which BERT makes a word each.
var ideographs = &unicode.RangeTable{
	R16: []unicode.Range16{
		{Lo: 0x3400, Hi: 0x4dbf, Stride: 1},
		{Lo: 0x4e00, Hi: 0x9fff, Stride: 1},
		{Lo: 0xf900, Hi: 0xfaff, Stride: 1},
	},
	R32: []unicode.Range32{
		{Lo: 0x20000, Hi: 0x2a6df, Stride: 1},
		{Lo: 0x2a700, Hi: 0x2b81f, Stride: 1},
		{Lo: 0x2b920, Hi: 0x2ceaf, Stride: 1},
		{Lo: 0x2f800, Hi: 0x2fa1f, Stride: 1},
	},
}

// toLower also knows the capitals, newer than Go's tables, of letters that are old enough to be in a vocabulary.
func toLower(r rune) rune {
	switch r {
	case 0xa7cb:
		return 'ɤ'
	case 0xa7dc:
		return 'ƛ'
	}
	return unicode.ToLower(r)
}

// The arithmetic of Hangul syllables, which norm's tables leave out (The Unicode Standard, section 3.12).
const (
	firstSyllable, lastSyllable       = 0xac00, 0xd7a3
	leadingBase, vowelBase, trailBase = 0x1100, 0x1161, 0x11a7
	vowelCount, trailCount            = 21, 28
)

// appendJamo appends the decomposition of a Hangul syllable.
func appendJamo(dst []byte, syllable rune) []byte {
	index := syllable - firstSyllable
	dst = utf8.AppendRune(dst, leadingBase+index/trailCount/vowelCount)
	dst = utf8.AppendRune(dst, vowelBase+index/trailCount%vowelCount)
	if trail := index % trailCount; trail > 0 {
		dst = utf8.AppendRune(dst, trailBase+trail)
	}
	return dst
}

// runeCount stands in for utf8.RuneCount, which copies any long text that is not ASCII.
func runeCount(text []byte) (count int) {
	for _, b := range text {
		if utf8.RuneStart(b) {
			count++
		}
	}
	return count
}
