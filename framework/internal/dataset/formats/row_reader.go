package formats

import (
	"cmp"
	"slices"
	"strings"
	"unicode"

	"github.com/nluhost/nluhost/framework/internal/dataset/diag"
	"github.com/nluhost/nluhost/framework/internal/dataset/split"
	"github.com/nluhost/nluhost/framework/internal/dataset/tally"
	"github.com/nluhost/nluhost/framework/nlu"
)

// rowReader makes examples of rows, a table's or JSON's, and keeps what can be judged only after the last.
type rowReader struct {
	*File
	// guesses is set where every row is a prediction, though it does not say so.
	guesses bool
	// sheetIntent is the intent of a sheet that is named after one.
	sheetIntent string
	// listed is set once a cell has held several texts.
	listed bool
	// unaccepted and unannotated count the rows and the tasks that were left out.
	unaccepted, unannotated tally.Use
	// hasRows is set once a JSON row has had a text, and textless holds those that had none.
	hasRows  bool
	textless []diag.Problem
	// unread holds the fields of rows that gave the examples nothing.
	unread      map[string]*unreadField
	unreadOrder []*unreadField
	// In a log, turns has an entry for each example, and textlessKeys the keys of the first row without a text.
	turns        []turn
	textlessKeys []string
}

func newRowReader(f *File, in input) *rowReader {
	return &rowReader{File: f, guesses: isUnsure(f.Name) && !reviewedWhole(f, in.content)}
}

// finish says what was left out.
func (rows *rowReader) finish() {
	rows.takeUserTurns()
	rows.reportUnaccepted()
	rows.reportUnread()
	if left := rows.unannotated; left.Count > 0 {
		rows.Warn(left.At.Line, "left out %s that nobody has annotated, from this one on", diag.Counted(left.Count, "task"))
	}
}

func (rows *rowReader) addRow(r *row) {
	if !rows.raw && r.isUnannotated() {
		rows.unannotated.Add(rows.at(r.line))
		return
	}
	unaccepted := rows.awaitsReview(r)
	if unaccepted && !rows.raw {
		rows.unaccepted.Add(rows.at(r.line))
		return
	}
	if unaccepted && (r.spans != nil || r.predicted) { // Whatever is wrong with its labels does not matter.
		r.spans = []jsonValue{}
	}
	example, ok := rows.rowExample(r)
	if !ok {
		return
	}
	if name := r.cells[splitColumn]; !blank(name) && r.part == "" {
		// A "set" or "subset" column may hold anything; the first two names hold only splits.
		r.part = split.Named(name)
		if r.part == "" && r.ranks[splitColumn] <= 2 {
			rows.Fail(r.line, "%sunknown split %s; write train, dev or test", r.prefix(), diag.Quote(name))
			return
		}
	}
	if rows.Data.Language == "" {
		rows.Data.Language = languageTag(r.cells[localeColumn])
	}
	example.Intent = cmp.Or(r.intent(), rows.sheetIntent)
	if unaccepted {
		example = nlu.Example{Text: example.Text}
	}
	before := len(rows.Splits)
	rows.add(r.line, example, r.part)
	if len(rows.Splits) > before && !rows.raw {
		rows.noteUnread(r, example)
	}
	if len(rows.Splits) > before && rows.Log != nil {
		rows.noteTurn(r)
	}
}

// rowExample finds a row's slots: as offsets, as tags, or marked in the text.
func (rows *rowReader) rowExample(r *row) (nlu.Example, bool) {
	text, slots := r.cells[textColumn], strings.TrimSpace(r.cells[entitiesColumn])
	if r.tags == nil && r.spans == nil {
		if tags := strings.Fields(cmp.Or(r.cells[tagsColumn], slots)); mostlyTags(tags) {
			r.tags, slots = tags, ""
		} else if len(tags) > 0 && r.cells[tagsColumn] != "" {
			r.others = append(r.others, field{"tags", r.cells[tagsColumn], labelsField})
		}
	}
	if slots != "" && r.ranks[markedColumn] == 0 && !rows.raw {
		rows.Warn(r.line, "%signored the slots %s: mark them in the text as [text](entity), or give a JSON list with offsets",
			r.prefix(), diag.Quote(slots))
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
		marked, ok := unmark(rows.File, r.line, strings.TrimSpace(r.cells[markedColumn]), true)
		return respaced(marked, strings.TrimSpace(text)), ok
	case r.spans != nil && r.tags == nil:
		example.Spans, err = jsonSpans(text, r.spans)
	case r.tags != nil:
		example, err = taggedExample(text, r.tokens, r.tags)
	case rows.raw && r.ranks[intentColumn] == 0: // A log's brackets are not markup.
		example.Text = strings.TrimSpace(text)
	default:
		return unmark(rows.File, r.line, strings.TrimSpace(text), true)
	}
	if err != nil {
		rows.Fail(r.line, "%s%v", r.prefix(), err)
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
		moved = append(moved, at)
		if !unicode.IsSpace(r) {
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
