package formats_test

import (
	"archive/tar"
	"archive/zip"
	"bytes"
	"compress/gzip"
	"fmt"
	"maps"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/xuri/excelize/v2"

	"github.com/nluhost/nluhost/framework/internal/dataset"
	"github.com/nluhost/nluhost/framework/internal/dataset/datatest"
	"github.com/nluhost/nluhost/framework/internal/dataset/formats"
	"github.com/nluhost/nluhost/framework/internal/dataset/split"
)

type tabs map[string][][]any

func succeed(t *testing.T, errs ...error) {
	t.Helper()
	for _, err := range errs {
		if err != nil {
			t.Fatal(err)
		}
	}
}

// workbookOf has its sheets in the order of their names, after an empty one, and starts each in column B.
func workbookOf(t *testing.T, sheets tabs, change func(*excelize.File), options ...excelize.Options) string {
	t.Helper()
	book := excelize.NewFile()
	for _, name := range slices.Sorted(maps.Keys(sheets)) {
		_, err := book.NewSheet(name)
		succeed(t, err)
		for i, row := range sheets[name] {
			succeed(t, book.SetSheetRow(name, fmt.Sprint("B", i+1), &row))
		}
	}
	if change != nil {
		change(book)
	}
	var out bytes.Buffer
	succeed(t, book.Write(&out, options...))
	return out.String()
}

func TestASheetIsReadAsItIsShown(t *testing.T) {
	content := workbookOf(t, tabs{
		"Data": {
			{"Our bot"}, {}, {"Intent", "Utterance"},
			{"fly", "to [Oslo](city),\r\nplease", nil, "a note"}, {nil, 0.25}, {},
			{"day", time.Date(2030, 6, 3, 0, 0, 0, 0, time.UTC)}, {"fly", 42}, {"fly"},
		},
		"Old": {{"text", "intent"}, {"gone", "x"}},
	}, func(book *excelize.File) {
		percent, _ := book.NewStyle(&excelize.Style{NumFmt: 9})
		date, _ := book.NewStyle(&excelize.Style{CustomNumFmt: new("d mmm yyyy")})
		succeed(t, book.SetCellStyle("Data", "C5", "C5", percent), book.SetCellStyle("Data", "C7", "C7", date),
			book.MergeCell("Data", "B1", "C1"), book.MergeCell("Data", "B4", "B6"), book.SetSheetVisible("Old", false))
	})
	data, problems := datatest.MustParse(t, "a.xlsx", content)
	datatest.Equal(t, datatest.Show(data.Examples),
		[]string{"fly|to Oslo,\nplease|city 3-7", "fly|25%", "day|3 Jun 2030", "fly|42"})
	datatest.Equal(t, data.Examples[2].Source.String(), "a.xlsx:7")
	datatest.ExpectProblems(t, problems, "1 hidden sheet: Old", "a.xlsx:9: skipped an example that has no text")
}

func TestSeveralSheets(t *testing.T) {
	datatest.InFolder(t, map[string]string{
		"splits.xlsx": workbookOf(t, tabs{
			"About": {{"Made in May"}},
			"Test":  {{"text", "intent"}, {"held", "a"}},
			"Train": {{"intent", "text"}, {"a", "one"}, {nil, "two"}, {"b", "three"}, {nil, "four"}},
		}, nil),
		"tabs.xlsx": workbookOf(t, tabs{
			"Notes": {{"Made in May"}}, "bye": {{"Utterance"}, {"see you"}}, "greet": {{"hi, there"}, {"hello"}},
		}, nil),
	})
	data, problems, _ := loadPath(t, "splits.xlsx", split.Train)
	datatest.Equal(t, datatest.Show(data.Examples), []string{"a|one", "a|two", "b|three", "b|four"})
	datatest.ExpectProblems(t, problems,
		"splits.xlsx[About]:1: skipped this sheet", "[Train]:2: each intent is named only once")
	data, problems, _ = loadPath(t, "tabs.xlsx", "")
	datatest.Equal(t, datatest.Show(data.Examples), []string{"bye|see you", "greet|hi, there", "greet|hello"})
	datatest.ExpectProblems(t, problems, "[Notes]:1: skipped this sheet", "taken as intents: bye, greet")
}

func TestAWorkbookAsALog(t *testing.T) {
	content := workbookOf(t, tabs{
		"June": {{"role", "said"}, {"user", "hi [sic]"}, {"bot", "Hello"}}, "May": {{"role", "said"}, {"user", "bye"}},
	}, nil)
	opts := dataset.Options{Raw: true, Log: &formats.LogOptions{TextColumn: "said"}}
	data, _, err := dataset.Parse("log", []byte(content), opts)
	succeed(t, err)
	datatest.Equal(t, datatest.Show(data.Examples), []string{"|hi [sic]", "|bye"})
}

func TestWorkbooksInAFolder(t *testing.T) {
	book := workbookOf(t, tabs{"A": {{"text", "intent"}, {"hi", "greet"}}}, nil)
	datatest.InFolder(t, map[string]string{
		"d/a.xlsx": book, "d/~$a.xlsx": "\x05owner", "d/b.xlsx": book, "d/b.csv": "text,intent\nbye,part",
		"d/lists.xlsx": workbookOf(t, tabs{"Towns": {{"Oslo"}}, "Wares": {{"tea"}}}, nil),
		"d/c.ods":      "", "d/wit/app.json": "{}", "d/wit/utterances/utterances-1.json": "{}",
	})
	data, problems, _ := loadPath(t, "d", "")
	datatest.Equal(t, datatest.Show(data.Examples), []string{"greet|hi", "part|bye"})
	datatest.ExpectProblems(t, problems, "b.xlsx: skipped*its copy", "c.ods: skipped*.xlsx or CSV",
		"[Towns]:1: skipped", "[Wares]:1: skipped", "lists.xlsx: skipped", "wit: skipped*Wit.ai")
}

// archiveOf zips pairs of a name and a content.
func archiveOf(t *testing.T, pairs ...string) string {
	t.Helper()
	var out bytes.Buffer
	archive := zip.NewWriter(&out)
	for pair := range slices.Chunk(pairs, 2) {
		w, err := archive.Create(pair[0])
		succeed(t, err)
		_, err = w.Write([]byte(pair[1]))
		succeed(t, err)
	}
	succeed(t, archive.Close())
	return out.String()
}

func TestDoccanoZip(t *testing.T) {
	data, problems := datatest.MustParse(t, "export.zip", archiveOf(t,
		"ann.jsonl", `{"id": 1, "text": "to Oslo", "label": [[3, 7, "city"]]}`,
		"bo.jsonl", `{"id": 1, "text": "to Oslo", "label": []}`))
	datatest.Equal(t, datatest.Show(data.Examples), []string{"|to Oslo|city 3-7"})
	datatest.ExpectProblems(t, problems, "export.zip[bo.jsonl]: skipped*nothing in it is labelled")
}

func TestKnownFormatsAreRefusedByName(t *testing.T) {
	tarOf := func(name string) string {
		var out bytes.Buffer
		packer := gzip.NewWriter(&out)
		archive := tar.NewWriter(packer)
		succeed(t, archive.WriteHeader(&tar.Header{Name: name}), archive.Close(), packer.Close())
		return out.String()
	}
	var bomb bytes.Buffer
	archive := zip.NewWriter(&bomb)
	_, err := archive.CreateRaw(&zip.FileHeader{Name: "xl/workbook.xml", UncompressedSize64: 1 << 30})
	succeed(t, err, archive.Close())
	sheet := tabs{"A": {{"text", "intent"}, {"hi", "greet"}}}
	for _, c := range [][3]string{
		{"a.xlsx", workbookOf(t, sheet, nil, excelize.Options{Password: "tea"}), "encrypted"},
		{"a.xlsx", workbookOf(t, sheet, nil)[:900], "damaged"},
		{"a.xlsx", bomb.String(), "512 MiB unpacked"},
		{"a.xls", "\xd0\xcf\x11\xe0\xa1\xb1\x1a\xe1", "Excel 97-2003"},
		{"a.ods", archiveOf(t, "content.xml", ""), "OpenDocument"},
		{"a.numbers", archiveOf(t, "Index/Document.iwa", ""), "Numbers"},
		{"a.zip", archiveOf(t, "bot/app.json", "{}", "bot/expressions.json", "{}"), "Wit.ai"},
		{"a.json", `{"utterances": [{"text": "hi", "intent": "a", "entities": [], "traits": []}]}`, "Wit.ai"},
		{"a.json", `{"trainingPhrases": [{"parts": [{"text": "hi"}], "repeatCount": 1}]}`, "Dialogflow CX"},
		{"a.blob", "\n\x12Default Start Flow\x00", "Dialogflow CX"},
		{"a.json", `{"name": "a", "contexts": ["global"], "utterances": {"en": ["hi"]}}`, "Botpress"},
		{"a.tgz", tarOf("bot.config.json"), "Botpress"},
		{"a.tar.gz", tarOf("./components/train_RegexFeaturizer1/patterns.pkl"), "trained Rasa model"},
		{"a.yml", "categories:\n- food\nconversations:\n- - hi\n  - hello", "ChatterBot"},
		{"a.xml", "<?xml version=\"1.0\"?>\n<aiml version=\"2.0\">", "AIML"},
		{"a.tsv", "Question\tAnswer\tSource\tMetadata\nhi\tHello\tEditorial\t", "QnA Maker"},
		{"a.json", `{"qnaDocuments": []}`, "QnA Maker"},
		{"a.lu", "# ? hi\n```\nHello\n```", "QnA Maker"},
		{"a.txt", "%[greet]\n    ~[hi]", "Chatito"},
		{"a.spacy", "x\x9c", "spaCy"},
		{"a", "PAR1\x00PAR1", "Parquet"},
	} {
		t.Run(c[2], func(t *testing.T) {
			_, _, err := dataset.Parse(c[0], []byte(c[1]), dataset.Options{})
			datatest.ExpectUnreadable(t, err, c[2])
		})
	}
}

func TestWideSheetsAndRepliesAndErrors(t *testing.T) {
	for name, c := range map[string]struct {
		sheets         tabs
		want, problems []string
	}{
		"variations": {
			tabs{"A": {{"Intent", "Question", "Variation 1", "Variation 2"}, {"a", "one", "two", "three"}, {"b", "four"}}},
			[]string{"a|one", "a|two", "a|three", "b|four"}, []string{"several texts"},
		},
		"numbered columns": {
			tabs{"A": {{"Intent", "Utterance 1", "Utterance 2"}, {"a", "one", "two"}, {"b", nil, "three"}}},
			[]string{"a|one", "a|two", "b|three"}, []string{"several texts"},
		},
		"a list that spills to the right": {
			tabs{"A": {{"Intent", "Patterns"}, {"a", "one", "two"}, {"b", "three"}}},
			[]string{"a|one", "a|two", "b|three"}, []string{"several texts"},
		},
		"replies": {
			tabs{"Intents": {{"Intent", "Example"}, {"a", "hi"}}, "Responses": {{"Intent", "Text"}, {"a", "Hello!"}}},
			[]string{"a|hi"}, []string{`left out the sheet "Responses"`},
		},
		"two columns of texts": {
			tabs{"A": {{"Intent", "User Input", "Text"}, {"a", "hi", "Hello!"}}},
			[]string{"a|Hello!"}, []string{`read from "Text", and not from User Input`},
		},
		"lines under a singular name": {
			tabs{"A": {{"Intent", "Utterance"}, {"a", "one\ntwo"}, {"b", "three\nfour"}}},
			[]string{"a|one\ntwo", "b|three\nfour"}, []string{`name the column "utterances"`},
		},
		"a formula's error, and a link": {
			tabs{"A": {{"Intent", "Text"}, {"#N/A", "one"}, {"a", "see [this](https://example.org)"}}},
			[]string{"a|see [this](https://example.org)"}, []string{"a.xlsx:2: skipped this row"},
		},
	} {
		t.Run(name, func(t *testing.T) {
			data, problems := datatest.MustParse(t, "a.xlsx", workbookOf(t, c.sheets, nil))
			datatest.Equal(t, datatest.Show(data.Examples), c.want)
			datatest.ExpectProblems(t, problems, c.problems...)
		})
	}
}

func TestWhatWouldGiveAWrongLabelIsRefused(t *testing.T) {
	formula := workbookOf(t, tabs{"A": {{"Intent", "Text"}, {"a", "one"}, {nil, "two"}}}, func(book *excelize.File) {
		succeed(t, book.SetCellFormula("A", "B3", `IF(1,"b","c")`))
	})
	for _, c := range [][3]string{
		{"a.xlsx", formula, "the formula in cell B3 has no saved value"},
		{"a.json", `{"intents": [{"tag": "a", "patterns": ["hi"],` + "\n" + `"tag": "b", "patterns": ["bye"]}]}`,
			`a.json:2: one object has the key "tag" twice`},
	} {
		_, _, err := dataset.Parse(c[0], []byte(c[1]), dataset.Options{})
		if err == nil || !strings.Contains(err.Error(), c[2]) {
			t.Errorf("got %v, want %s", err, c[2])
		}
	}
}
