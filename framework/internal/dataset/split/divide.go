package split

import (
	"fmt"
	"maps"
	"math/rand/v2"
	"slices"

	"github.com/nluhost/nluhost/framework/internal/dataset/diag"
	"github.com/nluhost/nluhost/framework/internal/dataset/tally"
	"github.com/nluhost/nluhost/framework/nlu"
)

// Fold is one round of cross-validation.
type Fold struct {
	Train, Test []nlu.Example
}

// Folds makes k folds, stratified as Divide's parts are. Each example is in the test of exactly one.
func Folds(examples []nlu.Example, k int, seed uint64) ([]Fold, error) {
	if k < 2 || k > len(examples) {
		return nil, fmt.Errorf("cannot make %s of %s; ask for at least 2, and no more than there are examples",
			diag.Counted(k, "fold"), diag.Counted(len(examples), "example"))
	}
	parts := assign(examples, slices.Repeat([]float64{1 / float64(k)}, k), seed, false)
	folds := make([]Fold, k)
	for n := range folds {
		for i, example := range examples {
			if parts[i] == n {
				folds[n].Test = append(folds[n].Test, example)
			} else {
				folds[n].Train = append(folds[n].Train, example)
			}
		}
		if len(folds[n].Test) == 0 {
			return nil, fmt.Errorf("too few different texts for %d folds; ask for fewer", k)
		}
	}
	return folds, nil
}

// Divide holds out shares of the examples for Dev and Test, where they are above 0; Train has the
// rest, and all of the data that is not examples. Each intent is divided in those shares as nearly as
// its size allows, and has an example in Train. Examples with one text, whatever its case and
// spacing, stay together, as do the fills of one template. Order is kept.
func Divide(data *nlu.Dataset, dev, test float64, seed uint64) (map[Name]*nlu.Dataset, error) {
	parts := map[Name]*nlu.Dataset{Train: {}}
	splits, shares := []Name{Train}, []float64{1 - dev - test}
	for i, share := range []float64{dev, test} {
		if share > 0 {
			split := []Name{Dev, Test}[i]
			splits, shares = append(splits, split), append(shares, share)
			parts[split] = &nlu.Dataset{Retrieval: data.Retrieval, Language: data.Language}
		}
	}
	for i, n := range assign(data.Examples, shares, seed, true) {
		parts[splits[n]].Examples = append(parts[splits[n]].Examples, data.Examples[i])
	}
	for _, split := range splits {
		if len(parts[split].Examples) == 0 {
			return nil, fmt.Errorf("%s cannot fill a %s split of that share; add examples, or raise the share",
				diag.Counted(len(data.Examples), "example"), split)
		}
	}
	parts[Train] = Only(data, parts[Train].Examples)
	return parts, nil
}

// assign gives each example its part.
func assign(examples []nlu.Example, shares []float64, seed uint64, favourFirst bool) []int {
	firsts := firstOfKin(examples)
	sizes := make([]int, len(examples))
	for _, first := range firsts {
		sizes[first]++
	}
	parts := make([]int, len(examples))
	// owed carries from one stratum to the next, so that rounding does not add up.
	owed := make([]float64, len(shares))
	random := rand.New(rand.NewPCG(seed, 0))
	for _, stratum := range strata(examples, sizes) {
		random.Shuffle(len(stratum), func(i, j int) { stratum[i], stratum[j] = stratum[j], stratum[i] })
		for n, first := range stratum {
			for p, share := range shares {
				owed[p] += float64(share * float64(sizes[first])) // The conversion stops a fused multiply, which differs by CPU.
			}
			if n > 0 || !favourFirst {
				parts[first] = slices.Index(owed, slices.Max(owed))
			}
			owed[parts[first]] -= float64(sizes[first])
		}
	}
	for i, first := range firsts {
		parts[i] = parts[first]
	}
	return parts
}

// firstOfKin gives, for each example, the first that it is tied to by a chain of shared texts and templates.
func firstOfKin(examples []nlu.Example) []int {
	firsts := tally.FirstTwins(examples)
	root := func(i int) int {
		for firsts[i] != i {
			firsts[i], i = firsts[firsts[i]], firsts[i]
		}
		return i
	}
	templates := map[string]int{}
	for i, example := range examples {
		if other, ok := templates[example.Template]; ok {
			a, b := root(i), root(other)
			firsts[max(a, b)] = min(a, b)
		} else if example.Template != "" {
			templates[example.Template] = i
		}
	}
	for i := range firsts {
		firsts[i] = root(i)
	}
	return firsts
}

// strata groups the first example of each kin by intent or, with none, by its rarest entity.
func strata(examples []nlu.Example, sizes []int) [][]int {
	_, entities := tally.Labels(examples)
	groups := map[string][]int{}
	for i, example := range examples {
		if sizes[i] == 0 {
			continue
		}
		name := example.Intent
		if name == "" && len(example.Spans) > 0 {
			rarer := func(a, b nlu.Span) int { return entities[a.Entity].Count - entities[b.Entity].Count }
			name = " " + slices.MinFunc(example.Spans, rarer).Entity
		}
		groups[name] = append(groups[name], i)
	}
	var ordered [][]int
	for _, name := range slices.Sorted(maps.Keys(groups)) {
		ordered = append(ordered, groups[name])
	}
	return ordered
}
