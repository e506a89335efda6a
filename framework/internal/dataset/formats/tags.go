package formats

import (
	"errors"
	"fmt"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/nluhost/nluhost/framework/internal/dataset/diag"
	"github.com/nluhost/nluhost/framework/nlu"
)

// parseTag reads a tag of the BIO, BIOES, BILOU or BMES scheme. last marks one that ends its span.
func parseTag(s string) (tag nlu.Tag, last, ok bool) {
	if s == "O" || s == "o" {
		return tag, false, true
	}
	if len(s) < 3 || s[1] != '-' && s[1] != '_' {
		return tag, false, false
	}
	prefix := unicode.ToUpper(rune(s[0]))
	tag = nlu.Tag{Label: nlu.Label{Entity: s[2:]}, Inside: strings.ContainsRune("IMEL", prefix)}
	return tag, strings.ContainsRune("ELSU", prefix), strings.ContainsRune("BIMELSU", prefix)
}

func isTag(s string) bool {
	_, _, ok := parseTag(s)
	return ok
}

// mostlyTags tells a list of tags, perhaps with a mistake in it, from other words.
func mostlyTags(fields []string) bool {
	n := 0
	for _, field := range fields {
		if isTag(field) {
			n++
		}
	}
	return n > 0 && 2*n >= len(fields)
}

func notATag(s string) error {
	return fmt.Errorf("%s is not a tag; write O, B-entity or I-entity", diag.Quote(s))
}

// taggedExample makes an example of words and their tags. The words are found in text, left to
// right; if they are not all there, the text is the words with spaces between.
func taggedExample(text string, words, names []string) (nlu.Example, error) {
	if len(words) != len(names) {
		return nlu.Example{}, fmt.Errorf("%s but %s; each word needs one tag",
			diag.Counted(len(words), "word"), diag.Counted(len(names), "tag"))
	}
	tags := make([]nlu.Tag, len(names))
	ended := false
	for i, name := range names {
		tag, last, ok := parseTag(name)
		if !ok {
			return nlu.Example{}, notATag(name)
		}
		tag.Inside = tag.Inside && !ended
		tags[i], ended = tag, last
	}
	tokens, ok := align(text, words)
	if !ok {
		text = strings.Join(words, " ")
		tokens, _ = align(text, words)
	}
	if len(tokens) != len(tags) || slices.Contains(words, "") {
		return nlu.Example{}, errors.New("a word is empty")
	}
	return nlu.Example{Text: text, Spans: nlu.Spans(tokens, tags)}, nil
}

func align(text string, words []string) ([]nlu.Token, bool) {
	if text == "" {
		return nil, false
	}
	tokens := make([]nlu.Token, len(words))
	point := 0
	for i, word := range words {
		at := strings.Index(text, word)
		if at < 0 {
			return nil, false
		}
		start := point + utf8.RuneCountInString(text[:at])
		point = start + utf8.RuneCountInString(word)
		tokens[i], text = nlu.Token{Text: word, Start: start, End: point}, text[at+len(word):]
	}
	return tokens, true
}

// addTagged keeps an example of words and tags, and returns its spans.
func addTagged(f *File, line int, text, intent string, words, tags []string) []nlu.Span {
	example, err := taggedExample(text, words, tags)
	if err != nil {
		f.Fail(line, "%v", err)
		return nil
	}
	example.Intent = intent
	f.add(line, example, "")
	return example.Spans
}
