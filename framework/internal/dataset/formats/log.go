package formats

import (
	"bytes"
	"cmp"
	"slices"
	"strings"

	"github.com/nluhost/nluhost/framework/internal/dataset/diag"
	"github.com/nluhost/nluhost/framework/internal/files"
	"github.com/nluhost/nluhost/framework/internal/suggest"
)

// LogOptions says how to read a log of real traffic. Its rows need no labels, a bad one is skipped and counted,
// and where rows say who speaks only the user's are taken.
type LogOptions struct {
	// TextColumn names the column or JSON key that has the text, if its name is not a usual one.
	TextColumn string
	// Speaker is what the speaker column calls the user, if that is not a usual word.
	Speaker string
	// Row, if set, is told the other columns of each row that is taken.
	Row func(text string, others []Cell)
}

// Cell is a row's value in one column.
type Cell struct{ Column, Value string }

// column is columnNamed, where the user may have named the text's.
func (o *LogOptions) column(name string) (column, int) {
	c, rank := columnNamed(name)
	switch {
	case o == nil || o.TextColumn == "":
	case plainName(name) == plainName(o.TextColumn):
		return textColumn, 0
	case c == textColumn || c == markedColumn || c == tokensColumn:
		return noColumn, 0
	}
	return c, rank
}

// textHint says how to choose the text among the names that a log has.
func (o *LogOptions) textHint(names []string) string {
	if o.TextColumn == "" {
		return "found no text among " + diag.Listed(names) + "; name the one that has it with --text-column"
	}
	return "there is no column " + diag.Quote(o.TextColumn) + "; " + suggest.Hint(o.TextColumn, names)
}

// firstRow returns the cells of a table's first row, by the separator that gives it most.
func firstRow(text string) (names []string) {
	for _, separator := range separators {
		for r := range records(head(text), separator) {
			if len(r.cells) > len(names) {
				names = slices.Clone(r.cells)
			}
			break
		}
	}
	return names
}

// badRows counts the rows of a log that were skipped, and keeps the first few reasons.
type badRows struct {
	count int
	first []diag.Problem
}

// skipRow records a bad row, and reports whether the file is a log, which can do without it.
func (f *File) skipRow(problem diag.Problem) bool {
	const mostKept = 3
	if !f.skipping {
		return false
	}
	f.bad.count++
	if len(f.bad.first) < mostKept {
		f.bad.first = append(f.bad.first, problem)
	}
	return true
}

// skipBadRows runs a loop over rows, in which a log's mistakes cost only their rows.
func (f *File) skipBadRows(loop func()) {
	f.skipping = f.Log != nil
	loop()
	f.skipping = false
}

// withoutBadLines empties the lines of a log that are not text. It leaves the other formats whole, and UTF-16,
// whose lines are not parted by single bytes.
func (f *File) withoutBadLines(in input) []byte {
	if f.Log == nil || files.IsText(in.content) || in.hasExtension(".yml", ".yaml", ".md", ".json") ||
		bytes.HasPrefix(in.content, []byte{0xff, 0xfe}) || bytes.HasPrefix(in.content, []byte{0xfe, 0xff}) {
		return in.content
	}
	kept, number := make([]byte, 0, len(in.content)), 0
	f.skipBadRows(func() {
		for line := range bytes.Lines(in.content) {
			number++
			if !files.IsText(line) {
				f.Fail(number, "%s", files.NotText)
				line = []byte("\n")
			}
			kept = append(kept, line...)
		}
	})
	if 2*f.bad.count > number { // It is not text at all, or in another encoding.
		f.bad = badRows{}
		return in.content
	}
	return kept
}

// reportBadRows says what was skipped. A file in which most rows are bad is not what it seemed, and is refused.
func (f *File) reportBadRows() {
	if f.bad.count == 0 {
		return
	}
	slices.SortStableFunc(f.bad.first, func(a, b diag.Problem) int { return cmp.Compare(a.Line, b.Line) })
	first := f.bad.first[0]
	if f.bad.count <= len(f.Splits)+f.othersTurns {
		f.Warn(first.Line, "skipped %s, from this one on: %s", diag.Counted(f.bad.count, "bad row"), first.Message)
		return
	}
	f.Fatal = append(f.Fatal, f.bad.first...)
	if more := f.bad.count - len(f.bad.first); more > 0 {
		f.Fail(0, "and %d more rows cannot be read, which is most of the file", more)
	}
}

// plainName is a column's name without letter case, spaces and punctuation.
func plainName(name string) string {
	return strings.Map(func(r rune) rune {
		if strings.ContainsRune(" \t\n\u00a0\ufeff_-.:*", r) {
			return -1
		}
		return r
	}, strings.ToLower(name))
}
