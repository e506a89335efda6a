package domain

import (
	"strings"
	"testing"

	"github.com/nluhost/nluhost/framework/nlu"
)

func TestValues(t *testing.T) {
	example := func(text, entity string, value any) nlu.Example {
		return nlu.Example{Text: text, Spans: []nlu.Span{{Label: nlu.Label{Entity: entity}, End: len(text), Value: value}}}
	}
	d := Of(&nlu.Dataset{
		Examples: []nlu.Example{example("m", "size", "medium"), example("m", "unit", "metre"), example("hall", "room", nil)},
		Synonyms: []nlu.Synonym{
			{Value: "Ghent", Texts: []string{"Gent"}}, {Entity: "n", Value: 2, Texts: []string{"a pair"}},
		},
		Entities: []nlu.Entity{{Name: "room", Closed: true}},
		Lookups:  []nlu.Lookup{{Name: "room", Entries: []string{"Attic"}}},
	})
	for said, want := range map[string]any{
		"size M": "medium", "unit m": "metre", "other m": "m", "city GENT": "Ghent", "city ghent": "Ghent", "n A  pair": 2,
		"room attic": "Attic", "room Hall": "Hall", "room moon": nil,
	} {
		entity, text, _ := strings.Cut(said, " ")
		s := nlu.Slot{Span: nlu.Span{Label: nlu.Label{Entity: entity}, End: len(text)}}
		if kept := d.Resolve(text, &s); kept != (want != nil) || kept && s.Value != want {
			t.Errorf("%s: got %v (kept: %v), want %v", said, s.Value, kept, want)
		}
	}
}
