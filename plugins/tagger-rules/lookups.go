package rules

import (
	"context"
	"slices"

	"github.com/nluhost/nluhost/framework/nlu"
	"github.com/nluhost/nluhost/framework/sdk"
	"github.com/nluhost/nluhost/plugins/internal/lexicon"
	"github.com/nluhost/nluhost/plugins/internal/phrasebook"
	"github.com/nluhost/nluhost/plugins/internal/phrases"
)

const lookupsAsset = "lookups"

// lookups is the entries of the data's lookups, as one trie of folded tokens. The hints and the rules make the same
// one from the same data, whichever lookups each then uses, so a model stores and maps it once.
type lookups struct {
	stored, spellings []byte
	// sets names, for each class of the trie, the lookups that have its entries. Class 0 has none.
	sets [][]string
	// longest gives the most tokens in an entry of each lookup.
	longest map[string]int
	words   map[string]bool
}

// newLookups leaves out the lookups that neither stage can use: those of no entity type that no example has
// an entry of.
func newLookups(ctx context.Context, data *sdk.Training, sources []source) (*lookups, error) {
	sources = slices.DeleteFunc(slices.Clone(sources), func(s source) bool { return len(s.entries) == 0 })
	all, err := packLookups(ctx, data.Tokenizer, sources)
	if err != nil {
		return nil, err
	}
	seen, err := all.seenIn(data.Utterances)
	if err != nil {
		return nil, err
	}
	isIdle := func(s source) bool { return !s.isEntity && !seen[s.Name] }
	if slices.ContainsFunc(sources, isIdle) {
		all, err = packLookups(ctx, data.Tokenizer, slices.DeleteFunc(sources, isIdle))
		if err != nil {
			return nil, err
		}
	}
	all.spellings, err = packSpeller(all.words, data, phrasebook.IsEnglish(data.Language, data.Utterances))
	return all, err
}

func packLookups(ctx context.Context, tokenizer nlu.Tokenizer, sources []source) (*lookups, error) {
	l := &lookups{sets: [][]string{nil}, longest: map[string]int{}, words: map[string]bool{}}
	var trie phrases.Trie[string]
	var tokens []nlu.Token
	var words []string
	classes := []int32{phrases.Root: 0}
	for _, s := range sources {
		// grown gives the class that each class becomes with this lookup.
		grown, longest := map[int32]int32{}, 0
		for _, entry := range s.entries {
			if err := ctx.Err(); err != nil {
				return nil, err
			}
			tokens = tokenizer.Append(tokens[:0], entry)
			if len(tokens) == 0 {
				continue
			}
			words, longest = lexicon.AppendFolded(words[:0], tokens), max(longest, len(tokens))
			for _, word := range words {
				// Past the limit of respelling, only accents matter.
				if len(l.words) <= mostRespelledWords || nlu.Unaccent(word) != word {
					l.words[word] = true
				}
			}
			node := trie.Add(words)
			classes = append(classes, make([]int32, trie.Len()-len(classes))...)
			class := classes[node]
			if grown[class] == 0 {
				wider := int32(len(l.sets))
				l.sets = append(l.sets, append(slices.Clone(l.sets[class]), s.Name))
				grown[class], grown[wider] = wider, wider
			}
			classes[node] = grown[class]
		}
		l.longest[s.Name] = longest
	}
	var err error
	l.stored, err = phrases.PackLookup(&trie, classes, len(l.sets))
	return l, err
}

// seenIn returns the lookups that have an entry among the utterances' tokens.
func (l *lookups) seenIn(utterances []sdk.Utterance) (map[string]bool, error) {
	trie, err := phrases.OpenLookup(l.stored, len(l.sets))
	if err != nil {
		return nil, err
	}
	seen := map[string]bool{}
	var words []string
	for _, u := range utterances {
		words = lexicon.AppendFolded(words[:0], u.Tokens)
		for first := range words {
			for _, class := range trie.Prefixes(words[first:]) {
				for _, name := range l.sets[class] {
					seen[name] = true
				}
			}
		}
	}
	return seen, nil
}

// forRules gives each class the indexes of the sources that have its entries, and the most tokens in such an entry.
func (l *lookups) forRules(sources []source) (sets [][]int, longest int) {
	rules := map[string]int{}
	for i, s := range sources {
		if len(s.entries) > 0 {
			rules[s.Name], longest = i, max(longest, l.longest[s.Name])
		}
	}
	sets = make([][]int, len(l.sets))
	for class, names := range l.sets {
		for _, name := range names {
			if rule, ok := rules[name]; ok {
				sets[class] = append(sets[class], rule)
			}
		}
	}
	return sets, longest
}
