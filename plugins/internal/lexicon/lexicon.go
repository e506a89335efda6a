// Package lexicon reads utterances as words and phrases, in the same way for the plugin that drafts
// frames and the one that applies them.
package lexicon

import (
	"cmp"
	"hash/fnv"
	"io"
	"math/bits"
	"slices"
	"strings"
	"unicode"

	"github.com/nluhost/nluhost/framework/nlu"
	"github.com/nluhost/nluhost/framework/sdk"
)

// Number is the word that every number is read as.
const Number = "<number>"

// Words appends the word of each token to dst: its folded text, or Number.
func Words(dst []string, tokens []nlu.Token) []string {
	for _, token := range tokens {
		if isNumber(token.Text) {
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

// IsMark reports whether a word is all punctuation.
func IsMark(word string) bool { return strings.TrimFunc(word, unicode.IsPunct) == "" }

// Spaced reports whether anything parts tokens[i] from the token before it.
func Spaced(tokens []nlu.Token, i int) bool { return i == 0 || tokens[i].Start > tokens[i-1].End }

// Sample returns the indexes of distinct utterances that have tokens, within both limits. Which
// they are depends on the texts and not on their order, and a repeated text is no likelier.
func Sample(utterances []sdk.Utterance, most, mostTokens int) []int {
	type drawn struct {
		hash  uint64
		index int
	}
	all := make([]drawn, 0, len(utterances))
	for i := range utterances {
		if u := &utterances[i]; len(u.Tokens) > 0 {
			h := fnv.New64a()
			_, _ = io.WriteString(h, u.Text) // a hash never fails
			// FNV's high bits hardly depend on the last bytes.
			all = append(all, drawn{bits.RotateLeft64(h.Sum64(), 32) * 0x9e3779b97f4a7c15, i})
		}
	}
	slices.SortFunc(all, func(a, b drawn) int { return cmp.Or(cmp.Compare(a.hash, b.hash), a.index-b.index) })
	all = slices.CompactFunc(all, func(a, b drawn) bool { return a.hash == b.hash })
	var sample []int
	for _, d := range all[:min(len(all), most)] {
		if mostTokens -= len(utterances[d.index].Tokens); mostTokens < 0 {
			break
		}
		sample = append(sample, d.index)
	}
	return sample
}

// Phrases finds phrases in runs of words. The zero value is empty.
type Phrases[T any] struct {
	next  map[string]*Phrases[T]
	value T
	ends  bool
}

// Add gives a phrase its value, unless it has one.
func (p *Phrases[T]) Add(words []string, value T) {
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
