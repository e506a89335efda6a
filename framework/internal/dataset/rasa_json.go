package dataset

import "github.com/go-faster/jx"

// readRasaJSON reads the object under "rasa_nlu_data".
func (f *file) readRasaJSON(t *jsonText, data jsonValue) {
	for key, list := range data.fields() {
		if kind := list.kind(); kind != jx.Array && kind != jx.Null {
			f.fail(t.line(list), "%s must be a list", quote(key))
		}
		number := 0
		for value := range list.items() {
			if number++; f.stopped() {
				return
			}
			line := t.line(value)
			switch key {
			case "common_examples", "intent_examples", "entity_examples":
				f.readRasaExample(row{line: line, number: number}, value)
			case "entity_synonyms":
				f.addBlock(block{kind: "synonym", name: value.get("value").text(), line: line, items: jsonItems(line, value.get("synonyms"))})
			case "regex_features":
				f.addBlock(block{kind: "regex", name: value.get("name").text(), line: line, items: jsonItems(line, value.get("pattern"))})
			case "lookup_tables":
				elements := value.get("elements")
				items := jsonItems(line, elements)
				if elements.kind() == jx.String {
					items = f.lookupFile(line, elements.text())
				}
				f.addBlock(block{kind: "lookup", name: value.get("name").text(), line: line, items: items})
			default:
				if number == 1 {
					f.warn(line, `ignored the unknown key %s; examples stand under "common_examples"`, quote(key))
				}
			}
		}
	}
}

func (f *file) readRasaExample(r row, value jsonValue) {
	r.spans = []jsonValue{jsonValue("[]")} // The text is never markup here.
	for key, field := range value.fields() {
		r.setJSON(key, field)
	}
	if !r.hasText() {
		f.fail(r.line, `%sit has no "text"`, r.prefix())
		return
	}
	if r.cells[entitiesColumn] != "" {
		f.fail(r.line, `%s"entities" must be a list`, r.prefix())
		return
	}
	f.noteRetrieval(r.line, r.intent())
	f.addRow(&r)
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
