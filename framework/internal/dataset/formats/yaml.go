package formats

import (
	"slices"
	"strings"
	"unicode/utf8"

	"go.yaml.in/yaml/v3"

	"github.com/nluhost/nluhost/framework/internal/yamlpos"
)

// yamlReader reads the YAML of Rasa and Snips.
type yamlReader struct{}

func (yamlReader) matches(in input, by clue) bool {
	if by == byLikeness && in.raw { // In a long log, any line may turn up.
		return looksYAML(strings.Join(opening(in.text), "\n"))
	}
	return by == byName && in.hasExtension(".yml", ".yaml") || by == byLikeness && looksYAML(in.text)
}

func (yamlReader) read(f *File, in input) { readYAML(f, in.text) }

// looksYAML searches the whole text, since a config and a domain may come before the examples.
func looksYAML(text string) bool {
	for line := range strings.Lines(text) {
		key, value, ok := strings.Cut(line, ":")
		value = strings.TrimSpace(value)
		opensList := value == "" || value[0] == '#' || value[0] == '['
		if ok && (key == "nlu" || key == "pipeline" || key == "intents") && opensList ||
			key == "type" && (value == "intent" || value == "entity") || ok && key == "- intent" {
			return true
		}
	}
	return false
}

// readYAML reads the documents of Rasa and of Snips, which one file may mix.
func readYAML(f *File, text string) {
	f.Rasa.noteRasaYAML(text)
	parser := yamlpos.Parser{
		Advice: "check that this line and the one above are indented like their neighbours, " +
			"and that a space follows each key's colon",
		Explain:   explainBareList,
		NodeBytes: 8, // Little but the text is kept.
	}
	if hasEscapes(text) && utf8.RuneCountInString(text) == len(text) {
		parser.Rewrite = func(root *yaml.Node) {
			if !isSnipsDocument(root) {
				expandEscapes(root)
			}
		}
	}
	hasExamples := func(node *yaml.Node) bool { return yamlpos.Child(node, "examples") != nil }
	for document, err := range parser.Documents(f.ctx, text) {
		if err != nil {
			f.Fail(err.Line, "%s", err.Message)
			return
		}
		switch root := document.Content[0]; {
		case f.stopped():
			return
		case isSnipsDocument(root):
			readSnipsDocument(f, root)
		case root.Kind == yaml.MappingNode:
			readRasaYAML(f, root)
		case slices.ContainsFunc(root.Content, hasExamples):
			readNLU(f, root)
		case !yamlpos.IsEmpty(root):
			f.foreign(root.Line, `expected Rasa's "nlu:" list, or Snips's "type: intent" documents`)
		}
	}
}

func explainBareList(lines []string) string {
	if !inBareList(lines) || yamlpos.Valid(lines[len(lines)-1]) {
		return ""
	}
	return `this example is not valid YAML; in Rasa's format put "|" after "examples:", ` +
		`and in Snips's put the example in quotes`
}

// inBareList reports whether the last line is an item of examples that have no "|" before them.
func inBareList(lines []string) bool {
	for _, line := range slices.Backward(lines) {
		line = strings.TrimSpace(line)
		if line != "" && line[0] != '-' && line[0] != '#' {
			return line == "examples:" || line == "utterances:"
		}
	}
	return false
}
