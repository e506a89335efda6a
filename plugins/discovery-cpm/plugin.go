// Package cpm is the plugin discovery-cpm: the Convex Polytopic Model of Zhou, Zhang, Feng, Wu
// and Meng. Utterances become points, a polytope encloses them, and its vertices are the patterns.
package cpm

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/nluhost/nluhost/framework/nlu"
	"github.com/nluhost/nluhost/framework/sdk"
	"github.com/nluhost/nluhost/plugins/discovery-cpm/internal/hull"
	"github.com/nluhost/nluhost/plugins/internal/groups"
)

const (
	kindSimplex     = "simplex"
	kindHull        = "hull"
	defaultTopWords = 5
	// maxDims is the most dimensions of a simplex, whose cost grows with about their fourth power.
	maxDims = 200
	// maxMixes is the most weights that the option mixes may put in a reply.
	maxMixes = 40_000_000
)

// Plugin describes discovery-cpm.
func Plugin() sdk.Plugin {
	return sdk.Plugin{
		Name: "discovery-cpm", Version: "1.1.0",
		Summary: "Finds patterns in unlabelled utterances, as the vertices of a polytope that encloses them.",
		// Rows with names name the classes of words.
		Ignores: sdk.UnnamedRows,
		New: func() any {
			return &discovery{
				Polytope: kindSimplex, Dims: []int{}, Weighting: "sum", Grouping: byWords,
				TopWords: defaultTopWords, Nearest: 5, Templates: 3,
			}
		},
	}
}

//nolint:lll // a struct tag cannot be wrapped
type discovery struct {
	Polytope  string `json:"polytope" help:"The shape that encloses the utterances: the simplex of least volume, or their convex hull." choices:"simplex,hull"`
	Dims      []int  `json:"dims" help:"The dimensions to fit a polytope in, unless --dims gives them: up to 200 for a simplex, which has one vertex more, and 6 for a hull. If empty, a simplex gets 2 and 9, and a hull 2."`
	Weighting string `json:"weighting" help:"How an utterance becomes a vector: sum, as in the paper, divides its word counts by their sum; tfidf favours its rarer words and gives it length 1, which suits real logs better; vectors takes a featurizer's, such as an encoder's." choices:"sum,tfidf,vectors"`
	TopWords  int    `json:"top_words" help:"Words to list for each vertex." min:"1" max:"100"`
	Nearest   int    `json:"nearest" help:"Distinct utterances to list for each vertex." min:"1" max:"1000"`
	Templates int    `json:"templates" help:"The most templates to give each vertex." min:"0" max:"20"`
	Grouping  string `json:"grouping" help:"How to group utterances into intents: by their weighted words, as the paper does by the vertex that they have most of, or not at all, where another stage does." choices:"words,vertices,none"`
	Mixes     bool   `json:"mixes" help:"Give each utterance's weight on every vertex of each simplex, in the JSON output."`
}

// Validate implements sdk.Validator.
func (d *discovery) Validate() error {
	var problems []error
	if err := d.checkDims(d.Dims); err != nil {
		problems = append(problems, &sdk.OptionError{Option: "dims", Message: err.Error()})
	}
	if d.Mixes && d.Polytope == kindHull {
		const message = "only a simplex gives an utterance a single mix; set polytope to simplex"
		problems = append(problems, &sdk.OptionError{Option: "mixes", Message: message})
	}
	return errors.Join(problems...)
}

func (d *discovery) checkDims(all []int) error {
	most := maxDims
	if d.Polytope == kindHull {
		most = hull.MaxDims
	}
	for _, dims := range all {
		if dims < 1 || dims > most {
			return fmt.Errorf("a %s can have from 1 to %d dimensions, not %d", d.Polytope, most, dims)
		}
	}
	return nil
}

// Discover implements sdk.Discovery.
func (d *discovery) Discover(ctx context.Context, corpus *sdk.Corpus) (*nlu.Discovery, error) {
	dims := d.chooseDims(corpus.Dims)
	err := cmp.Or(d.checkDims(dims), d.checkMixes(dims, len(corpus.Utterances)), d.checkGroups(corpus.Groups))
	if err != nil {
		return nil, err
	}
	defer groups.SaveMemory(corpus)()
	words := d.induceClasses(ctx, corpus)
	defer func() { _, _ = words() }() // the corpus is ours only until we return
	m, err := d.newModel(ctx, corpus, max(2, slices.Max(dims), d.groupDims(corpus.Groups)))
	if err != nil {
		return nil, err
	}
	m.words = words
	shapes, err := m.fitAll(ctx, m.possible(dims))
	if err != nil {
		return nil, err
	}
	found := &nlu.Discovery{}
	found.Variances, found.TotalVariance = m.space.Variances, m.space.Total
	for i, s := range shapes {
		m.markCatchAll(s)
		m.findParents(shapes[:i], s)
		if d.Mixes {
			s.Mixes = m.mixes(s)
		}
		found.Polytopes = append(found.Polytopes, s.Polytope)
	}
	found.Picture, err = m.picture(ctx, shapes)
	if err != nil {
		return nil, err
	}
	return found, m.draft(ctx, shapes, found)
}

func (d *discovery) chooseDims(asked []int) []int {
	switch {
	case len(asked) > 0:
		return asked
	case len(d.Dims) > 0:
		return d.Dims
	case d.Polytope == kindHull:
		return []int{2}
	}
	return []int{2, 9}
}

func (d *discovery) checkMixes(all []int, utterances int) error {
	weights := 0
	for _, dims := range all {
		weights += (dims + 1) * utterances
	}
	if d.Mixes && weights > maxMixes {
		return fmt.Errorf("the mixes would be %d numbers, and the limit is %d; "+
			"ask for fewer dimensions or give fewer utterances", weights, maxMixes)
	}
	return nil
}
