package formats

import (
	"cmp"
	"iter"
	"path/filepath"
	"strings"

	"github.com/go-faster/jx"

	"github.com/nluhost/nluhost/framework/internal/dataset/diag"
	"github.com/nluhost/nluhost/framework/internal/dataset/split"
	"github.com/nluhost/nluhost/framework/nlu"
)

// patternGroup is an intent as the chatbot tutorials write one: {"tag": "greet", "patterns": ["hi", "hello"]}.
type patternGroup struct {
	tag   string
	texts jsonValue
	// textsKey is where the texts were found, and unread names what else the group has.
	textsKey string
	unread   []string
}

func patternGroupOf(tag string, value jsonValue) patternGroup {
	if value.opens('[') {
		return patternGroup{tag: tag, texts: value}
	}
	var g patternGroup
	var r row
	for key, field := range value.fields() {
		name := plainName(key)
		switch column, rank := columnNamed(key); {
		case name == "patterns", g.texts == nil && field.opens('[') && (column == textColumn || name == "samples"):
			g.texts, g.textsKey = field, name
		case column == intentColumn && field.text() != "":
			r.set(intentColumn, rank, field.text())
		case name == "name" || name == "tags" || column == intentColumn:
			tag = cmp.Or(tag, field.text(), field.first().text())
		case name != "id" && strings.Trim(string(field), "[]{}\" \t\n") != "":
			g.unread = append(g.unread, name)
		}
	}
	g.tag = cmp.Or(r.cells[intentColumn], tag)
	return g
}

// patternGroups finds the groups: the document's own items, those under "intents", or those under its only key.
func patternGroups(d jsonDocument) jsonValue {
	for _, key := range []string{"intents", "Intents", "data"} {
		if d.has(key) {
			return d.get(key)
		}
	}
	if len(d.members) == 1 {
		for key, only := range d.members {
			if split.OfRows(key) == "" {
				return only
			}
		}
	}
	return d.root
}

// tagged yields the items of a list, or the members of an object with their keys.
func tagged(groups jsonValue) iter.Seq2[string, jsonValue] {
	if groups.opens('{') {
		return groups.fields()
	}
	return func(yield func(string, jsonValue) bool) {
		for item := range groups.items() {
			if !yield("", item) {
				return
			}
		}
	}
}

func isPatterns(d jsonDocument) bool {
	const mostTried = 3 // The first may be a fallback with no patterns.
	tried := 0
	for key, value := range tagged(patternGroups(d)) {
		tried++
		if tried > mostTried {
			break
		}
		g := patternGroupOf(key, value)
		if g.tag == "" || g.texts.first().kind() != jx.String && g.textsKey != "patterns" {
			continue
		}
		// A row's "text" may be a list of its words.
		if d.has("intents") || namesSeveral(g.textsKey) || g.texts != nil && value.get("responses") != nil {
			return true
		}
	}
	return false
}

func readPatterns(f *File, d jsonDocument) { readPatternGroups(f, d, patternGroups(d)) }

func readPatternGroups(f *File, d jsonDocument, groups jsonValue) {
	e := newExport(f, "the intents file", nil)
	for key, value := range tagged(groups) {
		g := patternGroupOf(key, value)
		if blank(g.tag) {
			f.Fail(d.line(value), `this intent has no name; give it one, as in {"tag": "greet", "patterns": ["hello"]}`)
			continue
		}
		e.intent(g.tag)
		if len(g.unread) > 0 {
			e.lose("other keys", g.unread...)
		}
		if text := g.texts.text(); !blank(text) {
			e.example(d.line(g.texts), nlu.Example{Text: strings.TrimSpace(text), Intent: g.tag}, "")
		}
		for item := range g.texts.items() {
			text := cmp.Or(item.text(), item.get("text").text())
			if text == "" && item.kind() != jx.String {
				f.Fail(d.line(item), "a pattern of %s is not a text in double quotes", diag.Quote(g.tag))
			} else if !blank(text) { // [""] is the custom for a tag with none.
				e.example(d.line(item), nlu.Example{Text: strings.TrimSpace(text), Intent: g.tag}, "")
			}
		}
	}
	e.finish()
}

// isIntentMap recognises {"greet": ["hi", "hello"], "bye": ["see you"]}.
func isIntentMap(d jsonDocument) bool {
	for key, value := range d.members {
		if IsKnownColumn(key) || split.OfRows(key) != "" || key == "data" || key == "rows" ||
			!value.opens('[') || value.first() != nil && value.first().kind() != jx.String {
			return false
		}
	}
	return len(d.members) > 1
}

func readIntentMap(f *File, d jsonDocument) {
	// Lists of replies and of synonyms look the same.
	if f.InFolder && !strings.Contains(strings.ToLower(filepath.Base(f.Name)), "intent") {
		f.foreign(0, "it has lists of texts by name; if those are intents and their examples, name the file with --data")
		return
	}
	f.Warn(0, "each key is taken for an intent, and its list for the examples")
	readPatternGroups(f, d, d.root)
}
