package rules

import (
	"maps"
	"slices"

	"github.com/nluhost/nluhost/framework/nlu"
	"github.com/nluhost/nluhost/framework/sdk"
)

// synonymLookups lists the texts of synonyms under their entity types, so that one is found though no example has it.
// Rasa's synonyms name no type: theirs is the one type that has their value, or one of their texts.
func synonymLookups(data *sdk.Training, entities map[string]bool) (lookups []nlu.Lookup) {
	if len(data.Synonyms) == 0 {
		return nil
	}
	textsOf := func(s nlu.Synonym) []string {
		if value, ok := s.Value.(string); ok {
			return append(slices.Clip(s.Texts), value)
		}
		return s.Texts
	}
	types := map[string]map[string]bool{}
	for _, s := range data.Synonyms {
		for _, text := range textsOf(s) {
			types[nlu.FoldPhrase(text)] = map[string]bool{}
		}
	}
	note := func(text, entity string) {
		if seen := types[nlu.FoldPhrase(text)]; seen != nil && entities[entity] {
			seen[entity] = true
		}
	}
	for _, u := range data.Utterances {
		for _, span := range u.Spans {
			note(nlu.Slice(u.Text, span.Start, span.End), span.Entity)
			if value, ok := span.Value.(string); ok {
				note(value, span.Entity)
			}
		}
	}
	for _, lookup := range data.Lookups {
		for _, entry := range lookup.Entries {
			note(entry, lookup.Name)
		}
	}
	for _, s := range data.Synonyms {
		own := map[string]bool{}
		for _, text := range textsOf(s) {
			maps.Copy(own, types[nlu.FoldPhrase(text)])
		}
		if s.Entity != "" {
			own = map[string]bool{s.Entity: true}
		}
		for entity := range own {
			if len(own) == 1 {
				// A value may be a code, such as "us" or "on", that nobody means by typing it.
				lookups = append(lookups, nlu.Lookup{Name: entity, Entries: s.Texts})
			}
		}
	}
	return lookups
}
