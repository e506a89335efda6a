// Package lexicon reads utterances as words and phrases, in the same way for the plugin that drafts
// a frames file and the one that applies it.
package lexicon

import (
	"cmp"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/nluhost/nluhost/framework/nlu"
)

// Number is the word that every number is read as.
const Number = "<number>"

// firstUnspaced is the start of Thai. No script before it is written without spaces.
const firstUnspaced = 0xe00

// Words appends the word of each token to dst: its folded text, or Number.
func Words(dst []string, tokens []nlu.Token) []string {
	for i, token := range tokens {
		if isNumber(token.Text) && !InCode(tokens, i) {
			dst = append(dst, Number)
		} else {
			dst = append(dst, nlu.Fold(token.Text))
		}
	}
	return dst
}

// AppendFolded appends the folded text of each token to dst.
func AppendFolded(dst []string, tokens []nlu.Token) []string {
	dst = slices.Grow(dst, len(tokens))
	for _, token := range tokens {
		dst = append(dst, nlu.Fold(token.Text))
	}
	return dst
}

func isNumber(text string) bool {
	for i, r := range text {
		if !unicode.IsDigit(r) && (i == 0 || r != '.' && r != ',') {
			return false
		}
	}
	return text != ""
}

// InCode reports whether tokens[i] is a piece of a code such as "K7QX2", which starts with a letter.
func InCode(tokens []nlu.Token, i int) bool {
	const longest = 64 // pieces, which keeps the search short
	glued := func(j int) bool {
		return j < len(tokens) && !Spaced(tokens, j) &&
			(isNumber(tokens[j].Text) && isLetters(tokens[j-1].Text) || isNumber(tokens[j-1].Text) && isLetters(tokens[j].Text))
	}
	first := i
	for i-first < longest && glued(first) {
		first--
	}
	return glued(first+1) && isLetters(tokens[first].Text)
}

func isLetters(text string) bool {
	r, _ := utf8.DecodeRuneInString(text)
	return unicode.IsLetter(r) && r < firstUnspaced
}

// IsCapitalised reports whether a token's text starts with a capital letter.
func IsCapitalised(text string) bool {
	r, _ := utf8.DecodeRuneInString(text)
	return unicode.IsUpper(r)
}

// Spaced reports whether anything parts tokens[i] from the token before it.
func Spaced(tokens []nlu.Token, i int) bool { return i == 0 || tokens[i].Start > tokens[i-1].End }

// Identifier joins words into a name that needs no quotes anywhere.
func Identifier(words ...string) string {
	separates := func(r rune) bool { return !unicode.In(r, unicode.L, unicode.N, unicode.M) }
	parts := strings.FieldsFunc(strings.Join(words, " "), separates)
	return cmp.Or(strings.Join(parts, "_"), "symbols")
}

// Phrase returns the words of a text that a person or a draft wrote, in which Number may stand.
func Phrase(tokenizer nlu.Tokenizer, text string) []string {
	return Words(nil, tokenizer.Split(strings.ReplaceAll(text, Number, "0")))
}

// IsUnspaced reports whether a word is of a script that is written without spaces, so that its
// tokens are single characters.
func IsUnspaced(word string) bool {
	r, _ := utf8.DecodeRuneInString(word)
	return r >= firstUnspaced &&
		unicode.In(r, unicode.Han, unicode.Hiragana, unicode.Thai, unicode.Lao, unicode.Khmer, unicode.Myanmar)
}
