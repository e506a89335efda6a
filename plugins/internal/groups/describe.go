package groups

import (
	"cmp"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/nluhost/nluhost/framework/nlu"
	"github.com/nluhost/nluhost/framework/nlu/schema"
	"github.com/nluhost/nluhost/framework/sdk"
	"github.com/nluhost/nluhost/plugins/internal/classes"
	"github.com/nluhost/nluhost/plugins/internal/lexicon"
	"github.com/nluhost/nluhost/plugins/internal/mixture"
)

// How much is said of a group.
const (
	maxWords     = 15
	maxTemplates = 3
	maxExamples  = schema.DraftedExamples
	// A name has up to maxNameWords words. The last must score minLastWordRatio of the one before it.
	maxNameWords, minLastWordRatio = 3, 0.7
)

// The choice of examples.
const (
	// maxRepeatBoost caps what repeats add to an utterance's score.
	maxRepeatBoost = 2
	// lengthSmoothing is added to an utterance's length, so that the very shortest do not always win.
	lengthSmoothing = 8
	// redundancyDecay scales a key's score each time that an example shows it.
	redundancyDecay = 0.3
)

// describe tells of each of the model's groups, by the items that were assigned to it.
func describe(
	utterances []sdk.Utterance, assignments []int, sample *mixture.Sample, model *mixture.Model, set *classes.Set,
) []nlu.Group {
	members := make([][]*mixture.Item, len(model.Sizes))
	for i := range sample.Items {
		if g := assignments[sample.Items[i].Utterance]; g < len(members) {
			members[g] = append(members[g], &sample.Items[i])
		}
	}
	groups := make([]nlu.Group, len(members))
	for g, keys := range model.Keys(mixture.KeysPerGroup) {
		indexes := make([]int, len(members[g]))
		for i, it := range members[g] {
			indexes[i] = it.Utterance
		}
		words := spell(keys, utterances, indexes, sample.Vocabulary)
		groups[g] = nlu.Group{Name: name(words), Templates: set.Templates(indexes, maxTemplates)}
		for _, w := range words {
			groups[g].Words = append(groups[g].Words, w.text)
		}
		for _, it := range exemplars(members[g], keys) {
			groups[g].Examples = append(groups[g].Examples, strings.TrimSpace(utterances[it.Utterance].Text))
		}
	}
	return groups
}

// word is a key as people write it.
type word struct {
	text     string
	count    int
	position float64 // its mean index in an utterance
	score    float64
}

// spell gives the best keys their commonest spelling in the group. It leaves out a character that
// mostly comes as part of a pair that is there.
func spell(keys []mixture.Key, utterances []sdk.Utterance, indexes []int, vocabulary mixture.Vocabulary) []word {
	ranks, spellings := map[int32]int{}, map[string]int{}
	words := make([]word, len(keys))
	for rank, key := range keys {
		ranks[key.Term], words[rank].score = rank, key.Score
	}
	for _, at := range indexes {
		u := &utterances[at]
		mixture.Terms(u.Tokens, func(term string, first, last int) {
			rank, ok := ranks[vocabulary[term]]
			if !ok {
				return
			}
			w, text := &words[rank], strings.Join(lexicon.Words(nil, u.Tokens[first:last]), "")
			if term == lexicon.Number { // or a piece of a code
				text = term
			}
			spellings[text]++
			if spellings[text] > spellings[w.text] {
				w.text = text
			}
			w.count++
			w.position += (float64(first) - w.position) / float64(w.count)
		})
	}
	var kept []word
	for _, w := range words {
		part := slices.ContainsFunc(words, func(pair word) bool {
			return pair.text != w.text && lexicon.IsUnspaced(w.text) &&
				strings.Contains(pair.text, w.text) && 2*pair.count > w.count
		})
		// A word seen once describes nothing but a tiny group.
		if len(kept) < maxWords && !part && w.count >= min(2, len(indexes)/3+1) {
			kept = append(kept, w)
		}
	}
	return kept
}

// name joins the two or three best words that are not function words, in the order of speech.
func name(words []word) string {
	best := slices.DeleteFunc(slices.Clone(words), func(w word) bool {
		return lexicon.IsStopWord(w.text) || w.text == lexicon.Number
	})
	if len(best) == 0 {
		best = slices.Clone(words)
	}
	best = best[:min(len(best), maxNameWords)]
	if last := maxNameWords - 1; len(best) > last && best[last].score < minLastWordRatio*best[last-1].score {
		best = best[:last]
	}
	slices.SortStableFunc(best, func(a, b word) int { return cmp.Compare(a.position, b.position) })
	joined := ""
	for _, w := range best {
		// Pairs of characters that overlap are one phrase.
		_, size := utf8.DecodeRuneInString(w.text)
		if lexicon.IsUnspaced(w.text) && strings.HasSuffix(joined, w.text[:size]) {
			joined += w.text[size:]
		} else {
			joined += " " + w.text
		}
	}
	return lexicon.Identifier(joined)
}

// exemplars picks short utterances that are full of the group's keys. A key that has been shown scores
// less from then on, so they differ, as in SumBasic (Nenkova and Vanderwende, 2005).
func exemplars(members []*mixture.Item, keys []mixture.Key) []*mixture.Item {
	scores := map[int32]float64{}
	for _, key := range keys {
		scores[key.Term] = key.Score
	}
	var chosen []*mixture.Item
	for len(chosen) < min(maxExamples, len(members)) {
		var best *mixture.Item
		bestScore := -1.0
		for _, it := range members {
			sum := 0.0
			for _, term := range it.Bag {
				sum += scores[term]
			}
			score := min(it.Weight, maxRepeatBoost) * sum / float64(len(it.Bag)+lengthSmoothing)
			if score > bestScore && !slices.Contains(chosen, it) {
				best, bestScore = it, score
			}
		}
		chosen = append(chosen, best)
		for _, term := range best.Bag {
			scores[term] *= redundancyDecay
		}
	}
	return chosen
}
