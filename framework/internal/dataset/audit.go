package dataset

import (
	"context"
	"slices"

	"github.com/nluhost/nluhost/framework/nlu"
)

// Report is what `data check` prints. Its counts cover every split.
type Report struct {
	Examples int `json:"examples"`
	// Duplicates counts the examples whose text an earlier one has too.
	Duplicates int            `json:"duplicates"`
	Splits     map[Split]int  `json:"splits"`
	Intents    map[string]int `json:"intents"`
	// Entities counts the spans of each type.
	Entities map[string]int `json:"entities"`
	Synonyms int            `json:"synonyms"`
	Lookups  int            `json:"lookups"`
	Regexes  int            `json:"regexes"`
	Problems []Problem      `json:"problems"`
}

// Errors counts the problems that fail the check.
func (r *Report) Errors() int {
	n := 0
	for _, p := range r.Problems {
		if p.Severity == Error {
			n++
		}
	}
	return n
}

// Audit reads every split of paths, and all of tests as test data. It reports what could not be
// read, what Check finds in the rest, and held-out examples that training has too.
func Audit(ctx context.Context, paths, tests []string, tokenizer nlu.Tokenizer, opts Options) (*Report, error) {
	opts.Split = All
	c, err := collect(ctx, paths, tests, opts)
	if err != nil {
		return nil, err
	}
	data := &c.data
	r := &Report{
		Examples: len(data.Examples), Splits: map[Split]int{},
		Synonyms: len(data.Synonyms), Lookups: len(data.Lookups), Regexes: len(data.Regexes),
	}
	for _, split := range c.splits {
		r.Splits[split]++
	}
	check := checker{problems: slices.Concat([]Problem{}, c.fatal, c.problems)}
	check.examples(data, tokenizer)
	if err := ctx.Err(); err != nil {
		return nil, err
	}
	if r.Splits[Train] > 0 && len(r.Splits) > 1 {
		check.heldOut(c)
	} else {
		check.labels(data, data.Examples)
	}
	for i, first := range check.firsts {
		if first != i {
			r.Duplicates++
		}
	}
	intents, entities := countLabels(data.Examples)
	r.Intents, r.Entities = intents.counts(), entities.counts()
	r.Problems = append([]Problem{}, check.problems...)
	sortProblems(r.Problems)
	return r, ctx.Err()
}

func (u uses) counts() map[string]int {
	counts := map[string]int{}
	for name, use := range u {
		counts[name] = use.count
	}
	return counts
}

// heldOut checks the training split's labels, and the other splits against it.
func (c *checker) heldOut(all *collection) {
	examples := all.data.Examples
	var training, held []nlu.Example
	trained := map[int]nlu.Source{}
	for i, example := range slices.Backward(examples) {
		if all.splits[i] == Train {
			trained[c.firsts[i]] = example.Source
		}
	}
	for i, example := range examples {
		if all.splits[i] == Train {
			training = append(training, example)
			continue
		}
		held = append(held, example)
		if at, ok := trained[c.firsts[i]]; ok {
			c.report(example.Source, Warning, "the %s example %s is also in training, at %s, which flatters the score", all.splits[i], quote(example.Text), at)
		}
	}
	c.labels(&all.data, training)
	known, _ := countLabels(training)
	asked, _ := countLabels(held)
	for _, name := range asked.names() {
		if known[name] == nil && name != nlu.Fallback {
			c.report(asked[name].at, Warning, "intent %s has no training example", quote(name))
		}
	}
}
