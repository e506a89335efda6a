package formats

import (
	"slices"
	"strings"
	"unicode"
)

// table is a CSV or TSV file's layout.
type table struct {
	separator rune
	// line is the header's, or 0 if there is none.
	line    int
	names   []string
	columns []rankedColumn
	// known counts the kinds of column that were recognised.
	known int
	// reviewed is set if there is a column "accepted".
	reviewed bool
	// lists is set if a cell of the text column may list several texts.
	lists bool
	// variants are the columns that hold further texts of the row's intent.
	variants []int
}

const (
	separators = ",;\t|"
	// noSeparator is a character that no table holds, so that a line is one cell.
	noSeparator = '\x1f'
	headBytes   = 256 << 10
)

// head cuts text to a start that is long enough to find a table's layout in.
func head(text string) string { return text[:min(len(text), headBytes)] }

func tableOf(separator rune, line int, names []string, log *LogOptions) table {
	t := table{separator: separator, line: line, names: slices.Clone(names)}
	var r row
	for i, name := range names {
		column, rank := log.column(t.meaning(strings.TrimSpace(name), log))
		if column == noColumn && (log == nil || log.TextColumn == "") && t.holdsVariants(name) {
			if t.has(textColumn) {
				t.variants = append(t.variants, i)
			} else {
				column, rank = textColumn, len(columnNames()) // any usual name outranks it
			}
		}
		if column == textColumn && (r.ranks[column] == 0 || rank+1 < r.ranks[column]) {
			t.lists = namesSeveral(name)
		}
		t.columns = append(t.columns, rankedColumn{column, rank})
		if column != noColumn && column != answerColumn && column != acceptedColumn {
			if r.ranks[column] == 0 {
				t.known++
			}
			r.set(column, rank, "")
		}
	}
	if !r.hasText() {
		t.known = 0
	}
	t.reviewed = t.has(acceptedColumn)
	return t
}

// meaning gives the usual name of a column that is known only by the company that it keeps.
func (t table) meaning(name string, log *LogOptions) string {
	switch {
	case log != nil && log.TextColumn != "":
	case name == "data" && slices.Equal(t.names[:min(len(t.names), 3)], []string{"id", "data", "label"}): // doccano
		return "content"
	case strings.EqualFold(name, "tags") && (t.named("patterns") || t.named("pattern")):
		return "tag"
	}
	return name
}

// named reports whether the header has all of some plain names.
func (t table) named(names ...string) bool {
	return !slices.ContainsFunc(names, func(want string) bool {
		return !slices.ContainsFunc(t.names, func(name string) bool { return plainName(name) == want })
	})
}

// findHeader tries each separator on the first rows, since a title may stand above the header.
// The row with the most known names wins, and of those the widest.
func findHeader(text string, log *LogOptions) table {
	const maxAbove, maxBelowRival = 50, 3
	var best table
	for _, separator := range separators {
		for r := range records(head(text), separator) {
			if r.line > maxAbove {
				break
			}
			t := tableOf(separator, r.line, r.cells, log)
			wider := filled(t.names) > filled(best.names) && t.line <= best.line+maxBelowRival
			if t.known > best.known || t.known > 0 && t.known == best.known && wider {
				best = t
			}
		}
	}
	return best
}

func filled(cells []string) int {
	n := 0
	for _, cell := range cells {
		if !blank(cell) {
			n++
		}
	}
	return n
}

// guessColumns recognises two columns with no header: texts, and a few intents that repeat.
func guessColumns(text string) (table, bool) {
	for _, separator := range separators {
		counts := [2]map[string]int{{}, {}}
		var first []string
		var rows, pairs int
		for r := range records(head(text), separator) {
			rows++
			if len(r.cells) != 2 {
				continue
			}
			pairs++
			if first == nil {
				first = slices.Clone(r.cells)
			}
			counts[0][r.cells[0]]++
			counts[1][r.cells[1]]++
		}
		names := []string{"text", "intent"}
		label := 1
		if len(counts[0]) < len(counts[1]) {
			label = 0
			slices.Reverse(names)
		}
		if pairs == 0 || !nearlyAll(pairs, rows) || 2*len(counts[label]) > len(counts[1-label]) {
			continue
		}
		// A first row whose intent never comes again may be a header in other words.
		if counts[label][first[label]] > 1 && strings.ContainsFunc(first[1-label], unicode.IsLetter) &&
			!strings.ContainsAny(strings.TrimSpace(first[label]), " .?!") {
			return tableOf(separator, 0, names, nil), true
		}
	}
	return table{}, false
}

// nearlyAll is true of nine in ten.
func nearlyAll(part, whole int) bool { return 10*part >= 9*whole }

func looksTable(text string) bool { return findHeader(text, nil).known > 1 }

func (t table) has(c column) bool {
	return slices.ContainsFunc(t.columns, func(r rankedColumn) bool { return r.column == c })
}

// unwrapped undoes what a spreadsheet does to a table whose separator it did not know: each whole
// line becomes one quoted cell.
func unwrapped(text string) string {
	var out strings.Builder
	line := 1
	for r := range records(text, noSeparator) {
		out.WriteString(strings.Repeat("\n", r.line-line) + r.cells[0])
		line = r.line + strings.Count(r.cells[0], "\n")
	}
	return out.String()
}

// isOneColumn is true unless some separator parts nearly every row.
func isOneColumn(text string) bool {
	for _, separator := range separators {
		var rows, parted int
		for r := range records(head(text), separator) {
			rows++
			if len(r.cells) > 1 {
				parted++
			}
		}
		if nearlyAll(parted, rows) {
			return false
		}
	}
	return true
}

// looksLog is true of a log whose header has the text column that the user named, or a text and a speaker.
func looksLog(text string, log *LogOptions) bool {
	if log == nil {
		return false
	}
	isSpeaker := func(name string) bool { return slices.Contains(speakerColumns, plainName(name)) }
	t := findHeader(text, log)
	return log.TextColumn != "" || t.known > 0 && t.line == 1 && slices.ContainsFunc(t.names, isSpeaker)
}
