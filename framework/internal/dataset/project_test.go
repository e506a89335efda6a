package dataset_test

import (
	"encoding/json"
	"strings"
	"testing"

	"github.com/nluhost/nluhost/framework/internal/dataset"
	"github.com/nluhost/nluhost/framework/internal/dataset/datatest"
	"github.com/nluhost/nluhost/framework/internal/dataset/split"
)

func TestProjectTrainsOnWhatRasaReads(t *testing.T) {
	const domain, multi = "intents: [i]", "importers: [{name: MultiProjectImporter}]\n"
	one := func(text string) string { return datatest.Rasa("i", text) }
	for _, c := range []struct {
		about    string
		files    map[string]string
		want     string
		problems []string
	}{
		{"whatever their names", map[string]string{
			"domain.yml": domain, "data/dev/x.yml": one("a"), "data/test.yml": one("b"), "data/train.yml": one("c"),
			"data/validation.yml": one("d"), "tests/x.yml": one("t"),
		}, "a b c d", []string{"test.yml: this is training data"}},
		{"no other formats", map[string]string{
			"config.yml": "pipeline:", "data/a.yml": one("a"),
			"data/b.json":     `{"rasa_nlu_data": {"common_examples": [{"text": "b"}]}}`,
			"data/places.csv": "text,category\nx,thai", "data/rows.json": `[{"text": "x"}]`, "data/stories.yml": "stories: [",
		}, "a b", []string{"places.csv: skipped*--data", "rows.json: skipped", "stories.yml: skipped"}},
		{"Markdown before Rasa 3", map[string]string{"domain.yml": domain, "data/a.md": "## intent:i\n- a"}, "a", nil},
		{"Markdown left behind", map[string]string{
			"domain.yml": domain, "data/a.md": "## intent:i\n- x", "data/a.yml": "version: \"3.1\"\n" + one("a"),
		}, "a", []string{"a.md: skipped"}},
		{"imports", map[string]string{
			"config.yml": multi + "imports: [bots/a, bots/a/data, gone]", "data/x.yml": one("root"), "unused/x.yml": one("x"),
			"bots/a/config.yml": "language: fr\nimports: [../b, ../a]", "bots/a/data/dev.yml": one("a"),
			"bots/b/nlu.yml": one("b"),
		}, "root b a", []string{`config.yml:2: skipped the import "gone"`}},
		{"only imports", map[string]string{"config.yml": multi + "imports: [a]", "a/x.yml": one("a"), "b/x.yml": one("x")},
			"a", nil},
		{"imports with no importer",
			map[string]string{"config.yml": "imports: [a]", "data/x.yml": one("root"), "a/x.yml": one("x")},
			"root", []string{"config.yml:1: *MultiProjectImporter"}},
		{"a domain beside a sheet", map[string]string{"domain.yml": domain, "data/a.csv": "text,intent\na,i"}, "a", nil},
		{"another tool's config",
			map[string]string{"config.yml": "seed: 1", "data/train.yml": one("a"), "data/test.yml": one("t")}, "a", nil},
	} {
		t.Run(c.about, func(t *testing.T) {
			datatest.InFolder(t, c.files)
			data, problems, err := dataset.Load(t.Context(), []string{"."}, dataset.Options{Split: split.Train})
			if err != nil {
				t.Fatal(err)
			}
			var texts []string
			for _, example := range data.Examples {
				texts = append(texts, example.Text)
			}
			datatest.Equal(t, strings.Join(texts, " "), c.want)
			datatest.Equal(t, data.Language, "")
			datatest.ExpectProblems(t, problems, c.problems...)
		})
	}
}

func TestYAMLThatRasaAccepts(t *testing.T) {
	data, problems := datatest.MustParse(t, "a.yml", "%YAML 1.2\n---\n"+
		datatest.Rasa(`caf\u00e9/x`, `\U0001F381 \\u00e9 [a]{"entity": "e", "note": {"by": 1}}`,
			`[b]{"entity": "e", "rol": "r"}`)+`- intent: j
  examples: [{text: '\u00e9'}, {text: "\\u00e9 \ud83d\ude00"}]
- regex: r
  examples: |
    - \u002e\N{DASH}
responses:
  utter_hi: [{text: "Hey! \ud83d\ude00"}]
  utter_a/b: [{text: caf\u00e9, custom: {1: 2, on: 2030-05-15, most: .inf, all: [true, null]}}]
`)
	datatest.Equal(t, datatest.Show(data.Examples),
		[]string{`café/x|🎁 \\u00e9 a|e 10-11`, "café/x|b|e 0-1", "j|é", `j|\u00e9 😀`})
	datatest.Equal(t, data.Regexes[0].Pattern, `\u002e\N{DASH}`)
	datatest.Equal(t, data.Responses["a/b"],
		json.RawMessage(`[{"custom":{"1":2,"all":[true,null],"most":".inf","on":"2030-05-15"},"text":"café"}]`))
	datatest.ExpectProblems(t, problems, `warning a.yml:7: *"rol"*"role"`)

	data, _ = datatest.MustParse(t, "a.yml", datatest.Rasa("i", `é \u00e9`)+`x: "\ud83d\ude00"`)
	datatest.Equal(t, datatest.Show(data.Examples), []string{`i|é \u00e9`})
	_, _, err := dataset.Parse("a.yml", []byte(datatest.Rasa("i", "a")+`x: "\ud83d"`), dataset.Options{})
	datatest.ExpectUnreadable(t, err, "a.yml:5: *backslash")
}
