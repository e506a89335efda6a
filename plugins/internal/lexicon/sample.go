package lexicon

import (
	"cmp"
	"crypto/sha256"
	"encoding/binary"
	"slices"

	"github.com/nluhost/nluhost/framework/sdk"
)

// Sample draws distinct utterances that have tokens, within both limits, and returns their indexes
// and how often each is repeated. Repeated texts are likelier. The order of the utterances makes no
// difference to which texts are drawn.
func Sample(utterances []sdk.Utterance, most, mostTokens int) (indexes, repeats []int) {
	type text struct {
		draw           uint64
		index, repeats int
	}
	var texts []text
	seen := map[string]int{}
	for i := range utterances {
		u := &utterances[i]
		if at, ok := seen[u.Text]; ok {
			texts[at].repeats++
		} else if len(u.Tokens) > 0 {
			seen[u.Text] = len(texts)
			sum := sha256.Sum256([]byte(u.Text))
			texts = append(texts, text{binary.LittleEndian.Uint64(sum[:]), i, 1})
		}
	}
	slices.SortFunc(texts, func(a, b text) int { return cmp.Compare(a.draw/uint64(a.repeats), b.draw/uint64(b.repeats)) })
	for _, t := range texts[:min(len(texts), most)] {
		mostTokens -= len(utterances[t.index].Tokens)
		if mostTokens < 0 {
			break
		}
		indexes, repeats = append(indexes, t.index), append(repeats, t.repeats)
	}
	return indexes, repeats
}
