package joint

import (
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/nluhost/nluhost/framework/nlu"
	"github.com/nluhost/nluhost/framework/sdk"
	"github.com/nluhost/nluhost/plugins/internal/wordmap"
)

// look holds what the way a token is written says, beyond its folded text. Training often hides it,
// so that the model uses it without depending on it.
type look uint8

const (
	capitalised look = 1 << iota
	allCapitals
	afterMark
	beforeMark
	// glued is set if nothing parts the token from the last: "42" in "size42", or most of Chinese.
	glued
	looks = iota

	caseLooks = capitalised | allCapitals
	markLooks = afterMark | beforeMark
)

// item is a token that the model reads.
type item struct {
	// text is folded.
	text string
	// word is its number in the lexicon, or unknown.
	word int32
	// token is its place among the tokens of the batch.
	token int32
	look  look
}

// isMark reports whether a token is the punctuation that people add or leave out as they please.
// The model steps over such marks, so they cannot change an answer much.
func isMark(text string) bool {
	r, _ := utf8.DecodeRuneInString(text)
	if r < utf8.RuneSelf {
		return r < 'A' && strings.IndexByte(`.,;:!?"`, byte(r)) >= 0
	}
	return unicode.Is(unicode.Terminal_Punctuation, r) || strings.ContainsRune("…¡¿“”„«»「」", r)
}

// appendItems reads an utterance. It keeps the marks only where there is nothing else.
func appendItems(items []item, u *sdk.Utterance) []item {
	first := len(items)
	onlyMarks := !slices.ContainsFunc(u.Tokens, func(t nlu.Token) bool { return !isMark(t.Text) })
	var pending look
	lower := false
	for i, token := range u.Tokens {
		if !onlyMarks && isMark(token.Text) {
			pending = afterMark
			continue
		}
		it := item{text: nlu.Fold(token.Text), token: int32(u.First + i)}
		if len(items) > first {
			if it.look = pending; pending != 0 {
				items[len(items)-1].look |= beforeMark
			}
			if token.Start == u.Tokens[i-1].End {
				it.look |= glued
			}
		}
		pending = 0
		if it.text != token.Text {
			it.look |= caseOf(token.Text, len(items) == first)
		}
		lower = lower || strings.ContainsFunc(token.Text, unicode.IsLower)
		items = append(items, it)
	}
	// Capitals say nothing of a name where everything is in capitals.
	for i := first; !lower && i < len(items); i++ {
		items[i].look &^= caseLooks
	}
	return items
}

func caseOf(text string, first bool) look {
	r, size := utf8.DecodeRuneInString(text)
	switch {
	case !unicode.IsUpper(r):
		return 0
	case size < len(text) && !strings.ContainsFunc(text, unicode.IsLower):
		return allCapitals
	case first:
		return 0
	}
	return capitalised
}

// ending is a word, as it is stored, and the mark after it, such as "p.m" and ".", or "" if no mark is attached.
func (l *lexicon) ending(tokens []nlu.Token, i int) string {
	if i+1 == len(tokens) || tokens[i+1].Start != tokens[i].End || !isMark(tokens[i+1].Text) {
		return ""
	}
	word := nlu.Fold(tokens[i].Text)
	if _, common := l.words.get(word); !common && l.Rare > 0 {
		fingerprint := wordmap.Fingerprint(word, l.Rare)
		word = string(fingerprint[:])
	}
	return word + tokens[i+1].Text
}

// learnEndings lists, sorted, the endings whose mark is usually part of the slot that they close.
func (l *lexicon) learnEndings(utterances []sdk.Utterance) []string {
	votes := map[string]int{}
	for _, u := range utterances {
		for _, span := range u.Spans {
			switch first, last := span.Covered(u.Tokens); {
			case first == last:
			case !isMark(u.Tokens[last-1].Text):
				votes[l.ending(u.Tokens, last-1)]--
			case last-first > 1:
				votes[l.ending(u.Tokens, last-2)]++
			}
		}
	}
	var endings []string
	for text, n := range votes {
		if n > 0 && text != "" {
			endings = append(endings, text)
		}
	}
	slices.Sort(endings)
	return endings
}
