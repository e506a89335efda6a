package formats

import (
	"slices"
	"strings"
	"unicode"

	"github.com/nluhost/nluhost/framework/internal/dataset/diag"
	"github.com/nluhost/nluhost/framework/internal/dataset/split"
	"github.com/nluhost/nluhost/framework/nlu"
)

// field is a row's cell or key that gave the example nothing.
type field struct {
	name, value string
	kind        fieldKind
}

type fieldKind int

const (
	plainField fieldKind = iota
	// labelsField has the shape of labels, or lost to another field of the same meaning.
	labelsField
	// choiceField is an annotator's choice, under a name that does not say that it is the intent.
	choiceField
	// numberedField holds labels by the numbers that only the tool's database can name.
	numberedField
)

// unreadField gathers one such field over a file's rows.
type unreadField struct {
	name string
	line int
	kind fieldKind
	// values holds the field's value in each example that has no intent, by the example's index.
	values map[int]string
}

// maxUnread bounds the fields that are followed, since every row may bring new names.
const maxUnread = 1000

// noteUnread records the fields that the last example's row did not use.
func (rows *rowReader) noteUnread(r *row, example nlu.Example) {
	for _, other := range r.others {
		if isEmpty(other.value) {
			continue
		}
		u := rows.unread[other.name]
		if u == nil {
			if len(rows.unread) == maxUnread {
				continue
			}
			if rows.unread == nil {
				rows.unread = map[string]*unreadField{}
			}
			u = &unreadField{name: other.name, line: r.line, values: map[int]string{}}
			rows.unread[other.name], rows.unreadOrder = u, append(rows.unreadOrder, u)
			if namesLabels(other.name) {
				u.kind = labelsField
			}
		}
		u.kind = max(u.kind, other.kind)
		if example.Intent == "" && (other.kind == choiceField || isName(other.value)) {
			u.values[len(rows.Splits)-1] = other.value
		}
	}
}

func isEmpty(value string) bool {
	value = strings.TrimSpace(value)
	return value == "" || value == "[]" || value == "{}"
}

// isName is true of what could be an intent's name.
func isName(value string) bool {
	const longestName = 80
	return len(value) <= longestName && strings.ContainsFunc(value, unicode.IsLetter) &&
		!strings.ContainsAny(value, "[{@") &&
		value != "true" && value != "false"
}

// namesLabels is true of a name such as "gold_intent", and not of one about labels, such as "label_id".
func namesLabels(name string) bool {
	words := split.NameWords(name)
	has := func(list string) bool {
		return slices.ContainsFunc(words, func(word string) bool { return strings.Contains(list, " "+word+" ") })
	}
	return has(" intent intents label labels entity entities ents slot slots span spans ner annotation annotations "+
		"category categories class classes choice choices relations accept ") &&
		!has(" id ids index idx count method score confidence predicted prediction suggested by at time ")
}

// repeats reports whether the values are a few names that come again and again.
func (u *unreadField) repeats() bool {
	names := map[string]bool{}
	for _, value := range u.values {
		names[value] = true
	}
	const mostDistinctPercent = 70
	return len(names) > 1 && 100*len(names) <= mostDistinctPercent*len(u.values)
}

// reportUnread warns of each field that looks like labels and was not read. Where the rows have no
// intent and just one choice, that is the intent.
func (rows *rowReader) reportUnread() {
	named := slices.ContainsFunc(rows.Data.Examples, func(e nlu.Example) bool { return e.Intent != "" })
	choices := slices.DeleteFunc(slices.Clone(rows.unreadOrder), func(u *unreadField) bool {
		return u.kind != choiceField
	})
	var taken *unreadField
	if !named && len(choices) == 1 {
		taken, named = choices[0], true
		for i, value := range taken.values {
			rows.Data.Examples[i].Intent = strings.TrimSpace(value)
		}
		rows.Warn(taken.line, `nothing is named "intent", so the intent is taken from the choice %s`, diag.Quote(taken.name))
	}
	for _, u := range rows.unreadOrder {
		if u.kind == numberedField {
			rows.Warn(u.line, `ignored %s, whose labels are numbers, as in an early doccano's export; `+
				`export again as "JSONL (Text label)", or with doccano 1.4 or later`, diag.Quote(u.name))
		} else if u != taken && (u.kind != plainField || !named && u.repeats()) {
			rows.Warn(u.line, `ignored %s, which looks like labels; the intent is read from "intent", and slots from `+
				`"entities" (by offset), "tags" (beside "tokens") or [text](entity)`, diag.Quote(u.name))
		}
	}
}
