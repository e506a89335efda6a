package values

import (
	"encoding/json"
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/nluhost/nluhost/framework/nlu"
	"github.com/nluhost/nluhost/framework/sdk"
)

// wednesday is the reference time of most tests.
var wednesday = nlu.Context{Now: time.Date(2030, 5, 15, 10, 20, 0, 0, time.UTC)}

func configured(t testing.TB, options string) *tagger {
	t.Helper()
	p := Plugin().New().(*tagger)
	if err := json.Unmarshal([]byte(options), p); err != nil {
		t.Fatal(err)
	}
	return p
}

// trained returns a fresh tagger that has loaded what another, with these options, made of the data.
func trained(t testing.TB, options string, data sdk.Training) *tagger {
	t.Helper()
	result, err := configured(t, options).Train(t.Context(), &data)
	if err != nil {
		t.Fatal(err)
	}
	loaded := new(tagger)
	if err := loaded.Load(result.State); err != nil {
		t.Fatal(err)
	}
	return loaded
}

func everyKind(t testing.TB) *tagger { return trained(t, `{"kinds": "all"}`, sdk.Training{}) }

// example reads "to [Paris](city:role)".
func example(marked string) (e nlu.Example) {
	for {
		before, rest, found := strings.Cut(marked, "[")
		e.Text += before
		if !found {
			return e
		}
		text, rest, _ := strings.Cut(rest, "](")
		label, rest, _ := strings.Cut(rest, ")")
		span := nlu.Span{Start: len([]rune(e.Text)), End: len([]rune(e.Text + text))}
		span.Entity, span.Role, _ = strings.Cut(label, ":")
		e.Text, e.Spans, marked = e.Text+text, append(e.Spans, span), rest
	}
}

func tag(t testing.TB, p *tagger, e nlu.Example, context nlu.Context) []nlu.Span {
	t.Helper()
	batch := sdk.Batch{Utterances: []sdk.Utterance{{Text: e.Text, Spans: e.Spans, Context: context}}}
	answers, err := p.Tag(t.Context(), &batch)
	if err != nil {
		t.Fatal(err)
	}
	return answers[0].Spans
}

// brief drops what most times have in common.
var brief = strings.NewReplacer(
	"2030-", "", "T00:00:00.000+00:00", "", ":00.000+00:00", "", ".000+00:00", "", ":00.000", "", "<nil>", "")

// describe writes a span's value in short, with its unit or grain.
func describe(t testing.TB, span nlu.Span) string {
	t.Helper()
	var info struct {
		Unit, Grain string
		From, To    struct{ Unit string }
	}
	if err := json.Unmarshal(span.Info, &info); err != nil {
		t.Fatalf("%s: %v", span.Info, err)
	}
	text := fmt.Sprint(span.Value)
	switch v := span.Value.(type) {
	case map[string]any:
		text, info.Unit = fmt.Sprint(v["from"], "..", v["to"]), max(info.From.Unit, info.To.Unit)
		if v["every"] != nil {
			text = fmt.Sprint("every ", v["every"], " from ", v["next"])
		}
	case float64:
		encoded, _ := json.Marshal(v)
		text = string(encoded)
	}
	return strings.TrimSpace(brief.Replace(text) + " " + info.Unit + info.Grain)
}

// check runs a table with a line "text => answer" for each case. The answer lists the spans as
// "[text] entity value", where the text is left out if it is the whole, and the entity if it is usual.
func check(t *testing.T, p *tagger, context nlu.Context, usual, table string) {
	t.Helper()
	for line := range strings.Lines(strings.TrimSpace(table)) {
		marked, want, _ := strings.Cut(line, "=>")
		e := example(strings.TrimSpace(marked))
		var got []string
		for _, span := range tag(t, p, e, context) {
			if text := nlu.Slice(e.Text, span.Start, span.End); text != e.Text {
				got = append(got, "["+text+"]")
			}
			if span.String() != usual {
				got = append(got, span.String())
			}
			got = append(got, describe(t, span))
		}
		if got, want := strings.Join(got, " "), strings.TrimSpace(want); got != want {
			t.Errorf("%s\n got: %s\nwant: %s", strings.TrimSpace(marked), got, want)
		}
	}
}
