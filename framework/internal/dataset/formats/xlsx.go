package formats

import (
	"cmp"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/nluhost/nluhost/framework/internal/dataset/diag"
	"github.com/nluhost/nluhost/framework/internal/dataset/split"
)

// workbookReader reads each sheet of an Excel workbook as the table that saving it as CSV would give.
type workbookReader struct{}

func (workbookReader) matches(in input, by clue) bool {
	named := in.hasExtension(".xlsx", ".xlsm")
	return by == byName && named ||
		by == byBytes && isZip(in.content) && (named || zipHas(in.content, "xl/workbook.xml"))
}

func (workbookReader) read(f *File, in input) {
	if !isZip(in.content) { // It is CSV under a wrong name.
		tableReader{}.read(f, in)
		return
	}
	twin := strings.TrimSuffix(f.Name, filepath.Ext(f.Name)) + ".csv"
	if f.InFolder {
		if _, err := os.Stat(twin); err == nil {
			f.foreign(0, filepath.Base(twin)+" beside it is taken for its copy; to read both, rename one")
			return
		}
	}
	sheets, hidden, err := openSheets(f.ctx, in.content)
	if err != nil {
		f.foreign(0, err.Error())
		return
	}
	if len(hidden) > 0 {
		f.Warn(0, "left out %s: %s", diag.Counted(len(hidden), "hidden sheet"), diag.Listed(hidden))
	}
	if len(sheets) == 1 {
		p := f.part("")
		p.Name, p.InFolder = f.Name, f.InFolder
		sheets[0].read(p, "")
		f.takePart(p)
		return
	}
	readSheets(f, sheets)
}

func readSheets(f *File, sheets []sheet) {
	var intents []string
	// A workbook that was only found in a folder may list anything.
	namedByTab := !f.raw && !f.InFolder && !slices.ContainsFunc(sheets, sheet.hasIntents)
	for _, s := range sheets {
		if slices.Contains([]string{"responses", "replies", "answers", "botresponses"}, plainName(s.name)) {
			f.Warn(0, "left out the sheet %s, as what the bot says; if users say it, rename the sheet", diag.Quote(s.name))
			continue
		}
		p, intent := f.part(s.name), ""
		if namedByTab && s.mayNameIntent() {
			intent = s.name
		}
		s.read(p, intent)
		for i := range p.Splits {
			p.Splits[i] = cmp.Or(p.Splits[i], split.Named(s.name))
		}
		for i, problem := range p.Problems {
			p.Problems[i].Message = strings.Replace(problem.Message, "skipped this file", "skipped this sheet", 1)
		}
		if intent != "" && p.HasExamples() {
			intents = append(intents, intent)
		}
		f.takePart(p)
	}
	if len(intents) > 0 {
		f.Warn(0, "no sheet has an intent column, so the sheets' names are taken as intents: %s", diag.Listed(intents))
	}
	if !f.HoldsData() {
		f.foreign(0, "none of its sheets holds examples")
	}
}

// read fills p, with the numbers of rows in place of lines. An intent is given to the rows that name none.
func (s sheet) read(p *File, intent string) {
	rows := newRowReader(p, input{})
	rows.sheetIntent = intent
	readTable(rows, s.csv)
	rows.finish()
	p.reportBadRows()
	for i := range p.Data.Examples {
		p.Data.Examples[i].Source.Line = s.rowAt(p.Data.Examples[i].Source.Line)
	}
	for _, problems := range [][]diag.Problem{p.Problems, p.Fatal} {
		for i := range problems {
			problems[i].Line = s.rowAt(problems[i].Line)
		}
	}
}

func (s sheet) hasIntents() bool {
	_, headless := guessColumns(s.csv)
	return headless || findHeader(s.csv, nil).has(intentColumn)
}

// mayNameIntent is false of the names that Excel gives, of splits, and of a sheet that explains the others.
func (s sheet) mayNameIntent() bool {
	const others = "sheet tabelle feuil feuille hoja foglio planilha folha blad ark arkusz лист 工作表 シート " +
		"readme notes instructions contents index summary overview changelog entities synonyms"
	name := strings.TrimRight(plainName(s.name), "0123456789")
	return split.Named(name) == "" && !slices.Contains(strings.Fields(others), name)
}
