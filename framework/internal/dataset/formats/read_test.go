package formats_test

import (
	"encoding/json"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"golang.org/x/text/encoding/unicode"

	"github.com/nluhost/nluhost/framework/internal/dataset"
	"github.com/nluhost/nluhost/framework/internal/dataset/datatest"
	"github.com/nluhost/nluhost/framework/nlu"
)

func sampleExamples(name string) []string {
	text := "order_tea|a pot of green tea, please|tea 9-18\norder_tea|two maté to Zürich|tea 4-8|city 12-18\n" +
		"greet|hello there\ngreet|it's me again"
	switch name {
	case "snips.json", "snips.yaml":
		text = strings.NewReplacer("|tea ", "|tea:tea ", "|city ", "|city:city ").Replace(text)
	case "jointslu.iob", "seq":
		text = strings.Replace(text, ",", " ,", 1)
	case "columns.txt":
		text = strings.NewReplacer(",", " ,", "order_tea", "", "greet", "").Replace(text)
	}
	return strings.Split(text, "\n")
}

func TestEveryFormatHoweverSaved(t *testing.T) {
	utf16 := func(order unicode.Endianness) func(string) string {
		return func(s string) string {
			s, _ = unicode.UTF16(order, unicode.UseBOM).NewEncoder().String(strings.ReplaceAll(s, "\n", "\r\n"))
			return s
		}
	}
	ways := map[string]func(string) string{
		"plain":        func(s string) string { return s },
		"BOM and CRLF": func(s string) string { return "\ufeff" + strings.ReplaceAll(s, "\n", "\r\n") },
		"CR":           func(s string) string { return strings.ReplaceAll(s, "\n", "\r") },
		"UTF-16LE":     utf16(unicode.LittleEndian),
		"UTF-16BE":     utf16(unicode.BigEndian),
		"no last LF":   strings.TrimSpace,
		"blank lines":  func(s string) string { return "\n\n" + s + "\n\n" },
	}
	for name, content := range samples(t) {
		for way, save := range ways {
			t.Run(name+"/"+way, func(t *testing.T) {
				for _, called := range []string{name, strings.ToUpper(name), "request"} {
					data, problems := datatest.MustParse(t, called, save(content))
					datatest.ExpectProblems(t, problems)
					datatest.Equal(t, datatest.Show(data.Examples), sampleExamples(name))
				}
			})
		}
		t.Run(name+"/Latin-1", func(t *testing.T) {
			line := strings.Count(content[:strings.Index(content, "é")], "\n") + 1
			_, _, err := dataset.Parse(name, []byte(strings.ReplaceAll(content, "é", "\xe9")), dataset.Options{})
			datatest.ExpectUnreadable(t, err, nlu.Source{File: name, Line: line}.String()+": *not UTF-8")
		})
	}
}

func TestSeqFiles(t *testing.T) {
	for _, path := range []string{"testdata/seq", "testdata/seq/seq.in", "testdata/seq/label"} {
		data, _, err := dataset.Load(t.Context(), []string{path}, dataset.Options{})
		if err != nil {
			t.Fatal(err)
		}
		datatest.Equal(t, datatest.Show(data.Examples), sampleExamples("seq"))
	}
	datatest.InFolder(t, map[string]string{
		"short/seq.in": "a b\nc\n", "short/seq.out": "O O\n", "short/label": "x\ny\n",
		"tags/seq.in": "\ufeffa  b \r\nc\r\n", "tags/seq.out": "O O \nO O\n",
	})
	_, _, err := dataset.Load(t.Context(), []string{"short", "tags"}, dataset.Options{})
	datatest.ExpectUnreadable(t, err, "short/seq.in: *2 lines, but seq.out has 1", "tags/seq.in:2: 1 word but 2 tags")
}

func TestReads(t *testing.T) {
	for _, c := range []struct {
		about, name, content string
		want                 string // examples, a line each
		problems             []string
	}{
		{
			"offsets are counted, not searched for", "a.yml", datatest.Rasa("i", "shredded paper in [red](color)"),
			"i|shredded paper in red|color 18-21", nil,
		},
		{"no spaces", "a.yml", datatest.Rasa("i", "订[明天](date)去[成都](city)的票"), "i|订明天去成都的票|date 1-3|city 4-6", nil},
		{"accents stay as typed", "a.yml", datatest.Rasa("i", "to [Lu\u0308beck](port)"), "i|to Lu\u0308beck|port 3-10", nil},
		{"values", "a.yml", datatest.Rasa("i",
			`[a](t:b:c) [d](t:d) to [Aix]{"entity": "city", "value": "Aix (Savoie)", "role": "to", "group": 1}`),
			`i|a d to Aix|t 0-1="b:c"|t 2-3|city:to#1 7-10="Aix (Savoie)"`, nil},
		{
			"stacked entities", "a.yml", datatest.Rasa("i", `[Lyon][{"entity":"city"},{"entity":"team","value":3}]`),
			"i|Lyon|city 0-4|team 0-4=3", nil,
		},
		{
			"brackets as text", "a.yml", datatest.Rasa("i", "he said [sic] [x [y](z)", "memo: buy #2 pencils"),
			"i|he said [sic] [x y|z 17-18\ni|memo: buy #2 pencils", nil,
		},
		{"broken markup", "a.yml",
			datatest.Rasa("i", "to [Lyon](city", "to [Lyon] (city)", `to [Lyon]{"entity"`, "to Lyon](city)", "to [Lyon(city)"),
			"i|to [Lyon](city\ni|to [Lyon] (city)\ni|to [Lyon]{\"entity\"\ni|to Lyon](city)\ni|to [Lyon(city)",
			[]string{
				"error a.yml:4: *never closed", ":5: *a space", ":6: *never closed", ":7: *no [text]", ":8: *never closed",
			}},
		{
			"names are text", "a.yml",
			"nlu:\n- {intent: on, examples: '- a'}\n- {intent: no, examples: [1.50]}\n- {intent: 007, examples: [{text: null}]}",
			"on|a\nno|1.50\n007|null", nil,
		},
		{
			"a lone surrogate is one character", "a.jsonl",
			`{"text": "\ud83d\ud83d\ude00 to Oslo", "entities": [[6, 10, "city"]]}`, "|\ufffd😀 to Oslo|city 6-10", nil,
		},
		{"escapes in ASCII", "a.yml", datatest.Rasa("i", `caf\u00e9 \ud83c\udf81 [x](y)`), "i|café 🎁 x|y 7-8", nil},
		{
			"a line with no hyphen", "a.yml", datatest.Rasa("i", "a") + "    b\n- intent: j\n",
			"i|a", []string{`warning a.yml:5: skipped "b"`, ":6: *no examples"},
		},
		{
			"examples after a long domain",
			"request", "responses:\n" + strings.Repeat("  a: b\n", 300) + datatest.Rasa("i", "a"), "i|a", nil,
		},
		{"aliases", "a.yml", "nlu:\n- &a {intent: i, examples: '- a'}\n- {<<: *a, intent: j}", "i|a\nj|a", nil},
		{
			"Snips scalars", "a.yml", "type: intent\nname: no\nutterances:\n- off\n- 1.50\n- '[n:snips/number] or [n](6)'",
			"no|off\nno|1.50\nno|two or 6|snips/number:n 0-3|snips/number:n 7-8", nil,
		},
		{
			"code points", "a.jsonl", `{"text": "🎁 wrap the mug", "entities": [{"start": 11, "end": 14, "entity": " item"}]}`,
			"|🎁 wrap the mug|item 11-14", nil,
		},
		{"other rows",
			"a.json",
			`[{"Sentence": "to Oslo", "label": 3, "spans": [[3, 7.0, "city"]]},
			{"tokens": ["to", "Oslo"], "ner_tags": ["O", "B-city"]},
			{"text": "a b", "intent": {"name": "i"}, "tags": ["x", "y"]}]`, "3|to Oslo|city 3-7\n|to Oslo|city 3-7\ni|a b",
			[]string{`ignored "tags"`}},
		{
			"MASSIVE's added spaces", "a.jsonl",
			`{"utt": "订明天的票", "annot_utt": "订 [date : 明天] 的票", "intent": "a_b", "scenario": "a"}`, "a_b|订明天的票|date 1-3", nil,
		},
		{
			"HWU", "a.csv", "answerid;scenario;intent;answer_annotation;answer_from_user\n" +
				"1;alarm;set;\"at [time : 6 : 30]\";\"x]\"", "alarm_set|at 6 : 30|time 3-9", nil,
		},
		{"typed slots", "a.csv", "text,intent\n[day: today] at [10:30],i", "i|today at [10:30]|day 0-5", nil},
		{
			"a sheet", "a.csv", "sep=;\nUtterances;;\n;;\n;Intent Name ; Training Phrase\n;i; hi, you \n;;\n" +
				";Intent Name ; Training Phrase\n;j;\"a;\"\"b\"\"\";\n", "i|hi, you\nj|a;\"b\"", nil,
		},
		{"lines as cells", "a.csv", "\"text,intent\"\n\"\"\"a, b\"\",i\"\n", "i|a, b", nil},
		{"doccano", "a.jsonl", `{"text": "to Oslo", "label": [[3, 7, "city"]]}`, "|to Oslo|city 3-7", nil},
		{
			"slots with no offsets", "a.jsonl", `{"text": "to Oslo", "intent": "i", "slots": {"city": "Oslo"}}`,
			"i|to Oslo", []string{"ignored the slots"},
		},
		{
			"stray quotes", "a.csv", "text,intent\n5\" nails,i\n\"hi\" he said,j\n\"a, b\" ,k\n\"open,l\nlast,m",
			"i|5\" nails\nj|\"hi\" he said\nk|a, b\nl|\"open\nm|last", []string{"error a.csv:5: *never closed"},
		},
		{"merged cells", "a.csv", "intent,text\ni,a\n,b\nj,c\n,d", "i|a\ni|b\nj|c\nj|d", []string{"the one above"}},
		{
			"no header", "a.tsv", "i\tone\ni\tquestion\nj\tthree\nj\tfour",
			"i|one\ni|question\nj|three\nj|four", []string{"intent and text"},
		},
		{"a column of tags", "a.tsv", "text\tslots\tintent\nto New York\tO B-city I-city\ti", "i|to New York|city 3-11", nil},
		{"a Markdown table", "a.txt", "| text | intent |\n|---|---|\n| hi | i |", "i|hi", nil},
		{
			"BIOES", "a.conll", "-DOCSTART- O\n\na S-x\nb S-x\nc B-x\nd E-x\ne I-x\nf I-y-z",
			"|a b c d e f|x 0-1|x 2-3|x 4-7|x 8-9|y-z 10-11", nil,
		},
		{"tags first; words like tags", "a.bio", "\nO\tO\nB-n\t#\nO\tb-side\n\nO\tx", "|O # b-side|n 2-3\n|x", nil},
		{"the word #", "a.conll", "word tag\n# O\n1 B-n\n# a remark\n", "|# 1|n 2-3", nil},
		{"chunks and entities", "a.conll", "EU NNP B-NP B-ORG\nrejects VBZ B-VP O", "|EU rejects|ORG 0-2", nil},
		{
			"intent as a column", "a.conll", "1\tto\tgo/far\tO\n2\tNew York\tgo/far\tB-city",
			"go/far|to New York|city 3-11", nil,
		},
	} {
		t.Run(c.about, func(t *testing.T) {
			data, problems := datatest.MustParse(t, c.name, c.content)
			datatest.Equal(t, datatest.Show(data.Examples), strings.Split(c.want, "\n"))
			datatest.ExpectProblems(t, problems, c.problems...)
		})
	}
}

func TestRefuses(t *testing.T) {
	gift := func(text, span string) string {
		return `{"rasa_nlu_data": {"common_examples": [{"text": "a"},` + "\n" + `{"text": "` + text +
			`", "entities": [{"entity": "item", ` + span + `}]}]}}`
	}
	bomb := "a: &a [x, x, x, x, x, x, x, x, x]\n"
	for c := 'b'; c <= 'z'; c++ {
		bomb += string(c) + ": &" + string(c) + " [" + strings.Repeat("*"+string(c-1)+", ", 9) + "]\n"
	}
	for _, c := range []struct {
		about, name, content string
		want                 []string
	}{
		{
			"UTF-16 offsets past the end",
			"a.json", gift("🎁 wrap the mug", `"start": 12, "end": 15`), []string{"a.json:2: example 2: *past the text"},
		},
		{
			"UTF-16 offsets in bounds",
			"a.json", gift("🎁 the mug now", `"start": 7, "end": 10, "value": "mug"`), []string{`covers "ug ", not "mug"`},
		},
		{"byte offsets", "a.json", gift("é mug now", `"start": 3, "end": 6, "value": "mug"`), []string{"code points"}},
		{"composed offsets", "a.json", gift("e\u0301 mug", `"start": 2, "end": 5, "value": "mug"`), []string{"code points"}},
		{"negative offsets", "a.json", gift("mug", `"start": -1, "end": 2`), []string{"whole numbers"}},
		{"bad JSON", "a.json", "{\n\"a\": [1,\n]}", []string{"a.json:3: bad JSON"}},
		{
			"every bad row", "a.jsonl", "{\"text\": \"a\"\n{\"text\": \"b\"}\n{\"txt\": 1}\n{oops}",
			[]string{":1: bad JSON", ":3: *no text", ":4: bad JSON"},
		},
		{"an unknown split", "a.jsonl", `{"text": "a", "split": "tset"}`, []string{`unknown split "tset"`}},
		{"a tab", "a.yml", "version: '3.1'\nnlu:\n- intent: i\n\texamples: |\n    - a\n", []string{"a.yml:4: a tab"}},
		{
			"a no-break space", "a.yml", "version:\u00a0'3.1'\n" + datatest.Rasa("i", "a"), []string{"a.yml:2: *no-break space"},
		},
		{
			"one line out of line", "a.yml",
			datatest.Rasa("i", "a", "b", "c") + "   - d\n    - e\n", []string{"a.yml:7: *indented"},
		},
		{
			"an open quote", "a.yml",
			datatest.Rasa("i", "a") + "- intent: \"j\n  examples: |\n    - b\n", []string{"a.yml:5: bad YAML"},
		},
		{
			"a block inside a block", "a.yml",
			datatest.Rasa("i", "a", "intent: j") + "      examples: |\n", []string{"a.yml:6: *indented so far"},
		},
		{
			"one entity for a list", "a.json",
			`{"rasa_nlu_data": {"common_examples": [{"text": "a", "entities": {"start": 0}}]}}`, []string{"must be a list"},
		},
		{
			"no bar", "a.yml", strings.Replace(datatest.Rasa("i", "fine", "memo: buy #2 pencils", "buy #2 pencils"), " |",
				"", 1), []string{`a.yml:5: *"|"`, `a.yml:6: *"|"`},
		},
		{
			"no bar before markup", "a.yml",
			strings.Replace(datatest.Rasa("i", "fine", "ok", "[Lyon](city) please"), " |", "", 1), []string{`a.yml:6: *"|"`},
		},
		{
			"folded examples", "a.yml", strings.Replace(datatest.Rasa("i", "a", "b"), "|", ">", 1),
			[]string{"a.yml:3: *misread"},
		},
		{
			"examples run together", "a.yml", "nlu:\n- intent: i\n  examples: hello\n    there\n", []string{"a.yml:3: *misread"},
		},
		{
			"a mistyped key", "a.yml", strings.Replace(datatest.Rasa("i", "a"), "examples", "exampels", 1),
			[]string{`a.yml:3: unknown key "exampels"`},
		},
		{"a mistyped nlu", "a.yml", "nul" + datatest.Rasa("i", "a")[3:], []string{`a.yml:1: *must be "nlu"`}},
		{"a missing hyphen", "a.yml", datatest.Rasa("i", "a") + "  intent: j\n", []string{"a.yml:5: a second name"}},
		{"bad labels", "a.yml", datatest.Rasa("i", "[a]{entity: x}", `[a]{"role": "x"}`, `[a]{"entity": 1}`),
			[]string{":4: bad annotation*key in double quotes", `:5: *"entity"`, `:6: *"entity", in double quotes`}},
		{"two slashes", "a.yml", datatest.Rasa("a/b/c", "x"), []string{"a.yml:2: *retrieval"}},
		{"an alias bomb", "a.yml", bomb, []string{"aliases*limit"}},
		{"an alias in itself", "a.yml", "nlu: &a [*a]", []string{"aliases contain themselves"}},
		{"deep YAML", "a.yml", strings.Repeat("[", 100_000), []string{"depth"}},
		{"deep JSON", "a.json", strings.Repeat("[", 100_000), []string{"depth"}},
		{
			"a long text", "a.yml",
			datatest.Rasa("i", strings.Repeat("é", nlu.MaxTextLength), strings.Repeat("a", nlu.MaxTextLength+1),
				strings.Repeat("](", 20*nlu.MaxTextLength)), []string{":5: *limit", ":6: *limit"},
		},
		{"Markdown headers", "a.md", "## order_tea\n- tea\n- chai\n", []string{`a.md:1: *"## intent:NAME"`}},
		{
			"a file named from memory", "a.md",
			"## intent:i\n- a\n## lookup:l\ntestdata/sheet.csv\n", []string{"a.md:4: *not read from here"},
		},
		{
			"an unfilled slot", "a.yml",
			"type: intent\nname: i\nutterances:\n- a [drink]\n- b [x](y\n- [x] c", []string{"a.yml:6: *quotes"},
		},
		{
			"Snips markup", "a.yml",
			"type: intent\nname: i\nutterances:\n- b [x](y\n- a [drink]\n", []string{":4: broken markup", ":5: *no values"},
		},
		{
			"Snips without dashes", "a.yml",
			"type: intent\nname: i\nutterances: [a]\ntype: intent\nname: j\nutterances: [b]", []string{`a.yml:4: *"---"`},
		},
		{
			"an unquoted comma", "a.csv",
			"text,intent\nhi, you,i\nalone\n", []string{"a.csv:2: *double quotes", "a.csv:3: *one cell"},
		},
		{
			"unknown names", "a.csv",
			"Satz;Absicht\na;i\nb;i\nc;i\nd;i\n", []string{`a.csv:1: *name the columns "text" and "intent"`},
		},
		{"no intents", "a.csv", "text,Absicht\na,i\n", []string{"no intent column"}},
		{"a column twice", "a.csv", "text,intent,Text\na,i,b\n", []string{"two columns"}},
		{"bad tags", "a.conll", "a O\nb city\nc O\nd e O\n", []string{`:2: "city" is not a tag`, ":4: *3 columns"}},
		{"too few tags", "a.iob", "BOS a b EOS\tO O i\n", []string{":1: 2 words but 1 tag"}},
		{"plain lines", "a.txt", "hello there\nbook a flight\n", []string{"nluhost discover"}},
		{"a fence", "a.yml", "```yaml\n" + datatest.Rasa("i", "a") + "```", []string{"a.yml:1: *fence"}},
		{"nothing", "a.yml", "version: '3.1'\n", []string{"no examples"}},
	} {
		t.Run(c.about, func(t *testing.T) {
			data, _, err := dataset.Parse(c.name, []byte(c.content), dataset.Options{})
			datatest.ExpectUnreadable(t, err, c.want...)
			if data != nil {
				t.Error("got data beside the error")
			}
		})
	}
}

func TestRaw(t *testing.T) {
	for name, c := range map[string][2]string{
		"lines.txt":  {"hi, you\n\n[a](b) \nhi, you\nquestion\n", "|hi, you\n|[a](b)\n|hi, you\n|question"},
		"long.txt":   {strings.Repeat("a\n", 300) + "pipeline:", strings.Repeat("|a\n", 300) + "|pipeline:"},
		"lines.csv":  {"hi, you\nbye\n\"a, b\"\n", "|hi, you\n|bye\n|a, b"},
		"one.csv":    {"Message\nhi, you\n", "|hi, you"},
		"log.csv":    {"time,message\n1,[note : x]\n", "|[note : x]"},
		"texts.json": {`["a", "b"]`, "|a\n|b"},
		"rasa.yml":   {datatest.Rasa("i", "[a](b)"), "i|a|b 0-1"},
	} {
		data, _, err := dataset.Parse(name, []byte(c[0]), dataset.Options{Raw: true})
		if err != nil {
			t.Fatal(err)
		}
		datatest.Equal(t, datatest.Show(data.Examples), strings.Split(c[1], "\n"))
	}
}

func TestRasaKeepsAllButStories(t *testing.T) {
	data, problems := datatest.MustParse(t, "a.yml", datatest.Rasa("faq/hours", "when")+`- synonym: 007
  examples: |
    - bond
- regex: code
  examples: |
    - [A-Z]{2}\d
- lookup: tea
  examples: |
    - oolong
- lookup: tea
  examples: |
    - [chai](x)
stories: [{story: s, steps: [{intent: greet}]}]
language: pt_BR
pipeline: [{name: DucklingEntityExtractor, dimensions: [time]}]
intents: [faq, {greet: {use_entities: []}}]
entities: [time, {city: {roles: [to]}}]
responses:
  utter_greet: [{text: Hi}]
  utter_faq/hours: [{text: Nine to five}]
`)
	datatest.ExpectProblems(t, problems)
	at := func(line int) nlu.Source { return nlu.Source{File: "a.yml", Line: line} }
	datatest.Equal(t, data, &nlu.Dataset{
		Examples:  []nlu.Example{{Text: "when", Intent: "faq/hours", Source: at(4)}},
		Synonyms:  []nlu.Synonym{{Value: "007", Texts: []string{"bond"}, Source: at(5)}},
		Regexes:   []nlu.Regex{{Name: "code", Pattern: `[A-Z]{2}\d`, Source: at(10)}},
		Lookups:   []nlu.Lookup{{Name: "tea", Entries: []string{"oolong", "[chai](x)"}, Source: at(11)}},
		Entities:  []nlu.Entity{{Name: "time"}, {Name: "city"}},
		Intents:   []string{"faq", "greet"},
		Retrieval: []string{"faq"},
		Responses: map[string]json.RawMessage{"faq/hours": []byte(`[{"text":"Nine to five"}]`)},
		Language:  "pt-BR",
	})
}

func TestSnipsEntitiesAcrossFiles(t *testing.T) {
	datatest.InFolder(t, map[string]string{
		"a.yaml": "type: intent\nname: i\nslots: [{name: drink, entity: tea}]\n" +
			"utterances: ['a [drink]', 'b [drink]', '[drink](rooibos)']",
		"b.yaml": "type: entity\nname: tea\nautomatically_extensible: no\nvalues: [chai, [sencha, japanese green]]",
	})
	data, _, err := dataset.Load(t.Context(), []string{"a.yaml", "b.yaml"}, dataset.Options{})
	if err != nil {
		t.Fatal(err)
	}
	at := nlu.Source{File: "b.yaml", Line: 1}
	datatest.Equal(t, datatest.Show(data.Examples),
		[]string{"i|a chai|tea:drink 2-6", "i|b sencha|tea:drink 2-8", "i|rooibos|tea:drink 0-7"})
	datatest.Equal(t, data.Entities, []nlu.Entity{{Name: "tea", Closed: true}})
	datatest.Equal(t, data.Lookups, []nlu.Lookup{
		{Name: "tea", Entries: []string{"chai", "sencha", "japanese green", "rooibos"}, Annotated: 1, Source: at},
	})
	datatest.Equal(t, data.Synonyms,
		[]nlu.Synonym{{Entity: "tea", Value: "sencha", Texts: []string{"japanese green"}, Source: at}})
}

// samples returns a file of each format. All hold the same four utterances.
func samples(t testing.TB) map[string]string {
	t.Helper()
	paths, _ := filepath.Glob("testdata/*.*")
	files := map[string]string{}
	for _, path := range paths {
		content, err := os.ReadFile(path)
		if err != nil {
			t.Fatal(err)
		}
		files[filepath.Base(path)] = strings.ReplaceAll(string(content), "\r\n", "\n")
	}
	if len(files) == 0 {
		t.Fatal("no samples")
	}
	return files
}
