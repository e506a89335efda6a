package dataset

import (
	"errors"
	"fmt"
	"math"
	"strconv"
	"strings"
	"unicode/utf16"
	"unicode/utf8"

	"github.com/go-faster/jx"
	"golang.org/x/text/unicode/norm"

	"github.com/nluhost/nluhost/framework/nlu"
)

func (f *file) readJSONRows(t *jsonText, rows jsonValue, split Split) {
	number := 0
	for value := range rows.items() {
		if number++; !f.readJSONRow(t, value, split, number) && number == 1 || f.stopped() {
			return
		}
	}
}

// readJSONRow reads an object with a text, or a pair of text and intent, and reports whether it was
// one. In a list it has a number, since a whole list may stand on one line.
func (f *file) readJSONRow(t *jsonText, value jsonValue, split Split, number int) bool {
	r := row{line: t.line(value), number: number, split: split}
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
		for key, field := range value.fields() {
			r.setJSON(key, field)
		}
	}
	if !r.hasText() {
		why := `expected Rasa's or Snips's JSON, or rows such as {"text": "hello", "intent": "greet"}`
		if len(f.splits) == 0 && number <= 1 && split == "" {
			f.foreign(r.line, why)
		} else {
			f.fail(r.line, "%sthe row has no text; %s", r.prefix(), why)
		}
		return false
	}
	if strings.HasPrefix(string(split), outOfScope) {
		r.cells[intentColumn] = nlu.Fallback
	}
	f.addRow(&r)
	return true
}

func (r *row) setJSON(key string, value jsonValue) {
	switch column, rank := columnNamed(key); {
	case column == noColumn:
	case column == intentColumn && value.kind() == jx.Object: // a parse answer's {"name": ...}
		r.set(column, rank, value.get("name").text())
	case column == entitiesColumn && value.kind() == jx.Object && string(value) != "{}":
		r.set(column, rank, string(value)) // It has no offsets, which rowExample reports.
	case value.kind() != jx.Array:
		r.set(column, rank, value.text())
	case column == intentColumn && value.first().opens('['): // doccano's spans
		r.entities = value
	case column == intentColumn && strings.EqualFold(key, "labels") && mostlyTags(value.texts()):
		r.tags = value.texts()
	case column == intentColumn:
		r.set(column, rank, strings.Join(value.texts(), "+"))
	case column == tokensColumn:
		r.tokens = value.texts()
	case column == tagsColumn:
		if tags := value.texts(); rank > 0 || mostlyTags(tags) { // Plain "tags" may be topics.
			r.tags = tags
		}
	case column == entitiesColumn && isTag(value.first().text()):
		r.tags = value.texts()
	case column == entitiesColumn:
		r.entities = value
	}
}

// jsonSpans reads a list of {"start", "end", "entity", ...} or of [start, end, entity].
func jsonSpans(text string, list jsonValue) ([]nlu.Span, error) {
	var spans []nlu.Span
	length := utf8.RuneCountInString(text)
	for value := range list.items() {
		var span nlu.Span
		var start, end string
		if triple := value.texts(); len(triple) == 3 {
			start, end, span.Entity = triple[0], triple[1], triple[2]
		}
		for key, field := range value.fields() {
			switch strings.ToLower(key) {
			case "start", "start_offset":
				start = field.text()
			case "end", "end_offset":
				end = field.text()
			case "entity":
				span.Entity = field.text()
			case "label", "type", "slot":
				if span.Entity == "" {
					span.Entity = field.text()
				}
			case "role":
				span.Role = field.text()
			case "group":
				span.Group = field.text()
			case "value":
				span.Value = field.decoded()
			}
		}
		span.Start, span.End = offset(start), offset(end)
		if blank(span.Entity) || span.Start < 0 || span.End < 0 {
			return nil, fmt.Errorf(`an entity needs "entity", and "start" and "end" as whole numbers from 0: %s`, quote(string(value)))
		}
		if err := checkBounds(text, length, span); err != nil {
			return nil, fmt.Errorf("entity %s at %d-%d %w", quote(span.Entity), span.Start, span.End, err)
		}
		spans = append(spans, span)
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
