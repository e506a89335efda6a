package groups

import (
	"cmp"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/nluhost/nluhost/framework/nlu"
	"github.com/nluhost/nluhost/framework/sdk"
	"github.com/nluhost/nluhost/plugins/discovery-cpm/internal/classes"
	"github.com/nluhost/nluhost/plugins/internal/lexicon"
	"github.com/nluhost/nluhost/plugins/internal/mixture"
)

// How much is said of a group.
const (
	maxWords     = 15
	maxTemplates = 3
	maxExamples  = 5
)

func describe(utterances []sdk.Utterance, sample *mixture.Sample, model *mixture.Model, set *classes.Set) []nlu.Group {
	members := make([][]*mixture.Item, len(model.Sizes))
	for i := range sample.Items {
		it := &sample.Items[i]
		members[it.Group()] = append(members[it.Group()], it)
	}
	groups := make([]nlu.Group, len(members))
	for g, keys := range model.Keys(mixture.ManyKeys) {
		indexes := make([]int, len(members[g]))
		for i, it := range members[g] {
			indexes[i] = it.Utterance
		}
		words := spell(keys, utterances, indexes, sample.Vocabulary)
		groups[g] = nlu.Group{Name: name(words), Templates: set.Templates(indexes, maxTemplates)}
		for _, w := range words {
			groups[g].Words = append(groups[g].Words, w.text)
		}
		for _, it := range typical(members[g], keys) {
			groups[g].Examples = append(groups[g].Examples, strings.TrimSpace(utterances[it.Utterance].Text))
		}
	}
	return groups
}

// word is a key as people write it.
type word struct {
	text  string
	times int
	place float64 // its mean index in an utterance
	worth float64
}

// spell gives the best keys their commonest spelling in the group. It leaves out a character that
// mostly comes as part of a pair that is there.
func spell(keys []mixture.Key, utterances []sdk.Utterance, indexes []int, vocabulary mixture.Vocabulary) []word {
	ranks, spellings := map[int32]int{}, map[string]int{}
	words := make([]word, len(keys))
	for rank, key := range keys {
		ranks[key.Term], words[rank].worth = rank, key.Worth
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
			if spellings[text]++; spellings[text] > spellings[w.text] {
				w.text = text
			}
			w.times++
			w.place += (float64(first) - w.place) / float64(w.times)
		})
	}
	var kept []word
	for _, w := range words {
		part := slices.ContainsFunc(words, func(pair word) bool {
			return pair.text != w.text && lexicon.IsUnspaced(w.text) && strings.Contains(pair.text, w.text) && 2*pair.times > w.times
		})
		// A word seen once describes nothing but a tiny group.
		if len(kept) < maxWords && !part && w.times >= min(2, len(indexes)/3+1) {
			kept = append(kept, w)
		}
	}
	return kept
}

// name joins the two or three best words that are not function words, in the order of speech.
func name(words []word) string {
	best := slices.DeleteFunc(slices.Clone(words), func(w word) bool { return lexicon.IsFiller(w.text) || w.text == lexicon.Number })
	if len(best) == 0 {
		best = slices.Clone(words)
	}
	if best = best[:min(len(best), 3)]; len(best) == 3 && best[2].worth < 0.7*best[1].worth {
		best = best[:2]
	}
	slices.SortStableFunc(best, func(a, b word) int { return cmp.Compare(a.place, b.place) })
	joined := ""
	for _, w := range best {
		// Pairs of characters that overlap are one phrase.
		if _, size := utf8.DecodeRuneInString(w.text); lexicon.IsUnspaced(w.text) && strings.HasSuffix(joined, w.text[:size]) {
			joined += w.text[size:]
		} else {
			joined += " " + w.text
		}
	}
	return lexicon.Identifier(joined)
}

// typical picks short utterances that are full of the group's keys. A key that has been shown is
// worth less from then on, so they differ.
func typical(members []*mixture.Item, keys []mixture.Key) []*mixture.Item {
	worths := map[int32]float64{}
	for _, key := range keys {
		worths[key.Term] = key.Worth
	}
	var chosen []*mixture.Item
	for len(chosen) < min(maxExamples, len(members)) {
		var best *mixture.Item
		most := -1.0
		for _, it := range members {
			sum := 0.0
			for _, term := range it.Bag {
				sum += worths[term]
			}
			if worth := min(it.Weight, 2) * sum / float64(len(it.Bag)+8); worth > most && !slices.Contains(chosen, it) {
				best, most = it, worth
			}
		}
		chosen = append(chosen, best)
		for _, term := range best.Bag {
			worths[term] *= 0.3
		}
	}
	return chosen
}
