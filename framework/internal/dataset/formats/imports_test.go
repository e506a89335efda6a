package formats_test

import (
	"cmp"
	"fmt"
	"os"
	"slices"
	"strings"
	"testing"
	"unicode/utf16"

	"github.com/nluhost/nluhost/framework/internal/dataset"
	"github.com/nluhost/nluhost/framework/internal/dataset/datatest"
	"github.com/nluhost/nluhost/framework/internal/dataset/diag"
	"github.com/nluhost/nluhost/framework/internal/dataset/split"
	"github.com/nluhost/nluhost/framework/nlu"
)

func importFixture(t testing.TB, name string) string {
	t.Helper()
	content, err := os.ReadFile("testdata/imports/" + name)
	if err != nil {
		t.Fatal(err)
	}
	return string(content)
}

// loadPath reads a path that has to be readable, and gives its notes too.
func loadPath(t *testing.T, path string, part split.Name) (*nlu.Dataset, []diag.Problem, string) {
	t.Helper()
	var notes []string
	opts := dataset.Options{Split: part, Note: func(note string) { notes = append(notes, note) }}
	data, problems, err := dataset.Load(t.Context(), []string{path}, opts)
	if err != nil {
		t.Fatal(err)
	}
	return data, problems, strings.Join(notes, "\n")
}

// rulesOf shows a dataset's lookups, synonyms and regexes.
func rulesOf(data *nlu.Dataset) (shown []string) {
	for _, l := range data.Lookups {
		shown = append(shown, fmt.Sprintf("lookup %s: %s", l.Name, strings.Join(l.Entries, ",")))
	}
	for _, s := range data.Synonyms {
		shown = append(shown, fmt.Sprintf("synonym %s %v: %s", s.Entity, s.Value, strings.Join(s.Texts, ",")))
	}
	for _, r := range data.Regexes {
		shown = append(shown, fmt.Sprintf("regex %s: %s", r.Name, r.Pattern))
	}
	return shown
}

func expectMentions(t *testing.T, text string, parts ...string) {
	t.Helper()
	for _, part := range parts {
		if !strings.Contains(text, part) {
			t.Errorf("%q lacks %q", text, part)
		}
	}
}

func TestLUISApplication(t *testing.T) {
	data, problems, notes := loadPath(t, "testdata/imports/luis.json", "")
	datatest.Equal(t, slices.Compact(datatest.Show(data.Examples)), []string{
		"Ship|📦 from Oslo to Bern|Town:Sender 7-11|Town:Receiver 15-19",
		"Ship|two boxes tomorrow|number:Boxes 0-3|time:pickup 10-18",
		"Track|where is P7|Parcel 9-11",
		"nlu_fallback|sing to me",
		"Track|trace P7 now|Parcel 6-8",
		"Track|follow P7|Parcel 7-9",
	})
	datatest.Equal(t, rulesOf(data), []string{
		"lookup Town_phrases: Bern,Riga", "lookup Speed: express,overnight", "synonym Speed express: overnight",
		"regex Parcel: (?i)(?P<code>p7)",
	})
	datatest.Equal(t, data.Language, "en-GB")
	datatest.ExpectProblems(t, problems)
	expectMentions(t, notes, "(keyPhrase)", "(Receiver, Sender)", "no examples (Unused)")
}

func TestALUISBatchTestIsTheTestSplit(t *testing.T) {
	datatest.InFolder(t, map[string]string{
		"bot/app.json":   importFixture(t, "luis.json"),
		"bot/batch.json": `{"LabeledTestSetUtterances": [{"text": "hm", "intent": "None", "entities": []}]}`,
	})
	data, _, _ := loadPath(t, "bot", split.Test)
	datatest.Equal(t, datatest.Show(data.Examples), []string{"nlu_fallback|hm"})
}

func TestLUFile(t *testing.T) {
	data, problems, notes := loadPath(t, "testdata/imports/app.lu", "")
	datatest.Equal(t, datatest.Show(data.Examples), []string{
		"Ship|send two boxes on Monday|number:Boxes 5-8|time:pickup 18-24",
		"Ship|from Oslo centre, {fragile}|Town:sender 5-9",
		"Ship|an overnight parcel (small)|Speed 3-12",
		"nlu_fallback|sing to me",
		"Ship|ship it express please|Speed 8-15",
		"Ship|ship it overnight please|Speed 8-17",
		"Ship|ship it express|Speed 8-15",
		"Ship|ship it overnight|Speed 8-17",
	})
	datatest.Equal(t, rulesOf(data), []string{
		"lookup verbs: send,ship", "lookup Speed: express,overnight", "lookup Size: large,big,huge",
		"synonym Speed express: overnight", "synonym Size large: big,huge", `regex Parcel: (?i)p\d{4}`,
	})
	datatest.Equal(t, slices.Contains(data.Entities, nlu.Entity{Name: "amount-of-money"}), true)
	datatest.Equal(t, data.Language, "en-GB")
	datatest.ExpectProblems(t, problems)
	datatest.Equal(t, strings.Count(notes, "QnA sections"), 1)
}

func TestLUImports(t *testing.T) {
	datatest.InFolder(t, map[string]string{
		"bot/main.lu": "[all](./parts/*)\n[gone](gone.lu)\n# Order\n- {@when=today}\n" +
			"# None\n- [help](parts/help.lu#Help*utterances*)\n",
		"bot/parts/help.lu": "[back](../main.lu)\n@ prebuilt datetimeV2 when\n# Help\n- help\n- aid [me]\n",
	})
	want := []string{"Help|aid", "Help|aid me", "Help|help", "Order|today|time:when 0-5", "nlu_fallback|help"}
	for _, path := range []string{"bot/main.lu", "bot"} {
		data, problems, _ := loadPath(t, path, "")
		datatest.Equal(t, slices.Sorted(slices.Values(datatest.Show(data.Examples))), want)
		datatest.ExpectProblems(t, slices.Compact(problems), `main.lu:2: left out "gone.lu"`)
	}
	data, problems := datatest.MustParse(t, "bot/a.lu", "[all](parts/help.lu)\n# A\n- b")
	datatest.Equal(t, datatest.Show(data.Examples), []string{"A|b"})
	datatest.ExpectProblems(t, problems, "a.lu:1: left out*on the disk")
}

func TestCLUProject(t *testing.T) {
	const path = "testdata/imports/clu.json"
	data, _, notes := loadPath(t, path, split.Train)
	datatest.Equal(t, datatest.Show(data.Examples),
		[]string{"Order|😀 tea at noon|Drink 2-5|time:When 9-13", "Order|un café"})
	datatest.Equal(t, rulesOf(data), []string{
		"lookup Drink: espresso,short black", "synonym Drink espresso: short black", `regex Table: T\d+`,
	})
	expectMentions(t, notes, "(Person.Name)", "all of the languages en-us, fr")
	data, _, _ = loadPath(t, path, split.Test)
	datatest.Equal(t, datatest.Show(data.Examples), []string{"nlu_fallback|sing to me"})
	data, _, _ = loadPath(t, path+"@fr", "")
	datatest.Equal(t, append(datatest.Show(data.Examples), data.Language), []string{"Order|un café", "fr"})
}

func TestNLPjsCorpus(t *testing.T) {
	data, _, notes := loadPath(t, "testdata/imports/nlpjs.json", split.Train)
	datatest.Equal(t, datatest.Show(data.Examples), []string{
		"buy|buy apple|fruit 4-9", "buy|buy pomme|fruit 4-9", "buy|get apple|fruit 4-9", "buy|get pomme|fruit 4-9",
		"buy|a pomme for ann@fruit or @shop|fruit 2-7", "nlu_fallback|sing to me",
	})
	datatest.Equal(t, rulesOf(data),
		[]string{"lookup fruit: apple,pomme", "synonym fruit apple: pomme", `regex code: (?i)c\d+`})
	expectMentions(t, notes, "from NLP.js: answers")
	data, _, _ = loadPath(t, "testdata/imports/nlpjs.json", split.Test)
	datatest.Equal(t, datatest.Show(data.Examples), []string{"buy|one pomme|fruit 4-9"})
}

func TestImportsAsWindowsSavesThem(t *testing.T) {
	for _, name := range []string{"luis.json", "app.lu", "clu.json", "nlpjs.json"} {
		text := importFixture(t, name)
		want, _ := datatest.MustParse(t, name, text)
		var wide []byte
		for _, unit := range utf16.Encode([]rune("\ufeff" + strings.ReplaceAll(text, "\n", "\r\n"))) {
			wide = append(wide, byte(unit), byte(unit>>8))
		}
		got, _ := datatest.MustParse(t, name, string(wide))
		datatest.Equal(t, got, want)
	}
}

func TestOtherShapesOfImports(t *testing.T) {
	greetings := []string{"greet|hi", "greet|hello"}
	for _, c := range []struct {
		name, content string
		want          []string
	}{
		{"", `{"intents": [{"tag": "none", "patterns": [""]}, {"tag": "greet", "patterns": ["hi", "hello"]}]}`, greetings},
		{"", `{"intents": [{"intent": "greet", "text": ["hi", "hello"], "responses": ["Hey"]}]}`, greetings},
		{"", `[{"Tag": "greet", "Patterns": ["hi", "hello"]}, {"Tag": "none"}]`, greetings},
		{"", `{"ourIntents": [{"name": "greet", "examples": ["hi", "hello"]}]}`, greetings},
		{"", `{"intents": {"greet": {"patterns": ["hi", "hello"]}}}`, greetings},
		{"", `{"greet": {"patterns": ["hi", "hello"]}, "none": {"patterns": []}}`, greetings},
		{"", `{"greet": ["hi", "hello"], "none": []}`, greetings},
		{"a.csv", "Intent,Pattern,Response\ngreet,hi,Hey\ngreet,hello,Hey", greetings},
		{"a.csv", "Question,Category\nhi,greet\nhello,greet", greetings},
		{"a.csv", "patterns,tags\nhi,greet\nhello,greet", greetings},
		{"a.csv", "tag,patterns\ngreet,hi | hello", greetings},
		{"a.csv", "tag,patterns\ngreet,\"hi\nhello\"", greetings},
		{"a.csv", "tag,patterns\ngreet,\"['hi', \"\"hello\"\"]\"", greetings},
		{"a.csv", "intent,text\ngreet,hi | hello", []string{"greet|hi | hello"}},
		{"a.csv", "id,data,label\n1,hi,greet\n2,hello,greet", greetings},
		{"a.lu", "> !# @enableSections = true\n# greet\n## short\n- hi\n## long\n- hello", greetings},
		{"a.lu", "@ ml money\n# a\n- room {money=B}", []string{"a|room B|money 5-6"}},
		{"", `{"luis_schema_version": "1.3.0", "utterances": [{"text": "i'm in new york", "intent": "a",
			"entities": [{"entity": "Place::Home", "startPos": 4, "endPos": 5}]}]}`,
			[]string{"a|i'm in new york|Place:Home 7-15"}},
		{"", `{"luis_schema_version": "3.2.0", "composites": [{"name": "To", "children": ["Port"]}],
			"closedLists": [{"name": "Port", "subLists": [{"canonicalForm": "Oslo", "list": []}]}],
			"utterances": [{"text": "to Oslo", "intent": "a", "entities": [{"entity": "To", "startPos": 3, "endPos": 6}]}]}`,
			[]string{"a|to Oslo|Port:To 3-7"}},
		{"", `[{"text": "hm", "intent": "None", "entities": []},
			{"text": "pay 5", "intent": "a", "entities": [{"entity": "money", "startPos": 4, "endPos": 4}]}]`,
			[]string{"nlu_fallback|hm", "a|pay 5|amount-of-money 4-5"}},
		{"", `[{"text": "to Oslo", "intent": "a", "entities": [{"category": "To", "offset": 3, "length": 4}]}]`,
			[]string{"a|to Oslo|To 3-7"}},
		{"", `{"projectFileVersion": "1", "stringIndexType": "TextElement_V8", "metadata": {}, "assets": {"utterances":
			[{"text": "e\u0301 ab", "intent": "a", "entities": [{"category": "x", "offset": 2, "length": 2}]}]}}`,
			[]string{"a|e\u0301 ab|x 3-5"}},
		{"", `{"projectFileVersion": "1", "metadata": {"projectKind": "Orchestration"}, "assets": {"intents":
			[{"category": "faq", "orchestration": {}}], "utterances": [{"text": "hi", "intent": "greet"}]}}`, greetings[:1]},
		{"", `{"domains": [{"locale": "en", "data": [{"intent": "greet", "utterances": ["hi", "hello"]}]},
			{"locale": "es", "data": [{"intent": "greet", "utterances": ["hola"]}]}]}`, greetings},
	} {
		t.Run(c.content, func(t *testing.T) {
			data, _ := datatest.MustParse(t, cmp.Or(c.name, "a.json"), c.content)
			datatest.Equal(t, datatest.Show(data.Examples), c.want)
		})
	}
}

func TestMistakesInImports(t *testing.T) {
	for _, c := range [][3]string{
		{"a.json", "{\"intents\": [\n{\"tag\": \"a\", \"patterns\": [\"b\",]}]}", "a.json:2: *delete the comma"},
		{"a.json", "{\"intents\": [{\"tag\": \"a\", \"patterns\": [\"b\"]},\n{\"patterns\": [\"c\"]}]}",
			"a.json:2: *no name"},
		{"a.json", `[{"text": "b", "intent": "a", "entities": [{"entity": "x", "startPos": 0, "endPos": 1}]}]`,
			"within its text"},
		{"a.json", `[{"text": "b", "intent": "a", "entities": [{"category": "x", "offset": 0, "length": 2}]}]`,
			"within its text"},
		{"a.json", `{"projectFileVersion": "1", "metadata": {"projectKind": "CustomEntityRecognition"}, "assets": {}}`,
			"only Conversation"},
		{"a.lu", "# a\n- b\nc", `a.lu:3: cannot place "c"`},
		{"a.lu", "# a\n- {@b=c", `a.lu:2: a "{" is never closed`},
		{"a.lu", "# a\n- b\n@ ml c\n- d", `a.lu:4: "d" stands below the entity "c"`},
	} {
		_, _, err := dataset.Parse(c[0], []byte(c[1]), dataset.Options{})
		datatest.ExpectUnreadable(t, err, c[2])
	}
}

func TestListsByNameAreIntentsOnlyWhereAskedFor(t *testing.T) {
	datatest.InFolder(t, map[string]string{
		"d/intents.json": `{"a": ["b"], "c": ["d"]}`, "d/replies.json": `{"a": ["Sure"], "c": ["No"]}`,
	})
	data, problems, _ := loadPath(t, "d", "")
	datatest.Equal(t, datatest.Show(data.Examples), []string{"a|b", "c|d"})
	datatest.ExpectProblems(t, problems, "intents.json: each key", "replies.json: skipped")
}

func TestEarlyDoccanoIsToldToNameItsLabels(t *testing.T) {
	_, problems := datatest.MustParse(t, "a.jsonl", `{"id": 1, "text": "hi", "annotations": [{"label": 3, "user": 1}]}`)
	datatest.ExpectProblems(t, problems, "labels are numbers*Text label")
}

func FuzzLU(f *testing.F) {
	f.Add(importFixture(f, "app.lu"))
	f.Add("# a\n- [(b|{c:d})[e]] {f=g}\n- [x](y.lu#a)\n$c:/[a-z]+/\n$h:[c]\n@ list f=\n- g:\n- i")
	f.Fuzz(func(t *testing.T, content string) {
		data, _, err := dataset.Parse("a.lu", []byte(content), dataset.Options{})
		if err != nil {
			return
		}
		for _, example := range data.Examples {
			checkSpans(t, example)
		}
	})
}
