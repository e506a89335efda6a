package formats

import (
	"cmp"
	"slices"
	"strings"
	"unicode"

	"github.com/nluhost/nluhost/framework/internal/dataset/split"
	"github.com/nluhost/nluhost/framework/nlu"
)

// luisApp is a LUIS application, from its JSON or its .lu files. Its entities are declared before its utterances.
type luisApp struct {
	*export
	// typed marks the entities that have values: lists, regexes, and the prebuilt ones that we resolve.
	typed map[string]bool
	// instanceOf gives the entity that another must be one of, and owners the entity that has a role.
	instanceOf, owners map[string]string
	declared           map[string]bool
	phraseLists        []nlu.Lookup
	labelled           []luisUtterance
	// part is set in a batch test.
	part split.Name
}

// luisUtterance has spans under LUIS's names, which may lie within each other.
type luisUtterance struct {
	nlu.Example
	// parents names the span that holds each one, if any does.
	parents []nlu.Label
}

func newLUISApp(f *File) *luisApp {
	return &luisApp{
		export: newExport(f, "LUIS", map[string]string{
			"datetimeV2": "datetime", "datetime": "datetime", "number": "number", "ordinal": "ordinal",
			"ordinalV2": "ordinal", "percentage": "percentage", "money": "amountOfMoney", "temperature": "temperature",
			"dimension": "distance", "email": "email", "url": "url", "phonenumber": "phone",
			"personName": "person", "geographyV2": "city",
		}),
		typed: map[string]bool{}, declared: map[string]bool{},
		instanceOf: map[string]string{}, owners: map[string]string{},
	}
}

// fallbackFor reads the intent that LUIS, CLU and NLP.js keep for what no other covers.
func fallbackFor(intent string) string {
	intent = strings.TrimSpace(intent)
	if intent == "None" {
		return nlu.Fallback
	}
	return intent
}

func (a *luisApp) declareIntent(name string) {
	if fallbackFor(name) != nlu.Fallback { // Every app has it, mostly empty.
		a.intent(name)
	}
}

func (a *luisApp) declare(name string, roles ...string) {
	a.declared[name] = true
	for _, role := range roles {
		a.owners[role] = name
	}
}

// learned declares an entity of the app's own, which may have a prebuilt one's name.
func (a *luisApp) learned(name string) {
	a.declare(name)
	if !a.typed[name] {
		delete(a.builtins, name)
	}
}

// learnedAs is learned for one that may have to be an instance of another.
func (a *luisApp) learnedAs(name, of string) {
	a.learned(name)
	if of != "" {
		a.instanceOf[name] = of
	}
}

func (a *luisApp) prebuilt(line int, name string) {
	if a.kindOf(name) == "" {
		a.lose("prebuilt entities, which are now found only as examples show them", name)
		return
	}
	a.typed[name] = true
	a.entity(line, name, false)
}

func (a *luisApp) list(line int, name string, values ...[]string) {
	a.learned(name)
	a.typed[name] = true
	a.entity(line, name, true, values...)
}

func (a *luisApp) regexEntity(line int, name, pattern string) {
	a.learned(name)
	if pattern != "" {
		a.typed[name] = true
		a.regex(line, name, "(?i)"+pythonRegex(pattern)) // LUIS ignores case.
	}
}

func (a *luisApp) composite(name string, children []string) {
	a.learned(name)
	if len(children) == 1 { // Such as From and To, each around an Airport.
		a.instanceOf[name] = children[0]
	}
}

func (a *luisApp) phraseList(line int, name string, phrases []string) {
	if len(phrases) > 0 {
		a.phraseLists = append(a.phraseLists, nlu.Lookup{Name: name, Entries: phrases, Source: a.at(line)})
	}
}

// label turns a name such as "city", "Location::From" or a bare role into a type and a role.
func (a *luisApp) label(l nlu.Label) nlu.Label {
	if parent, child, ok := strings.Cut(l.Entity, "::"); ok && parent != "" {
		return nlu.Label{Entity: parent, Role: cmp.Or(l.Role, child)}
	}
	if owner := a.owners[l.Entity]; owner != "" && !a.declared[l.Entity] && l.Role == "" {
		l = nlu.Label{Entity: owner, Role: l.Entity}
	}
	if of := a.instanceOf[l.Entity]; a.typed[of] && of != l.Entity {
		l = nlu.Label{Entity: of, Role: cmp.Or(l.Role, l.Entity)}
	}
	return l
}

// pattern adds a template such as "^(fly|go) to {city:to} [please]".
func (a *luisApp) pattern(line int, intent, pattern string) {
	if len(pattern) > nlu.MaxTextLength {
		a.Fail(line, "the pattern is over the limit of %d bytes; cut it into several", nlu.MaxTextLength)
		return
	}
	for _, text := range wordings(strings.Trim(strings.TrimSpace(pattern), "^"), true) {
		chunks := cutBraces(text, func(inside string) chunk {
			name, text, _ := strings.Cut(inside, "=")
			return chunk{a.label(luisLabel(name)), strings.TrimSpace(text)}
		})
		for i := range chunks {
			chunks[i].text = luUnescaped(chunks[i].text)
		}
		a.utterance(line, fallbackFor(intent), chunks)
	}
}

// luisLabel reads "@city:to".
func luisLabel(name string) nlu.Label {
	name = strings.TrimPrefix(strings.TrimSpace(name), "@")
	role := ""
	if at := strings.LastIndexByte(name, ':'); at > 0 && name[at-1] != ':' {
		name, role = name[:at], name[at+1:]
	}
	return nlu.Label{Entity: strings.TrimSpace(name), Role: strings.TrimSpace(role)}
}

// labelledUtterance adds one with spans that fit its text. Of spans within each other, only the innermost are kept.
func (a *luisApp) labelledUtterance(line int, example nlu.Example) {
	spans := example.Spans
	// Of two on the same words, the one that has values is the inner one, and else the later.
	inner := func(s nlu.Span) int {
		if a.typed[s.Entity] {
			return 1
		}
		return 0
	}
	slices.SortStableFunc(spans, func(x, y nlu.Span) int {
		return cmp.Or(x.Start-y.Start, y.End-x.End, inner(x)-inner(y))
	})
	spans = slices.CompactFunc(spans, func(x, y nlu.Span) bool {
		return x.Label == y.Label && x.Start == y.Start && x.End == y.End
	})
	u := luisUtterance{Example: nlu.Example{Text: example.Text, Intent: fallbackFor(example.Intent), Source: a.at(line)}}
	var open []nlu.Span
	for i, span := range spans {
		for len(open) > 0 && open[len(open)-1].End < span.End {
			open = open[:len(open)-1]
		}
		if i+1 < len(spans) && spans[i+1].End <= span.End {
			open = append(open, span)
			if a.instanceOf[span.Entity] != spans[i+1].Entity {
				a.lose("entities around others, of which the innermost are kept", span.Entity)
			}
			continue
		}
		var parent nlu.Label
		if len(open) > 0 {
			parent = open[len(open)-1].Label
		}
		u.Spans, u.parents = append(u.Spans, span), append(u.parents, parent)
	}
	a.labelled = append(a.labelled, u)
}

// finish gives a span its parent's role, or the parent's name where that tells such spans apart.
func (a *luisApp) finish() {
	first, several := map[string]nlu.Label{}, map[string]bool{}
	for _, u := range a.labelled {
		for i, span := range u.Spans {
			if parent := u.parents[i]; parent.Entity != "" {
				first[span.Entity] = cmp.Or(first[span.Entity], parent)
				several[span.Entity] = several[span.Entity] || first[span.Entity] != parent
			}
		}
	}
	patterns := a.utterances
	a.utterances = nil
	for _, u := range a.labelled {
		for i, span := range u.Spans {
			l, parent := a.label(span.Label), u.parents[i]
			telling := parent.Role != "" || several[span.Entity] || a.instanceOf[parent.Entity] == span.Entity
			if span.Role == "" && parent.Entity != "" && telling {
				l.Role = strings.TrimSuffix(cmp.Or(parent.Role, parent.Entity)+"."+l.Role, ".")
			}
			u.Spans[i].Label = l
			a.declared[l.Entity] = true
		}
		a.utterances = append(a.utterances, exportUtterance{Example: u.Example, part: a.part})
	}
	a.utterances = append(a.utterances, patterns...)
	for _, lookup := range a.phraseLists {
		if a.declared[lookup.Name] { // Under a type's name it would answer, and a phrase list only hints.
			lookup.Name += "_phrases"
		}
		a.Data.Lookups = append(a.Data.Lookups, lookup)
	}
	a.finishMatched()
}

// luisWords cuts a text as LUIS does: letters and digits hold together, and any other character stands alone.
func luisWords(text []rune) (words []nlu.Span) {
	joins := func(r rune) bool {
		return unicode.In(r, unicode.L, unicode.N, unicode.M) && !unicode.In(r, unicode.Han, unicode.Hiragana)
	}
	for i, r := range text {
		switch {
		case unicode.IsSpace(r):
		case i > 0 && joins(r) && joins(text[i-1]):
			words[len(words)-1].End++
		default:
			words = append(words, nlu.Span{Start: i, End: i + 1})
		}
	}
	return words
}

// commaList cuts at commas and semicolons, and drops what is blank.
func commaList(s string) (items []string) {
	for item := range strings.FieldsFuncSeq(s, func(r rune) bool { return r == ',' || r == ';' }) {
		if !blank(item) {
			items = append(items, strings.TrimSpace(item))
		}
	}
	return items
}
