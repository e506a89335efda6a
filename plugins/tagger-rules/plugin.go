// Package rules is tagger-rules, which puts the data's lookups and regexes to work twice: as a
// tagger it answers with their matches, and as a featurizer it marks them as hints for a learner.
package rules

import (
	"errors"
	"fmt"
	"maps"
	"slices"

	"github.com/nluhost/nluhost/framework/nlu"
	"github.com/nluhost/nluhost/framework/sdk"
)

// Plugin describes the tagger and featurizer to the host.
func Plugin() sdk.Plugin {
	return sdk.Plugin{
		Name:    "tagger-rules",
		Version: "1.1.0",
		Summary: "Matches the data's lookups and regexes: as a tagger it answers with them, as a featurizer it gives them to the learner as hints.",
		Ignores: sdk.AllFeatures,
		New:     func() any { return &plugin{} },
	}
}

type plugin struct {
	CaseSensitive bool `json:"case_sensitive" help:"Make every regex tell capitals from small letters, not only those that plainly mean to."`
	loaded        matcher
}

func (p *plugin) Load(state []byte) error {
	p.loaded = matcher{}
	return p.loaded.unpack(state)
}

// source is a rule with all that the data says under its name.
type source struct {
	rule
	entries  []string
	regexes  []written
	isEntity bool
}

// written is a regex of the data.
type written struct {
	nlu.Regex
	compiled *pattern
	// stored is the pattern with the flag for case that training chose.
	stored string
}

func (w written) String() string {
	return fmt.Sprintf("%s: regex %q (`%.40s`)", w.Source, w.Name, w.Pattern)
}

func (s source) isEmpty() bool { return len(s.entries)+len(s.regexes) == 0 }

// sources gathers the data's lookups and regexes by name, in order. A pattern that does not compile
// is an error if its name is an entity type; one that could only be a hint goes to skipped.
func (p *plugin) sources(data *sdk.Training, skipped sdk.Reporter) ([]source, error) {
	entities := annotated(data)
	for _, entity := range data.Entities {
		entities[entity.Name] = true
	}
	byName := map[string]*source{}
	named := func(name string) *source {
		if byName[name] == nil {
			byName[name] = &source{rule: rule{Name: name}, isEntity: entities[name]}
		}
		return byName[name]
	}
	for _, lookup := range data.Lookups {
		if len(lookup.Entries) > 0 {
			s := named(lookup.Name)
			s.entries = append(s.entries, lookup.Entries...)
		}
	}
	var errs []error
	for _, regex := range data.Regexes {
		compiled, err := compile(regex.Pattern, dialect{caseSensitive: p.CaseSensitive})
		switch {
		case err == nil:
			s := named(regex.Name)
			s.regexes = append(s.regexes, written{regex, compiled, regex.Pattern})
		case entities[regex.Name]:
			errs = append(errs, fmt.Errorf("%s: regex %q: %w", regex.Source, regex.Name, err))
		default:
			skipped.Warn(fmt.Sprintf("%s: regex %q is left out: %v", regex.Source, regex.Name, err))
		}
	}
	var sources []source
	for _, name := range slices.Sorted(maps.Keys(byName)) {
		sources = append(sources, *byName[name])
	}
	return sources, errors.Join(errs...)
}

// annotated returns the entity types that the examples show.
func annotated(data *sdk.Training) map[string]bool {
	entities := map[string]bool{}
	for _, u := range data.Utterances {
		for _, span := range u.Spans {
			entities[span.Entity] = true
		}
	}
	return entities
}
