package formats

import (
	"encoding/json"
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"
	"golang.org/x/text/language"

	"github.com/nluhost/nluhost/framework/internal/dataset/diag"
	"github.com/nluhost/nluhost/framework/internal/yamlpos"
	"github.com/nluhost/nluhost/framework/nlu"
)

// readRasaYAML reads a document of training data, a domain or a config: one file may be all three.
func readRasaYAML(f *File, root *yaml.Node) {
	for key, value := range yamlpos.Pairs(root) {
		switch yamlpos.KeyName(key) {
		case "nlu":
			readNLU(f, value)
		case "intents":
			f.Data.Intents = append(f.Data.Intents, declaredNames(value)...)
		case "entities":
			declare(f, declaredNames(value))
		case "responses":
			readResponses(f, value)
		case "language":
			f.Data.Language = languageTag(yamlpos.Scalar(value))
		case "pipeline":
			readPipeline(f, value)
		case "importers":
			readImporters(f, value)
		case "imports":
			for _, path := range yamlpos.Elements(value) {
				f.Rasa.Imports = append(f.Rasa.Imports, Import{yamlpos.Scalar(path), path.Line})
			}
		default:
			if items := yamlpos.Elements(value); len(items) > 0 && yamlpos.Child(items[0], "intent") != nil &&
				yamlpos.Child(items[0], "examples") != nil {
				f.Fail(key.Line, `examples stand under %s, where they would be ignored; the key must be "nlu"`,
					diag.Quote(key.Value))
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

func readNLU(f *File, list *yaml.Node) {
	if list.Kind != yaml.SequenceNode && !yamlpos.IsEmpty(list) {
		f.Fail(list.Line, `"nlu" must be a list; start each block with a hyphen, as in "- intent: greet"`)
	}
	for _, node := range yamlpos.Elements(list) {
		if b, ok := yamlBlock(f, node); ok {
			addBlock(f, b)
		}
	}
}

func yamlBlock(f *File, node *yaml.Node) (block, bool) {
	b := block{line: node.Line}
	faults, empty := len(f.Fatal), yamlpos.Child(node, "examples") == nil
	for key, value := range yamlpos.Pairs(node) {
		switch name := yamlpos.KeyName(key); {
		case isBlockKind(name) && b.kind != "":
			f.Fail(key.Line, `a second name in one block; start a new block with "- %s:"`, name)
		case isBlockKind(name):
			b.kind, b.name = name, yamlpos.Scalar(value)
			b.nameless = name == "intent" && value.Style == yaml.DoubleQuotedStyle
		case name == "examples":
			b.items = append(b.items, yamlItems(f, value)...)
		case name != "metadata" && empty:
			f.Fail(key.Line, `unknown key %s; a block has "intent", "synonym", "regex" or "lookup", and "examples"`,
				diag.Quote(key.Value))
		case name != "metadata":
			f.Warn(key.Line, "ignored the unknown key %s", diag.Quote(key.Value))
		}
	}
	if b.kind == "" && len(f.Fatal) == faults && !yamlpos.IsEmpty(node) {
		f.Fail(node.Line, `expected "- intent: NAME" (or synonym, regex, lookup); examples are indented under "examples: |"`)
	}
	return b, len(f.Fatal) == faults && b.kind != ""
}

// yamlItems reads the value of "examples": one string of lines, or a list.
func yamlItems(f *File, node *yaml.Node) []item {
	const useBar = `write "examples: |", and under it an example a line, each after "- "`
	var items []item
	switch {
	case node.Kind == yaml.MappingNode, node.Style == yaml.FoldedStyle, node.Style == 0 && yamlpos.Scalar(node) != "":
		f.Fail(node.Line, "these examples would be misread; %s", useBar)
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
				f.Fail(node.Line+n,
					"this block is indented so far that it would be read as examples of the one above; line it up with that one")
			} else if line != "" && line[0] != '#' {
				f.Warn(node.Line+n, `skipped %s: an example starts with "- "`, diag.Quote(line))
			}
		}
	}
	for _, element := range yamlpos.Elements(node) {
		if text := yamlpos.Child(element, "text"); text != nil && text.Kind == yaml.ScalarNode {
			items = append(items, item{yamlpos.Scalar(text), element.Line})
		} else if isWholeText(element) {
			items = append(items, item{yamlpos.Scalar(element), element.Line})
		} else {
			f.Fail(element.Line, `YAML does not read this line as text, because the "|" is missing; %s`, useBar)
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

func declare(f *File, entities []string) {
	for _, name := range entities {
		f.Data.Entities = append(f.Data.Entities, nlu.Entity{Name: name})
	}
}

// readPipeline declares the entities that a config asks Duckling for, and keeps its locale and zone.
func readPipeline(f *File, pipeline *yaml.Node) {
	for _, component := range yamlpos.Elements(pipeline) {
		if !strings.Contains(yamlpos.Scalar(yamlpos.Child(component, "name")), "Duckling") {
			continue
		}
		dimensions := declaredNames(yamlpos.Child(component, "dimensions"))
		if len(dimensions) == 0 {
			dimensions = ducklingDimensions
		}
		for _, name := range dimensions {
			if !slices.Contains(ducklingDimensions, name) {
				f.Warn(component.Line, "Duckling has no dimension %s; it has %s", diag.Quote(name),
					strings.Join(ducklingDimensions, ", "))
			}
		}
		declare(f, dimensions)
		locale := yamlpos.Scalar(yamlpos.Child(component, "locale"))
		f.Data.Locale, f.Data.Zone = languageTag(locale), yamlpos.Scalar(yamlpos.Child(component, "timezone"))
		if locale != "" && f.Data.Locale == "" {
			f.Warn(component.Line, "Duckling's locale %s is ignored; write one such as en_GB", diag.Quote(locale))
		}
	}
}

var ducklingDimensions = []string{
	"time", "number", "ordinal", "amount-of-money", "duration", "email", "url", "phone-number",
	"temperature", "distance", "volume", "quantity", "credit-card-number",
}

// readResponses keeps the replies of retrieval intents: "utter_faq/hours" answers "faq/hours".
func readResponses(f *File, responses *yaml.Node) {
	for key, value := range yamlpos.Pairs(responses) {
		label := strings.TrimPrefix(key.Value, "utter_")
		if !strings.Contains(label, "/") {
			continue
		}
		notReply := func(reply *yaml.Node) bool { return reply.Kind != yaml.MappingNode }
		encoded, err := json.Marshal(jsonOf(value))
		isList := value.Kind == yaml.SequenceNode || value.Tag == "!!null"
		if err != nil || !isList || slices.ContainsFunc(value.Content, notReply) {
			f.Fail(key.Line, `response %s must be a list of replies such as "- text: Hello"`, diag.Quote(key.Value))
			continue
		}
		if f.Data.Responses == nil {
			f.Data.Responses = map[string]json.RawMessage{}
		}
		f.Data.Responses[label] = encoded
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
