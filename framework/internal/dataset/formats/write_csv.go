package formats

import (
	"encoding/csv"
	"regexp"
	"slices"
	"strings"
	"unicode"

	"github.com/nluhost/nluhost/framework/nlu"
)

var unwritable = strings.NewReplacer("\r", " ", "\x00", " ")

// plainNumber is one that a spreadsheet keeps as it is, and can sort by.
var plainNumber = regexp.MustCompile(`^(0|[1-9]\d{0,9})(\.\d+)?$`)

// csv marks slots in the text. A third column gives them by offset for rows that markup cannot hold.
func (w *writer) csv(data *nlu.Dataset) {
	w.onlyExamples("CSV", data)
	header := []string{"text", "intent", "entities"}
	rows := [][]string{header}
	width := 2
	for _, example := range data.Examples {
		if strings.ContainsAny(example.Text, "\r\x00") {
			w.lost.Add("CSV cannot hold carriage returns or null characters, so they become spaces", example.Source)
			example.Text = unwritable.Replace(example.Text)
		}
		text, exact := w.markup(example, true)
		row := []string{guard(text), guard(example.Intent), ""}
		if !exact || strings.TrimSpace(text) != text || slices.Equal(row[:2], header[:2]) {
			row[0], row[2], width = guard(example.Text), w.json(spansForJSON(example)), 3
		}
		rows = append(rows, row)
	}
	beyondASCII := func(cells []string) bool {
		return strings.ContainsFunc(strings.Join(cells, ""), func(r rune) bool { return r > unicode.MaxASCII })
	}
	if slices.ContainsFunc(rows, beyondASCII) || slices.ContainsFunc(w.Beside, beyondASCII) {
		w.printf("\ufeff") // Without the mark, Excel reads the file in a local code page.
	}
	for i, row := range rows {
		row = row[:width]
		if w.Beside != nil {
			for _, cell := range w.Beside[i] {
				if !plainNumber.MatchString(cell) {
					cell = guard(unwritable.Replace(cell))
				}
				row = append(row, cell)
			}
		}
		if w.ForReview && i == 0 {
			row = append(row, "accepted")
		} else if w.ForReview {
			row = append(row, "")
		}
		w.csvRow(row)
	}
}

func (w *writer) csvRow(cells []string) {
	if !slices.ContainsFunc(cells, func(cell string) bool { return strings.ContainsAny(cell, ";\t") }) {
		_ = csv.NewWriter(w.Writer).Write(cells) // It shares w's buffer, and so its error.
		return
	}
	// A spreadsheet that splits at semicolons would start a cell, and perhaps a formula, after one.
	for i, cell := range cells {
		cells[i] = `"` + strings.ReplaceAll(cell, `"`, `""`) + `"`
	}
	w.printf("%s\n", strings.Join(cells, ","))
}
