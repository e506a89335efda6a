package formats

import (
	"slices"
	"strings"

	"github.com/nluhost/nluhost/framework/internal/dataset/diag"
)

// luDeclaration is what one or more definitions say of an entity.
type luDeclaration struct {
	name, kind string
	// file and line are the first definition's.
	file string
	line int
	// value is what follows the "=", and of the entity that this one must be.
	value, of string
	roles     []string
	items     []luLine
	disabled  bool
}

var luKinds = []string{"ml", "simple", "list", "regex", "prebuilt", "composite", "patternany", "phraselist", "intent"}

// luWords cuts at spaces and commas, but not within quotes.
func luWords(s string) (words []string) {
	for {
		s = strings.TrimLeft(s, " \t,;")
		if s == "" {
			return words
		}
		ends := " \t,;"
		if s[0] == '"' || s[0] == '\'' {
			ends, s = s[:1], s[1:]
		}
		end := strings.IndexAny(s, ends)
		if end < 0 {
			return append(words, s)
		}
		words, s = append(words, s[:end]), s[end+1:]
	}
}

// parseDeclaration reads "@ KIND NAME hasRoles A, B usesFeature C = VALUE", of which only the name is needed.
// A child has a kind, or another entity in its place.
func parseDeclaration(line string, child bool) (d luDeclaration) {
	head, value, _ := strings.Cut(line[1:], "=")
	words := luWords(head)
	switch {
	case len(words) > 1 && slices.Contains(luKinds, strings.ToLower(words[0])):
		d.kind, words = strings.ToLower(words[0]), words[1:]
	case len(words) > 1 && child:
		d.of, words = words[0], words[1:]
	case len(words) == 0:
		return d
	}
	d.name, _, _ = strings.Cut(words[0], "(") // "(interchangeable)"
	d.value = strings.TrimSpace(value)
	features := false
	for _, word := range words[1:] {
		switch keyword := strings.TrimSuffix(strings.ToLower(word), "s"); {
		case keyword == "hasrole" || keyword == "usesfeature" || keyword == "hasfeature":
			features = keyword != "hasrole"
		case keyword == "disabled":
			d.disabled = true
		case features && strings.HasSuffix(word, "*"): // A required feature.
			d.of = strings.TrimSuffix(word, "*")
		case !features && !strings.HasSuffix(keyword, "forallmodel") && !strings.HasPrefix(word, "("):
			d.roles = append(d.roles, word)
		}
	}
	return d
}

// parseOldDeclaration reads "$NAME:KIND Roles=A,B", "$PREBUILT:NAME" and a list's "$NAME:VALUE=".
func parseOldDeclaration(line luLine) (d luDeclaration) {
	name, kind, _ := strings.Cut(line.text[1:], ":")
	for _, word := range []string{" Roles", " roles", " Role", " role"} {
		before, after, found := strings.Cut(kind, word)
		if roles, ok := strings.CutPrefix(strings.TrimSpace(after), "="); found && ok && !blank(roles) {
			kind, d.roles = before, luWords(strings.Trim(roles, "[] "))
		}
	}
	d.name, kind = strings.TrimSpace(name), strings.TrimSpace(kind)
	switch lower := strings.ToLower(kind); {
	case strings.EqualFold(d.name, "prebuilt"):
		d.name, d.kind = kind, "prebuilt"
	case strings.HasPrefix(lower, "qna-alterations"):
		d.kind = "qna"
	case strings.HasPrefix(kind, "/"):
		d.kind, d.value = "regex", kind
	case strings.HasSuffix(kind, "="):
		d.kind, d.items = "list", []luLine{{line.number, strings.TrimSuffix(kind, "=") + ":"}}
	case strings.HasPrefix(kind, "["):
		d.kind, d.value = "composite", kind
	case strings.HasPrefix(lower, "phraselist"):
		d.kind = "phraselist"
	}
	return d
}

// define declares the entities of some files. A later definition adds to an earlier one of the same name.
func (p *luProject) define(files []*luFile) {
	type key struct {
		name    string
		phrases bool // A phrase list may have an entity's name.
	}
	var all []*luDeclaration
	named := map[key]*luDeclaration{}
	for _, file := range files {
		p.member = file.name
		for _, definition := range file.definitions {
			d := parseDeclaration(definition.text, false)
			if definition.text[0] == '$' {
				d = parseOldDeclaration(definition.luLine)
			}
			if blank(d.name) {
				p.Fail(definition.number, `%s names no entity; write it as "@ ml NAME"`, diag.Quote(definition.text))
			}
			if blank(d.name) || d.kind == "intent" {
				continue
			}
			k := key{d.name, d.kind == "phraselist" || d.kind == "" && named[key{d.name, false}] == nil &&
				named[key{d.name, true}] != nil}
			if named[k] == nil {
				named[k] = &luDeclaration{name: d.name, file: file.name, line: definition.number}
				all = append(all, named[k])
			}
			named[k].add(d, definition.items)
		}
	}
	for _, prebuilt := range []bool{true, false} { // A child may be named like the prebuilt entity that it is.
		for _, d := range all {
			if (d.kind == "prebuilt") == prebuilt {
				p.member = d.file
				p.declareLU(d)
			}
		}
	}
}

func (d *luDeclaration) add(more luDeclaration, items []luLine) {
	for to, from := range map[*string]string{&d.kind: more.kind, &d.value: more.value, &d.of: more.of} {
		if from != "" {
			*to = from
		}
	}
	d.roles, d.items = append(d.roles, more.roles...), append(append(d.items, more.items...), items...)
	d.disabled = d.disabled || more.disabled
}

func (p *luProject) declareLU(d *luDeclaration) {
	if d.value == "" && len(d.items) > 0 {
		d.value = d.items[0].text
	}
	switch d.kind {
	case "qna":
		p.lose(luQnASections)
		return
	case "phraselist":
		var phrases []string
		for _, item := range d.items {
			phrases = append(phrases, commaList(item.text)...)
		}
		if !d.disabled {
			p.phraseList(d.line, d.name, phrases)
		}
		return
	case "prebuilt":
		p.prebuilt(d.line, d.name)
	case "list":
		p.list(d.line, d.name, luValues(d.items)...)
	case "regex":
		p.regexEntity(d.line, d.name, strings.TrimSuffix(strings.TrimPrefix(d.value, "/"), "/"))
	case "composite":
		p.composite(d.name, commaList(strings.Trim(d.value, "[]")))
	default:
		p.learnedAs(d.name, d.of)
		for _, item := range d.items {
			if !strings.HasPrefix(item.text, "@") {
				p.Fail(item.number, `%s stands below the entity %s; put it below its intent, or declare "@ list %s"`,
					diag.Quote(item.text), diag.Quote(d.name), d.name)
				continue
			}
			child := parseDeclaration(item.text, true)
			p.learnedAs(child.name, child.of)
		}
	}
	p.declare(d.name, d.roles...)
}

// luValues reads a list's items: "VALUE:", and then lines of its synonyms.
func luValues(items []luLine) (values [][]string) {
	headed := false
	for _, item := range items {
		switch value, ok := strings.CutSuffix(item.text, ":"); {
		case ok:
			values, headed = append(values, []string{strings.TrimSpace(value)}), true
		case headed:
			values[len(values)-1] = append(values[len(values)-1], commaList(item.text)...)
		default:
			for _, value := range commaList(item.text) {
				values = append(values, []string{value})
			}
		}
	}
	return values
}
