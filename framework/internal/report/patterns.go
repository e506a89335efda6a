package report

import (
	"cmp"
	"fmt"
	"math"
	"slices"
	"strings"

	"github.com/nluhost/nluhost/framework/nlu"
	"github.com/nluhost/nluhost/framework/polytope"
)

// mostNearest is how many utterances a card shows.
const mostNearest = 5

// Deck is a polytope as pages and tables show it.
type Deck struct {
	Dims    int
	Summary string
	// Cards are largest first, but for the catch-all, which is last. HasShares is false if the plugin gave none.
	Cards     []Card
	HasShares bool
}

// Card is a pattern with its tag, such as "V3" for the vertex at index 2, and a name.
type Card struct {
	polytope.Pattern
	Tag, Name string
}

// NewDeck lays a polytope out.
func NewDeck(p polytope.Polytope) Deck {
	d := Deck{Dims: p.Dims, Cards: cards("V", p.Vertices)}
	kind := cmp.Or(p.Kind, "polytope")
	d.Summary = fmt.Sprintf("%d patterns in %d-D (%s, log volume %.2f)", len(p.Vertices), p.Dims, kind, p.LogVolume)
	slices.SortStableFunc(d.Cards, func(a, b Card) int {
		return cmp.Or(falseFirst(a.CatchAll, b.CatchAll), cmp.Compare(b.Share, a.Share))
	})
	d.HasShares = slices.ContainsFunc(d.Cards, func(c Card) bool { return c.Share > 0 })
	return d
}

func falseFirst(a, b bool) int {
	switch {
	case a == b:
		return 0
	case b:
		return -1
	}
	return 1
}

func cards(letter string, patterns []polytope.Pattern) []Card {
	all := make([]Card, len(patterns))
	for k, p := range patterns {
		p.Nearest = p.Nearest[:min(len(p.Nearest), mostNearest)]
		all[k] = Card{Pattern: p, Tag: fmt.Sprint(letter, k+1), Name: Name(p, len(p.TopWords))}
	}
	return all
}

// Name names a pattern by at most so many of its top words, or else by whatever it has.
func Name(p polytope.Pattern, words int) string {
	switch {
	case len(p.TopWords) > 0:
		return strings.Join(p.TopWords[:min(words, len(p.TopWords))], " ")
	case len(p.Templates) > 0:
		return p.Templates[0]
	case len(p.Nearest) > 0:
		return p.Nearest[0].Text
	}
	return "(no words)"
}

// GroupShare is a group with its part of the utterances.
type GroupShare struct {
	nlu.Group
	Share float64
}

// Groups returns the groups, largest first and then filler and leftovers, or none if they only repeat the last
// polytope's vertices.
func Groups(found *nlu.Discovery, utterances int) []GroupShare {
	groups, grouped := make([]GroupShare, len(found.Groups)), 0
	for k, g := range found.Groups {
		groups[k], grouped = GroupShare{g, float64(g.Size) / float64(max(1, utterances))}, grouped+g.Size
	}
	sameSize := func(g nlu.Group, p polytope.Pattern) bool {
		return g.Size == int(math.Round(p.Share*float64(grouped))) && (g.Words == nil || slices.Equal(g.Words, p.TopWords))
	}
	if n := len(found.Polytopes); n > 0 && slices.EqualFunc(found.Groups, found.Polytopes[n-1].Vertices, sameSize) {
		return nil
	}
	slices.SortStableFunc(groups, func(a, b GroupShare) int {
		return cmp.Or(falseFirst(a.Kind != "", b.Kind != ""), cmp.Compare(b.Size, a.Size))
	})
	return groups
}
