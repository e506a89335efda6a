package cli

import (
	"bytes"
	"encoding/json"
	"fmt"
	"math"
	"strings"

	"github.com/nluhost/nluhost/framework/internal/score"
	"github.com/nluhost/nluhost/framework/internal/terminal"
	"github.com/nluhost/nluhost/framework/nlu"
)

// weightBarWidth is the length of the bar of a word that has all the weight.
const weightBarWidth = 20

// wholeLabel turns a retrieval intent, "faq", into the label that was chosen for it, "faq/hours".
func wholeLabel(frame *nlu.Frame, intent nlu.Intent) nlu.Intent {
	if response, ok := score.Response(frame, intent.Name); ok {
		return nlu.Intent{Name: response.Name, Confidence: intent.Confidence * response.Confidence}
	}
	return intent
}

func appendFrameTable(dst []byte, frame *nlu.Frame, failure error) []byte {
	if failure != nil {
		return dst
	}
	out := bytes.NewBuffer(dst)
	section := func(heading string, rows [][]string) {
		out.WriteString(terminal.Line(heading) + "\n")
		_ = writeTable(out, rows) // a buffer takes every write
	}
	section(frame.Text, frameRows(frame))
	if len(frame.Segments) == 1 {
		out.WriteString("  one segment: the whole text\n")
	} else {
		for i, s := range frame.Segments {
			part := s.Frame(frame.Text)
			section(fmt.Sprintf("  segment %d: %s", i+1, part.Text), indent(frameRows(&part)))
		}
	}
	if e := frame.Explanation; e != nil {
		if len(e.Words) > 0 {
			section("  words for (+) and against (-) "+e.Intent+":", indent(wordRows(e.Words)))
		}
		if e.Examples != nil {
			section("  nearest examples:", indent(exampleRows(e.Examples)))
		}
	}
	return out.Bytes()
}

func indent(rows [][]string) [][]string {
	for i := range rows {
		rows[i] = append([]string{""}, rows[i]...)
	}
	return rows
}

func frameRows(frame *nlu.Frame) (rows [][]string) {
	switch intent := frame.Intent; {
	case intent.Name == nlu.Fallback && len(frame.Ranking) > 0:
		guess := wholeLabel(frame, frame.Ranking[0])
		shown := fmt.Sprintf("%s (best guess: %s, %.2f)", intent.Name, guess.Name, guess.Confidence)
		rows = append(rows, []string{"", "intent", shown})
	case intent.Name != "":
		intent = wholeLabel(frame, intent)
		rows = append(rows, []string{"", "intent", intent.Name, fmt.Sprintf("%.2f", intent.Confidence)})
	}
	for _, slot := range frame.Slots {
		shown := nlu.Slice(frame.Text, slot.Start, slot.End)
		if slot.Value != any(shown) {
			value, _ := json.Marshal(slot.Value)
			shown += " = " + string(value)
		}
		rows = append(rows, []string{"", slot.String(), shown, fmt.Sprintf("%.2f", slot.Confidence)})
	}
	if rows == nil {
		rows = append(rows, []string{"", "(nothing found)"})
	}
	return rows
}

func wordRows(words []nlu.Word) (rows [][]string) {
	for _, word := range words {
		sign, shown := "+", fmt.Sprintf("%.2f", math.Abs(word.Weight))
		if word.Weight < 0 && shown != "0.00" {
			sign = "-"
		}
		row := []string{"", word.Text, sign + shown}
		if length := int(math.Round(weightBarWidth * math.Abs(word.Weight))); length > 0 {
			row = append(row, strings.Repeat(sign, length))
		}
		rows = append(rows, row)
	}
	return rows
}

func exampleRows(examples []nlu.Neighbour) (rows [][]string) {
	for _, n := range examples {
		rows = append(rows, []string{"", fmt.Sprintf("%.2f", n.Similarity), n.Intent, n.Text, n.Source.String()})
	}
	if rows == nil {
		rows = append(rows, []string{"", "(none is worded like it)"})
	}
	return rows
}
