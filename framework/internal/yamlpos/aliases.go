// Package yamlpos reads YAML into nodes that know their lines.
package yamlpos

import (
	"fmt"

	"go.yaml.in/yaml/v3"
)

const (
	// MaxAliased is how many bytes a file's aliases may add to it when they are expanded.
	MaxAliased = 16 << 20
	// nodeBytes is about what a reader keeps of a node, beyond its text.
	nodeBytes = 64
)

// AliasError is the refusal of aliases that would take all memory to expand.
type AliasError struct{ Line int }

func (AliasError) Error() string {
	return fmt.Sprintf("the aliases contain themselves, or expand to more than the limit of %d MiB; write the text out",
		MaxAliased>>20)
}

// Aliases bounds what the aliases of one file add. The library does so only when it decodes into Go
// values, and then by their number and not their size. The zero value is ready to use.
type Aliases struct {
	added, line int
	sizes       map[*yaml.Node]int
}

// Expand puts each alias's target in its place, or returns an AliasError.
func (a *Aliases) Expand(document *yaml.Node) error {
	if a.sizes == nil {
		a.sizes = map[*yaml.Node]int{}
	}
	a.expand(document)
	if a.added > MaxAliased {
		return AliasError{a.line}
	}
	return nil
}

// expand returns about how many bytes the node stands for.
func (a *Aliases) expand(node *yaml.Node) int {
	size := len(node.Value) + nodeBytes
	for i, child := range node.Content {
		if a.added > MaxAliased {
			break
		}
		if child.Kind != yaml.AliasNode {
			size += a.expand(child)
			continue
		}
		added, finished := a.sizes[child.Alias]
		if !finished {
			added = MaxAliased + 1
		}
		a.added, a.line, size = a.added+added, child.Line, size+added
		node.Content[i] = child.Alias
	}
	if node.Anchor != "" {
		a.sizes[node] = size
	}
	return size
}
