package nlu

import (
	"encoding/json"
	"slices"
	"sort"
	"strings"
)

// Label says what a span is: an entity type, and perhaps its role and group.
type Label struct {
	Entity, Role, Group string
}

// String gives "entity", "entity:role" or "entity:role#group", for people to read.
func (l Label) String() string {
	s := l.Entity
	if l.Role != "" {
		s += ":" + l.Role
	}
	if l.Group != "" {
		s += "#" + l.Group
	}
	return s
}

// Compare orders labels by entity, role and group.
func (l Label) Compare(other Label) int {
	return slices.Compare([]string{l.Entity, l.Role, l.Group}, []string{other.Entity, other.Role, other.Group})
}

// Span is a labelled stretch of an utterance: a slot.
type Span struct {
	Label
	Start, End int
	// Value is what the text stands for: anything that JSON can hold. Nil means the text itself.
	Value any
	// Info is a JSON object that describes a typed value, such as its unit or grain.
	Info json.RawMessage
	// Confidence runs from 0 to 1. Training data leaves it at 0.
	Confidence float64
	// Listed marks a match from a list or a pattern, whose bounds are surer than a model's.
	Listed bool
}

// Overlaps reports whether two spans share a code point.
func (s Span) Overlaps(other Span) bool { return s.Start < other.End && other.Start < s.End }

// Covered returns the range tokens[first:last] that the span touches; it may be empty.
func (s Span) Covered(tokens []Token) (first, last int) {
	first = sort.Search(len(tokens), func(i int) bool { return tokens[i].End > s.Start })
	last = first
	for last < len(tokens) && tokens[last].Start < s.End {
		last++
	}
	return first, last
}

// Tag is a token's place in a span, as in the BIO scheme. The zero Tag is O: outside every span.
type Tag struct {
	Label
	// Inside is set on every token of a span but its first.
	Inside bool
}

// ParseTag reads "O", "B-entity" or "I-entity". The hyphen must be there.
func ParseTag(s string) (Tag, bool) {
	if s == "O" {
		return Tag{}, true
	}
	prefix, entity, _ := strings.Cut(s, "-")
	if entity == "" || prefix != "B" && prefix != "I" {
		return Tag{}, false
	}
	return Tag{Label{Entity: entity}, prefix == "I"}, true
}

// String gives "O", "B-label" or "I-label".
func (t Tag) String() string {
	switch {
	case t.Entity == "":
		return "O"
	case t.Inside:
		return "I-" + t.Label.String()
	}
	return "B-" + t.Label.String()
}

// Tags gives each token its tag. A span that ends inside a token takes the whole token; of two
// spans that want one token, the earlier in the list wins.
func Tags(tokens []Token, spans []Span) []Tag {
	tags := make([]Tag, len(tokens))
	for _, span := range spans {
		first, last := span.Covered(tokens)
		if slices.ContainsFunc(tags[first:last], func(t Tag) bool { return t.Entity != "" }) {
			continue
		}
		for i := first; i < last; i++ {
			tags[i] = Tag{span.Label, i > first}
		}
	}
	return tags
}

// Spans is the inverse of Tags. As in conlleval, an inside tag that continues nothing opens a span.
func Spans(tokens []Token, tags []Tag) []Span {
	var spans []Span
	for i, tag := range tags {
		switch {
		case tag.Entity == "":
		case tag.Inside && i > 0 && tags[i-1].Label == tag.Label:
			spans[len(spans)-1].End = tokens[i].End
		default:
			spans = append(spans, Span{Label: tag.Label, Start: tokens[i].Start, End: tokens[i].End})
		}
	}
	return spans
}
