package rules

import (
	"context"
	"encoding/binary"
	"slices"

	"github.com/nluhost/nluhost/framework/nlu"
	"github.com/nluhost/nluhost/plugins/internal/wordmap"
)

// The entries of all lookups form a tree of folded tokens, stored in a word map. An edge's key is its
// parent's number and its word. Its value gives its own number, or 0 if no entry goes on from it,
// and the set of the rules with an entry that ends there. The root is number 0, and set 0 is empty.
type edge struct{ node, set uint64 }

func appendKey(key []byte, parent uint64, word string) []byte {
	return append(binary.AppendUvarint(key, parent), word...)
}

// treeBuilder gathers entries, rule after rule.
type treeBuilder struct {
	keys  []string
	edges []edge
	index map[string]int
	nodes uint64
	sets  [][]int
	// grown remembers which set a set becomes when it gains a rule.
	grown map[[2]uint64]uint64
}

// buildTree returns the tree of the sources' entries, its sets, and the most tokens in an entry.
func buildTree(ctx context.Context, tokenizer nlu.Tokenizer, sources []source) (tree []byte, sets [][]int, longest int, err error) {
	entries := 0
	for _, s := range sources {
		entries += len(s.entries)
	}
	b := treeBuilder{index: make(map[string]int, entries), sets: [][]int{nil}, grown: map[[2]uint64]uint64{}}
	var tokens []nlu.Token
	for rule, s := range sources {
		for _, entry := range s.entries {
			if err := ctx.Err(); err != nil {
				return nil, nil, 0, err
			}
			if tokens = tokenizer.Append(tokens[:0], entry); len(tokens) > 0 {
				b.add(tokens, rule)
				longest = max(longest, len(tokens))
			}
		}
	}
	stored := make([]wordmap.Entry, len(b.edges))
	for i, e := range b.edges {
		stored[i] = wordmap.Entry{Key: b.keys[i], Value: e.node*uint64(len(b.sets)) + e.set}
	}
	tree, err = wordmap.Build(stored)
	return tree, b.sets, longest, err
}

func (b *treeBuilder) add(tokens []nlu.Token, rule int) {
	var parent uint64
	var buffer [64]byte
	for i, token := range tokens {
		key := appendKey(buffer[:0], parent, nlu.Fold(token.Text))
		at, ok := b.index[string(key)]
		if !ok {
			at = len(b.edges)
			b.keys, b.edges = append(b.keys, string(key)), append(b.edges, edge{})
			b.index[b.keys[at]] = at
		}
		e := &b.edges[at]
		if i == len(tokens)-1 {
			e.set = b.with(e.set, rule)
		} else if e.node == 0 {
			b.nodes++
			e.node = b.nodes
		}
		parent = e.node
	}
}

func (b *treeBuilder) with(set uint64, rule int) uint64 {
	if slices.Contains(b.sets[set], rule) {
		return set
	}
	key := [2]uint64{set, uint64(rule)}
	if b.grown[key] == 0 {
		b.grown[key] = uint64(len(b.sets))
		b.sets = append(b.sets, append(slices.Clone(b.sets[set]), rule))
	}
	return b.grown[key]
}
