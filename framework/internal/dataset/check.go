package dataset

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/nluhost/nluhost/framework/nlu"
)

// fewest is how many examples a label needs not to be called rare.
const fewest = 3

// defaultIntents are in every Rasa domain, whether it lists them or not.
var defaultIntents = []string{nlu.Fallback, "out_of_scope", "restart", "back", "session_start"}

// Check finds what is wrong with data that could be read. Training can live with all of it.
// Errors come first; within a severity the order is that of files and lines.
func Check(data *nlu.Dataset, tokenizer nlu.Tokenizer) []Problem {
	var c checker
	c.examples(data, tokenizer)
	c.labels(data, data.Examples)
	sortProblems(c.problems)
	return c.problems
}

func sortProblems(problems []Problem) {
	slices.SortStableFunc(problems, func(a, b Problem) int {
		return cmp.Or(cmp.Compare(a.Severity, b.Severity), cmp.Compare(a.File, b.File), a.Line-b.Line)
	})
}

type checker struct {
	problems []Problem
	// firsts gives, for each example, the index of the first one with the same text.
	firsts []int
}

func (c *checker) report(at nlu.Source, severity Severity, format string, args ...any) {
	c.problems = append(c.problems, problemAt(at, severity, format, args...))
}

// firstTwins gives, for each example, the index of the first that differs from it at most in
// letter case and spacing.
func firstTwins(examples []nlu.Example) []int {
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

func (c *checker) examples(data *nlu.Dataset, tokenizer nlu.Tokenizer) {
	var tokens []nlu.Token
	for _, example := range data.Examples {
		if len(example.Spans) > 0 {
			tokens = tokenizer.Append(tokens[:0], example.Text)
			c.spans(example, tokens)
		}
	}
	c.firsts = firstTwins(data.Examples)
	c.conflicts(data.Examples)
	c.synonyms(data)
}

func (c *checker) spans(example nlu.Example, tokens []nlu.Token) {
	text := func(s nlu.Span) string { return nlu.Slice(example.Text, s.Start, s.End) }
	show := func(s nlu.Span) string { return fmt.Sprintf("%s (%s)", quote(text(s)), s.Label) }
	length := utf8.RuneCountInString(example.Text)
	var furthest nlu.Span
	for _, span := range example.Spans {
		first, last := span.Covered(tokens)
		switch {
		case span.Start < 0 || span.End > length || span.Start >= span.End:
			c.report(example.Source, Error, "entity %s at %d-%d is empty or outside the text, which has %d characters", span.Label, span.Start, span.End, length)
			continue
		case first == last:
			c.report(example.Source, Error, "entity %s covers no word, so it cannot be learned", show(span))
		case span.Start == furthest.Start && span.End == furthest.End:
			c.report(example.Source, Warning, "%s is also labelled %s; a word has one label, so only the first is learned", show(furthest), span.Label)
		case span.Overlaps(furthest):
			c.report(example.Source, Error, "entities %s and %s overlap; a word has one label, so only the first is learned", show(furthest), show(span))
		case tokens[first].Start < span.Start || tokens[last-1].End > span.End:
			c.report(example.Source, Warning, "entity %s starts or ends inside a word, so it is learned as %s",
				show(span), quote(text(nlu.Span{Start: tokens[first].Start, End: tokens[last-1].End})))
		case tokens[first].Start > span.Start || tokens[last-1].End < span.End:
			c.report(example.Source, Warning, "entity %s starts or ends with white space, which is left out of it", show(span))
		}
		if span.End > furthest.End {
			furthest = span
		}
	}
}

// conflicts reports each text that is labelled in two ways, once for each further label.
func (c *checker) conflicts(examples []nlu.Example) {
	type reading struct {
		first  int
		intent string
	}
	reported := map[reading]bool{}
	named := map[int]int{} // for a text whose first example has no intent, the first that has
	for i, example := range examples {
		first := c.firsts[i]
		if first == i {
			continue
		}
		if examples[first].Intent == "" && example.Intent != "" {
			named[first] = cmp.Or(named[first], i)
			first = named[first]
		}
		other, key := examples[first], reading{first, example.Intent}
		switch {
		case reported[key]:
		case example.Intent != other.Intent && example.Intent != "":
			reported[key] = true
			c.report(example.Source, Warning, "%s has intent %s here and %s at %s; keep one",
				quote(example.Text), quote(example.Intent), quote(other.Intent), other.Source)
		case example.Text == other.Text && !slices.EqualFunc(example.Spans, other.Spans, samePlace):
			reported[key] = true
			c.report(example.Source, Warning, "%s has other entities at %s", quote(example.Text), other.Source)
		}
	}
}

func samePlace(a, b nlu.Span) bool { return a.Label == b.Label && a.Start == b.Start && a.End == b.End }

// synonyms reports a text with two values within one entity type. A synonym with no type is in all.
func (c *checker) synonyms(data *nlu.Dataset) {
	type scoped struct{ entity, text string }
	type target struct {
		value string
		at    nlu.Source
	}
	targets := map[scoped]target{}
	reported := map[[3]string]bool{}
	define := func(entity, text string, value any, at nlu.Source) {
		key, shown := scoped{entity, nlu.FoldPhrase(text)}, fmt.Sprint(value)
		earlier, ok := targets[key]
		if !ok {
			targets[key] = target{shown, at}
			earlier, ok = targets[scoped{"", key.text}]
		}
		if clash := [3]string{entity, key.text, shown}; ok && earlier.value != shown && !reported[clash] {
			reported[clash] = true
			c.report(at, Warning, "%s is a synonym of %s here and of %s at %s", quote(text), quote(shown), quote(earlier.value), earlier.at)
		}
	}
	for _, synonym := range data.Synonyms {
		for _, text := range synonym.Texts {
			define(synonym.Entity, text, synonym.Value, synonym.Source)
		}
	}
	for _, example := range data.Examples {
		for _, span := range example.Spans {
			if span.Value != nil {
				define(span.Entity, nlu.Slice(example.Text, span.Start, span.End), span.Value, example.Source)
			}
		}
	}
}

// use is how often a label occurs, and where first.
type use struct {
	count int
	at    nlu.Source
}

type uses map[string]*use

func (u *use) add(at nlu.Source) {
	if u.count++; u.count == 1 {
		u.at = at
	}
}

func (u uses) add(name string, at nlu.Source) {
	if u[name] == nil {
		u[name] = &use{}
	}
	u[name].add(at)
}

func (u uses) names() []string { return slices.Sorted(maps.Keys(u)) }

func countLabels(examples []nlu.Example) (intents, entities uses) {
	intents, entities = uses{}, uses{}
	for _, example := range examples {
		if example.Intent != "" {
			intents.add(example.Intent, example.Source)
		}
		for _, span := range example.Spans {
			entities.add(span.Entity, example.Source)
		}
	}
	return intents, entities
}

// labels checks the names and the numbers of the labels that training will see.
func (c *checker) labels(data *nlu.Dataset, examples []nlu.Example) {
	intents, entities := countLabels(examples)
	c.names("intent", intents)
	c.names("entity", entities)
	if names := intents.names(); len(names) == 1 {
		c.report(intents[names[0]].at, Warning, "%s is the only intent, so there is no other to tell it from", quote(names[0]))
	}
	if len(examples) > 0 && len(intents)+len(entities) == 0 {
		c.report(examples[0].Source, Error, "no example has an intent or an entity; for unlabelled text, see `nluhost discover`")
	}
	unlabelled := uses{}
	for _, example := range examples {
		if example.Intent == "" && len(intents) > 0 {
			unlabelled.add(example.Source.File, example.Source)
		}
	}
	for _, name := range unlabelled.names() {
		c.report(unlabelled[name].at, Warning, "no intent is given for %s of this file, from this one on; such an example teaches only slots",
			counted(unlabelled[name].count, "example"))
	}
	if len(data.Intents) == 0 {
		return
	}
	declared := map[string]bool{}
	for _, name := range slices.Concat(data.Intents, defaultIntents) {
		declared[name] = true
	}
	for _, name := range intents.names() {
		if base, _, _ := strings.Cut(name, "/"); !declared[name] && !declared[base] {
			c.report(intents[name].at, Warning, "intent %s is not among the domain's intents; add it there, or correct its name", quote(name))
		}
	}
}

// names reports labels that are rare, and those that look like two spellings of one.
func (c *checker) names(kind string, labels uses) {
	spellings := map[string]string{}
	unmarked := strings.NewReplacer("_", "", "-", "", " ", "")
	for _, name := range labels.names() {
		key := unmarked.Replace(nlu.Fold(name))
		if other, ok := spellings[key]; ok {
			c.report(labels[name].at, Warning, "%s %s is spelled %s at %s; they are learned as two", kind, quote(name), quote(other), labels[other].at)
		} else if labels[name].count < fewest {
			c.report(labels[name].at, Warning, "%s %s has only %s; give it at least %d", kind, quote(name), counted(labels[name].count, "example"), fewest)
		}
		spellings[key] = name
	}
}
