// Package phrases finds known phrases in runs of words, with a trie that has a word on each edge.
//
// A Trie is built in memory and numbers its nodes, so that a caller can keep what it knows of a phrase in a slice.
// It is then used in one of three forms:
//
//   - Map stays in memory and gives each phrase a value: Add, then Longest.
//   - Lookup is stored, has text on its edges and gives each phrase a small number: PackLookup, OpenLookup, Prefixes.
//   - IDTrie is stored and has a vocabulary's numbers on its edges: Trie.Add for each phrase, Trie.Len to size what
//     is kept by node, PackIDs for the bytes to store, OpenIDs, and then Step from Root until it returns Root.
//
// The stored forms are searched in their bytes, so opening one takes no time, whatever its size. Their layouts are
// part of the states of released plugins.
package phrases

// Node stands for the words on the path to it. Nodes are numbered in the order in which they were added.
type Node = int32

// Root is the node of no words. No edge leads to it, so it also says that there is no such edge.
const Root Node = 0

type edge[W comparable] struct {
	from Node
	word W
}

// Trie is a set of phrases and all their prefixes. The zero value is empty.
type Trie[W comparable] struct {
	children map[edge[W]]Node
}

// Len counts the nodes, Root included.
func (t *Trie[W]) Len() int { return len(t.children) + 1 }

// Step returns the node that word leads to, or Root if there is none.
func (t *Trie[W]) Step(from Node, word W) Node { return t.children[edge[W]{from, word}] }

// Extend is Step, but adds the node if there is none.
func (t *Trie[W]) Extend(from Node, word W) Node {
	node := t.Step(from, word)
	if node == Root {
		if t.children == nil {
			t.children = map[edge[W]]Node{}
		}
		node = Node(t.Len())
		t.children[edge[W]{from, word}] = node
	}
	return node
}

// Add returns the node of a phrase, and adds it if it is new.
func (t *Trie[W]) Add(words []W) Node {
	node := Root
	for _, word := range words {
		node = t.Extend(node, word)
	}
	return node
}

// edges returns the edge into each node. That of Root is zero.
func (t *Trie[W]) edges() []edge[W] {
	edges := make([]edge[W], t.Len())
	for e, node := range t.children {
		edges[node] = e
	}
	return edges
}

// Map gives phrases values. The zero value is empty.
type Map[T any] struct {
	trie  Trie[string]
	nodes []optional[T]
}

type optional[T any] struct {
	value T
	set   bool
}

// Add gives a phrase its value, unless it has one, and returns the value that it then has.
func (m *Map[T]) Add(words []string, value T) T {
	node := m.trie.Add(words)
	m.nodes = append(m.nodes, make([]optional[T], m.trie.Len()-len(m.nodes))...)
	if !m.nodes[node].set {
		m.nodes[node] = optional[T]{value, true}
	}
	return m.nodes[node].value
}

// Longest returns the value and length of the longest phrase that words start with. The length is 0 if there is none.
func (m *Map[T]) Longest(words []string) (value T, length int) {
	node := Root
	for i, word := range words {
		node = m.trie.Step(node, word)
		if node == Root {
			break
		}
		if m.nodes[node].set {
			value, length = m.nodes[node].value, i+1
		}
	}
	return value, length
}
