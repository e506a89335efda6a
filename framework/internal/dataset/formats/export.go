package formats

import (
	"cmp"
	"slices"
	"strings"

	"github.com/nluhost/nluhost/framework/internal/dataset/diag"
	"github.com/nluhost/nluhost/framework/internal/dataset/split"
	"github.com/nluhost/nluhost/framework/internal/dataset/tally"
	"github.com/nluhost/nluhost/framework/nlu"
)

// export gathers what another tool's export says, in any order, and finish puts it in the File.
//
// Readers call every entity type by the tool's own name for it, and give a slot's name as the Role. finish renames
// a built-in type that has a value to its kind, such as "time", which is what turns tagger-values on.
type export struct {
	*File
	tool string
	// builtins maps the tool's built-in types to keys of stock.
	builtins map[string]string

	types      []exportType
	utterances []exportUtterance
	intents    []string
	losses     []loss
}

type exportType struct {
	valueList
	patterns []string
	at       nlu.Source
}

// exportUtterance is a template if it has chunks.
type exportUtterance struct {
	nlu.Example
	chunks []chunk
	part   split.Name
}

type loss struct {
	what  string
	names []string
}

// newExport takes the tool's name for messages, and its built-in types as keys of stock: "AMAZON.DATE": "date".
func newExport(f *File, tool string, builtins map[string]string) *export {
	f.Data.Language = cmp.Or(f.Data.Language, languageTag(f.Language)) // unless the export says otherwise
	return &export{File: f, tool: tool, builtins: builtins}
}

// language takes a tag in any usual spelling, such as "en_US".
func (e *export) language(tag string) { e.Data.Language = cmp.Or(languageTag(tag), e.Data.Language) }

// intent declares one, so that it is named if it ends up with no examples.
func (e *export) intent(name string) { e.intents = append(e.intents, strings.TrimSpace(name)) }

// entity declares a type, or adds to it. Each of values is a value and then its synonyms. A closed type takes no
// other texts. Declaring a built-in type has its values found even if no example shows it.
func (e *export) entity(line int, name string, closed bool, values ...[]string) {
	list := valueList{name: name, closed: closed}
	for _, texts := range values { // Tools list a value among its own synonyms.
		list.values = append(list.values, tally.JoinBy(texts, nlu.FoldPhrase, func(*string, string) {}))
	}
	e.types = append(e.types, exportType{valueList: list, at: e.at(line)})
}

// regex declares a type by a pattern, or adds one to it.
func (e *export) regex(line int, name, pattern string) {
	if pattern == "" {
		e.Warn(line, "skipped an empty pattern of entity %s", diag.Quote(name))
		return
	}
	e.types = append(e.types, exportType{valueList{name: name}, []string{pattern}, e.at(line)})
}

// example adds one whose spans the reader has checked against its text. part may be "".
func (e *export) example(line int, example nlu.Example, part split.Name) {
	example.Source = e.at(line)
	e.utterances = append(e.utterances, exportUtterance{Example: example, part: part})
}

// utterance adds an example by its pieces, such as cutBraces gives. If a slot has no text, it is a template,
// and gives a few examples with texts of the slot's type.
func (e *export) utterance(line int, intent string, chunks []chunk) {
	if !slices.ContainsFunc(chunks, chunk.isBare) {
		e.example(line, joinChunks(intent, chunks), "")
		return
	}
	e.utterances = append(e.utterances,
		exportUtterance{Example: nlu.Example{Intent: intent, Source: e.at(line)}, chunks: chunks})
}

// lose records a sort of thing that does not carry over, such as "contexts", perhaps with the names of some.
// It may be repeated.
func (e *export) lose(what string, names ...string) { e.losses = append(e.losses, loss{what, names}) }

// finish must be called once, last.
func (e *export) finish() {
	defer func(member string) { e.member = member }(e.member)
	e.types = tally.JoinBy(e.types, func(t exportType) string { return t.name }, func(first *exportType, t exportType) {
		first.values, first.patterns = append(first.values, t.values...), append(first.patterns, t.patterns...)
		first.closed = first.closed || t.closed
	})
	examples := e.filled()
	names := e.addTypes(examples)
	shown := map[string]bool{}
	for _, u := range examples {
		if e.stopped() {
			return
		}
		for i := range u.Spans {
			u.Spans[i].Entity = names[u.Spans[i].Entity]
		}
		e.member, shown[strings.TrimSpace(u.Intent)] = u.Source.File, true
		e.add(u.Source.Line, u.Example, u.part)
	}
	for _, name := range e.intents {
		if !shown[name] {
			e.lose("intents with no examples", name)
		}
	}
	e.noteLosses()
}

// addTypes adds the types that are declared or shown, and returns our name for each.
func (e *export) addTypes(examples []exportUtterance) map[string]string {
	types := e.types
	for _, u := range examples {
		for _, span := range u.Spans {
			types = append(types, exportType{valueList: valueList{name: span.Entity}, at: u.Source})
		}
	}
	types = tally.JoinBy(types, func(t exportType) string { return t.name }, func(*exportType, exportType) {})
	kinds := map[string]bool{}
	for _, t := range types {
		kinds[e.kindOf(t.name)] = true
	}
	names := map[string]string{}
	for _, t := range types {
		name := cmp.Or(e.kindOf(t.name), t.name)
		switch {
		case e.kindOf(t.name) != "":
			if len(t.values) > 0 {
				e.lose("values added to built-in types", t.name)
			}
			t.values, t.closed = nil, false
		case e.builtins[name] != "" && e.builtins[name] != freeText:
			e.lose("what built-in types know beyond the examples", name)
		case blank(name):
			e.member = t.at.File
			e.Fail(t.at.Line, "an entity type has no name")
		case kinds[name] && len(t.values)+len(t.patterns) > 0:
			name = "custom_" + name
			e.lose("names that built-in types now have", t.name+" is "+name)
		}
		names[t.name], t.name, t.line, e.member = name, name, t.at.Line, t.at.File
		// A closed list would turn away what the patterns find.
		t.closed = t.closed && len(t.values) > 0 && len(t.patterns) == 0
		addValueList(e.File, t.valueList)
		for _, pattern := range t.patterns {
			e.Data.Regexes = append(e.Data.Regexes, nlu.Regex{Name: name, Pattern: pattern, Source: t.at})
		}
	}
	return names
}

// kindOf gives the kind of value that a built-in type has, or "".
func (e *export) kindOf(name string) string { return stock[e.builtins[name]].kind }

func (e *export) noteLosses() {
	var parts []string
	join := func(first *loss, l loss) { first.names = append(first.names, l.names...) }
	for _, l := range tally.JoinBy(e.losses, func(l loss) string { return l.what }, join) {
		if len(l.names) > 0 {
			l.what += " (" + diag.Listed(slices.Compact(slices.Sorted(slices.Values(l.names)))) + ")"
		}
		parts = append(parts, l.what)
	}
	if len(parts) > 0 {
		e.Notes = append(e.Notes, e.Name+": not carried over from "+e.tool+": "+strings.Join(parts, "; "))
	}
}
