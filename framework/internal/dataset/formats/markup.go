package formats

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/agnivade/levenshtein"

	"github.com/nluhost/nluhost/framework/internal/dataset/diag"
	"github.com/nluhost/nluhost/framework/nlu"
)

// plainText builds an utterance from pieces, and knows each slot's offsets without searching.
type plainText struct {
	text   strings.Builder
	points int
	spans  []nlu.Span
}

// write adds a piece of text, which every given span covers.
func (p *plainText) write(piece string, spans ...nlu.Span) {
	start := p.points
	p.text.WriteString(piece)
	p.points += utf8.RuneCountInString(piece)
	for _, span := range spans {
		span.Start, span.End = start, p.points
		p.spans = append(p.spans, span)
	}
}

func (p *plainText) example(intent string) nlu.Example {
	return nlu.Example{Text: p.text.String(), Intent: intent, Spans: p.spans}
}

func entitySpan(entity string) nlu.Span { return nlu.Span{Label: nlu.Label{Entity: entity}} }

// maxMarkup is the longest marked-up utterance, in bytes. It leaves room for a label on every word.
const maxMarkup = 20 * nlu.MaxTextLength

// brokenMarkup is the error for what looks like an annotation but is not one. It stays in the text.
type brokenMarkup string

func (b brokenMarkup) Error() string { return string(b) }

// parseMarkup reads Rasa's annotations and, if colons is set, MASSIVE's "[slot : text]" too.
// With a brokenMarkup or doubtfulKey error the example is still good.
func parseMarkup(s string, colons bool) (nlu.Example, error) {
	if !strings.ContainsAny(s, "[]") {
		return nlu.Example{Text: s}, nil
	}
	if len(s) > maxMarkup {
		return nlu.Example{}, fmt.Errorf("the text is over the limit of %d characters; cut it into utterances",
			nlu.MaxTextLength)
	}
	var out plainText
	var broken, doubt error
	out.text.Grow(len(s))
	for {
		head, rest, closed := strings.Cut(s, "]")
		open := strings.LastIndexByte(head, '[')
		if !closed {
			if open >= 0 && broken == nil && (strings.HasSuffix(s, ")") || colons && strings.Contains(s[open:], " : ")) {
				broken = brokenAt(s[open:], `the "[" is never closed`)
			}
			out.write(s)
			return out.example(""), cmp.Or(broken, doubt)
		}
		inner := head[open+1:]
		var spans []nlu.Span
		var size int
		var err error
		if name, text, ok := cutSlot(inner); colons && ok && open >= 0 && !opensLabel(rest) {
			spans, inner = []nlu.Span{entitySpan(name)}, text
		} else {
			spans, size, err = parseLabel(rest)
			if len(spans) > 0 && (open < 0 || blank(inner)) {
				spans, err = nil, brokenMarkup("the label has no [text] before it")
			}
		}
		if why, ok := errors.AsType[brokenMarkup](err); ok {
			if broken == nil {
				broken = brokenAt(s[max(open, 0):], string(why))
			}
		} else if _, ok := errors.AsType[doubtfulKey](err); ok {
			doubt = cmp.Or(doubt, err)
		} else if err != nil {
			return nlu.Example{}, fmt.Errorf("bad annotation %s: %w", diag.Quote(s[max(open, 0):]), err)
		}
		if len(spans) == 0 {
			out.write(s[:len(head)+1])
			s = rest
			continue
		}
		out.write(head[:open])
		out.write(inner, spans...)
		s = rest[size:]
	}
}

func brokenAt(markup, why string) error {
	return brokenMarkup(fmt.Sprintf("broken markup %s is read as plain text: %s; write [text](entity)",
		diag.Quote(markup), why))
}

// cutSlot reads the inside of "[slot : text]".
func cutSlot(inner string) (name, text string, ok bool) {
	before, after, ok := strings.Cut(inner, " : ")
	if !ok { // People leave out one of the spaces. With neither, it is more likely "[10:30]".
		before, after, _ = strings.Cut(inner, ":")
		ok = len(strings.Fields(before)) == 1 && strings.ContainsFunc(before, unicode.IsLetter) &&
			len(strings.TrimRightFunc(before, unicode.IsSpace)+strings.TrimLeftFunc(after, unicode.IsSpace)) < len(before+after)
	}
	name, text = strings.TrimSpace(before), strings.TrimSpace(after)
	return name, text, ok && name != "" && text != ""
}

func opensLabel(s string) bool {
	return strings.HasPrefix(s, "(") || strings.HasPrefix(s, "{") || strings.HasPrefix(s, "[{")
}

// parseLabel reads the label that s, the text after a "]", starts with, and gives its size in bytes.
func parseLabel(s string) ([]nlu.Span, int, error) {
	switch trimmed := strings.TrimLeft(s, " "); {
	case !opensLabel(trimmed):
		return nil, 0, nil
	case len(trimmed) < len(s):
		return nil, 0, brokenMarkup("a space comes before the label")
	case s[0] == '(':
		end := strings.IndexByte(s, ')')
		if end < 0 || strings.Contains(s[:end], "](") {
			return nil, 0, brokenMarkup(`the "(" is never closed`)
		}
		entity, value, _ := strings.Cut(s[1:end], ":")
		if strings.HasPrefix(entity, "http") && strings.HasPrefix(value, "//") { // a link in Markdown
			return nil, 0, nil
		}
		span := entitySpan(strings.TrimSpace(entity))
		if span.Entity == "" {
			return nil, 0, brokenMarkup("the label names no entity")
		}
		value = strings.TrimSpace(value)
		if value != "" {
			span.Value = value
		}
		return []nlu.Span{span}, end + 1, nil
	case !strings.Contains(s, "}"):
		return nil, 0, brokenMarkup(`the "{" is never closed`)
	}
	return parseJSONLabel(s)
}

// jsonLabel is the label in `[text]{"entity": ...}`.
type jsonLabel struct {
	Entity             string
	Role, Group, Value any
}

// doubtfulKey is the error for a key that is ignored, and looks mistyped. The label is still good.
type doubtfulKey string

func (d doubtfulKey) Error() string { return string(d) }

// mistypedKey passes over other keys, which Rasa ignores too.
func mistypedKey(label jsonValue) error {
	const longestKey, mostEdits = 9, 2
	for key := range label.fields() {
		for _, known := range []string{"role", "group", "value"} {
			lower := strings.ToLower(key)
			alike := strings.HasPrefix(lower, known[:1]) && len(key) <= longestKey &&
				levenshtein.ComputeDistance(lower, known) <= mostEdits
			if alike && lower != known {
				return doubtfulKey(fmt.Sprintf("the annotation's key %s means nothing; did you mean %q?", diag.Quote(key), known))
			}
		}
	}
	return nil
}

// decodeLabels reads the label, or the list of them, that s starts with, and gives its size in bytes.
func decodeLabels(s string, strict bool) ([]jsonLabel, int, error) {
	labels := make([]jsonLabel, 1)
	var target any = &labels[0]
	if s[0] == '[' {
		target = &labels
	}
	decoder := json.NewDecoder(strings.NewReader(s))
	if strict {
		decoder.DisallowUnknownFields()
	}
	err := decoder.Decode(target)
	return labels, int(decoder.InputOffset()), err
}

func parseJSONLabel(s string) ([]nlu.Span, int, error) {
	var doubt error
	labels, size, err := decodeLabels(s, true)
	if err != nil {
		labels, size, err = decodeLabels(s, false)
		if errors.As(err, new(*json.UnmarshalTypeError)) {
			return nil, 0, errors.New(`each label needs an "entity", in double quotes`)
		} else if err != nil {
			_, cause := jsonMistake([]byte(s), err)
			return nil, 0, fmt.Errorf(`%s; write it like {"entity": "city", "role": "to"}`, cause)
		}
		whole := jsonValue(s[:size])
		for _, label := range slices.AppendSeq([]jsonValue{whole}, whole.items()) {
			doubt = cmp.Or(doubt, mistypedKey(label))
		}
	}
	name := func(v any) string {
		if v == nil {
			return ""
		}
		return fmt.Sprint(v)
	}
	spans := make([]nlu.Span, len(labels))
	for i, label := range labels {
		if blank(label.Entity) {
			return nil, 0, errors.New(`it needs an "entity"`)
		}
		spans[i] = nlu.Span{
			Label: nlu.Label{Entity: label.Entity, Role: name(label.Role), Group: name(label.Group)}, Value: label.Value,
		}
	}
	return spans, size, doubt
}

// unmark is parseMarkup with its problems recorded.
func unmark(f *File, line int, text string, colons bool) (nlu.Example, bool) {
	example, err := parseMarkup(text, colons)
	if _, ok := errors.AsType[brokenMarkup](err); ok {
		f.flag(line, "%v", err)
	} else if _, ok := errors.AsType[doubtfulKey](err); ok {
		f.Warn(line, "%v", err)
	} else if err != nil {
		f.Fail(line, "%v", err)
		return example, false
	}
	return example, true
}

// Annotated reads one utterance with Rasa's annotations. Broken markup is an error.
func Annotated(text string) (nlu.Example, error) { return parseMarkup(text, false) }
