package framestagger

import (
	"fmt"
	"slices"
	"strings"

	"github.com/nluhost/nluhost/framework/nlu"
	"github.com/nluhost/nluhost/framework/nlu/schema"
	"github.com/nluhost/nluhost/framework/sdk"
	"github.com/nluhost/nluhost/plugins/internal/lexicon"
	"github.com/nluhost/nluhost/plugins/internal/mixture"
	"github.com/nluhost/nluhost/plugins/internal/wordmap"
)

// minRare lengthens the fingerprints of a model with few rare terms: a bag of terms is so small
// that one false match can decide its intent.
const minRare = 256

func fingerprint(term string, rare int) string {
	key := wordmap.Fingerprint(term, rare)
	return string(key[:])
}

// exampleDigest stands for an example's key. It is made of its words' fingerprints, so that it tells
// no more about a word than they do, even to someone who can guess the rest of the sentence.
func exampleDigest(tokens []nlu.Token) string {
	words := strings.Fields(exampleKey(tokens))
	for i, word := range words {
		words[i] = fingerprint(word, minRare)
	}
	return fmt.Sprintf("%016x", wordmap.ExampleID(words))
}

// hideRare replaces the terms that few texts have with their fingerprints. The file's examples count
// as texts, since they are drafted from logs; the words that an intent lists stay as they are.
func (s *stored) hideRare(file *schema.File, data *sdk.Training) {
	seen := make(map[string]wordmap.Sightings, len(s.Terms))
	for _, term := range s.Terms {
		seen[term] = wordmap.Sightings{}
	}
	see := func(tokens []nlu.Token, in wordmap.Sightings) {
		mixture.Terms(tokens, func(term string, _, _ int) {
			if before, kept := seen[term]; kept {
				seen[term] = before.Union(in)
			}
		})
	}
	seeText := func(tokens []nlu.Token) { see(tokens, wordmap.Sightings{}.In(lexicon.ExampleID(tokens))) }
	for _, u := range data.Utterances {
		seeText(u.Tokens)
	}
	for _, intent := range file.Intents {
		for _, example := range intent.Examples {
			seeText(data.Tokenizer.Split(example))
		}
		for _, word := range intent.Words {
			see(data.Tokenizer.Split(word), wordmap.Public())
		}
	}
	rare := slices.DeleteFunc(slices.Clone(s.Terms), func(term string) bool { return seen[term].Common() })
	s.Rare = max(minRare, len(rare))
	for i, term := range s.Terms {
		if !seen[term].Common() {
			s.Terms[i] = fingerprint(term, s.Rare)
		}
	}
}

// term returns the number of a term, which may be stored by its fingerprint.
func (in *intents) term(text string) (int32, bool) {
	id, known := in.vocabulary[text]
	if !known && in.rare > 0 {
		id, known = in.vocabulary[fingerprint(text, in.rare)]
	}
	return id, known
}

// example returns the group of an utterance that is one of the file's examples.
func (in *intents) example(tokens []nlu.Token) (group int, found bool) {
	key := exampleDigest
	if in.rare == 0 {
		key = exampleKey
	}
	group, found = in.examples[key(tokens)]
	return group, found
}
