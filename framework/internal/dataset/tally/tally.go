// Package tally counts and joins what examples hold, for the packages that read, check and split them.
package tally

import (
	"maps"
	"slices"

	"github.com/nluhost/nluhost/framework/nlu"
)

// Use is how often a label occurs, and where first.
type Use struct {
	Count int
	At    nlu.Source
}

// Uses holds the Use of each name.
type Uses map[string]*Use

// Add counts an occurrence.
func (u *Use) Add(at nlu.Source) {
	u.Count++
	if u.Count == 1 {
		u.At = at
	}
}

// Add counts an occurrence of a name.
func (u Uses) Add(name string, at nlu.Source) {
	if u[name] == nil {
		u[name] = &Use{}
	}
	u[name].Add(at)
}

// Names are sorted.
func (u Uses) Names() []string { return slices.Sorted(maps.Keys(u)) }

// Counts gives how often each name occurs.
func (u Uses) Counts() map[string]int {
	counts := map[string]int{}
	for name, use := range u {
		counts[name] = use.Count
	}
	return counts
}

// Labels counts the examples of each intent, and the spans of each entity.
func Labels(examples []nlu.Example) (intents, entities Uses) {
	intents, entities = Uses{}, Uses{}
	for _, example := range examples {
		if example.Intent != "" {
			intents.Add(example.Intent, example.Source)
		}
		for _, span := range example.Spans {
			entities.Add(span.Entity, example.Source)
		}
	}
	return intents, entities
}

// FirstTwins gives, for each example, the index of the first that differs from it at most in
// letter case and spacing.
func FirstTwins(examples []nlu.Example) []int {
	firsts := make([]int, len(examples))
	seen := make(map[string]int, len(examples))
	for i, example := range examples {
		key := nlu.FoldPhrase(example.Text)
		first, ok := seen[key]
		if !ok {
			first, seen[key] = i, i
		}
		firsts[i] = first
	}
	return firsts
}

// SamePlace compares spans, whatever their values.
func SamePlace(a, b nlu.Span) bool { return a.Label == b.Label && a.Start == b.Start && a.End == b.End }
