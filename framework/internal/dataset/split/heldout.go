package split

import (
	"github.com/nluhost/nluhost/framework/internal/dataset/tally"
	"github.com/nluhost/nluhost/framework/nlu"
)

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
	tally.AdmitAnnotated(&part)
	return &part
}

// Texts returns a test of whether a text is one of the examples', whatever its case and spacing.
func Texts(examples []nlu.Example) func(text string) bool {
	texts := make(map[string]bool, len(examples))
	for _, example := range examples {
		texts[nlu.FoldPhrase(example.Text)] = true
	}
	return func(text string) bool { return texts[nlu.FoldPhrase(text)] }
}
