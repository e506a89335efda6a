// Package dialogue holds what a conversation asks of any model, beyond a parse: it applies what the dialogue
// expects, finds the requests in a message, and explains an intent. It learns of the model only by having it
// parse other texts, so it needs nothing of a plugin.
package dialogue

import (
	"unicode"
	"unicode/utf8"

	"github.com/nluhost/nluhost/framework/nlu"
)

// message is a text in tokens. They are its own, since a model's may leave punctuation on a word.
type message struct {
	text   string
	tokens []nlu.Token
	folded []string
}

func read(text string) *message {
	m := &message{text: text, tokens: nlu.Words.Split(text)}
	m.folded = make([]string, len(m.tokens))
	for i, token := range m.tokens {
		m.folded[i] = fold(token.Text)
	}
	return m
}

// run is the tokens of a message from first up to, but without, last.
type run struct{ first, last int }

func (r run) empty() bool { return r.first >= r.last }

// span gives the offsets of a run that is not empty.
func (m *message) span(r run) nlu.Span {
	return nlu.Span{Start: m.tokens[r.first].Start, End: m.tokens[r.last-1].End}
}

func (m *message) said(r run) string {
	span := m.span(r)
	return nlu.Slice(m.text, span.Start, span.End)
}

// words measures a run in words. A character of a script without spaces is about half of one.
func (m *message) words(r run) (words float64) {
	for _, token := range m.tokens[r.first:r.last] {
		switch {
		case unspaced(token.Text):
			words += 0.5
		case !nlu.IsPunctuation(token.Text):
			words++
		}
	}
	return words
}

// touches reports whether nothing stands between a token and the one before it.
func (m *message) touches(i int) bool {
	return i > 0 && i < len(m.tokens) && m.tokens[i-1].End == m.tokens[i].Start
}

func unspaced(token string) bool {
	r, _ := utf8.DecodeRuneInString(token)
	return r >= utf8.RuneSelf && unicode.In(r, unicode.Han, unicode.Hiragana, unicode.Thai)
}

// confidenceOf gives an intent's confidence in a ranking, which is 0 if it is not there.
func confidenceOf(ranking []nlu.Intent, name string) float64 {
	for _, intent := range ranking {
		if intent.Name == name {
			return intent.Confidence
		}
	}
	return 0
}

// understood reports whether a frame has an intent other than the fallback.
func understood(frame *nlu.Frame) bool {
	return frame.Intent.Name != "" && frame.Intent.Name != nlu.Fallback
}
