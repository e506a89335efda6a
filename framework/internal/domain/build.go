package domain

import (
	"maps"
	"slices"

	"github.com/nluhost/nluhost/framework/internal/dataset/formats"
	"github.com/nluhost/nluhost/framework/nlu"
)

// Of gathers what the host needs of the training data to finish an answer.
func Of(data *nlu.Dataset) Domain {
	d := Domain{
		Declared:  len(data.Intents) > 0,
		Retrieval: slices.Compact(slices.Sorted(slices.Values(data.Retrieval))),
		Responses: maps.Clone(data.Responses),
		Synonyms:  synonymsOf(data),
		Closed:    map[string][]string{},
		Slots:     slotUses(data.Examples),
	}
	intents, entities := map[string]bool{}, map[string]bool{}
	for _, name := range slices.Concat(data.Intents, data.Retrieval) {
		intents[name] = true
	}
	for _, entity := range data.Entities {
		entities[entity.Name] = true
		if entity.Closed {
			d.Closed[entity.Name] = []string{}
		}
	}
	allow := func(entity, text string) {
		if texts, closed := d.Closed[entity]; closed {
			d.Closed[entity] = append(texts, nlu.FoldPhrase(text))
		}
	}
	for _, example := range data.Examples {
		intents[example.Intent] = true
		for _, span := range example.Spans {
			entities[span.Entity] = true
			allow(span.Entity, nlu.Slice(example.Text, span.Start, span.End))
		}
	}
	for _, lookup := range data.Lookups {
		for _, entry := range lookup.Entries {
			allow(lookup.Name, entry)
		}
	}
	spellClosed(&d, data)
	for entity, texts := range d.Closed {
		slices.Sort(texts)
		d.Closed[entity] = slices.Compact(texts)
	}
	delete(intents, "")
	d.Intents, d.Entities = slices.Sorted(maps.Keys(intents)), slices.Sorted(maps.Keys(entities))
	d.Compact()
	return d
}

// spellClosed gives a closed entity's value in its list's spelling however it is typed, as Snips does.
// The variants of an annotated text stand for that text; the reader has added those of listed ones.
func spellClosed(d *Domain, data *nlu.Dataset) {
	for _, lookup := range data.Lookups {
		if _, closed := d.Closed[lookup.Name]; !closed {
			continue
		}
		if d.Synonyms[lookup.Name] == nil {
			d.Synonyms[lookup.Name] = map[string]any{}
		}
		table := d.Synonyms[lookup.Name]
		define := func(key string, value any) {
			if table[key] == nil && d.Synonyms[""][key] == nil {
				table[key] = value
			}
		}
		for _, entry := range lookup.Entries {
			define(nlu.FoldPhrase(entry), entry)
		}
		for _, entry := range lookup.Entries[len(lookup.Entries)-lookup.Annotated:] {
			for _, variant := range formats.Variants(entry, data.Language) {
				define(variant, entry)
			}
		}
	}
}

// synonymsOf maps texts to values. As in Rasa, the last definition of a text wins.
func synonymsOf(data *nlu.Dataset) map[string]map[string]any {
	synonyms := slices.Clone(data.Synonyms)
	for _, example := range data.Examples {
		for _, span := range example.Spans {
			if span.Value != nil {
				text := nlu.Slice(example.Text, span.Start, span.End)
				synonyms = append(synonyms, nlu.Synonym{Entity: span.Entity, Value: span.Value, Texts: []string{text}})
			}
		}
	}
	tables := map[string]map[string]any{}
	for _, s := range synonyms {
		if tables[s.Entity] == nil {
			tables[s.Entity] = map[string]any{}
		}
		// A value stands for itself however it is typed, unless something below says otherwise.
		if value, ok := s.Value.(string); ok {
			tables[s.Entity][nlu.FoldPhrase(value)] = value
		}
	}
	for _, s := range synonyms {
		for _, text := range s.Texts {
			tables[s.Entity][nlu.FoldPhrase(text)] = s.Value
		}
	}
	return tables
}
