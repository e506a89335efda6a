package formats

import (
	"encoding/csv"
	"errors"
	"io"
	"iter"
	"strings"
)

// record is a table's row. Its cells last until the next is read.
type record struct {
	line  int
	cells []string
	// literal marks a line whose quotes do not pair up, and so were taken as text.
	literal bool
}

// records yields the rows of a table. A stray quote spoils no line but its own: the library's lazy
// mode would let it swallow those after it.
func records(text string, separator rune) iter.Seq[record] {
	open := func(text string) *csv.Reader {
		reader := csv.NewReader(strings.NewReader(text))
		reader.Comma, reader.FieldsPerRecord, reader.ReuseRecord = separator, -1, true
		reader.TrimLeadingSpace = separator != '\t'
		return reader
	}
	return func(yield func(record) bool) {
		rest, skipped := text, 0
		for reader := open(rest); ; {
			cells, err := reader.Read()
			if errors.Is(err, io.EOF) {
				return
			}
			r := record{cells: cells}
			if bad, ok := errors.AsType[*csv.ParseError](err); ok {
				var line string
				for range bad.StartLine {
					line, rest, _ = strings.Cut(rest, "\n")
				}
				skipped += bad.StartLine
				r, reader = record{skipped, looseCells(line, string(separator)), true}, open(rest)
			} else {
				line, _ := reader.FieldPos(0)
				r.line = skipped + line
			}
			if !yield(r) {
				return
			}
		}
	}
}

// looseCells splits a line at separators, but not inside a cell that is wholly in quotes.
func looseCells(line, separator string) []string {
	var cells []string
	pieces := strings.Split(line, separator)
	for i := 0; i < len(pieces); i++ {
		cell, end := strings.TrimSpace(pieces[i]), i
		if strings.HasPrefix(cell, `"`) && strings.Count(cell, `"`) == 1 {
			for end++; end < len(pieces) && !strings.Contains(pieces[end], `"`); {
				end++
			}
		}
		whole := strings.TrimSpace(strings.Join(pieces[i:min(end+1, len(pieces))], separator))
		if len(whole) > 1 && whole[0] == '"' && whole[len(whole)-1] == '"' {
			cell, i = strings.ReplaceAll(whole[1:len(whole)-1], `""`, `"`), end
		}
		cells = append(cells, cell)
	}
	return cells
}
