// Package lexicon reads utterances as words and phrases, in the same way for the plugin that drafts
// a frames file and the one that applies it.
package lexicon

import (
	"cmp"
	"crypto/sha256"
	"encoding/binary"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/nluhost/nluhost/framework/nlu"
	"github.com/nluhost/nluhost/framework/sdk"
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

// IsMark reports whether a word is all punctuation.
func IsMark(word string) bool { return strings.TrimFunc(word, unicode.IsPunct) == "" }

// IsCapitalised reports whether a token's text starts with a capital letter.
func IsCapitalised(text string) bool {
	r, _ := utf8.DecodeRuneInString(text)
	return unicode.IsUpper(r)
}

// Spaced reports whether anything parts tokens[i] from the token before it.
func Spaced(tokens []nlu.Token, i int) bool { return i == 0 || tokens[i].Start > tokens[i-1].End }

// Sample draws distinct utterances that have tokens, within both limits, and returns their indexes
// and how often each is repeated. Repeated texts are likelier. The order of the utterances makes no
// difference to which texts are drawn.
func Sample(utterances []sdk.Utterance, most, mostTokens int) (indexes, repeats []int) {
	type text struct {
		draw           uint64
		index, repeats int
	}
	var texts []text
	seen := map[string]int{}
	for i := range utterances {
		u := &utterances[i]
		if at, ok := seen[u.Text]; ok {
			texts[at].repeats++
		} else if len(u.Tokens) > 0 {
			seen[u.Text] = len(texts)
			sum := sha256.Sum256([]byte(u.Text))
			texts = append(texts, text{binary.LittleEndian.Uint64(sum[:]), i, 1})
		}
	}
	slices.SortFunc(texts, func(a, b text) int { return cmp.Compare(a.draw/uint64(a.repeats), b.draw/uint64(b.repeats)) })
	for _, t := range texts[:min(len(texts), most)] {
		if mostTokens -= len(utterances[t.index].Tokens); mostTokens < 0 {
			break
		}
		indexes, repeats = append(indexes, t.index), append(repeats, t.repeats)
	}
	return indexes, repeats
}

// Phrases finds phrases in runs of words. The zero value is empty.
type Phrases[T any] struct {
	next  map[string]*Phrases[T]
	value T
	ends  bool
}

// Add gives a phrase its value, unless it has one, and returns the value that it then has.
func (p *Phrases[T]) Add(words []string, value T) T {
	for _, word := range words {
		if p.next == nil {
			p.next = map[string]*Phrases[T]{}
		}
		if p.next[word] == nil {
			p.next[word] = &Phrases[T]{}
		}
		p = p.next[word]
	}
	if !p.ends {
		p.value, p.ends = value, true
	}
	return p.value
}

// Longest returns the value and length of the longest phrase that words start with. The length is
// 0 if there is none.
func (p *Phrases[T]) Longest(words []string) (value T, length int) {
	for i, word := range words {
		if p = p.next[word]; p == nil {
			break
		}
		if p.ends {
			value, length = p.value, i+1
		}
	}
	return value, length
}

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
