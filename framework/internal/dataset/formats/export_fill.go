package formats

import (
	"math/rand/v2"
	"slices"

	"github.com/nluhost/nluhost/framework/internal/dataset/split"
	"github.com/nluhost/nluhost/framework/internal/dataset/tally"
	"github.com/nluhost/nluhost/framework/nlu"
)

// A template is filled as often as it takes to show its types' texts, within these bounds, so that
// a long list does not let it outweigh the other utterances. The lookup knows the rest.
const fewestFills, mostFills = 2, 6

// longestFill, in bytes, keeps what a template gives in proportion to it.
const longestFill = 200

// filled returns the utterances, with examples in the place of each template.
func (e *export) filled() []exportUtterance {
	uses := map[string]int{}
	for _, u := range e.utterances {
		for _, c := range u.chunks {
			if c.isBare() {
				uses[c.Entity]++
			}
		}
	}
	if len(uses) == 0 {
		return e.utterances
	}
	texts, turns := e.fillTexts(uses), filler{}
	choices := func(slot nlu.Label) []string { return texts[slot.Entity] }
	var examples []exportUtterance
	for _, u := range e.utterances {
		if u.chunks == nil {
			examples = append(examples, u)
			continue
		}
		fills := 1
		for _, c := range u.chunks {
			if c.isBare() {
				n := len(texts[c.Entity])
				fills = max(fills, min(n, fewestFills), min((n-1)/uses[c.Entity]+1, mostFills))
			}
		}
		template := templateOf(u.chunks)
		for n := range fills {
			example := joinChunks(u.Intent, turns.fill(u.chunks, choices, n%2 == 1))
			example.Source, example.Template = u.Source, template
			examples = append(examples, exportUtterance{Example: example})
		}
	}
	return examples
}

// templateOf names slots by their types, since those alone decide the texts.
func templateOf(chunks []chunk) string {
	shown := slices.Clone(chunks)
	for i, c := range shown {
		if c.isBare() {
			shown[i].text = "{" + c.Entity + "}"
		}
	}
	return nlu.FoldPhrase(joinChunks("", shown).Text)
}

// fillTexts lists what may fill each of the wanted types: its values, matches of its patterns, stock phrases if
// it is built in, and failing those the texts that examples give it.
func (e *export) fillTexts(wanted map[string]int) map[string][]string {
	listed, annotated := map[string][]string{}, map[string][]string{}
	for _, t := range e.types {
		if e.kindOf(t.name) == "" {
			listed[t.name] = slices.Concat(t.values...)
		}
		for _, pattern := range t.patterns {
			if wanted[t.name] > 0 {
				listed[t.name] = append(listed[t.name], regexSamples(pattern)...)
			}
		}
	}
	for _, u := range e.utterances {
		for _, span := range u.Spans {
			if wanted[span.Entity] > 0 && (u.part == "" || u.part == split.Train) {
				annotated[span.Entity] = append(annotated[span.Entity], nlu.Slice(u.Text, span.Start, span.End))
			}
		}
	}
	unfit := func(text string) bool { return blank(text) || len(text) > longestFill }
	all := map[string][]string{}
	for name := range wanted {
		texts := slices.DeleteFunc(listed[name], unfit)
		if builtin := e.builtins[name]; builtin != "" {
			texts = append(texts, stockPhrases(builtin, e.Data.Language)...)
		}
		if len(texts) == 0 {
			texts = slices.DeleteFunc(annotated[name], unfit)
		}
		if len(texts) == 0 {
			texts = stockPhrases(freeText, e.Data.Language)
			e.lose("values of types that list none, for which arbitrary words stand", name)
		}
		texts = tally.JoinBy(texts, nlu.FoldPhrase, func(*string, string) {})
		if len(texts) > mostFills { // Else a sorted list might show only its start.
			rand.New(rand.NewPCG(0, 0)).Shuffle(len(texts), func(i, j int) { texts[i], texts[j] = texts[j], texts[i] })
		}
		all[name] = texts
	}
	return all
}
