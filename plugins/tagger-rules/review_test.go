package rules

import (
	"bytes"
	"errors"
	"strings"
	"testing"
	"unicode/utf8"

	"github.com/nluhost/nluhost/framework/nlu"
	"github.com/nluhost/nluhost/framework/sdk"
)

// marked makes training data of texts, split by |, in which what stands between stars is an x.
func marked(texts string) *sdk.Training {
	var examples []nlu.Example
	for text := range strings.SplitSeq(texts, "|") {
		var e nlu.Example
		for i, part := range strings.Split(text, "*") {
			start := utf8.RuneCountInString(e.Text)
			e.Text += part
			if i%2 == 1 {
				end := utf8.RuneCountInString(e.Text)
				e.Spans = append(e.Spans, nlu.Span{Label: nlu.Label{Entity: "x"}, Start: start, End: end})
			}
		}
		examples = append(examples, e)
	}
	return &sdk.Training{Batch: sdk.NewBatch(nlu.Words, examples...), Entities: []nlu.Entity{{Name: "x"}}}
}

func answered(t *testing.T, p *plugin, text string) string {
	t.Helper()
	batch := batchOf(text)
	answers, err := p.Tag(t.Context(), &batch)
	if err != nil {
		t.Fatal(err)
	}
	var found []string
	for _, span := range answers[0].Spans {
		found = append(found, nlu.Slice(text, span.Start, span.End))
	}
	return strings.Join(found, "|")
}

func TestExamplesOverruleRules(t *testing.T) {
	const names = "I am *Ann*|call *Tom* now|it is for *Mira*|good morning|that is nice|see you later my friend"
	for name, c := range map[string]struct{ examples, regexes, entries, text, want, warning string }{
		"a broad regex":       {names, `[A-Za-z' -]+`, "", "good evening", "", "most words"},
		"an empty match":      {names, `.*`, "", "good evening", "", "most words"},
		"beside a good one":   {names, `\w+;Dr \w+`, "Zoe", "Zoe and Dr Who", "Zoe|Dr Who", "most words"},
		"ordinary words":      {names, `\b\w{3,4}\b(?<!that)(?<!good)`, "", "the bus", "", `matches "call", which the`},
		"a regex that cuts":   {"it is *12-34*|try *56-78*", `\d+`, "", "90-12", "", "only part"},
		"one that swallows":   {"order *12*|see order *34*", `order \d+`, "", "order 56", "", "runs past"},
		"one slip":            {"to *12345*|in *23456*|near 34567", `\d{5}`, "", "at 45678", "45678", ""},
		"a bad alternative":   {"in *june*|may I", `\b(may|june|july)\b`, "", "may we go in july", "july", `["may"]`},
		"capitals":            {"to *JFK*", `\b[A-Z]{3}\b`, "", "get the bus to LAX", "LAX", ""},
		"capitals, spelt":     {"in the *US*", `\b(US|IT)\b`, "", "is it IT", "IT", ""},
		"capitals, apart":     {"on *BA 12*", `\b[A-Z]{2} ?\d+`, "", "LH 4 at 10", "LH 4", ""},
		"a code":              {"on *BA12*", `\b[A-Z]{2}\d+`, "", "on lh4", "lh4", ""},
		"a flag":              {"to *JFK*", `(?i)\b[A-Z]{3}\b`, "", "to lax", "lax", ""},
		"annotated in small":  {"to *jfk*|to *lhr*", `\b[A-Z]{3}\b`, "", "to lax", "lax", ""},
		"unannotated, narrow": {"a red one at 12345", `\d{5};\b(red|blue)\b`, "", "blue 54321", "blue|54321", ""},
		"unannotated, broad":  {"hello there", `[a-z]+`, "", "hi", "", "only a hint"},
		"common words": {
			names, "", "Ann,Zoe,Uma,the,May,Will,Nice,friend",
			"the nice friend will see zoe, may I ask Will", "zoe|Will", "5 of its",
		},
		"unannotated list":   {"fly to Rome", "", "Rome,the,Nice", "the nice Rome", "Rome", "2 of its"},
		"a dictionary":       {"*Ann* b c e f g h j k l n", "", "Ann,Zoe,b,c,e,f,g,h,j,k,l,n", "Zoe", "", "leave 10 of"},
		"entries that split": {"I am *Tom Lee*", "", "Tom,Lee,Zoe,Kim", "Zoe Kim, Tom", "Zoe Kim|Tom", ""},
		"entries in a row":   {"*ham* *egg* pie", "", "ham,egg,cod", "cod egg", "cod|egg", ""},
		"entries that swallow": {
			"at the *Ritz*|at the *Savoy*", "", "the Ritz,the Savoy,the Plaza", "at the Plaza", "", "begin or end",
		},
	} {
		t.Run(name, func(t *testing.T) {
			data, warning := marked(c.examples), ""
			data.Reporter = func(e sdk.Event) { warning += e.Warning }
			for _, pattern := range strings.FieldsFunc(c.regexes, func(r rune) bool { return r == ';' }) {
				data.Regexes = append(data.Regexes, nlu.Regex{Name: "x", Pattern: pattern})
			}
			if c.entries != "" {
				data.Lookups = []nlu.Lookup{{Name: "x", Entries: strings.Split(c.entries, ",")}}
			}
			got := ""
			if trained, err := (&plugin{}).Train(t.Context(), data); !errors.Is(err, sdk.ErrIdle) {
				got = answered(t, load(t, trained.State, trained.Assets, err), c.text)
			}
			if got != c.want || !strings.Contains(warning, c.warning) || c.warning == "" && warning != "" {
				t.Errorf("got %q and the warning %q; want %q and %q", got, warning, c.want, c.warning)
			}
		})
	}
}

func TestRareMatchesAreNotInTheState(t *testing.T) {
	data := marked(strings.Repeat("to *12345*|", 40) + "pin 86753|my pin 86753|a 10000|b 10000|c 10000")
	data.Regexes = []nlu.Regex{{Name: "x", Pattern: `\d{5}`}}
	trained, err := (&plugin{}).Train(t.Context(), data)
	got := answered(t, load(t, trained.State, trained.Assets, err), "10000 to 54321")
	if got != "54321" || bytes.Contains(trained.State, []byte("86753")) {
		t.Errorf("got %q from the state %q", got, trained.State)
	}
}
