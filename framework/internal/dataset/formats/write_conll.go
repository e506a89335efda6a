package formats

import (
	"slices"
	"strings"
	"unicode"

	"github.com/nluhost/nluhost/framework/internal/dataset/tally"
	"github.com/nluhost/nluhost/framework/nlu"
)

// conll writes a word and its tag a line, under comments that hold the text and the intent.
func (w *writer) conll(data *nlu.Dataset) {
	const name = "CoNLL"
	w.onlyExamples(name, data)
	w.comment()
	if slices.ContainsFunc(data.Examples, func(e nlu.Example) bool {
		return slices.ContainsFunc(e.Spans, func(s nlu.Span) bool { return s.Role != "" || s.Group != "" })
	}) {
		w.printf("# labels = %s\n", fullLabels)
		w.fullLabels = true
	}
	for _, example := range data.Examples {
		if text := oneLine(example.Text); text != example.Text {
			w.lost.Add(name+" cannot hold line ends or control characters, so they become spaces", example.Source)
			example.Text = text
			if blank(text) {
				continue
			}
		}
		example = w.apart(name, w.trimmed(name, example), false)
		w.printf("# text = %s\n", example.Text)
		if example.Intent != "" {
			w.printf("# intent = %s\n", oneLine(example.Intent))
		}
		tokens := conllTokens(example)
		tags := nlu.Tags(tokens, example.Spans)
		if !slices.EqualFunc(nlu.Spans(tokens, tags), example.Spans, tally.SamePlace) {
			w.lost.Add(name+" cannot hold white space at the ends of an entity, so it is left out of it", example.Source)
		}
		if slices.ContainsFunc(example.Spans, func(s nlu.Span) bool { return s.Value != nil }) {
			w.lost.Add(name+" cannot hold the values of entities, so they are left out", example.Source)
		}
		for i, token := range tokens {
			tags[i].Label = w.conllLabel(tags[i].Label, example.Source)
			w.printf("%s\t%s\n", token.Text, tags[i])
		}
		w.printf("\n")
	}
}

func (w *writer) conllLabel(label nlu.Label, at nlu.Source) nlu.Label {
	clean := func(name string) string {
		return strings.Map(func(r rune) rune {
			if isOdd(r) || unicode.IsSpace(r) || w.fullLabels && (r == ':' || r == '#') {
				return '_'
			}
			return r
		}, name)
	}
	cleaned := nlu.Label{Entity: clean(label.Entity), Role: clean(label.Role), Group: clean(label.Group)}
	if cleaned != label {
		w.lost.Add(`CoNLL cannot hold white space in a label, nor ":" and "#" beside roles, so they become "_"`, at)
	}
	return cleaned
}

// conllTokens splits at white space, at the bounds of the default tokens, and at those of spans.
func conllTokens(example nlu.Example) []nlu.Token {
	text := []rune(example.Text)
	cuts := make([]bool, len(text)+1)
	for _, token := range nlu.Words.Split(example.Text) {
		cuts[token.Start], cuts[token.End] = true, true
	}
	for _, span := range example.Spans {
		cuts[span.Start], cuts[span.End] = true, true
	}
	var tokens []nlu.Token
	for start, end := 0, 1; start < len(text); start, end = end, end+1 {
		if unicode.IsSpace(text[start]) {
			continue
		}
		for end < len(text) && !cuts[end] && !unicode.IsSpace(text[end]) {
			end++
		}
		tokens = append(tokens, nlu.Token{Text: string(text[start:end]), Start: start, End: end})
	}
	return tokens
}
