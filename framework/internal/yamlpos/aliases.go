package yamlpos

import (
	"fmt"

	"go.yaml.in/yaml/v3"
)

const (
	// maxAliased is how many bytes a file's aliases may add to it when they are expanded.
	maxAliased = 16 << 20
	// valueBytes is about what a Go value made of a node takes, beyond its text.
	valueBytes = 64
)

// aliasBudget bounds what the aliases of one file add. The library does so only when it decodes into Go
// values, and then by their number and not their size.
type aliasBudget struct {
	nodeBytes   int
	added, line int
	sizes       map[*yaml.Node]int
}

// expand puts each alias's target in its place.
func (a *aliasBudget) expand(document *yaml.Node) *Error {
	a.walk(document)
	if a.added <= maxAliased {
		return nil
	}
	const refusal = "the aliases contain themselves, or expand to more than the limit of %d MiB; write the text out"
	return &Error{a.line, fmt.Sprintf(refusal, maxAliased>>20)}
}

// walk returns about how many bytes the node stands for.
func (a *aliasBudget) walk(node *yaml.Node) int {
	size := len(node.Value) + a.nodeBytes
	for i, child := range node.Content {
		if a.added > maxAliased {
			break
		}
		if child.Kind != yaml.AliasNode {
			size += a.walk(child)
			continue
		}
		added, finished := a.sizes[child.Alias]
		if !finished {
			added = maxAliased + 1
		}
		a.added, a.line, size = a.added+added, child.Line, size+added
		node.Content[i] = child.Alias
	}
	if node.Anchor != "" {
		a.sizes[node] = size
	}
	return size
}
