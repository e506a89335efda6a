package joint

import (
	"cmp"
	"maps"
	"slices"
	"strings"

	"github.com/nluhost/nluhost/framework/nlu"
	"github.com/nluhost/nluhost/plugins/internal/wordmap"
)

// maxFoldedWeights bounds folded words times intents. Folding spares tagging a search for each gram, but gives
// a word a weight for nearly every intent.
const maxFoldedWeights = 1 << 19

// minWordsSharingGram is how many words must have a gram for the network to learn it.
const minWordsSharingGram = 2

// vocabulary is what training knows of each word, by its number.
type vocabulary struct {
	counts []int
	grams  [][]int32
	// unseen counts the word's grams that are too rare to keep.
	unseen []int
	// correctable spells the first words.
	correctable []string
}

// countWords counts the words' occurrences, and notes which examples have them. The intents' names are no secret.
func countWords(examples, names []example) (counts map[string]int, seen map[string]wordmap.Sightings) {
	counts, seen = map[string]int{}, map[string]wordmap.Sightings{}
	var words []string
	for _, e := range examples {
		words = words[:0]
		for _, tok := range e.tokens {
			words = append(words, tok.text)
		}
		id := wordmap.ExampleID(words)
		for _, word := range words {
			counts[word]++
			seen[word] = seen[word].In(id)
		}
	}
	for _, name := range names {
		for _, tok := range name.tokens {
			counts[tok.text]++
			seen[tok.text] = wordmap.Public()
		}
	}
	return counts, seen
}

// learnWords makes the lexicon of the examples and the intents' names, and numbers their tokens.
func (l *lexicon) learnWords(examples, names []example) (*vocabulary, error) {
	counts, seen := countWords(examples, names)
	common := maps.Clone(counts)
	maps.DeleteFunc(common, func(word string, _ int) bool { return !seen[word].Common() })
	words, correctable := commonestFirst(common, minCorrectedCount)
	words = slices.Insert(words, unknown, "")
	l.Correctable, l.Rare = 1+correctable, len(counts)-len(common)
	// Rare words are numbered by their fingerprints, as their place in the alphabet would give them away.
	// Of those that share one, the first spells for all.
	keys, spellings := slices.Clone(words), map[string]string{}
	for word := range counts {
		if !seen[word].Common() {
			fingerprint := wordmap.Fingerprint(word, l.Rare)
			key := string(fingerprint[:])
			spellings[key] = min(word, cmp.Or(spellings[key], word))
		}
	}
	for _, key := range slices.Sorted(maps.Keys(spellings)) {
		keys, words = append(keys, key), append(words, spellings[key])
	}
	l.Words, l.Folded = len(words), 1+min(len(common), maxFoldedWeights/max(1, len(names)))
	var errs [3]error
	l.Unaccented = true
	l.words, errs[0] = newTable(l.wordIndex(keys, words, 1+len(common)), l.Words)
	l.deletes, errs[1] = newTable(deleteIndex(words[:l.Correctable]), l.Words)
	errs[2] = l.learnGrams(seen)
	if err := cmp.Or(errs[:]...); err != nil {
		return nil, err
	}
	v := &vocabulary{make([]int, l.Words), make([][]int32, l.Words), make([]int, l.Words), words[:l.Correctable]}
	for i, word := range words[1:] {
		v.grams[1+i], v.unseen[1+i] = l.appendGrams(nil, word)
	}
	for _, e := range slices.Concat(examples, names) {
		l.number(e.tokens)
		for _, tok := range e.tokens {
			v.counts[tok.word]++
		}
	}
	return v, nil
}

// wordIndex numbers the keys, and gives each word's unaccented form the same number. The words from firstRare on are
// rare, so those forms are fingerprints too.
func (l *lexicon) wordIndex(keys, words []string, firstRare int) (entries []wordmap.Entry) {
	taken := map[string]bool{}
	add := func(key string, number int) {
		if !taken[key] {
			taken[key], entries = true, append(entries, wordmap.Entry{Key: key, Value: uint64(number)})
		}
	}
	spelled := map[string]bool{}
	for i, key := range keys {
		add(key, i)
		spelled[words[i]] = true
	}
	for i, word := range words {
		plain := nlu.Unaccent(word)
		if spelled[plain] {
			continue
		}
		if i >= firstRare {
			fingerprint := wordmap.Fingerprint(plain, l.Rare)
			plain = string(fingerprint[:])
		}
		add(plain, i)
	}
	return entries
}

// deleteIndex gives each word less one letter the number of the first word that has it.
func deleteIndex(words []string) (entries []wordmap.Entry) {
	taken := map[string]bool{}
	for i, word := range words {
		if !mayBeMistyped(word) {
			continue
		}
		for at := range word {
			if key := without(word, at); !taken[key] {
				taken[key], entries = true, append(entries, wordmap.Entry{Key: key, Value: uint64(i)})
			}
		}
	}
	return entries
}

// learnGrams numbers the common grams. A hash would not hide the others: each guess at the next
// letter could be checked, and so a word spelt out.
func (l *lexicon) learnGrams(words map[string]wordmap.Sightings) (err error) {
	counts, seen := map[string]int{}, map[string]wordmap.Sightings{}
	for word, sightings := range words {
		eachGram(word, func(gram string) {
			counts[gram]++
			seen[gram] = seen[gram].Union(sightings)
		})
	}
	maps.DeleteFunc(counts, func(gram string, _ int) bool { return !seen[gram].Common() && !isBareForm(gram) })
	grams, shared := commonestFirst(counts, minWordsSharingGram)
	l.Grams, l.Shared = len(grams), shared
	l.grams, err = numbered(grams)
	return err
}

// isBareForm reports whether a gram says only that a word is a number, or how many digits it has.
func isBareForm(gram string) bool {
	return gram == numberGram || gram[0] == ' ' && strings.Trim(gram, " <0>") == ""
}
