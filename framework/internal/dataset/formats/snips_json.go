package formats

import (
	"github.com/go-faster/jx"

	"github.com/nluhost/nluhost/framework/internal/dataset/diag"
	"github.com/nluhost/nluhost/framework/nlu"
)

func isSnipsJSON(d jsonDocument) bool {
	for _, intent := range d.get("intents").fields() {
		return intent.get("utterances") != nil
	}
	return false
}

func readSnipsJSON(f *File, d jsonDocument) {
	f.Data.Language = languageTag(d.get("language").text())
	for name, intent := range d.get("intents").fields() {
		before := len(f.Splits)
		for utterance := range intent.get("utterances").items() {
			if f.stopped() {
				return
			}
			readSnipsUtterance(f, d.line(utterance), name, utterance.get("data"))
		}
		if len(f.Splits) == before {
			f.Warn(d.line(intent), "intent %s has no examples", diag.Quote(name))
		}
	}
	for name, entity := range d.get("entities").fields() {
		e := valueList{
			name:           name,
			line:           d.line(entity),
			ignoreSynonyms: entity.get("use_synonyms").text() == "false",
			closed:         entity.get("automatically_extensible").text() == "false",
		}
		for value := range entity.get("data").items() {
			e.values = append(e.values,
				append([]string{value.get("value").text()}, itemTexts(jsonItems(e.line, value.get("synonyms")))...))
		}
		addValueList(f, e)
	}
}

// readSnipsUtterance joins chunks, which carry their own spaces.
func readSnipsUtterance(f *File, line int, intent string, chunks jsonValue) {
	if chunks.kind() != jx.Array {
		f.Fail(line, `an utterance needs a "data" list of chunks such as {"text": "hello"}`)
		return
	}
	var out plainText
	for chunk := range chunks.items() {
		text, label := chunk.get("text"), nlu.Label{Entity: chunk.get("entity").text(), Role: chunk.get("slot_name").text()}
		switch {
		case text == nil, label.Entity == "" && label.Role != "", label.Entity != "" && blank(text.text()):
			f.Fail(line, `a chunk needs "text", and a slot needs "entity" too: %s`, diag.Quote(string(chunk)))
			return
		case label.Entity == "":
			out.write(text.text())
		default:
			out.write(text.text(), nlu.Span{Label: label})
		}
	}
	f.add(line, out.example(intent), "")
}
