package formats_test

import (
	"bytes"
	"encoding/csv"
	"slices"
	"strings"
	"testing"
	"unicode"
	"unicode/utf8"

	"pgregory.net/rapid"

	"github.com/nluhost/nluhost/framework/internal/dataset"
	"github.com/nluhost/nluhost/framework/internal/dataset/datatest"
	"github.com/nluhost/nluhost/framework/internal/dataset/diag"
	"github.com/nluhost/nluhost/framework/internal/dataset/formats"
	"github.com/nluhost/nluhost/framework/nlu"
)

var writable = []formats.Format{formats.RasaYAML, formats.JSONLines, formats.CoNLL, formats.CSV}

type failer interface {
	Helper()
	Fatalf(string, ...any)
}

func written(t failer, format formats.Format, data *nlu.Dataset, opts formats.WriteOptions) (string, []diag.Problem) {
	t.Helper()
	var out bytes.Buffer
	lost, err := formats.Write(&out, format, data, opts)
	if err != nil {
		t.Fatalf("%v", err)
	}
	return out.String(), lost
}

// examplesOf draws examples from pieces. Spans cover whole pieces, and if wild is set may overlap.
func examplesOf(pieces, names []string, wild bool) *rapid.Generator[[]nlu.Example] {
	name := rapid.SampledFrom(names)
	optional := rapid.OneOf(rapid.Just(""), name)
	return rapid.SliceOfN(rapid.Custom(func(t *rapid.T) nlu.Example {
		var out nlu.Example
		for i, piece := range rapid.SliceOfN(rapid.SampledFrom(pieces), 1, 6).Draw(t, "pieces") {
			if i > 0 && rapid.Bool().Draw(t, "space") {
				out.Text += " "
			}
			span := nlu.Span{Start: utf8.RuneCountInString(out.Text)}
			out.Text += piece
			span.End = utf8.RuneCountInString(out.Text)
			span.Entity, span.Role, span.Group = optional.Draw(t, "entity"), optional.Draw(t, "role"), optional.Draw(t, "group")
			if wild {
				values := []any{nil, nil, "v", " v)}: ", "é\n", 1.5, true, map[string]any{"a": "]"}}
				span.Value = rapid.SampledFrom(values).Draw(t, "value")
			}
			if span.Entity != "" {
				out.Spans = append(out.Spans, span)
			}
		}
		if !strings.ContainsFunc(out.Text, func(r rune) bool { return unicode.IsGraphic(r) && !unicode.IsSpace(r) }) {
			out.Text += "x"
		}
		if wild && len(out.Spans) > 1 && rapid.IntRange(0, 9).Draw(t, "overlap") == 0 {
			out.Spans[1].Start = out.Spans[0].Start
		}
		if wild {
			out.Intent = optional.Draw(t, "intent")
		} else {
			out.Intent = name.Draw(t, "intent")
		}
		return out
	}), 1, 3)
}

var (
	plainPieces = []string{
		"tea", "off", "1.50", "007", "Zürich", "Lu\u0308beck", "明天", "🎁", "it's", "'", `"`, "a, b", ";", "#", "# text = x",
		"=", "=1+1", "-", "@a",
		"memo: x", "(x)", "{", "O", "B-x", "-DOCSTART-", "BOS", "EOS", "text", `\u0041`, `\`, "|", "```", "<!--",
		"a\tb", "\u200b",
	}
	plainNames = []string{"on", "no", "007", "null", "a.b-c", "größe", "=x", "intent", "a+b"}
)

func TestWritersHoldOrdinaryExamples(t *testing.T) {
	checkRoundTrip(t, examplesOf(plainPieces, plainNames, false), false)
}

func TestWritersSayWhatTheyLose(t *testing.T) {
	pieces := append([]string{
		" ", "\n", "\r", "\x00", "\u2028", "\u0085", "\ufeff", "\u00a0", "[", "]", "[a](b)", "[a : b]", "](", "[x]{",
	}, plainPieces[:12]...)
	checkRoundTrip(t, examplesOf(pieces,
		append([]string{"a b", "a:b", "a#b", "a/b", "a/b/c", "(a)", `a"b`, "a,b", "a]"}, plainNames...), true), true)
}

func checkRoundTrip(t *testing.T, generator *rapid.Generator[[]nlu.Example], mayLose bool) {
	for _, format := range writable {
		t.Run(string(format), rapid.MakeCheck(func(t *rapid.T) {
			examples := generator.Draw(t, "examples")
			text, lost := written(t, format, &nlu.Dataset{Examples: examples}, formats.WriteOptions{})
			again, problems, err := dataset.Parse("a."+string(format), []byte(text), dataset.Options{})
			if err != nil || len(again.Examples) != len(examples) {
				t.Fatalf("cannot read back: %v %v\n%s", err, problems, text)
			}
			if len(lost) > 0 && mayLose && format != formats.JSONLines {
				return
			}
			got, want := datatest.Show(again.Examples), datatest.Show(examples)
			if format == formats.RasaYAML {
				slices.Sort(got)
				slices.Sort(want)
			}
			if !slices.Equal(got, want) || len(lost) > 0 {
				t.Fatalf("got  %q\nwant %q\nlost %v\n%s", got, want, lost, text)
			}
		}))
	}
}

func TestYAMLHoldsTheWholeDataset(t *testing.T) {
	const text = `# Made by a model.
#
# Check it.
version: "3.1"
language: "no"

intents:
- faq

entities:
- city

nlu:
- intent: faq/hours
  metadata:
    labelled: machine
  examples: |
    - open in [Oslo](city)?

- synonym: "007"
  examples: |
    - bond

- lookup: city
  examples: |
    - Bergen

- regex: code
  examples: "- \\u00e9\\d+"

responses:
  utter_faq/hours: [{"text":"Nine to five"}]
`
	data, _ := datatest.MustParse(t, "a.yml", text)
	got, lost := written(t, formats.RasaYAML, data,
		formats.WriteOptions{Comment: "Made by a model.\n\nCheck it.", Metadata: map[string]string{"labelled": "machine"}})
	datatest.Equal(t, got, text)
	datatest.ExpectProblems(t, lost)
	for _, format := range writable[1:] {
		_, lost = written(t, format, data, formats.WriteOptions{})
		datatest.ExpectProblems(t, lost, "synonyms", "a.yml:24: *lookups", "regexes", "responses",
			"declarations", "retrieval")
	}
}

func TestCSVStaysTextInASpreadsheet(t *testing.T) {
	var data nlu.Dataset
	for _, text := range []string{
		"=1+1", "+49 30", "-x", "@a", "\t=1", "007", "1/2", "3 March", "5 pm", "1e5", "TRUE", "'=1",
	} {
		data.Examples = append(data.Examples, nlu.Example{Text: text, Intent: "=i"})
	}
	text, _ := written(t, formats.CSV, &data, formats.WriteOptions{})
	rows, err := csv.NewReader(strings.NewReader(text)).ReadAll()
	if err != nil {
		t.Fatal(err)
	}
	for i, example := range data.Examples {
		datatest.Equal(t, rows[i+1][:2], []string{"'" + example.Text, "'=i"})
	}
	text, _ = written(t, formats.CSV, &nlu.Dataset{
		Examples: []nlu.Example{{Text: "é;=1", Intent: "i"}, {Text: "2 teas", Intent: "i"}},
	}, formats.WriteOptions{})
	datatest.Equal(t, text, "\ufefftext,intent\n\"é;=1\",\"i\"\n2 teas,i\n")
}
