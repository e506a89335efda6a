package dataset

import (
	"fmt"

	"github.com/nluhost/nluhost/framework/nlu"
)

// Annotated reads one utterance with Rasa's annotations. Broken markup is an error.
func Annotated(text string) (nlu.Example, error) { return parseMarkup(text, false) }

// Only returns the data as it would have been read with only some of its examples, so that no
// lookup gives away what the others annotate.
func Only(data *nlu.Dataset, examples []nlu.Example) *nlu.Dataset {
	part := *data
	part.Examples, part.Lookups = examples, nil
	for _, lookup := range data.Lookups {
		if listed := len(lookup.Entries) - lookup.Annotated; listed > 0 || lookup.Annotated == 0 {
			lookup.Entries, lookup.Annotated = lookup.Entries[:listed:listed], 0
			part.Lookups = append(part.Lookups, lookup)
		}
	}
	admitAnnotated(&part)
	return &part
}

// Leak returns a warning if much of a test is also in the training data, and else "". It passes over
// the few stock phrases that any two samples of real traffic share.
func Leak(train, test []nlu.Example) string {
	trained := map[string]bool{}
	for _, example := range train {
		trained[nlu.FoldPhrase(example.Text)] = true
	}
	shared := 0
	for _, example := range test {
		if trained[nlu.FoldPhrase(example.Text)] {
			shared++
		}
	}
	if 10*shared <= len(test) {
		return ""
	}
	return fmt.Sprintf("%d of the %d test texts are also training texts, so the scores are better than new text would get", shared, len(test))
}
