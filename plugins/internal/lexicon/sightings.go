package lexicon

import (
	"slices"

	"github.com/nluhost/nluhost/framework/nlu"
	"github.com/nluhost/nluhost/framework/sdk"
	"github.com/nluhost/nluhost/plugins/internal/wordmap"
)

// ExampleID is the same for texts that differ only in case, spacing and punctuation.
func ExampleID(tokens []nlu.Token) uint64 {
	return wordmap.ExampleID(slices.DeleteFunc(AppendFolded(nil, tokens), nlu.IsPunctuation))
}

// Sightings tells, for the word that each token is read as, whether a model may store it in clear.
func Sightings(utterances []sdk.Utterance, read func(text string) string) map[string]wordmap.Sightings {
	seen := map[string]wordmap.Sightings{}
	for _, u := range utterances {
		id := ExampleID(u.Tokens)
		for _, token := range u.Tokens {
			word := read(token.Text)
			seen[word] = seen[word].In(id)
		}
	}
	return seen
}
