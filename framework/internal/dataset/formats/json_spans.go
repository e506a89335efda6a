package formats

import (
	"cmp"
	"errors"
	"fmt"
	"math"
	"strconv"
	"strings"
	"unicode/utf16"
	"unicode/utf8"

	"golang.org/x/text/unicode/norm"

	"github.com/nluhost/nluhost/framework/internal/dataset/diag"
	"github.com/nluhost/nluhost/framework/internal/dataset/tally"
	"github.com/nluhost/nluhost/framework/nlu"
)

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
					diag.Quote(string(value)))
			}
			var err error
			labels := value.get("labels").texts()
			if len(labels) > 0 && length <= nlu.MaxTextLength {
				err = placeRegion(text, &span, value.get("text").text())
			}
			if err := cmp.Or(err, checkBounds(text, length, span)); err != nil {
				return nil, fmt.Errorf("entity %s at %d-%d %w", diag.Quote(span.Entity), span.Start, span.End, err)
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
		spans = tally.JoinBy(spans, place, func(*nlu.Span, nlu.Span) {})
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
	if text[span.Start:span.End] == value ||
		string(utf16.Decode(utf16.Encode([]rune(text))[span.Start:span.End])) == value ||
		!norm.NFC.IsNormalString(text) && nlu.Slice(norm.NFC.String(text), span.Start, span.End) == norm.NFC.String(value) {
		return fmt.Errorf("covers %s, not %s; %s", diag.Quote(nlu.Slice(text, span.Start, span.End)), diag.Quote(value), unit)
	}
	return nil
}
