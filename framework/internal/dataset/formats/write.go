package formats

import (
	"bufio"
	"bytes"
	"encoding/json"
	"fmt"
	"io"
	"path/filepath"
	"slices"
	"strings"

	"github.com/nluhost/nluhost/framework/internal/dataset/diag"
	"github.com/nluhost/nluhost/framework/internal/dataset/tally"
	"github.com/nluhost/nluhost/framework/internal/suggest"
	"github.com/nluhost/nluhost/framework/nlu"
)

// Format is a format that Write knows. Its value is its file extension.
type Format string

// The formats that Write knows.
const (
	RasaYAML  Format = "yml"
	JSONLines Format = "jsonl"
	CoNLL     Format = "conll"
	CSV       Format = "csv"
)

// FormatNamed reads a format's name, as a user would type it.
func FormatNamed(name string) (Format, error) {
	switch strings.ToLower(name) {
	case "yml", "yaml", "rasa", "rasa-yaml":
		return RasaYAML, nil
	case "jsonl", "ndjson":
		return JSONLines, nil
	case "conll", "bio", "iob":
		return CoNLL, nil
	case "csv":
		return CSV, nil
	}
	return "", fmt.Errorf("cannot write the format %q; %s",
		name, suggest.Hint(name, []string{"yaml", "jsonl", "conll", "csv"}))
}

// FormatOf gives the format that a path's extension stands for.
func FormatOf(path string) (Format, error) {
	return FormatNamed(strings.TrimPrefix(filepath.Ext(path), "."))
}

// WriteOptions says what to put beside the data.
type WriteOptions struct {
	// Comment opens a Rasa YAML or CoNLL file. It may have several lines.
	Comment string
	// Metadata goes on every intent of Rasa YAML, and on every row of JSON Lines.
	Metadata map[string]string
	// LabelledBy, if set, says who labelled each example. Rasa YAML gets a block for each intent and labeller.
	LabelledBy []string
	// ForReview gives CSV an empty column "accepted", so that no row is a label until it is marked.
	ForReview bool
	// Beside gives CSV more columns: their names, then a row of cells for each example.
	Beside [][]string
}

// Write writes data in a format. It returns a warning for each kind of thing that the format
// cannot hold; with none, reading the output gives the same examples. Rasa YAML groups them by intent.
func Write(w io.Writer, format Format, data *nlu.Dataset, opts WriteOptions) ([]diag.Problem, error) {
	out := &writer{Writer: bufio.NewWriter(w), WriteOptions: opts, lost: tally.Uses{}}
	switch format {
	case RasaYAML:
		out.rasaYAML(data)
	case JSONLines:
		out.jsonLines(data)
	case CoNLL:
		out.conll(data)
	case CSV:
		out.csv(data)
	default:
		return nil, fmt.Errorf("cannot write the format %q", format)
	}
	for _, setting := range [][2]string{{"locale", data.Locale}, {"timezone", data.Zone}} {
		if key, value := setting[0], setting[1]; value != "" {
			out.lost.Add(fmt.Sprintf("data cannot say how to read values; train with --set taggers.values.%s=%s", key, value),
				nlu.Source{})
		}
	}
	if out.err != nil {
		return nil, out.err
	}
	var problems []diag.Problem
	for _, what := range out.lost.Names() {
		use := out.lost[what]
		if use.Count > 1 && use.At.File != "" {
			what += fmt.Sprintf(" (here and in %s)", diag.Counted(use.Count-1, "more place"))
		}
		problems = append(problems, diag.At(use.At, diag.Warning, "%s", what))
	}
	return problems, out.Flush()
}

// writer is the output, and what has been lost on the way to it. Write errors wait for Flush.
type writer struct {
	*bufio.Writer
	WriteOptions
	lost tally.Uses
	err  error
	// fullLabels is set in a CoNLL file whose tags carry roles and groups.
	fullLabels bool
}

func (w *writer) printf(format string, args ...any) { fmt.Fprintf(w, format, args...) }

func (w *writer) comment() {
	for line := range strings.Lines(w.Comment) {
		w.printf("%s\n", strings.TrimSpace("# "+oneLine(line)))
	}
}

// json gives a value on one line, with "<" and "&" left as they are.
func (w *writer) json(value any) string {
	var out bytes.Buffer
	encoder := json.NewEncoder(&out)
	encoder.SetEscapeHTML(false)
	if err := encoder.Encode(value); err != nil {
		w.err = err
	}
	return strings.TrimSuffix(out.String(), "\n")
}

// onlyExamples records the loss of all else, in a format that holds nothing but examples.
func (w *writer) onlyExamples(format string, data *nlu.Dataset) {
	lose := func(what string, at nlu.Source) { w.lost.Add(format+" cannot hold "+what+", so they are left out", at) }
	for _, synonym := range data.Synonyms {
		lose("lists of synonyms", synonym.Source)
	}
	for _, lookup := range data.Lookups {
		lose("lookups", lookup.Source)
	}
	for _, regex := range data.Regexes {
		lose("regexes", regex.Source)
	}
	if len(data.Responses) > 0 {
		lose("responses", nlu.Source{})
	}
	if len(data.Intents)+len(data.Entities) > 0 {
		lose("the declarations of intents and entities", nlu.Source{})
	}
	if len(data.Retrieval) > 0 {
		w.lost.Add(format+" cannot mark retrieval intents, so those under "+diag.Listed(data.Retrieval)+
			" become ordinary ones", nlu.Source{})
	}
}

// isOdd is true of a character that ends a line somewhere, or that a text file should not hold.
func isOdd(r rune) bool {
	return r < ' ' && r != '\t' || r >= 0x7f && r <= 0x9f || r == '\u2028' || r == '\u2029' || r == '\ufeff' ||
		r == 0xfffe || r == 0xffff
}

// oneLine puts a space for each odd character, so offsets stay as they are.
func oneLine(s string) string {
	return strings.Map(func(r rune) rune {
		if isOdd(r) {
			return ' '
		}
		return r
	}, s)
}

// trimmed takes the white space off an example's ends, for a format that would not keep it.
func (w *writer) trimmed(format string, example nlu.Example) nlu.Example {
	text := strings.TrimSpace(example.Text)
	if text == example.Text {
		return example
	}
	w.lost.Add(format+" cannot hold white space at the ends of a text, so it is trimmed", example.Source)
	shift, length := len([]rune(example.Text[:strings.Index(example.Text, text)])), len([]rune(text))
	example.Text, example.Spans = text, slices.Clone(example.Spans)
	for i := range example.Spans {
		span := &example.Spans[i]
		span.Start, span.End = min(max(span.Start-shift, 0), length), min(max(span.End-shift, 0), length)
	}
	return example
}

type jsonSpan struct {
	Start  int    `json:"start"`
	End    int    `json:"end"`
	Entity string `json:"entity"`
	Role   string `json:"role,omitempty"`
	Group  string `json:"group,omitempty"`
	Value  any    `json:"value"`
}

func spansForJSON(example nlu.Example) []jsonSpan {
	spans := make([]jsonSpan, len(example.Spans))
	for i, s := range example.Spans {
		if s.Value == nil {
			s.Value = nlu.Slice(example.Text, s.Start, s.End)
		}
		spans[i] = jsonSpan{s.Start, s.End, s.Entity, s.Role, s.Group, s.Value}
	}
	return spans
}

func (w *writer) jsonLines(data *nlu.Dataset) {
	w.onlyExamples("JSON Lines", data)
	for _, example := range data.Examples {
		w.printf("%s\n", w.json(struct {
			Text     string            `json:"text"`
			Intent   string            `json:"intent,omitempty"`
			Entities []jsonSpan        `json:"entities"`
			Locale   string            `json:"locale,omitempty"`
			Metadata map[string]string `json:"metadata,omitempty"`
		}{example.Text, example.Intent, spansForJSON(example), data.Language, w.Metadata}))
	}
}
