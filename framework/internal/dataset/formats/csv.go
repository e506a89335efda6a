package formats

import (
	"cmp"
	"encoding/json"
	"iter"
	"slices"
	"strings"

	"github.com/nluhost/nluhost/framework/internal/dataset/diag"
	"github.com/nluhost/nluhost/framework/internal/dataset/tally"
	"github.com/nluhost/nluhost/framework/internal/jsontext"
	"github.com/nluhost/nluhost/framework/nlu"
)

// loneHeaderLines is how far down a header may stand if only one of its names is known.
const loneHeaderLines = 5

// tableReader reads CSV and TSV.
type tableReader struct{}

func (tableReader) matches(in input, by clue) bool {
	if by != byLikeness {
		return by == byName && in.hasExtension(".csv", ".tsv", ".tab")
	}
	if looksTable(in.text) || looksLog(in.text, in.log) {
		return true
	}
	if in.raw { // With no header, a log's lines are taken whole.
		return false
	}
	_, ok := guessColumns(in.text)
	return ok
}

func (tableReader) read(f *File, in input) {
	rows := newRowReader(f, in)
	readTable(rows, in.text)
	rows.finish()
}

func readTable(rows *rowReader, text string) {
	t := findHeader(text, rows.Log)
	if t.known == 0 && looksTable(unwrapped(head(text))) {
		text = unwrapped(text)
		t = findHeader(text, rows.Log)
	}
	guessed, ok := guessColumns(text)
	named := rows.Log != nil && rows.Log.TextColumn != ""
	switch {
	case named && t.known == 0:
		rows.foreign(1, rows.Log.textHint(firstRow(text)))
	case named, t.known > 1, t.known == 1 && t.line <= loneHeaderLines && !ok: // Else it may be an utterance: "question".
		readRows(rows, text, t)
	case looksJointSLU(text):
		readJointSLU(rows.File, text)
	case looksCoNLL(text):
		readCoNLL(rows.File, text)
	case ok:
		rows.Warn(1, "there is no header, so the columns are taken to be %s", strings.Join(guessed.names, " and "))
		readRows(rows, text, guessed)
	case (rows.raw || rows.sheetIntent != "") && isOneColumn(text):
		readRows(rows, text, tableOf(',', 0, []string{"text"}, nil))
	case rows.Log != nil:
		rows.foreign(1, rows.Log.textHint(firstRow(text)))
	default:
		rows.foreign(1, `found no header with a text column in `+diag.Quote(opening(text)[0])+
			`; name the columns "text" and "intent" in the first row, and give each utterance a row`)
	}
}

func readRows(rows *rowReader, text string, t table) {
	for i, c := range t.columns {
		if (c.column == textColumn || c.column == intentColumn) && slices.Contains(t.columns[:i], c) {
			rows.Fail(t.line, "two columns are named %s; rename the one that should be ignored", diag.Quote(t.names[i]))
			return
		}
	}
	separator := t.separator
	if len(t.names) == 1 {
		separator = noSeparator // With one column, a comma is text.
	}
	var runOns []runOn
	rows.skipBadRows(func() { runOns = readRecords(rows, t, records(text, separator)) })
	if rows.stopped() {
		return
	}
	reportRunOns(rows.File, t, runOns)
	if !rows.raw {
		t.reportOtherTexts(rows.File, runOns)
	}
	if !t.reviewed && !t.has(answerColumn) && !rows.guesses {
		fillDown(rows.File)
	}
	labelled := slices.ContainsFunc(rows.Data.Examples, func(e nlu.Example) bool { return len(e.Spans) > 0 })
	labelled = labelled || rows.sheetIntent != "" ||
		slices.ContainsFunc(rows.unreadOrder, func(u *unreadField) bool { return u.kind == choiceField })
	if !rows.raw && !t.has(intentColumn) && !labelled && len(rows.Fatal)+rows.unaccepted.Count == 0 {
		rows.Data, rows.Splits, rows.unreadOrder = nlu.Dataset{}, nil, nil
		rows.foreign(t.line, t.whyUnlabelled())
	}
}

func (t table) whyUnlabelled() string {
	if t.named("question", "answer", "source", "metadata") {
		return qnaMaker
	}
	return "found no intent column among " + diag.Quote(strings.Join(t.names, ", ")) +
		`; name it "intent", or for unlabelled text see ` + "`nluhost discover`"
}

func readRecords(rows *rowReader, t table, all iter.Seq[record]) (runOns []runOn) {
	for r := range all {
		switch {
		case rows.stopped():
			return nil
		case r.line <= t.line, filled(r.cells) == 0:
			if r.line < t.line && len(t.names) == 1 && filled(r.cells) > 0 {
				rows.Warn(r.line, "skipped this line, which stands above the header %s", diag.Quote(t.names[0]))
			}
		case slices.Equal(r.cells, t.names), t.isRule(r.cells): // files joined end to end; a Markdown table
		case len(r.cells) > len(t.names) && filled(r.cells[len(t.names):]) > 0:
			rows.Fail(r.line, "the row has %d cells, and the header %d; put a text that holds %q in double quotes",
				len(r.cells), len(t.names), t.separator)
		case len(r.cells) == 1 && len(t.names) > 1 && strings.HasPrefix(r.cells[0], "#"):
		case len(r.cells) == 1 && len(t.names) > 1 && !rows.raw:
			rows.Fail(r.line, "the row has one cell, and the header %d; part the cells with %q, or delete the line",
				len(t.names), t.separator)
		default:
			readRow(rows, t, r)
			runOns = t.appendRunOns(runOns, r)
		}
	}
	return runOns
}

// fillDown reads a sheet that names each intent once, in a merged cell or on its first row.
func fillDown(f *File) {
	examples := f.Data.Examples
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
	f.Warn(examples[0].Source.Line, "each intent is named only once, so an empty intent cell is read as the one above it")
	for i := range examples[1:] {
		examples[i+1].Intent = cmp.Or(examples[i+1].Intent, examples[i].Intent)
	}
}

func (t table) isRule(cells []string) bool {
	return t.separator == '|' && strings.Trim(strings.Join(cells, ""), "-: ") == ""
}

var formulaErrors = []string{"#N/A", "#NAME?", "#REF!", "#VALUE!", "#DIV/0!", "#NUM!", "#NULL!", "#SPILL!"}

func readRow(rows *rowReader, t table, rec record) {
	r := row{line: rec.line, log: rows.Log}
	for i, c := range t.columns[:min(len(t.columns), len(rec.cells))] {
		cell := rec.cells[i]
		if slices.Contains(t.variants, i) {
			continue
		}
		if rec.literal && strings.HasPrefix(cell, `"`) && strings.Count(cell, `"`) == 1 {
			rows.flag(rec.line, "a double quote is never closed, and is read as text")
		}
		name, isText := strings.TrimSpace(t.names[i]), c.column == textColumn || c.column == markedColumn
		if value := strings.TrimSpace(cell); !isText && strings.IndexAny(value, "[{") == 0 && json.Valid([]byte(value)) {
			r.setJSON(name, jsontext.ReplaceLoneSurrogates([]byte(value)))
		} else {
			r.setNamed(name, c.column, c.rank, unguard(cell))
		}
	}
	if t.reviewed { // Without its empty last cell, a row would pass for a label.
		r.set(acceptedColumn, 0, "")
	}
	for _, c := range []column{textColumn, intentColumn} {
		if slices.Contains(formulaErrors, r.cells[c]) && !rows.raw {
			rows.flag(rec.line, "skipped this row, which has the error %s of a formula", r.cells[c])
			return
		}
	}
	rows.addTexts(&r, t.textsOf(&r, rec))
}

// runOn is a text cell of several lines.
type runOn struct {
	line, column int
	text         string
}

func (t table) appendRunOns(runOns []runOn, rec record) []runOn {
	for i, cell := range rec.cells[:min(len(t.columns), len(rec.cells))] {
		if t.columns[i].column == textColumn && len(t.names) > 1 && !t.lists && strings.Contains(cell, "\n") {
			runOns = append(runOns, runOn{rec.line, i, cell})
		}
	}
	return runOns
}

// reportRunOns warns of a text that two stray quotes have made of several rows. A line break alone
// is no sign of that: a line must have one of the file's intents in its place, or several lines
// just the header's cells, with no space after a separator as prose has.
func reportRunOns(f *File, t table, runOns []runOn) {
	if len(runOns) == 0 {
		return
	}
	intents, _ := tally.Labels(f.Data.Examples)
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
			f.Warn(run.line, "the text runs over several lines, which look like rows; check for a stray double quote")
		}
	}
}
