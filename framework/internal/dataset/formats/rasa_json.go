package formats

import (
	"github.com/go-faster/jx"

	"github.com/nluhost/nluhost/framework/internal/dataset/diag"
)

// readRasaJSON reads the object under "rasa_nlu_data".
func readRasaJSON(rows *rowReader, t *jsonText, data jsonValue) {
	for key, list := range data.fields() {
		if kind := list.kind(); kind != jx.Array && kind != jx.Null {
			rows.Fail(t.line(list), "%s must be a list", diag.Quote(key))
		}
		number := 0
		for value := range list.items() {
			number++
			if rows.stopped() {
				return
			}
			line := t.line(value)
			switch key {
			case "common_examples", "intent_examples", "entity_examples":
				readRasaExample(rows, row{line: line, number: number}, value)
			case "entity_synonyms":
				addBlock(rows.File, block{
					kind: "synonym", name: value.get("value").text(), line: line, items: jsonItems(line, value.get("synonyms")),
				})
			case "regex_features":
				addBlock(rows.File, block{
					kind: "regex", name: value.get("name").text(), line: line, items: jsonItems(line, value.get("pattern")),
				})
			case "lookup_tables":
				elements := value.get("elements")
				items := jsonItems(line, elements)
				if elements.kind() == jx.String {
					items = lookupFile(rows.File, line, elements.text())
				}
				addBlock(rows.File, block{kind: "lookup", name: value.get("name").text(), line: line, items: items})
			default:
				if number == 1 {
					rows.Warn(line, `ignored the unknown key %s; examples stand under "common_examples"`, diag.Quote(key))
				}
			}
		}
	}
}

func readRasaExample(rows *rowReader, r row, value jsonValue) {
	r.spans = []jsonValue{jsonValue("[]")} // The text is never markup here.
	for key, field := range value.fields() {
		r.setJSON(key, field)
	}
	if !r.hasText() {
		rows.Fail(r.line, `%sit has no "text"`, r.prefix())
		return
	}
	if r.cells[entitiesColumn] != "" {
		rows.Fail(r.line, `%s"entities" must be a list`, r.prefix())
		return
	}
	noteRetrieval(rows.File, r.line, r.intent())
	rows.addRow(&r)
}

// jsonItems reads a list of strings, or one string.
func jsonItems(line int, list jsonValue) []item {
	var items []item
	for _, text := range append(list.texts(), list.text()) {
		if text != "" {
			items = append(items, item{text, line})
		}
	}
	return items
}
