package yamlpos

import (
	"iter"
	"strings"

	"go.yaml.in/yaml/v3"
)

// Pairs yields the keys and values of a mapping, with those that "<<" merges in; of another node, none.
func Pairs(node *yaml.Node) iter.Seq2[*yaml.Node, *yaml.Node] {
	return func(yield func(key, value *yaml.Node) bool) {
		if node == nil || node.Kind != yaml.MappingNode {
			return
		}
		var merged []*yaml.Node
		for i := 0; i+1 < len(node.Content); i += 2 {
			if key, value := node.Content[i], node.Content[i+1]; key.Tag == "!!merge" {
				merged = append(append(merged, value), Elements(value)...)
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
			for key, value := range Pairs(source) {
				if !taken[key.Value] && !yield(key, value) {
					return
				}
				taken[key.Value] = true
			}
		}
	}
}

// KeyName is a key as it is matched: people type "Intent" and "NLU" too.
func KeyName(key *yaml.Node) string { return strings.ToLower(key.Value) }

// Child returns the value of a key, or nil.
func Child(node *yaml.Node, name string) *yaml.Node {
	for key, value := range Pairs(node) {
		if KeyName(key) == name {
			return value
		}
	}
	return nil
}

// Elements returns the items of a sequence; of another node, none.
func Elements(node *yaml.Node) []*yaml.Node {
	if node == nil || node.Kind != yaml.SequenceNode {
		return nil
	}
	return node.Content
}

// Scalar returns a scalar's trimmed text, or "".
func Scalar(node *yaml.Node) string {
	if node == nil || node.Kind != yaml.ScalarNode {
		return ""
	}
	return strings.TrimSpace(node.Value)
}

// IsEmpty is true of a missing node, and of a scalar with no text. The word null is text here.
func IsEmpty(node *yaml.Node) bool {
	return node == nil || node.Kind == yaml.ScalarNode && node.Value == ""
}

// IsNull is true of what YAML takes for no value: nothing, ~ or null.
func IsNull(node *yaml.Node) bool { return node.Kind == yaml.ScalarNode && node.Tag == "!!null" }
