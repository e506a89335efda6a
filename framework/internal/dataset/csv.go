package dataset

import (
	"cmp"
	"encoding/json"
	"slices"
	"strings"
	"unicode"

	"github.com/nluhost/nluhost/framework/nlu"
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
}

const (
	separators = ",;\t|"
	// noSeparator is a character that no table holds, so that a line is one cell.
	noSeparator = '\x1f'
)

// head cuts text to a start that is long enough to find a table's layout in.
func head(text string) string { return text[:min(len(text), 1<<18)] }

func tableOf(separator rune, line int, names []string) table {
	t := table{separator: separator, line: line, names: slices.Clone(names)}
	var r row
	for _, name := range names {
		column, rank := columnNamed(strings.TrimSpace(name))
		t.columns = append(t.columns, rankedColumn{column, rank})
		if column != noColumn && column != answerColumn && column != acceptedColumn && r.ranks[column] == 0 {
			r.set(column, rank, "")
			t.known++
		}
	}
	if !r.hasText() {
		t.known = 0
	}
	t.reviewed = t.has(acceptedColumn)
	return t
}

// findHeader tries each separator on the first rows, since a title may stand above the header.
// The row with the most known names wins, and of those the widest.
func findHeader(text string) table {
	const mostAbove = 50
	var best table
	for _, separator := range separators {
		for r := range records(head(text), separator) {
			if r.line > mostAbove {
				break
			}
			t := tableOf(separator, r.line, r.cells)
			if t.known > best.known || t.known > 0 && t.known == best.known && filled(t.names) > filled(best.names) && t.line <= best.line+3 {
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
			if rows++; len(r.cells) != 2 {
				continue
			}
			if pairs++; first == nil {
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
		// A first row whose intent never comes again may be a header in other words.
		if pairs*10 >= rows*9 && pairs > 0 && 2*len(counts[label]) <= len(counts[1-label]) && counts[label][first[label]] > 1 &&
			strings.ContainsFunc(first[1-label], unicode.IsLetter) && !strings.ContainsAny(strings.TrimSpace(first[label]), " .?!") {
			return tableOf(separator, 0, names), true
		}
	}
	return table{}, false
}

func looksTable(text string) bool { return findHeader(text).known > 1 }

func (t table) has(c column) bool {
	return slices.ContainsFunc(t.columns, func(r rankedColumn) bool { return r.column == c })
}

// readTable reads CSV and TSV.
func (f *file) readTable(text string) {
	t := findHeader(text)
	if t.known == 0 && looksTable(unwrapped(head(text))) {
		text = unwrapped(text)
		t = findHeader(text)
	}
	guessed, ok := guessColumns(text)
	switch {
	case t.known > 1, t.known == 1 && t.line <= 5 && !ok: // Else it may be an utterance such as "question".
		f.readRows(text, t)
	case looksCoNLL(text) || looksJointSLU(text):
		f.readTagged(text)
	case ok:
		f.warn(1, "there is no header, so the columns are taken to be %s", strings.Join(guessed.names, " and "))
		f.readRows(text, guessed)
	case f.raw && isOneColumn(text):
		f.readRows(text, tableOf(',', 0, []string{"text"}))
	default:
		f.foreign(1, `found no header with a text column in `+quote(opening(text)[0])+`; name the columns "text" and "intent" in the first row`)
	}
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
			if rows++; len(r.cells) > 1 {
				parted++
			}
		}
		if parted*10 >= rows*9 {
			return false
		}
	}
	return true
}

func (f *file) readRows(text string, t table) {
	for i, c := range t.columns {
		if (c.column == textColumn || c.column == intentColumn) && slices.Contains(t.columns[:i], c) {
			f.fail(t.line, "two columns are named %s; rename the one that should be ignored", quote(t.names[i]))
			return
		}
	}
	separator := t.separator
	if len(t.names) == 1 {
		separator = noSeparator // With one column, a comma is text.
	}
	var runOns []runOn
	for r := range records(text, separator) {
		switch {
		case f.stopped():
			return
		case r.line <= t.line, filled(r.cells) == 0:
			if r.line < t.line && len(t.names) == 1 && filled(r.cells) > 0 {
				f.warn(r.line, "skipped this line, which stands above the header %s", quote(t.names[0]))
			}
		case slices.Equal(r.cells, t.names), t.isRule(r.cells): // files joined end to end; a Markdown table
		case len(r.cells) > len(t.names) && filled(r.cells[len(t.names):]) > 0:
			f.fail(r.line, "the row has %d cells, and the header %d; put a text that holds %q in double quotes", len(r.cells), len(t.names), t.separator)
		case len(r.cells) == 1 && len(t.names) > 1 && strings.HasPrefix(r.cells[0], "#"):
		case len(r.cells) == 1 && len(t.names) > 1 && !f.raw:
			f.fail(r.line, "the row has one cell, and the header %d; part the cells with %q, or delete the line", len(t.names), t.separator)
		default:
			f.readRow(t, r)
			runOns = t.appendRunOns(runOns, r)
		}
	}
	f.reportRunOns(t, runOns)
	if !t.reviewed && !t.has(answerColumn) && !f.guesses {
		f.fillDown()
	}
	labelled := slices.ContainsFunc(f.data.Examples, func(e nlu.Example) bool { return len(e.Spans) > 0 })
	labelled = labelled || slices.ContainsFunc(f.unreadOrder, func(u *unreadField) bool { return u.kind == choiceField })
	if !f.raw && !t.has(intentColumn) && !labelled && len(f.fatal)+f.unaccepted.count == 0 {
		f.data, f.splits, f.unreadOrder = nlu.Dataset{}, nil, nil
		f.foreign(t.line, "found no intent column among "+quote(strings.Join(t.names, ", "))+`; name it "intent", or for unlabelled text see `+"`nluhost discover`")
	}
}

// fillDown reads a sheet that names each intent once, in a merged cell or on its first row.
func (f *file) fillDown() {
	examples := f.data.Examples
	seen := map[string]bool{}
	followed := 0
	for i, example := range examples {
		if seen[example.Intent] || i == 0 && example.Intent == "" {
			return
		}
		if example.Intent != "" {
			seen[example.Intent] = true
		} else if examples[i-1].Intent != "" {
			followed++
		}
	}
	if followed < 2 || 2*followed <= len(seen) {
		return
	}
	f.warn(examples[0].Source.Line, "each intent is named only once, so an empty intent cell is read as the one above it")
	for i := range examples[1:] {
		examples[i+1].Intent = cmp.Or(examples[i+1].Intent, examples[i].Intent)
	}
}

func (t table) isRule(cells []string) bool {
	return t.separator == '|' && strings.Trim(strings.Join(cells, ""), "-: ") == ""
}

func (f *file) readRow(t table, rec record) {
	r := row{line: rec.line}
	for i, c := range t.columns[:min(len(t.columns), len(rec.cells))] {
		cell := rec.cells[i]
		if rec.literal && strings.HasPrefix(cell, `"`) && strings.Count(cell, `"`) == 1 {
			f.flag(rec.line, "a double quote is never closed, and is read as text")
		}
		name, isText := strings.TrimSpace(t.names[i]), c.column == textColumn || c.column == markedColumn
		if value := strings.TrimSpace(cell); !isText && strings.IndexAny(value, "[{") == 0 && json.Valid([]byte(value)) {
			r.setJSON(name, jsonValue(value))
		} else {
			r.setNamed(name, c.column, c.rank, unguard(cell))
		}
	}
	if t.reviewed { // Without its empty last cell, a row would pass for a label.
		r.set(acceptedColumn, 0, "")
	}
	f.addRow(&r)
}

// runOn is a text cell of several lines.
type runOn struct {
	line, column int
	text         string
}

func (t table) appendRunOns(runOns []runOn, rec record) []runOn {
	for i, cell := range rec.cells[:min(len(t.columns), len(rec.cells))] {
		if t.columns[i].column == textColumn && len(t.names) > 1 && strings.Contains(cell, "\n") {
			runOns = append(runOns, runOn{rec.line, i, cell})
		}
	}
	return runOns
}

// reportRunOns warns of a text that two stray quotes have made of several rows. A line break alone
// is no sign of that: a line must have one of the file's intents in its place, or several lines
// just the header's cells, with no space after a separator as prose has.
func (f *file) reportRunOns(t table, runOns []runOn) {
	if len(runOns) == 0 {
		return
	}
	intents, _ := countLabels(f.data.Examples)
	intentAt := slices.IndexFunc(t.columns, func(c rankedColumn) bool { return c.column == intentColumn })
	separator := string(t.separator)
	for _, run := range runOns {
		rows := 0
		for n, line := range numbered(run.text) {
			cells := strings.Split(line, separator)
			if n == 1 {
				cells = append(make([]string, run.column), cells...)
			}
			switch {
			case len(cells) > max(intentAt, 1) && intentAt >= 0 && intents[cells[intentAt]] != nil:
				rows += 2
			case len(cells) == len(t.names) && strings.Contains(line, separator) && filled(cells[1:]) > 0 &&
				!strings.Contains(line, separator+" "):
				rows++
			}
		}
		if rows >= 2 {
			f.warn(run.line, "the text runs over several lines, which look like rows; check for a stray double quote")
		}
	}
}

// guard puts an apostrophe before a cell that a spreadsheet would take for a formula, a number or a date.
func guard(cell string) string {
	if needsGuard(cell) {
		return "'" + cell
	}
	return cell
}

func unguard(cell string) string {
	if bare, ok := strings.CutPrefix(cell, "'"); ok && needsGuard(bare) {
		return bare
	}
	return cell
}

func needsGuard(cell string) bool {
	cell = strings.ToLower(strings.TrimLeftFunc(cell, func(r rune) bool { return r == '\'' || unicode.IsSpace(r) }))
	if strings.IndexAny(cell, "=+-@＝＋－＠") == 0 || cell == "true" || cell == "false" {
		return true
	}
	for word := range strings.FieldsFuncSeq(cell, func(r rune) bool { return !unicode.IsLetter(r) }) {
		const months = " january february march april may june july august september october november december"
		if word != "e" && word != "am" && word != "pm" && (len(word) < 3 || !strings.Contains(months, " "+word)) {
			return false
		}
	}
	return strings.ContainsAny(cell, "0123456789")
}
