package tally

import (
	"slices"

	"github.com/nluhost/nluhost/framework/nlu"
)

// JoinBy keeps the first item of each key, and folds later ones into it.
func JoinBy[T any](items []T, key func(T) string, join func(first *T, later T)) []T {
	var kept []T
	index := map[string]int{}
	for _, item := range items {
		if i, ok := index[key(item)]; ok {
			join(&kept[i], item)
		} else {
			index[key(item)] = len(kept)
			kept = append(kept, item)
		}
	}
	return slices.Clip(kept)
}

// AdmitAnnotated adds to each closed entity's lookup the texts that examples label with it, which
// Snips counts as values too. It leaves one lookup of each name.
func AdmitAnnotated(data *nlu.Dataset) {
	known := map[string]map[string]bool{}
	for _, entity := range data.Entities {
		if entity.Closed {
			known[entity.Name] = map[string]bool{}
		}
	}
	for _, lookup := range data.Lookups {
		if values := known[lookup.Name]; values != nil {
			for _, entry := range lookup.Entries {
				values[nlu.FoldPhrase(entry)] = true
			}
		}
	}
	for _, example := range data.Examples {
		for _, span := range example.Spans {
			values := known[span.Entity]
			if values == nil {
				continue
			}
			if text := nlu.Slice(example.Text, span.Start, span.End); !values[nlu.FoldPhrase(text)] {
				values[nlu.FoldPhrase(text)] = true
				data.Lookups = append(data.Lookups,
					nlu.Lookup{Name: span.Entity, Entries: []string{text}, Annotated: 1, Source: example.Source})
			}
		}
	}
	name := func(l nlu.Lookup) string { return l.Name }
	data.Lookups = JoinBy(data.Lookups, name, func(first *nlu.Lookup, l nlu.Lookup) {
		first.Entries, first.Annotated = append(first.Entries, l.Entries...), first.Annotated+l.Annotated
	})
}
