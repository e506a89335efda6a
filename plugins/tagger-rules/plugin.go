// Package rules is tagger-rules, which puts the data's lookups and regexes to work twice: as a
// tagger it answers with their matches, and as a featurizer it marks them as hints for a learner.
package rules

import (
	"errors"
	"fmt"
	"maps"
	"slices"
	"sync"

	"github.com/nluhost/nluhost/framework/nlu"
	"github.com/nluhost/nluhost/framework/sdk"
)

// Plugin describes the tagger and featurizer to the host.
func Plugin() sdk.Plugin {
	return sdk.Plugin{
		Name:    "tagger-rules",
		Version: "1.1.0",
		Summary: "Matches the data's lookups and regexes: as a tagger it answers with them, " +
			"as a featurizer it gives them to the learner as hints.",
		Ignores: sdk.AllFeatures,
		New:     func() any { return &plugin{} },
	}
}

//nolint:lll // a struct tag cannot be wrapped
type plugin struct {
	CaseSensitive bool `json:"case_sensitive" help:"Make every regex tell capitals from small letters, not only those that plainly mean to."`

	sdk.Runtime
	loaded matcher
	// columns gives the dimension of each of a rule's Hints, out of width.
	columns  [][2]int
	width    int
	searches sync.Pool
}

func (p *plugin) Load(state []byte) error {
	p.loaded = matcher{}
	err := p.loaded.unpack(state, p.Assets)
	p.columns, p.width = hintColumns(p.loaded.Rules)
	return err
}

func (p *plugin) borrowSearch() *search {
	if s, ok := p.searches.Get().(*search); ok {
		return s
	}
	return &search{matcher: &p.loaded}
}

// returnSearch lets go of a search that a long text has made large.
func (p *plugin) returnSearch(s *search) {
	const maxPooledLength = 1 << 14
	if max(cap(s.machine.tried), cap(s.machine.trail), cap(s.matches)) <= maxPooledLength {
		p.searches.Put(s)
	}
}

// source is a rule with all that the data says under its name.
type source struct {
	rule
	entries  []string
	regexes  []dataRegex
	isEntity bool
	// hasLookup is false if the entries are only those of synonyms, of which no warning could make sense.
	hasLookup bool
}

// dataRegex is a regex of the data, compiled.
type dataRegex struct {
	nlu.Regex
	compiled *pattern
	// stored is the pattern with the flag for case that training chose.
	stored string
}

func (r dataRegex) String() string {
	return fmt.Sprintf("%s: regex %q (`%.40s`)", r.Source, r.Name, r.Pattern)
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
	for i, lookup := range slices.Concat(data.Lookups, synonymLookups(data, entities)) {
		if len(lookup.Entries) > 0 {
			s := named(lookup.Name)
			s.entries = append(s.entries, lookup.Entries...)
			s.hasLookup = s.hasLookup || i < len(data.Lookups)
		}
	}
	var errs []error
	for _, written := range data.Regexes {
		compiled, err := compile(written.Pattern, dialect{caseSensitive: p.CaseSensitive})
		switch {
		case err == nil:
			s := named(written.Name)
			s.regexes = append(s.regexes, dataRegex{written, compiled, written.Pattern})
		case entities[written.Name]:
			errs = append(errs, fmt.Errorf("%s: regex %q: %w", written.Source, written.Name, err))
		default:
			skipped.Warn(fmt.Sprintf("%s: regex %q is left out: %v", written.Source, written.Name, err))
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
