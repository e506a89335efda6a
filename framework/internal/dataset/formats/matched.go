package formats

import (
	"maps"
	"regexp"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/nluhost/nluhost/framework/nlu"
)

// pythonRegex respells the named groups of .NET and JavaScript.
func pythonRegex(pattern string) string {
	return strings.NewReplacer(`\(`, `\(`, "(?<=", "(?<=", "(?<!", "(?<!", "(?<", "(?P<").Replace(pattern)
}

// finishMatched is finish for a tool in which lists and regexes match without being labelled. Where such a type is
// labelled anywhere, or fills a template, its other matches get labels too: else training would count them as errors.
func (e *export) finishMatched() {
	shown := map[string]bool{}
	for _, u := range e.utterances {
		for _, span := range u.Spans {
			shown[span.Entity] = true
		}
		for _, c := range u.chunks {
			shown[c.Entity] = true
		}
	}
	m := newMatcher(e.types, shown)
	for i := 0; i < len(e.utterances) && len(m.listed)+len(m.regexes) > 0 && !e.stopped(); i++ {
		if u := &e.utterances[i]; u.chunks == nil {
			u.Spans = append(u.Spans, m.find(u.Example)...)
		}
	}
	e.finish()
}

// matcher finds the values and the patterns of entity types.
type matcher struct {
	// listed gives the type of a folded text, or "" if two have it.
	listed  map[string]string
	regexes map[string]*regexp.Regexp
}

func newMatcher(types []exportType, wanted map[string]bool) matcher {
	const mostRegexes = 100
	m := matcher{map[string]string{}, map[string]*regexp.Regexp{}}
	for _, t := range types {
		if !wanted[t.name] {
			continue
		}
		for _, text := range slices.Concat(t.values...) {
			key, name := nlu.FoldPhrase(text), t.name
			if other, ok := m.listed[key]; ok && other != name {
				name = ""
			}
			if t.closed {
				m.listed[key] = name
			}
		}
		for _, pattern := range t.patterns {
			if m.regexes[t.name] == nil && len(m.regexes) < mostRegexes {
				if re, err := regexp.Compile(pattern); err == nil { // One that needs more than RE2 is left to training.
					m.regexes[t.name] = re
				}
			}
		}
	}
	return m
}

// find returns the matches that are whole words, and that overlap no span of the example and no longer match.
func (m matcher) find(example nlu.Example) (found []nlu.Span) {
	const mostWords = 8
	text := []rune(example.Text)
	if len(text) > nlu.MaxTextLength {
		return nil
	}
	words := luisWords(text)
	starts, ends := map[int]bool{}, map[int]bool{}
	var matches []nlu.Span
	for i, first := range words {
		starts[first.Start], ends[first.End] = true, true
		for _, last := range words[i:min(i+mostWords, len(words))] {
			if name := m.listed[nlu.FoldPhrase(string(text[first.Start:last.End]))]; name != "" {
				matches = append(matches, nlu.Span{Label: nlu.Label{Entity: name}, Start: first.Start, End: last.End})
			}
		}
	}
	for _, name := range slices.Sorted(maps.Keys(m.regexes)) {
		for _, at := range m.regexes[name].FindAllStringIndex(example.Text, mostWords) {
			start, end := utf8.RuneCountInString(example.Text[:at[0]]), utf8.RuneCountInString(example.Text[:at[1]])
			if start < end && starts[start] && ends[end] {
				matches = append(matches, nlu.Span{Label: nlu.Label{Entity: name}, Start: start, End: end})
			}
		}
	}
	slices.SortStableFunc(matches, func(a, b nlu.Span) int { return b.End - b.Start - (a.End - a.Start) })
	taken := make([]bool, len(text))
	for i, span := range slices.Concat(example.Spans, matches) {
		if i >= len(example.Spans) {
			if slices.Contains(taken[span.Start:span.End], true) {
				continue
			}
			found = append(found, span)
		}
		for at := span.Start; at < span.End; at++ {
			taken[at] = true
		}
	}
	return found
}
