package formats

import (
	"bytes"
	"cmp"
	"iter"
	"strings"
	"unicode/utf16"

	"github.com/nluhost/nluhost/framework/internal/dataset/diag"
	"github.com/nluhost/nluhost/framework/internal/dataset/split"
	"github.com/nluhost/nluhost/framework/nlu"
)

// isLUIS recognises an application, or a batch test.
func isLUIS(d jsonDocument) bool {
	return d.has("luis_schema_version") || d.has("LabeledTestSetUtterances") ||
		d.has("intents", "utterances", "closedLists") || listsEntitiesWith(d, "startPos")
}

// listsEntitiesWith reports whether a document lists rows whose entities have a key.
func listsEntitiesWith(d jsonDocument, key string) bool {
	if !d.root.opens('[') || !bytes.Contains(d.root, []byte(`"`+key+`"`)) {
		return false
	}
	for item := range d.root.items() {
		if entity := item.get("entities").first(); entity != nil {
			return entity.get(key) != nil && entity.get("start") == nil
		}
	}
	return false
}

// itemsOf yields the items under each of the names that a list has had.
func itemsOf(get func(string) jsonValue, keys ...string) iter.Seq[jsonValue] {
	return func(yield func(jsonValue) bool) {
		for _, key := range keys {
			for item := range get(key).items() {
				if !yield(item) {
					return
				}
			}
		}
	}
}

// luisName reads a name that early versions give bare, and later ones in an object.
func luisName(value jsonValue) string { return cmp.Or(value.text(), value.get("name").text()) }

func readLUIS(f *File, d jsonDocument) {
	a := newLUISApp(f)
	a.language(d.get("culture").text())
	for intent := range d.get("intents").items() {
		a.declareIntent(luisName(intent))
	}
	readLUISEntities(a, d)
	if d.has("LabeledTestSetUtterances") {
		a.part = split.Test
	}
	place := utf16Offsets
	if strings.HasPrefix(d.get("luis_schema_version").text(), "1.") {
		place = wordOffsets
	}
	for _, list := range []jsonValue{d.root, d.get("utterances"), d.get("LabeledTestSetUtterances")} {
		for u := range list.items() {
			example := nlu.Example{Text: u.get("text").text(), Intent: u.get("intent").text()}
			example.Spans = luisSpans(f, d, u.get("entities"), place(example.Text), 0)
			a.labelledUtterance(d.line(u), example)
		}
	}
	for p := range d.get("patterns").items() {
		a.pattern(d.line(p), p.get("intent").text(), cmp.Or(p.get("pattern").text(), p.get("text").text()))
	}
	a.finish()
}

func readLUISEntities(a *luisApp, d jsonDocument) {
	each := func(read func(line int, name string, value jsonValue), keys ...string) {
		for value := range itemsOf(d.get, keys...) {
			if name := luisName(value); !blank(name) {
				a.declare(name, value.get("roles").texts()...)
				read(d.line(value), name, value)
			}
		}
	}
	each(func(line int, name string, _ jsonValue) { a.prebuilt(line, name) }, "prebuiltEntities", "bing_entities")
	each(func(line int, name string, list jsonValue) {
		var values [][]string
		for sub := range list.get("subLists").items() {
			values = append(values, append([]string{sub.get("canonicalForm").text()}, sub.get("list").texts()...))
		}
		a.list(line, name, values...)
	}, "closedLists")
	each(func(line int, name string, regex jsonValue) {
		a.regexEntity(line, name, regex.get("regexPattern").text())
	}, "regex_entities", "regexEntities")
	each(func(_ int, name string, composite jsonValue) {
		var children []string
		for child := range composite.get("children").items() {
			children = append(children, luisName(child))
		}
		a.composite(name, children)
	}, "composites")
	each(func(_ int, _ string, entity jsonValue) { readLUISLearned(a, entity, 0) },
		"entities", "hierarchicals", "patternAnyEntities")
	for list := range itemsOf(d.get, "phraselists", "model_features") {
		if list.get("activated").text() != "false" {
			a.phraseList(d.line(list), luisName(list), commaList(list.get("words").text()))
		}
	}
	for feature := range d.get("regex_features").items() {
		a.lose("regex features", luisName(feature))
	}
}

// deepestEntity is twice what LUIS allows.
const deepestEntity = 10

func readLUISLearned(a *luisApp, entity jsonValue, depth int) {
	name, of := luisName(entity), entity.get("instanceOf").text()
	for feature := range entity.get("features").items() {
		if feature.get("isRequired").text() == "true" {
			of = feature.get("modelName").text()
		}
	}
	a.learnedAs(name, of)
	for child := range entity.get("children").items() {
		if depth < deepestEntity {
			readLUISLearned(a, child, depth+1)
		}
	}
}

// luisSpans reads labels and their children. endPos is the last unit that a label covers.
func luisSpans(f *File, d jsonDocument, labels jsonValue, units textUnits, depth int) (spans []nlu.Span) {
	for _, label := range d.list(f, labels) {
		name, start := strings.TrimSpace(label.get("entity").text()), offset(label.get("startPos").text())
		span, ok := units.span(start, offset(label.get("endPos").text())+1)
		switch {
		case depth > deepestEntity:
			f.Fail(d.line(label), "entities are nested past the limit of %d levels", deepestEntity)
		case !ok || blank(name):
			f.Fail(d.line(label), `the entity %s needs a name, and a "startPos" and an "endPos" within its text`,
				diag.Quote(name))
		default:
			span.Label = nlu.Label{Entity: name, Role: label.get("role").text()}
			spans = append(append(spans, span), luisSpans(f, d, label.get("children"), units, depth+1)...)
		}
	}
	return spans
}

// textUnits holds the code points that each unit of a text covers, for a tool that counts in other units.
type textUnits []nlu.Span

func (units textUnits) span(start, end int) (nlu.Span, bool) {
	if start < 0 || end <= start || end > len(units) {
		return nlu.Span{}, false
	}
	return nlu.Span{Start: units[start].Start, End: units[end-1].End}, true
}

// countedRunes cuts a text after the point at which it is refused for its length.
func countedRunes(text string) []rune { return []rune(nlu.Slice(text, 0, nlu.MaxTextLength)) }

func utf16Offsets(text string) (units textUnits) {
	for i, r := range countedRunes(text) {
		for range utf16.RuneLen(r) {
			units = append(units, nlu.Span{Start: i, End: i + 1})
		}
	}
	return units
}

func wordOffsets(text string) textUnits { return luisWords(countedRunes(text)) }
