package groups

import (
	"slices"
	"strings"

	"github.com/nluhost/nluhost/framework/nlu"
	"github.com/nluhost/nluhost/framework/sdk"
	"github.com/nluhost/nluhost/plugins/internal/lexicon"
	"github.com/nluhost/nluhost/plugins/internal/mixture"
)

const (
	// A group is leftovers if it has under looseGroup of the median utterance's group's tightness,
	looseGroup = 0.4
	// and an utterance is if its cosine with its group is under looseMember of that group's tightness, by every measure.
	looseMember = 0.15
)

// strays tells the filler and the leftovers from the utterances that share an intent.
type strays struct {
	cohesions []*mixture.Cohesion
	// kinds has each group's kind. The two groups after them gather the filler and the leftovers.
	kinds []nlu.GroupKind
	// gather is false if there must be no more groups than were asked for.
	gather bool
}

func findStrays(utterances []sdk.Utterance, sample *mixture.Sample, groups int, gather bool) *strays {
	s := &strays{sample.Cohesions(groups), make([]nlu.GroupKind, groups), gather}
	filler, all := make([]float64, groups), make([]float64, groups)
	for _, it := range sample.Items {
		repeats := it.Weight * it.Weight
		all[it.Group()] += repeats
		if lexicon.IsFiller(utterances[it.Utterance].Tokens) {
			filler[it.Group()] += repeats
		}
	}
	holds := make([]bool, groups)
	for _, c := range s.cohesions {
		typical := make([]float64, len(sample.Items))
		for i, it := range sample.Items {
			typical[i] = c.Tightness[it.Group()]
		}
		slices.Sort(typical)
		for g, tightness := range c.Tightness {
			holds[g] = holds[g] || tightness >= looseGroup*typical[len(typical)/2]
		}
	}
	for g := range s.kinds {
		switch {
		case 2*filler[g] > all[g]:
			s.kinds[g] = nlu.Filler
		case !holds[g]:
			s.kinds[g] = nlu.Leftovers
		}
	}
	return s
}

// place returns the group of an utterance that is likeliest in g, given its cosine with g by each measure.
func (s *strays) place(tokens []nlu.Token, g int, cosine func(*mixture.Cohesion) float64) int {
	fits := func(c *mixture.Cohesion) bool { return cosine(c) >= looseMember*c.Tightness[g] }
	switch {
	case !s.gather:
		return g
	case s.kinds[g] == nlu.Filler || lexicon.IsFiller(tokens):
		return len(s.kinds)
	case s.kinds[g] == nlu.Leftovers || !slices.ContainsFunc(s.cohesions, fits):
		return len(s.kinds) + 1
	}
	return g
}

// mark gives groups their kinds, and appends the two that gather strays, with the first texts that they have.
func (s *strays) mark(groups []nlu.Group, utterances []sdk.Utterance, assignments []int) []nlu.Group {
	for g, kind := range s.kinds {
		groups[g].Kind = kind
		if kind != "" {
			groups[g].Name = string(kind) + "_" + groups[g].Name
		}
	}
	for _, kind := range []nlu.GroupKind{nlu.Filler, nlu.Leftovers} {
		groups = append(groups, nlu.Group{Name: string(kind), Kind: kind})
	}
	for i, g := range assignments {
		if g < len(s.kinds) || len(groups[g].Examples) == maxExamples {
			continue
		}
		if text := strings.TrimSpace(utterances[i].Text); !slices.Contains(groups[g].Examples, text) {
			groups[g].Examples = append(groups[g].Examples, text)
		}
	}
	return groups
}
