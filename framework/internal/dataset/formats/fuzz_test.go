package formats_test

import (
	"testing"
	"unicode/utf8"

	"github.com/nluhost/nluhost/framework/internal/dataset"
	"github.com/nluhost/nluhost/framework/internal/dataset/audit"
	"github.com/nluhost/nluhost/framework/internal/dataset/datatest"
	"github.com/nluhost/nluhost/framework/internal/dataset/formats"
	"github.com/nluhost/nluhost/framework/nlu"
)

func checkSpans(t *testing.T, example nlu.Example) {
	for _, span := range example.Spans {
		if span.Entity == "" || span.Start < 0 || span.Start >= span.End || span.End > utf8.RuneCountInString(example.Text) {
			t.Fatalf("bad span in %q", datatest.Show([]nlu.Example{example}))
		}
	}
}

// fuzzFiles checks that whatever is read is sound, and can be written and read again.
func fuzzFiles(f *testing.F, names ...string) {
	files := samples(f)
	for i, name := range names {
		f.Add(uint8(i), files[name])
	}
	f.Fuzz(func(t *testing.T, which uint8, content string) {
		data, _, err := dataset.Parse(names[int(which)%len(names)], []byte(content), dataset.Options{Raw: which > 127})
		if err != nil {
			return
		}
		for _, example := range data.Examples {
			checkSpans(t, example)
		}
		audit.Check(data, nlu.Words)
		format := writable[len(content)%len(writable)]
		text, lost := written(t, format, data, formats.WriteOptions{})
		again, _, err := dataset.Parse("a."+string(format), []byte(text), dataset.Options{})
		if len(lost) == 0 && (err != nil || len(again.Examples) != len(data.Examples)) {
			t.Fatalf("cannot read back: %v\n%q", err, text)
		}
	})
}

func FuzzColumns(f *testing.F) {
	fuzzFiles(f, "columns.txt", "xsid.conll", "jointslu.iob", "sheet.csv", "sheet.tsv")
}

func FuzzDocuments(f *testing.F) {
	fuzzFiles(f, "rasa.yml", "rasa.md", "rasa.json", "snips.yaml", "snips.json", "massive.jsonl")
}

func FuzzExports(f *testing.F) {
	f.Add(uint8(2), answer+`, "accepted": true}`)
	fuzzFiles(f, "labelstudio.json", "labelstudio-min.json", "doccano.jsonl")
}
