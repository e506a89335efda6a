package dataset

import (
	"context"
	"errors"
	"io"
	"iter"
	"slices"
	"strings"
	"unicode/utf8"

	"go.yaml.in/yaml/v3"
)

// maxAliased is how many bytes a YAML file's aliases may add to it when they are expanded.
const maxAliased = 16 << 20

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

// readYAML reads Rasa's and Snips's YAML. Scalars are taken as their source text, so that `no` and
// `007` stay names.
func (f *file) readYAML(text string) {
	f.rasa.noteRasaYAML(text)
	escapes := hasEscapes(text) && utf8.RuneCountInString(text) == len(text)
	text = ParsableYAML(text)
	budget := aliasBudget{left: maxAliased, sizes: map[*yaml.Node]int{}}
	for decoder := f.yamlDecoder(text); !f.stopped(); {
		var document yaml.Node
		if err := decoder.Decode(&document); errors.Is(err, io.EOF) {
			break
		} else if err != nil {
			f.yamlError(text, err)
			return
		}
		if escapes && !slices.ContainsFunc(document.Content, isSnipsDocument) {
			expandEscapes(&document) // before aliases are expanded, so that no scalar is met twice
		}
		if budget.expand(&document); budget.left < 0 {
			f.fail(budget.line, "the aliases contain themselves, or expand to more than the limit of %d MiB; write the text out", maxAliased>>20)
			return
		}
		for _, root := range document.Content {
			switch {
			case isSnipsDocument(root):
				f.readSnipsDocument(root)
			case root.Kind == yaml.MappingNode:
				f.readRasaYAML(root)
			case slices.ContainsFunc(root.Content, func(n *yaml.Node) bool { return child(n, "examples") != nil }):
				f.readNLU(root)
			case !isNull(root):
				f.foreign(root.Line, `expected Rasa's "nlu:" list, or Snips's "type: intent" documents`)
			}
		}
	}
}

func (f *file) yamlDecoder(text string) *yaml.Decoder {
	return yaml.NewDecoder(cancellable{f.ctx, strings.NewReader(text)})
}

// cancellable is a reader that fails once its context ends, which stops a library in mid-file.
type cancellable struct {
	ctx    context.Context
	reader io.Reader
}

func (c cancellable) Read(p []byte) (int, error) {
	if err := c.ctx.Err(); err != nil {
		return 0, err
	}
	return c.reader.Read(p)
}

// aliasBudget bounds what aliases add. The library does so only when it decodes into Go values.
type aliasBudget struct {
	left, line int
	sizes      map[*yaml.Node]int
}

// expand puts each alias's target in its place, and returns about how many bytes the node stands for.
func (b *aliasBudget) expand(node *yaml.Node) int {
	size := len(node.Value) + 8
	for i, c := range node.Content {
		if b.left < 0 {
			break
		}
		if c.Kind != yaml.AliasNode {
			size += b.expand(c)
			continue
		}
		added, finished := b.sizes[c.Alias]
		if !finished {
			added = maxAliased + 1
		}
		b.left, b.line, size = b.left-added, c.Line, size+added
		node.Content[i] = c.Alias
	}
	if node.Anchor != "" {
		b.sizes[node] = size
	}
	return size
}

// pairs yields the keys and values of a mapping, with those that "<<" merges in; of another node, none.
func pairs(node *yaml.Node) iter.Seq2[*yaml.Node, *yaml.Node] {
	return func(yield func(key, value *yaml.Node) bool) {
		if node == nil || node.Kind != yaml.MappingNode {
			return
		}
		var merged []*yaml.Node
		for i := 0; i+1 < len(node.Content); i += 2 {
			if key, value := node.Content[i], node.Content[i+1]; key.Tag == "!!merge" {
				merged = append(append(merged, value), elements(value)...)
			} else if !yield(key, value) {
				return
			}
		}
		if merged == nil {
			return
		}
		taken := map[string]bool{}
		for i := 0; i < len(node.Content); i += 2 {
			taken[node.Content[i].Value] = true
		}
		for _, source := range merged {
			for key, value := range pairs(source) {
				if !taken[key.Value] && !yield(key, value) {
					return
				}
				taken[key.Value] = true
			}
		}
	}
}

// keyName is a key as it is matched: people type "Intent" and "NLU" too.
func keyName(key *yaml.Node) string { return strings.ToLower(key.Value) }

// child returns the value of a key, or nil.
func child(node *yaml.Node, name string) *yaml.Node {
	for key, value := range pairs(node) {
		if keyName(key) == name {
			return value
		}
	}
	return nil
}

// elements returns the items of a sequence; of another node, none.
func elements(node *yaml.Node) []*yaml.Node {
	if node == nil || node.Kind != yaml.SequenceNode {
		return nil
	}
	return node.Content
}

// scalar returns a scalar's trimmed text, or "".
func scalar(node *yaml.Node) string {
	if node == nil || node.Kind != yaml.ScalarNode {
		return ""
	}
	return strings.TrimSpace(node.Value)
}

func isNull(node *yaml.Node) bool {
	return node == nil || node.Kind == yaml.ScalarNode && node.Value == ""
}
