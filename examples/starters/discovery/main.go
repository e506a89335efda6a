// The my-discovery plugin groups utterances by the words that they open with. Replace Discover
// with your own.
package main

import (
	"cmp"
	"context"
	"slices"
	"strings"

	"github.com/nluhost/nluhost/framework/nlu"
	"github.com/nluhost/nluhost/framework/sdk"
)

var plugin = sdk.Plugin{
	Name:    "my-discovery",
	Version: "0.1.0",
	Summary: "Groups utterances by their opening words.",
	New:     func() any { return &discovery{Words: 2, Groups: 10} },
}

func main() { sdk.Serve(plugin) }

type discovery struct {
	// A field with a help tag is an option that configs can set.
	Words  int `json:"words" help:"How many opening words utterances must share." min:"1"`
	Groups int `json:"groups" help:"The most groups to make, unless --groups says." min:"1"`
}

// Discover is given utterances without labels. Any random choice must come from corpus.Seed.
func (d *discovery) Discover(ctx context.Context, corpus *sdk.Corpus) (*nlu.Discovery, error) {
	openings, sizes := make([]string, len(corpus.Utterances)), map[string]int{}
	for i, u := range corpus.Utterances {
		if ctx.Err() != nil {
			return nil, ctx.Err()
		}
		var words []string
		for _, token := range u.Tokens[:min(d.Words, len(u.Tokens))] {
			words = append(words, nlu.Fold(token.Text))
		}
		openings[i] = strings.Join(words, " ")
		if openings[i] != "" {
			sizes[openings[i]]++
		}
	}

	found := &nlu.Discovery{}
	for opening, size := range sizes {
		found.Groups = append(found.Groups, nlu.Group{Name: opening, Size: size})
	}
	// A map's order changes from run to run, so ties are broken by name.
	slices.SortFunc(found.Groups, func(a, b nlu.Group) int { return cmp.Or(b.Size-a.Size, cmp.Compare(a.Name, b.Name)) })
	found.Groups = found.Groups[:min(len(found.Groups), cmp.Or(corpus.Groups, d.Groups))]
	for _, opening := range openings {
		// Where there is no such group, the index is -1, which is nlu.NoGroup.
		group := slices.IndexFunc(found.Groups, func(g nlu.Group) bool { return g.Name == opening })
		found.Assignments = append(found.Assignments, group)
	}
	return found, nil
}
