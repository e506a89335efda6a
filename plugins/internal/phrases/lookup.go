package phrases

import (
	"encoding/binary"
	"iter"

	"github.com/nluhost/nluhost/plugins/internal/state"
	"github.com/nluhost/nluhost/plugins/internal/wordmap"
)

// Lookup is a stored trie that gives each phrase a class: a number from 1 up to a limit.
//
// It is a word map of edges. A key is the parent's number, as a varint, and the word. A value is the child's number
// times the limit, plus its class, or plus 0 where no phrase ends. Most nodes are leaves, which all have the number 0
// so that their values take one byte.
type Lookup struct {
	edges wordmap.Map
	limit uint64
}

func appendKey(key []byte, parent uint64, word string) []byte {
	return append(binary.AppendUvarint(key, parent), word...)
}

// PackLookup stores a trie. classes gives each of its nodes a class below limit, or 0 if no phrase ends there.
func PackLookup(t *Trie[string], classes []int32, limit int) ([]byte, error) {
	edges := t.edges()
	numbers, last := make([]uint64, len(edges)), uint64(0)
	for _, e := range edges {
		if e.from != Root && numbers[e.from] == 0 {
			last++
			numbers[e.from] = last
		}
	}
	entries := make([]wordmap.Entry, 0, len(edges))
	var key []byte
	for node := 1; node < len(edges); node++ {
		key = appendKey(key[:0], numbers[edges[node].from], edges[node].word)
		value := numbers[node]*uint64(limit) + uint64(classes[node])
		entries = append(entries, wordmap.Entry{Key: string(key), Value: value})
	}
	return wordmap.Build(entries)
}

// OpenLookup reads what PackLookup returned for the same limit, and keeps data.
func OpenLookup(data []byte, limit int) (Lookup, error) {
	if limit < 1 {
		return Lookup{}, state.ErrDamaged
	}
	edges, err := wordmap.Open(data)
	return Lookup{edges, uint64(limit)}, err
}

// Prefixes yields the length and class of each phrase that words start with, shortest first.
// Even with damaged data, a class is below the limit.
func (l *Lookup) Prefixes(words []string) iter.Seq2[int, int] {
	return func(yield func(length, class int) bool) {
		var buffer [32]byte
		var parent uint64
		for i, word := range words {
			value, _ := l.edges.Get(string(appendKey(buffer[:0], parent, word)))
			if value == 0 {
				return
			}
			if class := value % l.limit; class != 0 && !yield(i+1, int(class)) {
				return
			}
			parent = value / l.limit
			if parent == 0 {
				return
			}
		}
	}
}
