package dataset

import (
	"bytes"
	"encoding/csv"
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"github.com/nluhost/nluhost/framework/nlu"
)

var formats = []Format{RasaYAML, JSONLines, CoNLL, CSV}

type failer interface {
	Helper()
	Fatalf(string, ...any)
}

func written(t failer, format Format, data *nlu.Dataset, opts WriteOptions) (string, []Problem) {
	t.Helper()
	var out bytes.Buffer
	lost, err := Write(&out, format, data, opts)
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
		var out plainText
		for i, piece := range rapid.SliceOfN(rapid.SampledFrom(pieces), 1, 6).Draw(t, "pieces") {
			if i > 0 && rapid.Bool().Draw(t, "space") {
				out.write(" ")
			}
			span := nlu.Span{Label: nlu.Label{Entity: optional.Draw(t, "entity"), Role: optional.Draw(t, "role"), Group: optional.Draw(t, "group")}}
			if wild {
				span.Value = rapid.SampledFrom([]any{nil, nil, "v", " v)}: ", "é\n", 1.5, true, map[string]any{"a": "]"}}).Draw(t, "value")
			}
			if span.Entity == "" {
				out.write(piece)
			} else {
				out.write(piece, span)
			}
		}
		if blank(oneLine(out.text.String())) {
			out.write("x")
		}
		if wild && len(out.spans) > 1 && rapid.IntRange(0, 9).Draw(t, "overlap") == 0 {
			out.spans[1].Start = out.spans[0].Start
		}
		if wild {
			return out.example(optional.Draw(t, "intent"))
		}
		return out.example(name.Draw(t, "intent"))
	}), 1, 3)
}

var (
	plainPieces = []string{
		"tea", "off", "1.50", "007", "Zürich", "Lu\u0308beck", "明天", "🎁", "it's", "'", `"`, "a, b", ";", "#", "# text = x", "=", "=1+1", "-", "@a",
		"memo: x", "(x)", "{", "O", "B-x", "-DOCSTART-", "BOS", "EOS", "text", `\u0041`, `\`, "|", "```", "<!--", "a\tb", "\u200b",
	}
	plainNames = []string{"on", "no", "007", "null", "a.b-c", "größe", "=x", "intent", "a+b"}
)

func TestWritersHoldOrdinaryExamples(t *testing.T) {
	checkRoundTrip(t, examplesOf(plainPieces, plainNames, false), false)
}

func TestWritersSayWhatTheyLose(t *testing.T) {
	pieces := append([]string{" ", "\n", "\r", "\x00", "\u2028", "\u0085", "\ufeff", "\u00a0", "[", "]", "[a](b)", "[a : b]", "](", "[x]{"}, plainPieces[:12]...)
	checkRoundTrip(t, examplesOf(pieces, append([]string{"a b", "a:b", "a#b", "a/b", "a/b/c", "(a)", `a"b`, "a,b", "a]"}, plainNames...), true), true)
}

func checkRoundTrip(t *testing.T, generator *rapid.Generator[[]nlu.Example], mayLose bool) {
	for _, format := range formats {
		t.Run(string(format), rapid.MakeCheck(func(t *rapid.T) {
			examples := generator.Draw(t, "examples")
			text, lost := written(t, format, &nlu.Dataset{Examples: examples}, WriteOptions{})
			again, problems, err := Parse("a."+string(format), []byte(text), Options{})
			if err != nil || len(again.Examples) != len(examples) {
				t.Fatalf("cannot read back: %v %v\n%s", err, problems, text)
			}
			if len(lost) > 0 && mayLose && format != JSONLines {
				return
			}
			got, want := show(again.Examples), show(examples)
			if format == RasaYAML {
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
	data, _ := mustParse(t, "a.yml", text)
	got, lost := written(t, RasaYAML, data, WriteOptions{Comment: "Made by a model.\n\nCheck it.", Metadata: map[string]string{"labelled": "machine"}})
	equal(t, got, text)
	expectProblems(t, lost)
	for _, format := range formats[1:] {
		_, lost = written(t, format, data, WriteOptions{})
		expectProblems(t, lost, "synonyms", "a.yml:24: *lookups", "regexes", "responses", "declarations", "retrieval")
	}
}

func TestCSVStaysTextInASpreadsheet(t *testing.T) {
	var data nlu.Dataset
	for _, text := range []string{"=1+1", "+49 30", "-x", "@a", "\t=1", "007", "1/2", "3 March", "5 pm", "1e5", "TRUE", "'=1"} {
		data.Examples = append(data.Examples, nlu.Example{Text: text, Intent: "=i"})
	}
	text, _ := written(t, CSV, &data, WriteOptions{})
	rows, err := csv.NewReader(strings.NewReader(text)).ReadAll()
	if err != nil {
		t.Fatal(err)
	}
	for i, example := range data.Examples {
		equal(t, rows[i+1][:2], []string{"'" + example.Text, "'=i"})
	}
	text, _ = written(t, CSV, &nlu.Dataset{Examples: []nlu.Example{{Text: "é;=1", Intent: "i"}, {Text: "2 teas", Intent: "i"}}}, WriteOptions{})
	equal(t, text, "\ufefftext,intent\n\"é;=1\",\"i\"\n2 teas,i\n")
}
