package suite

import (
	"maps"
	"slices"
	"strconv"
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/nluhost/nluhost/framework/internal/yamlpos"
)

// reader reads YAML strictly, since a key that was passed over would be a check that never runs.
type reader struct{ yamlpos.Strict }

// oneOrMore returns the items of a list, or else the node itself.
func oneOrMore(node *yaml.Node) []*yaml.Node {
	if node.Kind != yaml.SequenceNode || len(node.Content) == 0 {
		return []*yaml.Node{node}
	}
	return node.Content
}

// fields says how to read each key that a map may have.
type fields map[string]func(value *yaml.Node)

func (r *reader) fields(node *yaml.Node, what string, known fields) {
	for name, value := range r.Fields(node, what, slices.Sorted(maps.Keys(known))...) {
		known[name](value)
	}
}

// text returns a scalar as it was written, so that `no` and `007` stay names.
func (r *reader) text(node *yaml.Node, what string) string {
	switch {
	case node.Kind != yaml.ScalarNode:
		r.Fail(node, "%s must be text; put it in quotes", what)
	case strings.TrimSpace(node.Value) == "":
		r.Fail(node, "%s is empty", what)
	}
	return strings.TrimSpace(node.Value)
}

func (r *reader) share(node *yaml.Node, what string) float64 {
	value, err := strconv.ParseFloat(node.Value, 64)
	if inRange := value >= 0 && value <= 1; err != nil || !inRange {
		r.Fail(node, "%s must be a number from 0 to 1; write 90%% as 0.9", what)
	}
	return value
}
