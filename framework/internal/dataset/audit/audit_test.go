package audit_test

import (
	"testing"

	"github.com/nluhost/nluhost/framework/internal/dataset"
	"github.com/nluhost/nluhost/framework/internal/dataset/audit"
	"github.com/nluhost/nluhost/framework/internal/dataset/datatest"
	"github.com/nluhost/nluhost/framework/internal/dataset/split"
	"github.com/nluhost/nluhost/framework/nlu"
)

// sound has enough of each label that none is rare.
const sound = `- intent: i
  examples: |
    - one [a](x) [b](y)
    - two [a](x) [b](y)
    - three [a](x) [b](y)
- intent: j
  examples: [four, five, six]
`

func TestCheck(t *testing.T) {
	for about, c := range map[string]struct {
		content string
		want    []string
	}{
		"bounds that tokens have": {
			datatest.Rasa("i", "call [Mira](x)'s office", "size[42](x)", "订[明天](x)去[成都](y)的票", "[Plan B - Archive](x)"), nil,
		},
		"inside a word": {
			datatest.Rasa("i", "[rain](x)proof"), []string{`warning a.yml:4: *"rain"*inside a word*"rainproof"`},
		},
		"white space": {datatest.Rasa("i", "to[ Oslo](x)"), []string{"a.yml:4: *white space"}},
		"stacked": {
			datatest.Rasa("i", `[a][{"entity": "x"}, {"entity": "y"}]`), []string{"warning a.yml:4: *also labelled y"},
		},
		"two intents": {datatest.Rasa("j", "One  A b", "one a b"),
			[]string{`warning a.yml:8: *"i" here and "j" at a.yml:4`}},
		"two taggings": {datatest.Rasa("i", "one a b"), []string{"warning a.yml:7: *other entities at a.yml:4"}},
		"rare":         {datatest.Rasa("k", "[a](z)"), []string{`intent "k" has only 1`, `entity "z" has only 1`}},
		"spelling": {
			datatest.Rasa("I", "a", "b", "c"), []string{`a.yml:9: intent "i" is spelled "I" at a.yml:4`},
		},
		"no intent":             {datatest.Rasa(`""`, "a"), []string{"a.yml:4: no intent"}},
		"outside the domain":    {"intents: [i]\n" + datatest.Rasa("i", "a"), []string{`"j" is not among`}},
		"in every domain":       {"intents: [i, j]\n" + datatest.Rasa(nlu.Fallback, "a", "b", "c"), nil},
		"synonyms of two types": {datatest.Rasa("i", "size [m](x:medium)", "cut [m](y:metre)"), nil},
		"synonyms of one type": {
			datatest.Rasa("i", "size [m](x:medium)", "cut [M](x:metre)", "saw [m](x:metre)"),
			[]string{`a.yml:5: *"metre" here and of "medium" at a.yml:4`},
		},
		"a synonym of every type": {
			datatest.Rasa("i", "size [m](x:medium)") + "- {synonym: metre, examples: [m]}\n",
			[]string{`a.yml:4: *"metre" at a.yml:5`},
		},
	} {
		t.Run(about, func(t *testing.T) {
			data, _ := datatest.MustParse(t, "a.yml", c.content+sound)
			datatest.ExpectProblems(t, audit.Check(data, nlu.Words), c.want...)
		})
	}
}

func TestCheckSpansFromOffsets(t *testing.T) {
	data, _ := datatest.MustParse(t, "a.jsonl", `{"text": "a b c", "entities": [[0, 5, "x"], [2, 3, "x"], [4, 5, "x"]]}
{"text": "d e", "entities": [[1, 2, "x"]]}
{"text": "f", "entities": [[0, 1, "x"]]}`)
	data.Examples[2].Spans[0].End = 9
	datatest.ExpectProblems(t, audit.Check(data, nlu.Words), "error a.jsonl:1: *overlap", "error a.jsonl:1: *overlap",
		"error a.jsonl:2: *no word", "error a.jsonl:3: *outside")
}

func TestAuditReportsEverythingAtOnce(t *testing.T) {
	datatest.InFolder(t, map[string]string{
		"data/a.yml": datatest.Rasa("i", "stop it", "[a]{oops}") + sound, "data/b.yml": datatest.Rasa("j", "Stop it "),
		"data/c.json": "{",
		"held.csv":    "text,intent\nFOUR,j\nnew,k\n",
	})
	report, err := audit.Run(t.Context(), []string{"data"}, []string{"held.csv"}, nlu.Words, dataset.Options{})
	if err != nil {
		t.Fatal(err)
	}
	datatest.ExpectProblems(t, report.Problems, "error data/a.yml:5: bad annotation", "error data/c.json:1: bad JSON",
		`warning data/b.yml:4: *"j" here and "i" at data/a.yml:4`,
		"warning held.csv:2: *also in training, at data/a.yml:12", `warning held.csv:3: *"k" has no training example`)
	datatest.Equal(t, report.Errors(), 2)
	report.Problems = nil
	datatest.Equal(t, report, &audit.Report{
		Examples: 10, Duplicates: 2, Splits: map[split.Name]int{split.Train: 8, split.Test: 2},
		Intents: map[string]int{"i": 4, "j": 5, "k": 1}, Entities: map[string]int{"x": 3, "y": 3},
	})
}
