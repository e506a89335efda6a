package dataset

import (
	"encoding/json"
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"
	"golang.org/x/text/language"

	"github.com/nluhost/nluhost/framework/internal/yamlpos"
	"github.com/nluhost/nluhost/framework/nlu"
)

// readRasaYAML reads a document of training data, a domain or a config: one file may be all three.
func (f *file) readRasaYAML(root *yaml.Node) {
	for key, value := range yamlpos.Pairs(root) {
		switch yamlpos.KeyName(key) {
		case "nlu":
			f.readNLU(value)
		case "intents":
			f.data.Intents = append(f.data.Intents, declaredNames(value)...)
		case "entities":
			f.declare(declaredNames(value))
		case "responses":
			f.readResponses(value)
		case "language":
			f.data.Language = languageTag(yamlpos.Scalar(value))
		case "pipeline":
			f.readPipeline(value)
		case "importers":
			f.readImporters(value)
		case "imports":
			for _, path := range yamlpos.Elements(value) {
				f.rasa.imports = append(f.rasa.imports, item{yamlpos.Scalar(path), path.Line})
			}
		default:
			if items := yamlpos.Elements(value); len(items) > 0 && yamlpos.Child(items[0], "intent") != nil && yamlpos.Child(items[0], "examples") != nil {
				f.fail(key.Line, `examples stand under %s, where they would be ignored; the key must be "nlu"`, quote(key.Value))
			}
		}
	}
}

// languageTag turns a locale such as "en_GB" into a BCP 47 tag, and anything else into "".
func languageTag(locale string) string {
	if locale == "" {
		return ""
	}
	tag, err := language.Raw.Parse(strings.TrimSpace(locale))
	if err != nil {
		return ""
	}
	return tag.String()
}

func (f *file) readNLU(list *yaml.Node) {
	if list.Kind != yaml.SequenceNode && !yamlpos.IsEmpty(list) {
		f.fail(list.Line, `"nlu" must be a list; start each block with a hyphen, as in "- intent: greet"`)
	}
	for _, node := range yamlpos.Elements(list) {
		if b, ok := f.yamlBlock(node); ok {
			f.addBlock(b)
		}
	}
}

func (f *file) yamlBlock(node *yaml.Node) (block, bool) {
	b := block{line: node.Line}
	faults, empty := len(f.fatal), yamlpos.Child(node, "examples") == nil
	for key, value := range yamlpos.Pairs(node) {
		switch name := yamlpos.KeyName(key); {
		case isBlockKind(name) && b.kind != "":
			f.fail(key.Line, `a second name in one block; start a new block with "- %s:"`, name)
		case isBlockKind(name):
			b.kind, b.name = name, yamlpos.Scalar(value)
			b.nameless = name == "intent" && value.Style == yaml.DoubleQuotedStyle
		case name == "examples":
			b.items = append(b.items, f.yamlItems(value)...)
		case name != "metadata" && empty:
			f.fail(key.Line, `unknown key %s; a block has "intent", "synonym", "regex" or "lookup", and "examples"`, quote(key.Value))
		case name != "metadata":
			f.warn(key.Line, "ignored the unknown key %s", quote(key.Value))
		}
	}
	if b.kind == "" && len(f.fatal) == faults && !yamlpos.IsEmpty(node) {
		f.fail(node.Line, `expected "- intent: NAME" (or synonym, regex, lookup); examples are indented under "examples: |"`)
	}
	return b, len(f.fatal) == faults && b.kind != ""
}

// yamlItems reads the value of "examples": one string of lines, or a list.
func (f *file) yamlItems(node *yaml.Node) []item {
	const useBar = `write "examples: |", and under it an example a line, each after "- "`
	var items []item
	switch {
	case node.Kind == yaml.MappingNode, node.Style == yaml.FoldedStyle, node.Style == 0 && yamlpos.Scalar(node) != "":
		f.fail(node.Line, "these examples would be misread; %s", useBar)
	case node.Kind == yaml.ScalarNode:
		items = make([]item, 0, strings.Count(node.Value, "\n"))
		for n, line := range numbered(node.Value) {
			if node.Style != yaml.LiteralStyle {
				n = 0
			}
			line = strings.TrimSpace(line)
			if text, ok := strings.CutPrefix(line, "-"); ok {
				items = append(items, item{strings.TrimSpace(text), node.Line + n})
			} else if strings.HasPrefix(line, "examples:") {
				f.fail(node.Line+n, "this block is indented so far that it would be read as examples of the one above; line it up with that one")
			} else if line != "" && line[0] != '#' {
				f.warn(node.Line+n, `skipped %s: an example starts with "- "`, quote(line))
			}
		}
	}
	for _, element := range yamlpos.Elements(node) {
		if text := yamlpos.Child(element, "text"); text != nil && text.Kind == yaml.ScalarNode {
			items = append(items, item{yamlpos.Scalar(text), element.Line})
		} else if isWholeText(element) {
			items = append(items, item{yamlpos.Scalar(element), element.Line})
		} else {
			f.fail(element.Line, `YAML does not read this line as text, because the "|" is missing; %s`, useBar)
		}
	}
	return items
}

// isWholeText is false of a list's item that YAML took for structure, or took a comment or tag from.
func isWholeText(node *yaml.Node) bool {
	return node.Kind == yaml.ScalarNode && node.Style&yaml.TaggedStyle == 0 && node.Anchor == "" &&
		(node.Style != 0 || node.LineComment == "")
}

// declaredNames reads a domain's list, whose items are names or maps with one key.
func declaredNames(list *yaml.Node) []string {
	var names []string
	for _, node := range yamlpos.Elements(list) {
		if node.Kind == yaml.MappingNode && len(node.Content) > 0 {
			node = node.Content[0]
		}
		if name := yamlpos.Scalar(node); name != "" {
			names = append(names, name)
		}
	}
	return names
}

func (f *file) declare(entities []string) {
	for _, name := range entities {
		f.data.Entities = append(f.data.Entities, nlu.Entity{Name: name})
	}
}

// readPipeline declares the entities that a config asks Duckling for.
func (f *file) readPipeline(pipeline *yaml.Node) {
	for _, component := range yamlpos.Elements(pipeline) {
		if !strings.Contains(yamlpos.Scalar(yamlpos.Child(component, "name")), "Duckling") {
			continue
		}
		dimensions := declaredNames(yamlpos.Child(component, "dimensions"))
		if len(dimensions) == 0 {
			dimensions = []string{"time", "number", "ordinal", "amount-of-money", "duration", "email", "url", "phone-number"}
		}
		f.declare(dimensions)
	}
}

// readResponses keeps the replies of retrieval intents: "utter_faq/hours" answers "faq/hours".
func (f *file) readResponses(responses *yaml.Node) {
	for key, value := range yamlpos.Pairs(responses) {
		label := strings.TrimPrefix(key.Value, "utter_")
		if !strings.Contains(label, "/") {
			continue
		}
		notReply := func(reply *yaml.Node) bool { return reply.Kind != yaml.MappingNode }
		encoded, err := json.Marshal(jsonOf(value))
		isList := value.Kind == yaml.SequenceNode || value.Tag == "!!null"
		if err != nil || !isList || slices.ContainsFunc(value.Content, notReply) {
			f.fail(key.Line, `response %s must be a list of replies such as "- text: Hello"`, quote(key.Value))
			continue
		}
		if f.data.Responses == nil {
			f.data.Responses = map[string]json.RawMessage{}
		}
		f.data.Responses[label] = encoded
	}
}

// jsonOf gives a node as JSON can hold it: keys, dates and infinities become their text.
func jsonOf(node *yaml.Node) any {
	switch node.Kind {
	case yaml.MappingNode:
		members := map[string]any{}
		for key, value := range yamlpos.Pairs(node) {
			members[key.Value] = jsonOf(value)
		}
		return members
	case yaml.SequenceNode:
		items := make([]any, len(node.Content))
		for i, element := range node.Content {
			items[i] = jsonOf(element)
		}
		return items
	}
	var value any
	if node.Tag == "!!str" || node.Tag == "!!timestamp" || node.Decode(&value) != nil {
		return node.Value
	}
	if _, err := json.Marshal(value); err != nil {
		return node.Value
	}
	return value
}
