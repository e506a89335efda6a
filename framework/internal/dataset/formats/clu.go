package formats

import (
	"cmp"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/clipperhouse/uax29/v2/graphemes"

	"github.com/nluhost/nluhost/framework/internal/dataset/diag"
	"github.com/nluhost/nluhost/framework/internal/dataset/split"
	"github.com/nluhost/nluhost/framework/nlu"
)

// isCLU recognises a project of Azure's conversational language understanding, or its file of utterances.
func isCLU(d jsonDocument) bool {
	if d.has("assets", "metadata") {
		return d.has("projectFileVersion") || d.has("api-version") || d.get("metadata").get("projectKind") != nil
	}
	first := d.root.first()
	marked := first.get("dataset").text() == "Train" || first.get("dataset").text() == "Test"
	return listsEntitiesWith(d, "offset") ||
		marked && first.get("text") != nil && first.get("intent").text() != "" && first.get("language") != nil &&
			first.get("entities").first() == nil
}

// cluName reads a name under today's key, or under those of the previews.
func cluName(value jsonValue) string {
	return strings.TrimSpace(cmp.Or(value.get("category").text(), value.get("entityName").text(), luisName(value)))
}

func readCLU(f *File, d jsonDocument) {
	assets, metadata := d.get("assets"), d.get("metadata")
	kind := metadata.get("projectKind").text()
	if !slices.Contains([]string{"", "conversation", "orchestration"}, strings.ToLower(kind)) {
		f.foreign(0, "this Azure Language project is of the kind "+diag.Quote(kind)+", whose texts are in other files; "+
			"only Conversation and Orchestration projects are read")
		return
	}
	e := newExport(f, "Azure CLU", map[string]string{
		"DateTime": "datetime", "Quantity.Number": "number", "Quantity.Ordinal": "ordinal",
		"Quantity.Percentage": "percentage", "Quantity.Currency": "amountOfMoney", "Quantity.Dimension": "distance",
		"Quantity.Temperature": "temperature", "Email": "email", "URL": "url", "Phone Number": "phone",
		"PhoneNumber": "phone",
	})
	e.language(cmp.Or(metadata.get("language").text(), d.root.first().get("language").text()))
	for intent := range assets.get("intents").items() {
		if intent.get("orchestration") != nil {
			e.lose("intents that lead to other projects, which must be exported too", cluName(intent))
		} else if fallbackFor(cluName(intent)) != nlu.Fallback {
			e.intent(cluName(intent))
		}
	}
	labels := map[string]nlu.Label{}
	for entity := range assets.get("entities").items() {
		labels[cluName(entity)] = readCLUEntity(e, d.line(entity), entity)
	}
	place := cluOffsets(d.get("stringIndexType").text())
	utterances := slices.AppendSeq(slices.Collect(d.root.items()), itemsOf(assets.get, "utterances", "examples"))
	for _, u := range inCLULanguage(e, utterances) {
		readCLUUtterance(e, d, u, labels, place)
	}
	e.finishMatched()
}

// inCLULanguage keeps all languages, as CLU's one model does, unless one is wanted.
func inCLULanguage(e *export, utterances []jsonValue) []jsonValue {
	languages := distinctTexts(utterances, "language")
	if len(languages) < 2 {
		return utterances
	}
	if e.Language == "" {
		e.Notes = append(e.Notes, e.Name+": using all of the languages "+diag.Listed(languages)+
			"; for one, add @LANGUAGE to the path")
		return utterances
	}
	primary := e.Data.Language
	e.language(e.chooseLanguage(languages, primary))
	return slices.DeleteFunc(utterances, func(u jsonValue) bool {
		return BaseLanguage(cmp.Or(u.get("language").text(), primary)) != BaseLanguage(e.Data.Language)
	})
}

// readCLUEntity returns the label of the entity's spans. One that only wraps a prebuilt type is a role of that.
func readCLUEntity(e *export, line int, entity jsonValue) nlu.Label {
	name := cluName(entity)
	var values [][]string
	for sub := range entity.get("list").get("sublists").items() {
		texts := []string{sub.get("listKey").text()}
		for synonyms := range sub.get("synonyms").items() {
			texts = append(texts, synonyms.get("values").texts()...)
		}
		values = append(values, texts)
	}
	if len(values) > 0 {
		e.entity(line, name, slices.Equal(entity.get("requiredComponents").texts(), []string{"list"}), values...)
	}
	expressions := entity.get("regex").get("expressions")
	for expression := range expressions.items() {
		if pattern := expression.get("regexPattern").text(); pattern != "" {
			e.regex(line, name, pythonRegex(pattern))
		}
	}
	var resolved []string
	for prebuilt := range entity.get("prebuilts").items() {
		if category := cmp.Or(cluName(prebuilt), prebuilt.get("displayName").text()); e.kindOf(category) == "" {
			e.lose("prebuilt components, which are now found only as examples show them", category)
		} else {
			resolved = append(resolved, category)
			e.entity(line, category, false)
		}
	}
	switch {
	case len(resolved) != 1 || len(values) > 0 || expressions.first() != nil:
		if !slices.Contains(resolved, name) {
			delete(e.builtins, name) // It is the project's own, whatever its name.
		}
		return nlu.Label{Entity: name}
	case strings.EqualFold(name, e.kindOf(resolved[0])):
		return nlu.Label{Entity: resolved[0]}
	}
	return nlu.Label{Entity: resolved[0], Role: name}
}

func readCLUUtterance(
	e *export, d jsonDocument, u jsonValue, labels map[string]nlu.Label, place func(string) textUnits,
) {
	example := nlu.Example{Text: u.get("text").text(), Intent: fallbackFor(u.get("intent").text())}
	units := place(example.Text)
	for _, label := range d.list(e.File, u.get("entities")) {
		name, start := cluName(label), offset(label.get("offset").text())
		span, ok := units.span(start, start+offset(label.get("length").text()))
		if !ok || blank(name) {
			e.Fail(d.line(label), `the entity %s needs a "category", and an "offset" and a "length" within its text`,
				diag.Quote(name))
			continue
		}
		span.Label = cmp.Or(labels[name], nlu.Label{Entity: name})
		example.Spans = append(example.Spans, span)
	}
	e.example(d.line(u), example, split.Named(u.get("dataset").text()))
}

func cluOffsets(indexType string) func(string) textUnits {
	switch strings.ToLower(indexType) {
	case "unicodecodepoint":
		return func(text string) (units textUnits) {
			for i := range countedRunes(text) {
				units = append(units, nlu.Span{Start: i, End: i + 1})
			}
			return units
		}
	case "textelement_v8", "textelements_v8":
		return func(text string) (units textUnits) {
			at := 0
			for letters := graphemes.FromString(string(countedRunes(text))); letters.Next(); {
				end := at + utf8.RuneCountInString(letters.Value())
				units, at = append(units, nlu.Span{Start: at, End: end}), end
			}
			return units
		}
	}
	return utf16Offsets
}
