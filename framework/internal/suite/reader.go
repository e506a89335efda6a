package suite

import (
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/nluhost/nluhost/framework/internal/dataset"
	"github.com/nluhost/nluhost/framework/internal/suggest"
	"github.com/nluhost/nluhost/framework/nlu"
)

// mostMistakes keeps the message for a wholly broken file short.
const mostMistakes = 50

// reader reads YAML strictly, since a key that was passed over would be a check that never runs.
type reader struct {
	file     string
	mistakes []dataset.Problem
}

func (r *reader) at(node *yaml.Node) nlu.Source { return nlu.Source{File: r.file, Line: node.Line} }

func (r *reader) fail(node *yaml.Node, format string, args ...any) {
	if len(r.mistakes) < mostMistakes {
		r.mistakes = append(r.mistakes, dataset.Problem{File: r.file, Line: node.Line, Message: fmt.Sprintf(format, args...)})
	}
}

func follow(node *yaml.Node) *yaml.Node {
	if node.Kind == yaml.AliasNode {
		return node.Alias
	}
	return node
}

func isNull(node *yaml.Node) bool { return node.Kind == yaml.ScalarNode && node.Tag == "!!null" }

// oneOrMore returns the items of a list, or else the node itself.
func oneOrMore(node *yaml.Node) []*yaml.Node {
	if node.Kind != yaml.SequenceNode || len(node.Content) == 0 {
		return []*yaml.Node{node}
	}
	items := make([]*yaml.Node, len(node.Content))
	for i, item := range node.Content {
		items[i] = follow(item)
	}
	return items
}

// entries visits the keys and values of a map.
func (r *reader) entries(node *yaml.Node, what string, visit func(key, value *yaml.Node)) {
	if node.Kind != yaml.MappingNode {
		r.fail(node, `%s must be a map, with a "key: value" on each line`, what)
		return
	}
	lines := map[string]int{}
	for pair := range slices.Chunk(node.Content, 2) {
		key := follow(pair[0])
		if line, again := lines[key.Value]; again {
			r.fail(key, "%q is already given on line %d", key.Value, line)
			continue
		}
		lines[key.Value] = key.Line
		visit(key, pair[1])
	}
}

// fields says how to read each key that a map may have.
type fields map[string]func(value *yaml.Node)

func (r *reader) fields(node *yaml.Node, what string, known fields) {
	r.entries(node, what, func(key, value *yaml.Node) {
		if read := known[key.Value]; read != nil {
			read(follow(value))
		} else {
			r.fail(key, "%s has no key %q; %s", what, key.Value, suggest.Hint(key.Value, slices.Collect(maps.Keys(known))))
		}
	})
}

// text returns a scalar as it was written, so that `no` and `007` stay names.
func (r *reader) text(node *yaml.Node, what string) string {
	switch {
	case node.Kind != yaml.ScalarNode:
		r.fail(node, "%s must be text; put it in quotes", what)
	case strings.TrimSpace(node.Value) == "":
		r.fail(node, "%s is empty", what)
	}
	return strings.TrimSpace(node.Value)
}

func (r *reader) share(node *yaml.Node, what string) float64 {
	value, err := strconv.ParseFloat(node.Value, 64)
	if inRange := value >= 0 && value <= 1; err != nil || !inRange {
		r.fail(node, "%s must be a number from 0 to 1; write 90%% as 0.9", what)
	}
	return value
}
