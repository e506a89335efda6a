package dataset

import (
	"cmp"
	"errors"
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/nluhost/nluhost/framework/internal/yamlpos"
	"github.com/nluhost/nluhost/framework/nlu"
)

// snipsUtterance waits until every file is read, since a bare "[slot]" takes its text from an
// entity that may be declared in another.
type snipsUtterance struct {
	line   int
	intent string
	chunks []snipsChunk
}

// snipsChunk is plain text if it has no role. A slot with no text is to be filled.
type snipsChunk struct {
	nlu.Label
	text string
}

func isSnipsDocument(root *yaml.Node) bool {
	kind := strings.ToLower(yamlpos.Scalar(yamlpos.Child(root, "type")))
	return kind == "intent" || kind == "entity" ||
		yamlpos.Child(root, "name") != nil && (yamlpos.Child(root, "utterances") != nil || yamlpos.Child(root, "values") != nil)
}

func (f *file) readSnipsDocument(root *yaml.Node) {
	name := yamlpos.Scalar(yamlpos.Child(root, "name"))
	seen := map[string]bool{}
	for key := range yamlpos.Pairs(root) {
		if seen[yamlpos.KeyName(key)] {
			f.fail(key.Line, `%s stands twice; put a line of "---" before each intent and entity`, quote(key.Value))
			return
		}
		seen[yamlpos.KeyName(key)] = true
	}
	switch {
	case name == "":
		f.fail(root.Line, `an intent or an entity needs a "name"`)
	case seen["utterances"] || strings.EqualFold(yamlpos.Scalar(yamlpos.Child(root, "type")), "intent"):
		f.readSnipsIntent(name, root)
	default:
		e := snipsEntity{
			name:           name,
			line:           root.Line,
			ignoreSynonyms: f.isOff(yamlpos.Child(root, "use_synonyms")),
			closed:         f.isOff(yamlpos.Child(root, "automatically_extensible")),
		}
		for _, value := range f.snipsList(root, "values") {
			var texts []string
			for _, text := range append([]*yaml.Node{value}, yamlpos.Elements(value)...) {
				if text.Kind == yaml.MappingNode {
					f.fail(text.Line, "YAML does not read this value as text; put it in quotes")
				} else if s := yamlpos.Scalar(text); s != "" {
					texts = append(texts, s)
				}
			}
			e.values = append(e.values, texts)
		}
		f.addSnipsEntity(e)
	}
}

func (f *file) snipsList(root *yaml.Node, key string) []*yaml.Node {
	list := yamlpos.Child(root, key)
	if !yamlpos.IsEmpty(list) && list.Kind != yaml.SequenceNode {
		f.fail(list.Line, `%q must be a list: an item a line, each after "- "`, key)
	}
	return yamlpos.Elements(list)
}

// isOff reads an option that is on unless it is set.
func (f *file) isOff(node *yaml.Node) bool {
	on := true
	if !yamlpos.IsEmpty(node) && node.Decode(&on) != nil {
		f.fail(node.Line, "expected true or false, not %s", quote(node.Value))
	}
	return !on
}

func (f *file) readSnipsIntent(name string, root *yaml.Node) {
	entities := map[string]string{}
	for _, slot := range f.snipsList(root, "slots") {
		entities[yamlpos.Scalar(yamlpos.Child(slot, "name"))] = yamlpos.Scalar(yamlpos.Child(slot, "entity"))
	}
	first := len(f.pending)
	list := f.snipsList(root, "utterances")
	if len(list) == 0 {
		f.warn(root.Line, "intent %s has no examples", quote(name))
	}
	for _, node := range list {
		if !isWholeText(node) {
			f.fail(node.Line, "YAML does not read this line as one text; put the utterance in quotes")
			continue
		}
		chunks, err := parseSnipsMarkup(yamlpos.Scalar(node))
		if err != nil {
			f.fail(node.Line, "broken markup in %s: %v; write [slot](text) or [slot:entity](text)", quote(yamlpos.Scalar(node)), err)
			continue
		}
		for _, chunk := range chunks {
			entities[chunk.Role] = cmp.Or(entities[chunk.Role], chunk.Entity)
		}
		f.pending = append(f.pending, snipsUtterance{node.Line, name, chunks})
	}
	for _, utterance := range f.pending[first:] {
		for i := range utterance.chunks {
			chunk := &utterance.chunks[i]
			chunk.Entity = cmp.Or(chunk.Entity, entities[chunk.Role], chunk.Role)
		}
	}
}

// parseSnipsMarkup reads "[slot:entity](text)", in which the entity and the text are optional.
func parseSnipsMarkup(s string) ([]snipsChunk, error) {
	var chunks []snipsChunk
	for {
		before, rest, opened := strings.Cut(s, "[")
		if strings.Contains(before, "](") {
			return nil, errors.New(`a "[" is missing`)
		}
		if chunks = append(chunks, snipsChunk{text: before}); !opened {
			return chunks, nil
		}
		label, rest, closed := strings.Cut(rest, "]")
		if !closed || strings.Contains(label, "[") {
			return nil, errors.New(`a "[" is never closed`)
		}
		slot, entity, _ := strings.Cut(label, ":")
		chunk := snipsChunk{Label: nlu.Label{Entity: strings.TrimSpace(entity), Role: strings.TrimSpace(slot)}}
		if chunk.Role == "" {
			return nil, errors.New("a slot has no name")
		}
		if inside, ok := strings.CutPrefix(rest, "("); ok {
			if chunk.text, rest, closed = strings.Cut(inside, ")"); !closed || blank(chunk.text) || strings.Contains(chunk.text, "](") {
				return nil, errors.New(`a "(" is empty or never closed`)
			}
		}
		chunks, s = append(chunks, chunk), rest
	}
}

// fillSnips turns the files' waiting utterances into examples. A bare slot takes its entity's
// values in turn.
func fillSnips(files []*file) {
	var values map[string][]string
	turns := map[string]int{}
	for _, f := range files {
		if values == nil && len(f.pending) > 0 {
			values = snipsValues(files)
		}
		own := f.annotatedTexts()
		for _, utterance := range f.pending {
			var out plainText
			for _, chunk := range utterance.chunks {
				choices := values[chunk.Entity]
				if len(choices) == 0 { // Held-out files lend their texts only to themselves.
					choices = own[chunk.Entity]
				}
				switch {
				case chunk.Role == "":
					out.write(chunk.text)
				case chunk.text != "":
					out.write(chunk.text, nlu.Span{Label: chunk.Label})
				case len(choices) > 0:
					out.write(choices[turns[chunk.Entity]%len(choices)], nlu.Span{Label: chunk.Label})
					turns[chunk.Entity]++
				default:
					f.fail(utterance.line, "entity %s has no values to fill [%s] with; write [%[2]s](text), or list its values", quote(chunk.Entity), chunk.Role)
				}
			}
			f.add(utterance.line, out.example(utterance.intent), "")
		}
		f.pending = nil
	}
}

// snipsValues lists what may fill each entity: stock phrases for a builtin, its declared values, and
// the texts that training utterances give it.
func snipsValues(files []*file) map[string][]string {
	values := map[string][]string{}
	for name, phrases := range map[string]string{
		"amountOfMoney": "$20,fifteen euros,7.50 dollars",
		"date":          "tomorrow,next Friday,June 3rd",
		"datePeriod":    "next week,this weekend,in March",
		"datetime":      "tomorrow at 9 am,tonight,next Monday,in two hours",
		"duration":      "ten minutes,2 hours,three days",
		"number":        "two,15,forty five",
		"ordinal":       "first,3rd,twelfth",
		"percentage":    "20%,fifty percent",
		"temperature":   "21 degrees,70°F,five degrees celsius",
		"time":          "8 pm,noon,7:45",
		"timePeriod":    "this evening,from 2 to 4 pm",
		"city":          "Lisbon,San Diego,Nairobi",
		"country":       "Norway,South Africa,Peru",
		"region":        "Bavaria,New South Wales,Texas",
	} {
		values["snips/"+name] = strings.Split(phrases, ",")
	}
	training := slices.DeleteFunc(slices.Clone(files), func(f *file) bool { return cmp.Or(f.named.split, Train) != Train })
	for _, f := range training {
		for _, lookup := range f.data.Lookups {
			if f.fillers[lookup.Name] == nil {
				values[lookup.Name] = append(values[lookup.Name], lookup.Entries...)
			}
		}
		for name, listed := range f.fillers {
			values[name] = append(values[name], listed...)
		}
	}
	known := map[[2]string]bool{}
	for name, texts := range values {
		for _, text := range texts {
			known[[2]string{name, text}] = true
		}
	}
	for _, f := range training {
		for name, texts := range f.annotatedTexts() {
			for _, text := range texts {
				if key := [2]string{name, text}; !known[key] {
					known[key], values[name] = true, append(values[name], text)
				}
			}
		}
	}
	return values
}

// annotatedTexts lists, by entity, the texts that the file's waiting utterances give their slots.
func (f *file) annotatedTexts() map[string][]string {
	texts := map[string][]string{}
	for _, utterance := range f.pending {
		for _, chunk := range utterance.chunks {
			if chunk.Role != "" && chunk.text != "" {
				texts[chunk.Entity] = append(texts[chunk.Entity], chunk.text)
			}
		}
	}
	return texts
}
