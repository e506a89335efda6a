package dataset

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"sync"
	"unicode"

	"github.com/nluhost/nluhost/framework/nlu"
)

// column is what a table's column, or a JSON row's key, holds.
type column int

const (
	noColumn column = iota
	textColumn
	markedColumn
	intentColumn
	scenarioColumn
	splitColumn
	localeColumn
	entitiesColumn
	tokensColumn
	tagsColumn
	// answerColumn is one that only a model's answer has.
	answerColumn
	acceptedColumn
	columnCount
)

type rankedColumn struct {
	column column
	rank   int
}

// columnNames holds the usual names of each column. Where a row has several, the earliest counts.
var columnNames = sync.OnceValue(func() map[string]rankedColumn {
	names := map[string]rankedColumn{}
	for c, list := range map[column]string{
		textColumn: "text utterance utt answerfromanno sentence query example phrase trainingphrase question message " +
			"utterances examples texts sentences queries phrases trainingphrases questions messages " +
			"userinput userquery usermessage userutterance usersays utterancetext instruction input request prompt content",
		markedColumn: "annotutt answerannotation annotatedtext annotatedutterance annotated",
		intentColumn: "intent intentname intentlabel labeltext labelname intents label category class labels " +
			"cats tag target topic",
		scenarioColumn: "scenario",
		splitColumn:    "partition split subset set",
		localeColumn:   "locale language lang",
		entitiesColumn: "entities spans slots",
		tokensColumn:   "tokens words",
		tagsColumn:     "tags nertags slottags slotlabels biotags iobtags bio iob",
		answerColumn:   "confidence intentconfidence intentranking texttokens",
		acceptedColumn: "accepted",
	} {
		for rank, name := range strings.Fields(list) {
			names[name] = rankedColumn{c, rank}
		}
	}
	return names
})

// columnNamed ignores letter case, spaces and punctuation.
func columnNamed(name string) (column, int) {
	found, ok := columnNames()[name]
	if !ok {
		found = columnNames()[strings.Map(func(r rune) rune {
			if strings.ContainsRune(" \t\n\u00a0\ufeff_-.:*", r) {
				return -1
			}
			return r
		}, strings.ToLower(name))]
	}
	return found.column, found.rank
}

// row is an example as a table or a JSON object gives it.
type row struct {
	line, number int
	split        Split
	cells        [columnCount]string
	// ranks is 0 for a column that the row lacks, and else one more than its name's rank.
	ranks        [columnCount]int
	tokens, tags []string
	// spans holds JSON lists. With even an empty one, the text is not markup.
	spans []jsonValue
	// names holds the fields that the cells of labels came from.
	names  [columnCount]string
	others []field
	// chosen is set once an annotator's choice has given the intent.
	chosen, predicted bool
}

func (r *row) set(c column, rank int, value string) {
	if r.ranks[c] == 0 || rank+1 < r.ranks[c] {
		r.cells[c], r.ranks[c] = value, rank+1
	}
}

// setNamed is set, and keeps what the row has no use for.
func (r *row) setNamed(name string, c column, rank int, value string) {
	switch c {
	case noColumn:
		r.others = append(r.others, field{name, value, plainField})
		return
	case intentColumn, entitiesColumn:
		lost := field{name, value, labelsField}
		if r.ranks[c] == 0 || rank+1 < r.ranks[c] {
			lost.name, lost.value, r.names[c] = r.names[c], r.cells[c], name
		}
		// A number beside a name is that name's index.
		if r.ranks[c] > 0 && value != r.cells[c] && strings.Trim(lost.value, "0123456789") != "" {
			r.others = append(r.others, lost)
		}
	}
	r.set(c, rank, value)
}

func (r *row) hasText() bool {
	return r.ranks[textColumn]+r.ranks[markedColumn]+r.ranks[tokensColumn] > 0 || r.tokens != nil
}

func (r *row) prefix() string {
	if r.number == 0 {
		return ""
	}
	return fmt.Sprintf("example %d: ", r.number)
}

// intent joins HWU's scenario and intent. MASSIVE's intent has the scenario in front already.
func (r *row) intent() string {
	intent, scenario := strings.TrimSpace(r.cells[intentColumn]), strings.TrimSpace(r.cells[scenarioColumn])
	if scenario == "" || intent == "" || r.ranks[markedColumn] == 0 || strings.HasPrefix(intent, scenario+"_") ||
		strings.Trim(intent, "0123456789") == "" {
		return intent
	}
	return scenario + "_" + intent
}

func (f *file) addRow(r *row) {
	if !f.raw && r.isUnannotated() {
		f.unannotated.add(f.at(r.line))
		return
	}
	unaccepted := f.awaitsReview(r)
	if unaccepted && !f.raw {
		f.unaccepted.add(f.at(r.line))
		return
	}
	if unaccepted && (r.spans != nil || r.predicted) { // Whatever is wrong with its labels does not matter.
		r.spans = []jsonValue{}
	}
	example, ok := f.rowExample(r)
	if !ok {
		return
	}
	if name := r.cells[splitColumn]; !blank(name) && r.split == "" {
		// A "set" or "subset" column may hold anything; the first two names hold only splits.
		if r.split = splitNamed(name); r.split == "" && r.ranks[splitColumn] <= 2 {
			f.fail(r.line, "%sunknown split %s; write train, dev or test", r.prefix(), quote(name))
			return
		}
	}
	if f.data.Language == "" {
		f.data.Language = languageTag(r.cells[localeColumn])
	}
	if example.Intent = r.intent(); unaccepted {
		example = nlu.Example{Text: example.Text}
	}
	before := len(f.splits)
	if f.add(r.line, example, r.split); len(f.splits) > before && !f.raw {
		f.noteUnread(r, example)
	}
}

// rowExample finds a row's slots: as offsets, as tags, or marked in the text.
func (f *file) rowExample(r *row) (nlu.Example, bool) {
	text, slots := r.cells[textColumn], strings.TrimSpace(r.cells[entitiesColumn])
	if r.tags == nil && r.spans == nil {
		if tags := strings.Fields(cmp.Or(r.cells[tagsColumn], slots)); mostlyTags(tags) {
			r.tags, slots = tags, ""
		} else if len(tags) > 0 && r.cells[tagsColumn] != "" {
			r.others = append(r.others, field{"tags", r.cells[tagsColumn], labelsField})
		}
	}
	if slots != "" && r.ranks[markedColumn] == 0 && !f.raw {
		f.warn(r.line, "%signored the slots %s: mark them in the text as [text](entity), or give a JSON list with offsets",
			r.prefix(), quote(slots))
	}
	if r.tokens == nil && (text == "" || r.tags != nil) {
		r.tokens = strings.Fields(cmp.Or(r.cells[tokensColumn], text))
	}
	if slices.ContainsFunc(r.spans, func(list jsonValue) bool { return list.first() != nil }) {
		r.tags = nil // They say the same.
	}
	if text == "" && r.tags == nil {
		text = strings.Join(r.tokens, " ")
	}
	example := nlu.Example{Text: text}
	var err error
	switch {
	case !blank(r.cells[markedColumn]):
		marked, ok := f.unmark(r.line, strings.TrimSpace(r.cells[markedColumn]), true)
		return respaced(marked, strings.TrimSpace(text)), ok
	case r.spans != nil && r.tags == nil:
		example.Spans, err = jsonSpans(text, r.spans)
	case r.tags != nil:
		example, err = taggedExample(text, r.tokens, r.tags)
	case f.raw && r.ranks[intentColumn] == 0: // A log's brackets are not markup.
		example.Text = strings.TrimSpace(text)
	default:
		return f.unmark(r.line, strings.TrimSpace(text), true)
	}
	if err != nil {
		f.fail(r.line, "%s%v", r.prefix(), err)
	}
	return example, err == nil
}

// respaced moves an example's spans to text, if the two differ only in white space: in a script
// without spaces, markup comes with spaces that nobody types.
func respaced(example nlu.Example, text string) nlu.Example {
	if text == example.Text || strings.Join(strings.Fields(text), "") != strings.Join(strings.Fields(example.Text), "") {
		return example
	}
	to := []rune(text)
	var moved []int // for each code point of the example, where it or the next visible one is in text
	at := 0
	for _, r := range example.Text {
		for at < len(to) && unicode.IsSpace(to[at]) {
			at++
		}
		if moved = append(moved, at); !unicode.IsSpace(r) {
			at++
		}
	}
	for i := range example.Spans {
		span := &example.Spans[i]
		span.Start, span.End = moved[span.Start], min(moved[span.End-1]+1, len(to))
	}
	example.Text = text
	return example
}
