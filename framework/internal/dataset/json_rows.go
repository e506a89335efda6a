package dataset

import (
	"cmp"
	"errors"
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"
	"unicode"
	"unicode/utf16"
	"unicode/utf8"

	"github.com/go-faster/jx"
	"golang.org/x/text/unicode/norm"

	"github.com/nluhost/nluhost/framework/nlu"
)

func (f *file) readJSONRows(t *jsonText, rows jsonValue, split Split) {
	number := 0
	for value := range rows.items() {
		if number++; f.hopeless() {
			return
		}
		f.readJSONRow(t, value, split, number)
	}
}

// readJSONRow reads an object with a text, or a pair of text and intent. In a list it has a number,
// since a whole list may stand on one line.
func (f *file) readJSONRow(t *jsonText, value jsonValue, split Split, number int) {
	empty := row{line: t.line(value), number: number, split: split}
	r := empty
	switch value.kind() {
	case jx.Array:
		if pair := value.texts(); len(pair) == 2 {
			r.set(textColumn, 0, pair[0])
			r.set(intentColumn, 0, pair[1])
		}
	case jx.String:
		if f.raw {
			r.set(textColumn, 0, value.text())
		}
	default:
		names := make([]string, 0, 16)
		for key, field := range value.fields() {
			r.setJSON(key, field)
			names = append(names, key)
		}
		r.markChoices(names)
	}
	if !r.hasText() && value.get("data").kind() == jx.String && value.get("label").opens('[') { // an older doccano
		r.set(textColumn, 0, value.get("data").text())
		r.others = slices.DeleteFunc(r.others, func(other field) bool { return other.name == "data" })
	}
	if strings.HasPrefix(string(split), outOfScope) {
		r.cells[intentColumn] = nlu.Fallback
	}
	switch {
	case r.hasText():
		f.addRow(&r)
	case f.readTask(empty, value):
	default:
		f.noteTextless(&r)
		return
	}
	f.hasRows = true
}

const expectedJSON = `expected the JSON of Rasa, Snips, Label Studio or doccano, ` +
	`or rows such as {"text": "hello", "intent": "greet"}`

// noteTextless puts a row with no text aside, since only the others show whether the file is data.
// It is skipped like an empty text, unless the text may be there under a wrong name.
func (f *file) noteTextless(r *row) {
	at := f.at(r.line)
	problem := problemAt(at, Error, "%sthe row has no text; %s", r.prefix(), expectedJSON)
	hasWords := func(other field) bool { return strings.ContainsFunc(other.value, unicode.IsLetter) }
	if r.ranks != [columnCount]int{} && !slices.ContainsFunc(r.others, hasWords) {
		problem = problemAt(at, Warning, "%sskipped a row that has no text", r.prefix())
	}
	f.textless = append(f.textless, problem)
}

// hopeless is stopped for a file of rows, which also ends where none of many has had a text.
func (f *file) hopeless() bool { return f.stopped() || !f.hasRows && len(f.textless) >= mostFatal }

func (f *file) reportTextless() {
	if len(f.textless) > 0 && !f.hasRows && len(f.splits) == 0 {
		f.foreign(f.textless[0].Line, expectedJSON)
		return
	}
	for _, problem := range f.textless {
		if problem.Severity == Error {
			f.fail(problem.Line, "%s", problem.Message)
		} else {
			f.problems = append(f.problems, problem)
		}
	}
	slices.SortStableFunc(f.fatal, func(a, b Problem) int { return a.Line - b.Line })
}

// setJSON takes a key of a row, or a table's cell that holds JSON.
func (r *row) setJSON(key string, value jsonValue) {
	column, rank := columnNamed(key)
	if !value.opens('[') && !value.opens('{') {
		r.setNamed(key, column, rank, value.text())
		return
	}
	first := value.first()
	switch {
	case column == answerColumn:
		r.predicted = true
	case isRegion(first), column == intentColumn && isSpan(first):
		r.spans = append(r.spans, value)
	case column == intentColumn && strings.EqualFold(key, "labels") && mostlyTags(value.texts()):
		r.tags = value.texts()
	case column == intentColumn:
		r.setIntents(key, rank, value)
	case isChoice(value):
		r.others = append(r.others, field{key, chosen(value), choiceField})
	case isChoice(first):
		r.others = append(r.others, field{key, chosen(first), choiceField})
	case column == entitiesColumn && value.opens('{'):
		if string(value) != "{}" {
			r.set(column, rank, string(value)) // It has no offsets, which rowExample reports.
		}
	case column == tokensColumn:
		r.tokens = value.texts()
	case column == tagsColumn && value.opens('[') && !isSpan(first):
		if tags := value.texts(); rank > 0 || mostlyTags(tags) { // Plain "tags" may be topics.
			r.tags = tags
		} else {
			r.others = append(r.others, field{key, string(value), labelsField})
		}
	case column == entitiesColumn && isTag(first.text()):
		r.tags = value.texts()
	case column == entitiesColumn:
		r.spans = append(r.spans, value)
	case isSpan(first), isTag(first.text()) && mostlyTags(value.texts()), value.get("intent") != nil,
		value.get("entities") != nil:
		r.others = append(r.others, field{key, string(value), labelsField})
	default:
		r.others = append(r.others, field{key, string(value), plainField})
	}
}

// setIntents takes an intent that is more than a name: a list of them, a choice, a parse answer's
// {"name", "confidence"}, or spaCy's map of names to 0 or 1.
func (r *row) setIntents(key string, rank int, value jsonValue) {
	items := []jsonValue{value}
	if value.opens('[') {
		items = slices.Collect(value.items())
	}
	var names []string
	for _, item := range items {
		r.predicted = r.predicted || item.get("confidence") != nil || item.get("score") != nil
		switch {
		case isChoice(item):
			names = append(names, chosen(item))
		case item.get("name") != nil:
			names = append(names, item.get("name").text())
		case item.text() != "":
			names = append(names, item.text())
		}
		for name, on := range item.fields() {
			if key == "cats" && (on.text() == "true" || offset(on.text()) == 1) {
				names = append(names, name)
			}
		}
	}
	if len(names) == 0 && len(items) > 0 {
		r.others = append(r.others, field{key, string(value), labelsField})
	}
	r.setNamed(key, intentColumn, rank, strings.Join(names, "+"))
}

// isSpan recognises an item that jsonSpans could read.
func isSpan(value jsonValue) bool {
	if triple := value.texts(); len(triple) == 3 {
		return offset(triple[0]) >= 0 && offset(triple[1]) >= 0
	}
	span, start, _ := spanFields(value)
	return span.Entity != "" && start != ""
}

// spanFields reads {"start", "end", "entity", ...} or [start, end, entity].
func spanFields(value jsonValue) (span nlu.Span, start, end string) {
	if triple := value.texts(); len(triple) == 3 {
		start, end, span.Entity = triple[0], triple[1], triple[2]
	}
	computed := false
	for key, field := range value.fields() {
		switch strings.ToLower(key) {
		case "start", "start_offset":
			start = field.text()
		case "end", "end_offset":
			end = field.text()
		case "entity":
			span.Entity = field.text()
		case "label", "type", "slot":
			span.Entity = cmp.Or(span.Entity, field.text())
		case "labels":
			span.Entity = cmp.Or(span.Entity, field.first().text())
		case "role":
			span.Role = field.text()
		case "group":
			span.Group = field.text()
		case "value":
			span.Value = field.decoded()
		case "additional_info":
			computed = true
		}
	}
	if computed { // The date that "tomorrow" once was is no synonym of it.
		span.Value = nil
	}
	return span, start, end
}

// jsonSpans reads lists of spans. A later list may repeat an earlier one.
func jsonSpans(text string, lists []jsonValue) ([]nlu.Span, error) {
	var spans []nlu.Span
	length := utf8.RuneCountInString(text)
	for _, list := range lists {
		for value := range list.items() {
			span, start, end := spanFields(value)
			span.Start, span.End = offset(start), offset(end)
			if blank(span.Entity) || span.Start < 0 || span.End < 0 {
				return nil, fmt.Errorf(`an entity needs "entity", and "start" and "end" as whole numbers from 0: %s`,
					quote(string(value)))
			}
			var err error
			labels := value.get("labels").texts()
			if len(labels) > 0 && length <= nlu.MaxTextLength {
				err = placeRegion(text, &span, value.get("text").text())
			}
			if err := cmp.Or(err, checkBounds(text, length, span)); err != nil {
				return nil, fmt.Errorf("entity %s at %d-%d %w", quote(span.Entity), span.Start, span.End, err)
			}
			spans = append(spans, span)
			for _, label := range labels {
				if !blank(label) && label != span.Entity {
					spans = append(spans, nlu.Span{Label: nlu.Label{Entity: label}, Start: span.Start, End: span.End})
				}
			}
		}
	}
	if len(lists) > 1 {
		place := func(s nlu.Span) string { return fmt.Sprint(s.Label, s.Start, s.End) }
		spans = joinBy(spans, place, func(*nlu.Span, nlu.Span) {})
	}
	return spans, nil
}

// offset reads a whole number, which a data frame may have written as "4.0". It is -1 for anything else.
func offset(s string) int {
	n, err := strconv.ParseFloat(s, 64)
	if err != nil || n != math.Trunc(n) || n < 0 || n > math.MaxInt32 {
		return -1
	}
	return int(n)
}

func checkBounds(text string, length int, span nlu.Span) error {
	const unit = "offsets count Unicode code points, not bytes, UTF-16 units or composed letters"
	if span.Start >= span.End {
		return errors.New("is empty; its end must come after its start")
	}
	if span.End > length {
		return fmt.Errorf("ends past the text, which has %d characters; %s", length, unit)
	}
	// Offsets in another unit can stay in bounds, and would teach the wrong words.
	value, _ := span.Value.(string)
	if value == "" || length == len(text) || nlu.Slice(text, span.Start, span.End) == value {
		return nil
	}
	if text[span.Start:span.End] == value || string(utf16.Decode(utf16.Encode([]rune(text))[span.Start:span.End])) == value ||
		!norm.NFC.IsNormalString(text) && nlu.Slice(norm.NFC.String(text), span.Start, span.End) == norm.NFC.String(value) {
		return fmt.Errorf("covers %s, not %s; %s", quote(nlu.Slice(text, span.Start, span.End)), quote(value), unit)
	}
	return nil
}
