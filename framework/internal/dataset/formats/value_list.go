package formats

import (
	"cmp"
	"slices"
	"strings"

	"github.com/nluhost/nluhost/framework/internal/dataset/diag"
	"github.com/nluhost/nluhost/framework/nlu"
)

// valueList is an entity type that Snips, or another tool, declares by its values.
type valueList struct {
	name string
	line int
	// values each hold a canonical value and then its synonyms.
	values                 [][]string
	ignoreSynonyms, closed bool
}

// addValueList keeps an entity's values and synonyms, and adds their Variants.
func addValueList(f *File, e valueList) {
	f.Data.Entities = append(f.Data.Entities, nlu.Entity{Name: e.name, Closed: e.closed})
	values, owners := ownTexts(f, e)
	// A variant that two values share stands for neither.
	const shared = -1
	varied := map[string]int{}
	var variants []string
	for i, texts := range values {
		for _, text := range texts {
			for _, variant := range Variants(text, f.Data.Language) {
				if other, ok := varied[variant]; ok && values[max(other, 0)][0] != texts[0] {
					varied[variant] = shared
				} else if !ok && owners[variant] == "" {
					varied[variant], variants = i, append(variants, variant)
				}
			}
		}
	}
	listed := slices.Concat(values...)
	lookup := nlu.Lookup{Name: e.name, Entries: listed, Source: f.at(e.line)}
	if f.fillers == nil {
		f.fillers = map[string][]string{}
	}
	f.fillers[e.name] = append(f.fillers[e.name], listed...)
	for _, variant := range variants {
		if i := varied[variant]; i != shared {
			values[i], lookup.Entries = append(values[i], variant), append(lookup.Entries, variant)
		}
	}
	for _, texts := range values {
		if len(texts) > 1 {
			synonym := nlu.Synonym{Entity: e.name, Value: texts[0], Texts: texts[1:], Source: f.at(e.line)}
			f.Data.Synonyms = append(f.Data.Synonyms, synonym)
		}
	}
	if len(lookup.Entries) > 0 {
		f.Data.Lookups = append(f.Data.Lookups, lookup)
	}
}

// ownTexts returns each value with the synonyms that are its own, and the value of each folded text.
// As in Snips, a value beats a synonym, and of a repeated synonym the first wins.
func ownTexts(f *File, e valueList) (values [][]string, owners map[string]string) {
	owners = map[string]string{}
	for _, texts := range slices.Backward(e.values) {
		if len(texts) > 0 && !blank(texts[0]) {
			owners[nlu.FoldPhrase(texts[0])] = strings.TrimSpace(texts[0])
		}
	}
	ignored := 0
	for _, texts := range e.values {
		if len(texts) == 0 || blank(texts[0]) {
			f.Warn(e.line, "skipped an empty value of entity %s", diag.Quote(e.name))
			continue
		}
		if e.ignoreSynonyms {
			ignored, texts = ignored+len(texts)-1, texts[:1]
		}
		own := []string{strings.TrimSpace(texts[0])}
		for _, text := range texts[1:] {
			key := nlu.FoldPhrase(text)
			if owner := cmp.Or(owners[key], own[0]); owner != own[0] {
				f.Warn(e.line, "%s stands for %s, so it is ignored as a synonym of %s",
					diag.Quote(text), diag.Quote(owner), diag.Quote(own[0]))
			} else if key != "" {
				owners[key], own = owner, append(own, strings.TrimSpace(text))
			}
		}
		values = append(values, own)
	}
	if ignored > 0 {
		f.Warn(e.line, "ignored %s of entity %s, because use_synonyms is false",
			diag.Counted(ignored, "synonym"), diag.Quote(e.name))
	}
	return values, owners
}
