package joint

import (
	"cmp"
	"encoding/binary"
	"maps"
	"slices"
)

const (
	longestPhrase = 10
	// A phrase's record is how often its words occur at all, then for each of its commonest kinds of
	// slot that kind and how often the phrase filled it.
	kindsKept  = 3
	recordSize = 1 + 2*kindsKept
	// A hint says whether a word opens its phrase, whether it closes it, and whether the phrase is
	// mostly a slot of this kind.
	hintsPerKind = 8
)

// stretch is a slot among the items of an utterance.
type stretch struct{ start, end, label int32 }

// phrases is a trie of the slot values that training saw. The network is told where they occur,
// which it could otherwise learn only by heart, a word at a time.
type phrases struct {
	// steps maps a node and the next word to a node. The root is node 0.
	steps   table
	records []int32
	// roots gives the node of each word that opens a phrase, which spares most words a search.
	roots []int32
}

// key is up to three numbers, spelt for a table.
type key [12]byte

func keyOf(a, b, c int32) (k key) {
	binary.LittleEndian.PutUint32(k[0:], uint32(a))
	binary.LittleEndian.PutUint32(k[4:], uint32(b))
	binary.LittleEndian.PutUint32(k[8:], uint32(c))
	return k
}

func pair(a, b int32) string {
	k := keyOf(a, b, 0)
	return string(k[:8])
}

func learnPhrases(examples []example, kinds []int32, words int) (*phrases, error) {
	keys, nodes := []string{""}, map[string]int32{}
	roots := make([]int32, words)
	filled := map[[2]int32]int32{}
	for _, e := range examples {
		for _, s := range e.slots {
			if s.end-s.start > longestPhrase {
				continue
			}
			node := int32(0)
			for i, it := range e.items[s.start:s.end] {
				step := pair(node, it.word)
				if node = nodes[step]; node == 0 {
					node = int32(len(keys))
					nodes[step], keys = node, append(keys, step)
				}
				if i == 0 {
					roots[it.word] = node
				}
			}
			filled[[2]int32{node, kinds[s.label]}]++
		}
	}
	steps, err := numbered(keys)
	if err != nil {
		return nil, err
	}
	p := &phrases{steps, make([]int32, recordSize*len(keys)), roots}
	for _, at := range slices.SortedFunc(maps.Keys(filled), func(a, b [2]int32) int {
		return cmp.Or(cmp.Compare(filled[b], filled[a]), slices.Compare(a[:], b[:]))
	}) {
		for entry := range slices.Chunk(p.record(at[0])[1:], 2) {
			if entry[1] == 0 {
				entry[0], entry[1] = at[1], filled[at]
				break
			}
		}
	}
	for _, e := range examples {
		p.each(e.items, func(_, _ int32, record []int32) { record[0]++ })
	}
	return p, nil
}

func (p *phrases) record(node int32) []int32 { return p.records[node*recordSize:][:recordSize] }

// each visits every phrase among the items.
func (p *phrases) each(items []item, visit func(start, end int32, record []int32)) {
	for start := range items {
		for node, end := p.roots[items[start].word], start+1; node != 0; end++ {
			if record := p.record(node); record[2] > 0 {
				visit(int32(start), int32(end), record)
			}
			if end == min(len(items), start+longestPhrase) || items[end].word == unknown {
				break
			}
			step := keyOf(node, items[end].word, 0)
			node, _ = p.steps.get(string(step[:8]))
		}
	}
}

// hint says that an item lies in a known phrase.
type hint struct{ item, number int32 }

// appendHints adds the hints of an utterance. For a training example, own gives the kind of the slot
// with these bounds, or -1; the example itself is then left out of the counts, so that a value seen
// nowhere else looks as new as it will in use.
func (p *phrases) appendHints(hints []hint, items []item, own func(start, end int32) int32) []hint {
	p.each(items, func(start, end int32, record []int32) {
		occurrences, ownKind := record[0], int32(-1)
		if own != nil {
			occurrences, ownKind = occurrences-1, own(start, end)
		}
		for i := 1; i < recordSize; i += 2 {
			kind, filled := record[i], record[i+1]
			if kind == ownKind {
				filled--
			}
			if filled <= 0 || 8*filled < occurrences {
				continue
			}
			for at := start; at < end; at++ {
				hints = append(hints, hint{at, kind*hintsPerKind + bit(at == start) + 2*bit(at == end-1) + 4*bit(3*filled >= 2*occurrences)})
			}
		}
	})
	return hints
}

func bit(set bool) int32 {
	if set {
		return 1
	}
	return 0
}
