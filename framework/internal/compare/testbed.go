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

// testbed is the data that a config is trained and scored on.
type testbed struct {
	data *nlu.Dataset
	// rounds has the folds of each seed. With a test set there is one fold.
	rounds [][]split.Fold
	// texts numbers the distinct texts of the test. Twins are not separate evidence, so they count together.
	texts map[string]int
	// test names what is scored. Configs with the same test can be compared text by text.
	test     string
	examples []nlu.Example
}

// testbedsOf gives each config its testbed, reading each source once.
func testbedsOf(ctx context.Context, h *host.Host, configs []*host.Config, options Options) ([]*testbed, error) {
	testbeds := make([]*testbed, len(configs))
	known := map[string]*testbed{}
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
			bed, err := readTestbed(ctx, h, train, test, c.Seed, options)
			if err != nil {
				return nil, err
			}
			known[key] = bed
		}
		testbeds[i] = known[key]
	}
	return testbeds, nil
}

func readTestbed(
	ctx context.Context, h *host.Host, train, test []string, seed uint64, options Options,
) (*testbed, error) {
	data, err := h.TrainingData(ctx, train...)
	if err != nil {
		return nil, err
	}
	bed := &testbed{data: data, test: strings.Join(train, ", ")}
	var held []nlu.Example
	switch {
	case options.Folds > 0:
	case len(test) > 0:
		tests, err := h.TestData(ctx, test...)
		if err != nil {
			return nil, err
		}
		held, bed.test = tests.Examples, strings.Join(test, ", ")
	default:
		held, err = testSplit(ctx, train, data)
		if err != nil {
			return nil, err
		}
		if len(held) > 0 {
			bed.test = "the test split of " + bed.test
		} else if h.Note != nil {
			h.Note(bed.test + " has no test split, so it is cross-validated; choose with --test or --folds")
		}
	}
	if len(held) == 0 {
		return bed, bed.crossValidate(seed, options)
	}
	all := len(held)
	held, seen, err := score.HeldOut(held, split.Texts(data.Examples))
	if err != nil {
		return nil, fmt.Errorf("%s: %w; cross-validate with --folds 5", bed.test, err)
	}
	if len(held) < all {
		h.Report.Warn(score.LeftOutNote(seen, all))
	}
	bed.rounds = slices.Repeat([][]split.Fold{{{Train: data.Examples, Test: held}}}, cmp.Or(options.Seeds, defaultSeeds))
	bed.index(held)
	return bed, nil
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
func (bed *testbed) crossValidate(seed uint64, options Options) error {
	bed.index(bed.data.Examples)
	folds := cmp.Or(options.Folds, max(2, min(defaultFolds, len(bed.texts))))
	for round := range cmp.Or(options.Seeds, 1) {
		parts, err := split.Folds(bed.data.Examples, folds, seed+uint64(round))
		if err != nil {
			return fmt.Errorf("%s: %w", bed.test, err)
		}
		bed.rounds = append(bed.rounds, parts)
	}
	bed.test = fmt.Sprintf("%d folds of %s", folds, bed.test)
	return nil
}

func (bed *testbed) index(test []nlu.Example) {
	bed.examples, bed.texts = test, map[string]int{}
	for _, example := range test {
		text := nlu.FoldPhrase(example.Text)
		if _, ok := bed.texts[text]; !ok {
			bed.texts[text] = len(bed.texts)
		}
	}
}
