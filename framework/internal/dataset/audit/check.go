package audit

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/nluhost/nluhost/framework/internal/dataset/diag"
	"github.com/nluhost/nluhost/framework/internal/dataset/formats"
	"github.com/nluhost/nluhost/framework/internal/dataset/tally"
	"github.com/nluhost/nluhost/framework/nlu"
)

// minExamples is how many examples a label needs not to be called rare.
const minExamples = 3

// Check finds what is wrong with data that could be read. Training can live with all of it.
// Errors come first; within a severity the order is that of files and lines.
func Check(data *nlu.Dataset, tokenizer nlu.Tokenizer) []diag.Problem {
	var c checker
	c.examples(data, tokenizer)
	c.labels(data, data.Examples)
	sortProblems(c.problems)
	return c.problems
}

func sortProblems(problems []diag.Problem) {
	slices.SortStableFunc(problems, func(a, b diag.Problem) int {
		return cmp.Or(cmp.Compare(a.Severity, b.Severity), cmp.Compare(a.File, b.File), a.Line-b.Line)
	})
}

type checker struct {
	problems []diag.Problem
	// firsts gives, for each example, the index of the first one with the same text.
	firsts []int
}

func (c *checker) report(at nlu.Source, severity diag.Severity, format string, args ...any) {
	c.problems = append(c.problems, diag.At(at, severity, format, args...))
}

func (c *checker) examples(data *nlu.Dataset, tokenizer nlu.Tokenizer) {
	var tokens []nlu.Token
	for _, example := range data.Examples {
		if len(example.Spans) > 0 {
			tokens = tokenizer.Append(tokens[:0], example.Text)
			c.spans(example, tokens)
		}
	}
	c.firsts = tally.FirstTwins(data.Examples)
	c.conflicts(data.Examples)
	c.synonyms(data)
}

func (c *checker) spans(example nlu.Example, tokens []nlu.Token) {
	text := func(s nlu.Span) string { return nlu.Slice(example.Text, s.Start, s.End) }
	show := func(s nlu.Span) string { return fmt.Sprintf("%s (%s)", diag.Quote(text(s)), s.Label) }
	length := utf8.RuneCountInString(example.Text)
	var furthest nlu.Span
	for _, span := range example.Spans {
		first, last := span.Covered(tokens)
		switch {
		case span.Start < 0 || span.End > length || span.Start >= span.End:
			c.report(example.Source, diag.Error, "entity %s at %d-%d is empty or outside the text, which has %d characters",
				span.Label, span.Start, span.End, length)
			continue
		case first == last:
			c.report(example.Source, diag.Error, "entity %s covers no word, so it cannot be learned", show(span))
		case span.Start == furthest.Start && span.End == furthest.End:
			c.report(example.Source, diag.Warning, "%s is also labelled %s; a word has one label, so only the first is learned",
				show(furthest), span.Label)
		case span.Overlaps(furthest):
			c.report(example.Source, diag.Error,
				"entities %s and %s overlap; a word has one label, so only the first is learned", show(furthest), show(span))
		case tokens[first].Start < span.Start || tokens[last-1].End > span.End:
			c.report(example.Source, diag.Warning, "entity %s starts or ends inside a word, so it is learned as %s",
				show(span), diag.Quote(text(nlu.Span{Start: tokens[first].Start, End: tokens[last-1].End})))
		case tokens[first].Start > span.Start || tokens[last-1].End < span.End:
			c.report(example.Source, diag.Warning, "entity %s starts or ends with white space, which is left out of it",
				show(span))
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
			c.report(example.Source, diag.Warning, "%s has intent %s here and %s at %s; keep one",
				diag.Quote(example.Text), diag.Quote(example.Intent), diag.Quote(other.Intent), other.Source)
		case example.Text == other.Text && !slices.EqualFunc(example.Spans, other.Spans, tally.SamePlace):
			reported[key] = true
			c.report(example.Source, diag.Warning, "%s has other entities at %s", diag.Quote(example.Text), other.Source)
		}
	}
}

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
			c.report(at, diag.Warning, "%s is a synonym of %s here and of %s at %s",
				diag.Quote(text), diag.Quote(shown), diag.Quote(earlier.value), earlier.at)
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

// labels checks the names and the numbers of the labels that training will see.
func (c *checker) labels(data *nlu.Dataset, examples []nlu.Example) {
	intents, entities := tally.Labels(examples)
	c.names("intent", intents)
	c.names("entity", entities)
	if names := intents.Names(); len(names) == 1 {
		c.report(intents[names[0]].At, diag.Warning, "%s is the only intent, so there is no other to tell it from",
			diag.Quote(names[0]))
	}
	if len(examples) > 0 && len(intents)+len(entities) == 0 {
		c.report(examples[0].Source, diag.Error,
			"no example has an intent or an entity; for unlabelled text, see `nluhost discover`")
	}
	unlabelled := tally.Uses{}
	for _, example := range examples {
		if example.Intent == "" && len(intents) > 0 {
			unlabelled.Add(example.Source.File, example.Source)
		}
	}
	for _, name := range unlabelled.Names() {
		c.report(unlabelled[name].At, diag.Warning,
			"no intent is given for %s of this file, from this one on; such an example teaches only slots",
			diag.Counted(unlabelled[name].Count, "example"))
	}
	if len(data.Intents) == 0 {
		return
	}
	declared := map[string]bool{}
	for _, name := range slices.Concat(data.Intents, formats.RasaIntents) {
		declared[name] = true
	}
	for _, name := range intents.Names() {
		if base, _, _ := strings.Cut(name, "/"); !declared[name] && !declared[base] {
			c.report(intents[name].At, diag.Warning,
				"intent %s is not among the domain's intents; add it there, or correct its name", diag.Quote(name))
		}
	}
}

// names reports labels that are rare, and those that look like two spellings of one.
func (c *checker) names(kind string, labels tally.Uses) {
	spellings := map[string]string{}
	unmarked := strings.NewReplacer("_", "", "-", "", " ", "")
	for _, name := range labels.Names() {
		key := unmarked.Replace(nlu.Fold(name))
		if other, ok := spellings[key]; ok {
			c.report(labels[name].At, diag.Warning, "%s %s is spelled %s at %s; they are learned as two",
				kind, diag.Quote(name), diag.Quote(other), labels[other].At)
		} else if labels[name].Count < minExamples {
			c.report(labels[name].At, diag.Warning, "%s %s has only %s; give it at least %d",
				kind, diag.Quote(name), diag.Counted(labels[name].Count, "example"), minExamples)
		}
		spellings[key] = name
	}
}
