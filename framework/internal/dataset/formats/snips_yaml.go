package formats

import (
	"cmp"
	"errors"
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/nluhost/nluhost/framework/internal/dataset/diag"
	"github.com/nluhost/nluhost/framework/internal/yamlpos"
	"github.com/nluhost/nluhost/framework/nlu"
)

// snipsUtterance waits until every file is read, since a bare "[slot]" takes its text from an
// entity that may be declared in another.
type snipsUtterance struct {
	line   int
	intent string
	chunks []chunk
}

func isSnipsDocument(root *yaml.Node) bool {
	kind := strings.ToLower(yamlpos.Scalar(yamlpos.Child(root, "type")))
	return kind == "intent" || kind == "entity" ||
		yamlpos.Child(root, "name") != nil &&
			(yamlpos.Child(root, "utterances") != nil || yamlpos.Child(root, "values") != nil)
}

func readSnipsDocument(f *File, root *yaml.Node) {
	name := yamlpos.Scalar(yamlpos.Child(root, "name"))
	seen := map[string]bool{}
	for key := range yamlpos.Pairs(root) {
		if seen[yamlpos.KeyName(key)] {
			f.Fail(key.Line, `%s stands twice; put a line of "---" before each intent and entity`, diag.Quote(key.Value))
			return
		}
		seen[yamlpos.KeyName(key)] = true
	}
	switch {
	case name == "":
		f.Fail(root.Line, `an intent or an entity needs a "name"`)
	case seen["utterances"] || strings.EqualFold(yamlpos.Scalar(yamlpos.Child(root, "type")), "intent"):
		readSnipsIntent(f, name, root)
	default:
		e := valueList{
			name:           name,
			line:           root.Line,
			ignoreSynonyms: isOff(f, yamlpos.Child(root, "use_synonyms")),
			closed:         isOff(f, yamlpos.Child(root, "automatically_extensible")),
		}
		for _, value := range snipsList(f, root, "values") {
			var texts []string
			for _, text := range append([]*yaml.Node{value}, yamlpos.Elements(value)...) {
				if text.Kind == yaml.MappingNode {
					f.Fail(text.Line, "YAML does not read this value as text; put it in quotes")
				} else if s := yamlpos.Scalar(text); s != "" {
					texts = append(texts, s)
				}
			}
			e.values = append(e.values, texts)
		}
		addValueList(f, e)
	}
}

func snipsList(f *File, root *yaml.Node, key string) []*yaml.Node {
	list := yamlpos.Child(root, key)
	if !yamlpos.IsEmpty(list) && list.Kind != yaml.SequenceNode {
		f.Fail(list.Line, `%q must be a list: an item a line, each after "- "`, key)
	}
	return yamlpos.Elements(list)
}

// isOff reads an option that is on unless it is set.
func isOff(f *File, node *yaml.Node) bool {
	on := true
	if !yamlpos.IsEmpty(node) && node.Decode(&on) != nil {
		f.Fail(node.Line, "expected true or false, not %s", diag.Quote(node.Value))
	}
	return !on
}

func readSnipsIntent(f *File, name string, root *yaml.Node) {
	entities := map[string]string{}
	for _, slot := range snipsList(f, root, "slots") {
		entities[yamlpos.Scalar(yamlpos.Child(slot, "name"))] = yamlpos.Scalar(yamlpos.Child(slot, "entity"))
	}
	first := len(f.pending)
	list := snipsList(f, root, "utterances")
	if len(list) == 0 {
		f.Warn(root.Line, "intent %s has no examples", diag.Quote(name))
	}
	for _, node := range list {
		if !isWholeText(node) {
			f.Fail(node.Line, "YAML does not read this line as one text; put the utterance in quotes")
			continue
		}
		chunks, err := parseSnipsMarkup(yamlpos.Scalar(node))
		if err != nil {
			f.Fail(node.Line, "broken markup in %s: %v; write [slot](text) or [slot:entity](text)",
				diag.Quote(yamlpos.Scalar(node)), err)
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
func parseSnipsMarkup(s string) ([]chunk, error) {
	var chunks []chunk
	for {
		before, rest, opened := strings.Cut(s, "[")
		if strings.Contains(before, "](") {
			return nil, errors.New(`a "[" is missing`)
		}
		chunks = append(chunks, chunk{text: before})
		if !opened {
			return chunks, nil
		}
		label, rest, closed := strings.Cut(rest, "]")
		if !closed || strings.Contains(label, "[") {
			return nil, errors.New(`a "[" is never closed`)
		}
		slot, entity, _ := strings.Cut(label, ":")
		c := chunk{Label: nlu.Label{Entity: strings.TrimSpace(entity), Role: strings.TrimSpace(slot)}}
		if c.Role == "" {
			return nil, errors.New("a slot has no name")
		}
		if inside, ok := strings.CutPrefix(rest, "("); ok {
			c.text, rest, closed = strings.Cut(inside, ")")
			if !closed || blank(c.text) || strings.Contains(c.text, "](") {
				return nil, errors.New(`a "(" is empty or never closed`)
			}
		}
		chunks, s = append(chunks, c), rest
	}
}
