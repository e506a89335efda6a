package nlu

import (
	"strings"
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
