package dataset

import (
	"strings"
	"testing"
	"unicode/utf8"

	"github.com/nluhost/nluhost/framework/nlu"
)

func checkSpans(t *testing.T, example nlu.Example) {
	for _, span := range example.Spans {
		if span.Entity == "" || span.Start < 0 || span.Start >= span.End || span.End > utf8.RuneCountInString(example.Text) {
			t.Fatalf("bad span in %q", show([]nlu.Example{example}))
		}
	}
}

func FuzzMarkup(f *testing.F) {
	for _, seed := range []string{"a [b](c:d) [é]{\"entity\": \"e\"}", `[a][{"entity": "x"}, {"entity": "y"}]`, "[a : b] [c: d] ](", "[s:e](t) [s]"} {
		f.Add(seed, true)
	}
	f.Fuzz(func(t *testing.T, text string, colons bool) {
		if !utf8.ValidString(text) {
			return
		}
		example, err := parseMarkup(text, colons)
		checkSpans(t, example)
		if err == nil && len(example.Spans) == 0 && example.Text != text {
			t.Fatalf("text with no markup became %q", example.Text)
		}
		if chunks, err := parseSnipsMarkup(text); err == nil && !strings.Contains(text, "[") && chunks[0].text != text {
			t.Fatalf("text with no markup became %v", chunks)
		}
	})
}

// fuzzFiles checks that whatever is read is sound, and can be written and read again.
func fuzzFiles(f *testing.F, names ...string) {
	files := samples(f)
	for i, name := range names {
		f.Add(uint8(i), files[name])
	}
	f.Fuzz(func(t *testing.T, which uint8, content string) {
		data, _, err := Parse(names[int(which)%len(names)], []byte(content), Options{Raw: which > 127})
		if err != nil {
			return
		}
		for _, example := range data.Examples {
			checkSpans(t, example)
		}
		Check(data, nlu.Words)
		format := formats[len(content)%len(formats)]
		text, lost := written(t, format, data, WriteOptions{})
		again, _, err := Parse("a."+string(format), []byte(text), Options{})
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
