package dataset

import (
	"cmp"
	"slices"
	"strings"

	"github.com/go-faster/jx"

	"github.com/nluhost/nluhost/framework/nlu"
)

// snipsEntity is an entity as either of Snips's formats declares it.
type snipsEntity struct {
	name string
	line int
	// values each hold a canonical value and then its synonyms.
	values                 [][]string
	ignoreSynonyms, closed bool
}

// addSnipsEntity keeps an entity's values and synonyms, and adds their Variants.
func (f *file) addSnipsEntity(e snipsEntity) {
	f.data.Entities = append(f.data.Entities, nlu.Entity{Name: e.name, Closed: e.closed})
	values, owners := f.ownTexts(e)
	// A variant that two values share stands for neither.
	const shared = -1
	varied := map[string]int{}
	var variants []string
	for i, texts := range values {
		for _, text := range texts {
			for _, variant := range Variants(text, f.data.Language) {
				if other, ok := varied[variant]; ok && values[max(other, 0)][0] != texts[0] {
					varied[variant] = shared
				} else if !ok && owners[variant] == "" {
					varied[variant], variants = i, append(variants, variant)
				}
			}
		}
	}
	listed := slices.Concat(values...)
	lookup := nlu.Lookup{Name: e.name, Entries: listed, Source: f.at(e.line)}
	if f.fillers == nil {
		f.fillers = map[string][]string{}
	}
	f.fillers[e.name] = append(f.fillers[e.name], listed...)
	for _, variant := range variants {
		if i := varied[variant]; i != shared {
			values[i], lookup.Entries = append(values[i], variant), append(lookup.Entries, variant)
		}
	}
	for _, texts := range values {
		if len(texts) > 1 {
			synonym := nlu.Synonym{Entity: e.name, Value: texts[0], Texts: texts[1:], Source: f.at(e.line)}
			f.data.Synonyms = append(f.data.Synonyms, synonym)
		}
	}
	if len(lookup.Entries) > 0 {
		f.data.Lookups = append(f.data.Lookups, lookup)
	}
}

// ownTexts returns each value with the synonyms that are its own, and the value of each folded text.
// As in Snips, a value beats a synonym, and of a repeated synonym the first wins.
func (f *file) ownTexts(e snipsEntity) (values [][]string, owners map[string]string) {
	owners = map[string]string{}
	for _, texts := range slices.Backward(e.values) {
		if len(texts) > 0 && !blank(texts[0]) {
			owners[nlu.FoldPhrase(texts[0])] = strings.TrimSpace(texts[0])
		}
	}
	ignored := 0
	for _, texts := range e.values {
		if len(texts) == 0 || blank(texts[0]) {
			f.warn(e.line, "skipped an empty value of entity %s", quote(e.name))
			continue
		}
		if e.ignoreSynonyms {
			ignored, texts = ignored+len(texts)-1, texts[:1]
		}
		own := []string{strings.TrimSpace(texts[0])}
		for _, text := range texts[1:] {
			key := nlu.FoldPhrase(text)
			if owner := cmp.Or(owners[key], own[0]); owner != own[0] {
				f.warn(e.line, "%s stands for %s, so it is ignored as a synonym of %s", quote(text), quote(owner), quote(own[0]))
			} else if key != "" {
				owners[key], own = owner, append(own, strings.TrimSpace(text))
			}
		}
		values = append(values, own)
	}
	if ignored > 0 {
		f.warn(e.line, "ignored %s of entity %s, because use_synonyms is false", counted(ignored, "synonym"), quote(e.name))
	}
	return values, owners
}

// admitAnnotated adds to each closed entity's lookup the texts that examples label with it, which
// Snips counts as values too. It leaves one lookup of each name.
func admitAnnotated(data *nlu.Dataset) {
	known := map[string]map[string]bool{}
	for _, entity := range data.Entities {
		if entity.Closed {
			known[entity.Name] = map[string]bool{}
		}
	}
	for _, lookup := range data.Lookups {
		if values := known[lookup.Name]; values != nil {
			for _, entry := range lookup.Entries {
				values[nlu.FoldPhrase(entry)] = true
			}
		}
	}
	for _, example := range data.Examples {
		for _, span := range example.Spans {
			values := known[span.Entity]
			if values == nil {
				continue
			}
			if text := nlu.Slice(example.Text, span.Start, span.End); !values[nlu.FoldPhrase(text)] {
				values[nlu.FoldPhrase(text)] = true
				data.Lookups = append(data.Lookups, nlu.Lookup{Name: span.Entity, Entries: []string{text}, Annotated: 1, Source: example.Source})
			}
		}
	}
	data.Lookups = joinBy(data.Lookups, func(l nlu.Lookup) string { return l.Name }, func(first *nlu.Lookup, l nlu.Lookup) {
		first.Entries, first.Annotated = append(first.Entries, l.Entries...), first.Annotated+l.Annotated
	})
}

func isSnipsJSON(intents jsonValue) bool {
	for _, intent := range intents.fields() {
		return intent.get("utterances") != nil
	}
	return false
}

func (f *file) readSnipsJSON(t *jsonText, document jsonValue) {
	f.data.Language = languageTag(document.get("language").text())
	for name, intent := range document.get("intents").fields() {
		before := len(f.splits)
		for utterance := range intent.get("utterances").items() {
			if f.stopped() {
				return
			}
			f.readSnipsUtterance(t.line(utterance), name, utterance.get("data"))
		}
		if len(f.splits) == before {
			f.warn(t.line(intent), "intent %s has no examples", quote(name))
		}
	}
	for name, entity := range document.get("entities").fields() {
		e := snipsEntity{
			name:           name,
			line:           t.line(entity),
			ignoreSynonyms: entity.get("use_synonyms").text() == "false",
			closed:         entity.get("automatically_extensible").text() == "false",
		}
		for value := range entity.get("data").items() {
			e.values = append(e.values, append([]string{value.get("value").text()}, itemTexts(jsonItems(e.line, value.get("synonyms")))...))
		}
		f.addSnipsEntity(e)
	}
}

// readSnipsUtterance joins chunks, which carry their own spaces.
func (f *file) readSnipsUtterance(line int, intent string, chunks jsonValue) {
	if chunks.kind() != jx.Array {
		f.fail(line, `an utterance needs a "data" list of chunks such as {"text": "hello"}`)
		return
	}
	var out plainText
	for chunk := range chunks.items() {
		text, label := chunk.get("text"), nlu.Label{Entity: chunk.get("entity").text(), Role: chunk.get("slot_name").text()}
		switch {
		case text == nil, label.Entity == "" && label.Role != "", label.Entity != "" && blank(text.text()):
			f.fail(line, `a chunk needs "text", and a slot needs "entity" too: %s`, quote(string(chunk)))
			return
		case label.Entity == "":
			out.write(text.text())
		default:
			out.write(text.text(), nlu.Span{Label: label})
		}
	}
	f.add(line, out.example(intent), "")
}
