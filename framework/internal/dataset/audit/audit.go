// Package audit finds what is wrong with data that could be read.
package audit

import (
	"context"
	"slices"

	"github.com/nluhost/nluhost/framework/internal/dataset"
	"github.com/nluhost/nluhost/framework/internal/dataset/diag"
	"github.com/nluhost/nluhost/framework/internal/dataset/split"
	"github.com/nluhost/nluhost/framework/internal/dataset/tally"
	"github.com/nluhost/nluhost/framework/nlu"
)

// Report is what `data check` prints. Its counts cover every split.
type Report struct {
	Examples int `json:"examples"`
	// Duplicates counts the examples whose text an earlier one has too.
	Duplicates int                `json:"duplicates"`
	Splits     map[split.Name]int `json:"splits"`
	Intents    map[string]int     `json:"intents"`
	// Entities counts the spans of each type.
	Entities map[string]int `json:"entities"`
	Synonyms int            `json:"synonyms"`
	Lookups  int            `json:"lookups"`
	Regexes  int            `json:"regexes"`
	Problems []diag.Problem `json:"problems"`
}

// Errors counts the problems that fail the check.
func (r *Report) Errors() int {
	n := 0
	for _, p := range r.Problems {
		if p.Severity == diag.Error {
			n++
		}
	}
	return n
}

// Run reads every split of paths, and all of tests as test data. It reports what could not be
// read, what Check finds in the rest, and held-out examples that training has too.
func Run(
	ctx context.Context, paths, tests []string, tokenizer nlu.Tokenizer, opts dataset.Options,
) (*Report, error) {
	opts.Split = split.All
	c, err := dataset.Collect(ctx, paths, tests, opts)
	if err != nil {
		return nil, err
	}
	data := &c.Data
	r := &Report{
		Examples: len(data.Examples), Splits: map[split.Name]int{},
		Synonyms: len(data.Synonyms), Lookups: len(data.Lookups), Regexes: len(data.Regexes),
	}
	for _, part := range c.Splits {
		r.Splits[part]++
	}
	check := checker{problems: slices.Concat([]diag.Problem{}, c.Fatal, c.Problems)}
	check.examples(data, tokenizer)
	if err := ctx.Err(); err != nil {
		return nil, err
	}
	if r.Splits[split.Train] > 0 && len(r.Splits) > 1 {
		check.heldOut(c)
	} else {
		check.labels(data, data.Examples)
	}
	for i, first := range check.firsts {
		if first != i {
			r.Duplicates++
		}
	}
	intents, entities := tally.Labels(data.Examples)
	r.Intents, r.Entities = intents.Counts(), entities.Counts()
	r.Problems = append([]diag.Problem{}, check.problems...)
	sortProblems(r.Problems)
	return r, ctx.Err()
}

// heldOut checks the training split's labels, and the other splits against it.
func (c *checker) heldOut(all *dataset.Collection) {
	examples := all.Data.Examples
	var training, held []nlu.Example
	trained := map[int]nlu.Source{}
	for i, example := range slices.Backward(examples) {
		if all.Splits[i] == split.Train {
			trained[c.firsts[i]] = example.Source
		}
	}
	for i, example := range examples {
		if all.Splits[i] == split.Train {
			training = append(training, example)
			continue
		}
		held = append(held, example)
		if at, ok := trained[c.firsts[i]]; ok {
			c.report(example.Source, diag.Warning, "the %s example %s is also in training, at %s, which flatters the score",
				all.Splits[i], diag.Quote(example.Text), at)
		}
	}
	c.labels(&all.Data, training)
	known, _ := tally.Labels(training)
	asked, _ := tally.Labels(held)
	for _, name := range asked.Names() {
		if known[name] == nil && name != nlu.Fallback {
			c.report(asked[name].At, diag.Warning, "intent %s has no training example", diag.Quote(name))
		}
	}
}
