package compare

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/nluhost/nluhost/framework/host"
	"github.com/nluhost/nluhost/framework/internal/dataset"
	"github.com/nluhost/nluhost/framework/internal/dataset/split"
	"github.com/nluhost/nluhost/framework/internal/score"
	"github.com/nluhost/nluhost/framework/nlu"
)

const (
	defaultFolds = 5
	// defaultSeeds is the fewest that say much about the noise of training.
	defaultSeeds = 3
)

// ground is the data that a config is trained and scored on.
type ground struct {
	data *nlu.Dataset
	// rounds has the folds of each seed. With a test set there is one fold.
	rounds [][]split.Fold
	// texts numbers the distinct texts of the test. Twins are not separate evidence, so they count together.
	texts map[string]int
	// test names what is scored. Configs with the same test can be compared text by text.
	test     string
	examples []nlu.Example
}

// groundsOf gives each config its ground, reading each source once.
func groundsOf(ctx context.Context, h *host.Host, configs []*host.Config, options Options) ([]*ground, error) {
	grounds := make([]*ground, len(configs))
	known := map[string]*ground{}
	for i, c := range configs {
		train, test := c.Data.Train, c.Data.Test
		if len(options.Data) > 0 {
			train, test = options.Data, nil
		}
		if len(options.Test) > 0 {
			test = options.Test
		}
		if len(train) == 0 {
			return nil, fmt.Errorf("%s names no training data; pass --data, or set data.train in the config", c.Name)
		}
		key := fmt.Sprintf("%q %q", train, test)
		if known[key] == nil {
			g, err := readGround(ctx, h, train, test, c.Seed, options)
			if err != nil {
				return nil, err
			}
			known[key] = g
		}
		grounds[i] = known[key]
	}
	return grounds, nil
}

func readGround(
	ctx context.Context, h *host.Host, train, test []string, seed uint64, options Options,
) (*ground, error) {
	data, err := h.TrainingData(ctx, train...)
	if err != nil {
		return nil, err
	}
	g := &ground{data: data, test: strings.Join(train, ", ")}
	var held []nlu.Example
	switch {
	case options.Folds > 0:
	case len(test) > 0:
		tests, err := h.TestData(ctx, test...)
		if err != nil {
			return nil, err
		}
		held, g.test = tests.Examples, strings.Join(test, ", ")
	default:
		held, err = testSplit(ctx, train, data)
		if err != nil {
			return nil, err
		}
		if len(held) > 0 {
			g.test = "the test split of " + g.test
		} else if h.Note != nil {
			h.Note(g.test + " has no test split, so it is cross-validated; choose with --test or --folds")
		}
	}
	if len(held) == 0 {
		return g, g.crossValidate(seed, options)
	}
	all := len(held)
	held, seen, err := score.HeldOut(held, split.Texts(data.Examples))
	if err != nil {
		return nil, fmt.Errorf("%s: %w; cross-validate with --folds 5", g.test, err)
	}
	if len(held) < all {
		h.Report.Warn(score.LeftOutNote(seen, all))
	}
	g.rounds = slices.Repeat([][]split.Fold{{{Train: data.Examples, Test: held}}}, cmp.Or(options.Seeds, defaultSeeds))
	g.index(held)
	return g, nil
}

// testSplit returns the examples that the paths hold apart from their training split.
func testSplit(ctx context.Context, paths []string, training *nlu.Dataset) ([]nlu.Example, error) {
	data, _, err := dataset.Load(ctx, paths, dataset.Options{Split: split.Test})
	if err != nil {
		return nil, err
	}
	// A path with only one split gives that, whichever is asked for.
	type place struct {
		nlu.Source
		text string
	}
	trained := map[place]bool{}
	for _, e := range training.Examples {
		trained[place{e.Source, e.Text}] = true
	}
	return slices.DeleteFunc(data.Examples, func(e nlu.Example) bool { return trained[place{e.Source, e.Text}] }), nil
}

// crossValidate divides the data anew for each seed, and alike for every config.
func (g *ground) crossValidate(seed uint64, options Options) error {
	g.index(g.data.Examples)
	folds := cmp.Or(options.Folds, max(2, min(defaultFolds, len(g.texts))))
	for round := range cmp.Or(options.Seeds, 1) {
		parts, err := split.Folds(g.data.Examples, folds, seed+uint64(round))
		if err != nil {
			return fmt.Errorf("%s: %w", g.test, err)
		}
		g.rounds = append(g.rounds, parts)
	}
	g.test = fmt.Sprintf("%d folds of %s", folds, g.test)
	return nil
}

func (g *ground) index(test []nlu.Example) {
	g.examples, g.texts = test, map[string]int{}
	for _, example := range test {
		text := nlu.FoldPhrase(example.Text)
		if _, ok := g.texts[text]; !ok {
			g.texts[text] = len(g.texts)
		}
	}
}
