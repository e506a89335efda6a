package joint

import (
	"cmp"
	"maps"
	"slices"

	"github.com/nluhost/nluhost/plugins/internal/phrases"
)

const (
	// maxPhraseWords bounds the slot values that the gazetteer holds.
	maxPhraseWords = 10
	// A phrase's record is how often its words occur at all, then for each of its commonest kinds of
	// slot that kind and how often the phrase filled it.
	kindsKept  = 3
	recordSize = 1 + 2*kindsKept
	// A phrase matches a kind if it filled that kind in at least this share of its occurrences.
	minKindShare = 1.0 / 8
	noKind       = -1
)

// The flags of a token's match with a phrase. Each set of them has an embedding for each kind.
const (
	beginsPhrase = 1 << iota
	endsPhrase
	// usuallyThisKind is set if the phrase filled the kind in at least two thirds of its occurrences.
	usuallyThisKind
	matchesPerKind
)

// gazetteer holds the slot values that training saw. The network is told where they occur,
// which it could otherwise learn only by heart, a word at a time.
type gazetteer struct {
	stored []byte
	trie   phrases.IDTrie
	// records has a record for each node of the trie.
	records []int32
	// roots gives the node of each word that opens a phrase, which spares most words a search.
	roots []phrases.Node
}

func learnGazetteer(examples []example, kinds []int32, words int) (*gazetteer, error) {
	type filler struct{ node, kind int32 }
	var trie phrases.Trie[int32]
	g, counts := &gazetteer{roots: make([]phrases.Node, words)}, map[filler]int32{}
	for _, e := range examples {
		for _, s := range e.slots {
			if s.End-s.Start > maxPhraseWords {
				continue
			}
			node := phrases.Root
			for i, tok := range e.tokens[s.Start:s.End] {
				node = trie.Extend(node, tok.word)
				if i == 0 {
					g.roots[tok.word] = node
				}
			}
			counts[filler{node, kinds[s.Label]}]++
		}
	}
	g.records = make([]int32, recordSize*trie.Len())
	for _, f := range slices.SortedFunc(maps.Keys(counts), func(a, b filler) int {
		return cmp.Or(cmp.Compare(counts[b], counts[a]), cmp.Compare(a.node, b.node), cmp.Compare(a.kind, b.kind))
	}) {
		for entry := range slices.Chunk(g.record(f.node)[1:], 2) {
			if entry[1] == 0 {
				entry[0], entry[1] = f.kind, counts[f]
				break
			}
		}
	}
	var err error
	g.stored, err = phrases.PackIDs(&trie)
	if err := cmp.Or(err, g.open()); err != nil {
		return nil, err
	}
	for _, e := range examples {
		g.each(e.tokens, func(_, _ int32, record []int32) { record[0]++ })
	}
	return g, nil
}

func (g *gazetteer) nodes() int { return len(g.records) / recordSize }

func (g *gazetteer) open() (err error) {
	g.trie, err = phrases.OpenIDs(g.stored, g.nodes())
	return err
}

// valid checks the numbers that are used as indexes.
func (g *gazetteer) valid(words, kinds int) bool {
	for record := range slices.Chunk(g.records, recordSize) {
		for i := 1; i+1 < len(record); i += 2 {
			if record[i+1] > 0 && (record[i] < 0 || int(record[i]) >= kinds) {
				return false
			}
		}
	}
	outside := func(node phrases.Node) bool { return node < 0 || int(node) >= g.nodes() }
	return len(g.roots) == words && !slices.ContainsFunc(g.roots, outside)
}

func (g *gazetteer) record(node phrases.Node) []int32 {
	return g.records[node*recordSize:][:recordSize]
}

// each visits every phrase among the tokens.
func (g *gazetteer) each(tokens []token, visit func(start, end int32, record []int32)) {
	for start := range tokens {
		for node, end := g.roots[tokens[start].word], start+1; node != phrases.Root; end++ {
			// A node that is only the start of a phrase has no count for its first kind.
			if record := g.record(node); record[2] > 0 {
				visit(int32(start), int32(end), record)
			}
			if end == min(len(tokens), start+maxPhraseWords) || tokens[end].word == unknown {
				break
			}
			node = g.trie.Step(node, tokens[end].word)
		}
	}
}

// match says that a token lies in a known phrase.
type match struct{ token, number int32 }

// appendMatches adds the matches of an utterance. For a training example, own gives the kind of the slot
// with these bounds, or noKind; the example itself is then left out of the counts, so that a value seen
// nowhere else looks as new as it will in use.
func (g *gazetteer) appendMatches(matches []match, tokens []token, own func(start, end int32) int32) []match {
	g.each(tokens, func(start, end int32, record []int32) {
		occurrences, ownKind := record[0], int32(noKind)
		if own != nil {
			occurrences, ownKind = occurrences-1, own(start, end)
		}
		for i := 1; i < recordSize; i += 2 {
			kind, filled := record[i], record[i+1]
			if kind == ownKind {
				filled--
			}
			if filled <= 0 || float64(filled) < minKindShare*float64(occurrences) {
				continue
			}
			usual := usuallyThisKind * bit(3*filled >= 2*occurrences)
			for at := start; at < end; at++ {
				flags := beginsPhrase*bit(at == start) + endsPhrase*bit(at == end-1) + usual
				matches = append(matches, match{at, kind*matchesPerKind + flags})
			}
		}
	})
	return matches
}

func bit(set bool) int32 {
	if set {
		return 1
	}
	return 0
}
