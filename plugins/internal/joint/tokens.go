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

// shapeFlags says how a token is written, beyond its case-folded text. Training often hides it,
// so that the model uses it without depending on it.
type shapeFlags uint8

const (
	capitalised shapeFlags = 1 << iota
	allCapitals
	afterMark
	beforeMark
	// noSpaceBefore is set if nothing parts the token from the last: "42" in "size42", or most of Chinese.
	noSpaceBefore
	shapeFlagCount = iota

	caseFlags = capitalised | allCapitals
	markFlags = afterMark | beforeMark
)

// token is what the model knows of a token.
type token struct {
	// text is case-folded.
	text string
	// word is its number in the lexicon, or unknown.
	word int32
	// index is its place among the tokens of the batch, or notInBatch.
	index int32
	flags shapeFlags
}

const notInBatch = -1

// appendTokens reads an utterance. It steps over sentence punctuation ("marks"), so that adding or leaving
// it out cannot change an answer much, unless there is nothing else.
func appendTokens(tokens []token, u *sdk.Utterance) []token {
	first := len(tokens)
	onlyMarks := !slices.ContainsFunc(u.Tokens, func(t nlu.Token) bool { return !nlu.IsSentencePunctuation(t.Text) })
	var pending shapeFlags
	lower := false
	for i, written := range u.Tokens {
		if !onlyMarks && nlu.IsSentencePunctuation(written.Text) {
			pending = afterMark
			continue
		}
		tok := token{text: nlu.Fold(written.Text), index: int32(u.First + i)}
		if len(tokens) > first {
			tok.flags = pending
			if pending != 0 {
				tokens[len(tokens)-1].flags |= beforeMark
			}
			if written.Start == u.Tokens[i-1].End {
				tok.flags |= noSpaceBefore
			}
		}
		pending = 0
		if tok.text != written.Text {
			tok.flags |= caseOf(written.Text, len(tokens) == first)
		}
		lower = lower || strings.ContainsFunc(written.Text, unicode.IsLower)
		tokens = append(tokens, tok)
	}
	// Capitals say nothing of a name where everything is in capitals.
	for i := first; !lower && i < len(tokens); i++ {
		tokens[i].flags &^= caseFlags
	}
	return tokens
}

func caseOf(text string, first bool) shapeFlags {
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

// ending is a word, as it is stored, and the mark after it, such as "p.m" and ".". It is "" if no mark is attached.
func (l *lexicon) ending(tokens []nlu.Token, i int) string {
	if i+1 == len(tokens) || tokens[i+1].Start != tokens[i].End || !nlu.IsSentencePunctuation(tokens[i+1].Text) {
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
			case !nlu.IsSentencePunctuation(u.Tokens[last-1].Text):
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
