package nlu

import (
	"strings"
	"unicode"
	"unicode/utf8"

	"golang.org/x/text/cases"
	"golang.org/x/text/unicode/norm"
)

var (
	folder = cases.Fold()
	// Folding İ leaves a dot above the i that nobody types in lower case.
	plain = strings.NewReplacer("’", "'", "i\u0307", "i")
)

// Fold returns the form under which words are compared: letter case, the way an accent is
// encoded, full-width forms and the kind of apostrophe make no difference.
func Fold(s string) string {
	for i := range len(s) {
		if s[i] >= utf8.RuneSelf {
			return plain.Replace(norm.NFKC.String(folder.String(norm.NFKC.String(s))))
		}
	}
	return strings.ToLower(s)
}

// Unaccent returns folded text as it is typed by someone who leaves accents out. Marks stay in the scripts where
// they make another letter and nobody leaves them out, such as Japanese, Hindi and Thai.
func Unaccent(folded string) string {
	if !strings.ContainsFunc(folded, func(r rune) bool { return r >= utf8.RuneSelf && r < firstUnaccentedScript }) {
		return folded
	}
	var plain strings.Builder
	for _, r := range folded {
		switch {
		case struck[r] != "":
			plain.WriteString(struck[r])
		case r == 'ё' || unicode.In(r, unicode.Latin, unicode.Greek):
			base, _ := utf8.DecodeRuneInString(norm.NFD.String(string(r)))
			plain.WriteRune(base)
		default:
			plain.WriteRune(r)
		}
	}
	return plain.String()
}

// firstUnaccentedScript lies past every Latin and Greek letter that has an accent.
const firstUnaccentedScript = 0x2000

// struck has the letters that Unicode does not take apart.
var struck = map[rune]string{'ł': "l", 'đ': "d", 'ø': "o", 'ı': "i", 'œ': "oe", 'æ': "ae"}

// FoldPhrase is Fold for text of several words: white space is also trimmed and collapsed.
func FoldPhrase(s string) string { return strings.Join(strings.Fields(Fold(s)), " ") }

// Slice returns the code points of text from start to end, cut short at the text's end.
func Slice(text string, start, end int) string {
	text = text[byteOffset(text, start):]
	return text[:byteOffset(text, end-start)]
}

func byteOffset(text string, points int) int {
	for i := range text {
		if points <= 0 {
			return i
		}
		points--
	}
	return len(text)
}
