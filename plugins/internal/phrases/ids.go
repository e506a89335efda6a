package phrases

import (
	"encoding/binary"

	"github.com/nluhost/nluhost/plugins/internal/wordmap"
)

// IDTrie is a stored Trie of word numbers, with the same nodes.
type IDTrie struct {
	edges wordmap.Map
	nodes uint64
}

func idKey(from Node, word int32) (key [8]byte) {
	binary.LittleEndian.PutUint32(key[:], uint32(from))
	binary.LittleEndian.PutUint32(key[4:], uint32(word))
	return key
}

// PackIDs stores a trie as a word map from each edge to its node. Root has the empty key.
func PackIDs(t *Trie[int32]) ([]byte, error) {
	entries := make([]wordmap.Entry, t.Len())
	for i, e := range t.edges()[1:] {
		key := idKey(e.from, e.word)
		entries[i+1] = wordmap.Entry{Key: string(key[:]), Value: uint64(i + 1)}
	}
	return wordmap.Build(entries)
}

// OpenIDs reads what PackIDs made of a trie whose Len was nodes, and keeps data.
func OpenIDs(data []byte, nodes int) (IDTrie, error) {
	edges, err := wordmap.Open(data)
	return IDTrie{edges, uint64(nodes)}, err
}

// Step is Trie.Step. Even with damaged data, it returns Root or a node below the count given to OpenIDs.
func (t *IDTrie) Step(from Node, word int32) Node {
	key := idKey(from, word)
	if node, _ := t.edges.Get(string(key[:])); node < t.nodes {
		return Node(node)
	}
	return Root
}
