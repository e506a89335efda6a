package formats_test

import (
	"strings"
	"testing"

	"github.com/nluhost/nluhost/framework/internal/dataset"
	"github.com/nluhost/nluhost/framework/internal/dataset/datatest"
	"github.com/nluhost/nluhost/framework/internal/dataset/formats"
)

const (
	answer = `{"text": "fly tomorrow", "intent": {"name": "book", "confidence": 0.9}, "entities": [{"entity": "time", ` +
		`"start": 4, "end": 12, "value": "2030-05-16", "additional_info": {}}], "text_tokens": [[0, 3], [4, 12]]`
	oslo = `{"start": 3, "end": 7, "text": "Oslo", "labels": ["city"]}`
)

// task makes a task of Label Studio's, with an annotation for each list of results.
func task(data string, annotations ...string) string {
	for i, results := range annotations {
		annotations[i] = `{"result": [` + results + `]}`
	}
	return `{"id": 1, "annotations": [` + strings.Join(annotations, ",") + `], "data": {` + data + `},` +
		`"predictions": [{"result": [` + choice("intent", "wrong") + `]}]}`
}

func choice(name, value string) string {
	return `{"from_name": "` + name + `", "to_name": "body", "type": "choices", "value": {"choices": ["` + value + `"]}}`
}

func TestReadsRows(t *testing.T) {
	region := `{"from_name": "ner", "to_name": "body", "type": "labels", "value": ` + oslo + `}`
	const book = "book|to Oslo|city 3-7"
	for _, c := range []struct {
		about, name, content string
		want                 string
		problems             []string
	}{
		{"JSON-MIN", "a.json",
			`[{"text": "to Oslo", "id": 1, "intent": "book", "label": [` + oslo + `], "annotation_id": 4}]`, book, nil},
		{"JSON-MIN's own names", "a.json",
			`[{"text": "to Oslo", "from": "web", "id": 1, "ner": [` + oslo + `], "aim": "book", "annotator": 1}]`,
			book, []string{`taken from the choice "aim"`}},
		{"several choices", "a.json",
			`[{"text": "a", "intent": {"choices": ["j", "i"]}}, {"text": "b", "intent": [{"taxonomy": [["i", "k"]]}]}]`,
			"i+j|a\ni/k|b", nil},
		{"Label Studio's CSV", "a.csv", "text,label,intent\nto Oslo,\"[" + strings.ReplaceAll(oslo, `"`, `""`) + "]\",book",
			book, nil},
		{"UTF-16 offsets", "a.json", `[{"text": "🎁 Oslo now", "label": [` + oslo + `]}]`, "|🎁 Oslo now|city 2-6", nil},
		{"decomposed accents", "a.json", `[{"text": "e\u0301e\u0301 Oslo", "label": [` + oslo + `]}]`,
			"|e\u0301e\u0301 Oslo|city 5-9", nil},
		{"JSON-MIN with a task not done", "a.json",
			`[{"text": "a", "annotator": null, "annotation_id": null}, {"text": "b", "intent": "i"}]`,
			"i|b", []string{"left out 1 task"}},
		{"tasks", "a.json", "[" + task(`"text": "new"`) + ",\n" + task(`"body": "to Oslo", "intent": "old"`,
			region+","+choice("intent", "book")) + "]",
			book, []string{":1: left out 1 task"}},
		{"two annotators", "a.json", task(`"text": "a"`, choice("intent", "i"), choice("intent", "j")), "i|a\nj|a", nil},
		{"the ground truth", "a.json", strings.Replace(task(`"text": "a"`, choice("intent", "i"), choice("intent", "j")),
			`{"result"`, `{"ground_truth": true, "result"`, 1), "i|a", nil},
		{"a skipped task", "a.json", strings.Replace(task(`"text": "a"`, "", choice("intent", "j")),
			`{"result"`, `{"was_cancelled": true, "result"`, 1), "j|a", nil},
		{"an annotated answer", "a.json", task(answer[1:], choice("intent", "i")), "i|fly tomorrow", nil},
		{"a stored annotation", "a.json", `{"result": [` + region + `], "task": {"data": {"text": "to Oslo"}}}`,
			"|to Oslo|city 3-7", nil},
		{"a second choice", "a.jsonl",
			task(`"text": "a"`, choice("mood", "glad")) + task(`"text": "b"`, choice("intent", "i")),
			"|a\ni|b", []string{`ignored "mood"`}},
		{"doccano's intents and slots", "a.jsonl",
			`{"text": "to Oslo", "cats": ["book"], "entities": [[3, 7, "city"]], "Comments": []}`, book, nil},
		{"doccano's classes", "a.jsonl", `{"text": "a", "label": ["i", "j"]}{"data": "b", "label": ["i"]}`, "i+j|a\ni|b",
			nil},
		{"doccano's relations", "a.jsonl",
			`{"text": "to Oslo", "entities": [{"id": 1, "label": "city", "start_offset": 3, "end_offset": 7}],` +
				`"relations": [{"from_id": 1, "to_id": 1, "type": "near"}]}`, "|to Oslo|city 3-7", []string{`ignored "relations"`}},
		{"spaCy's categories", "a.jsonl", `{"text": "a", "cats": {"i": 0.0, "j": 1.0}}`, "j|a", nil},
		{"two lists of spans", "a.jsonl",
			`{"text": "a b", "spans": [[0, 1, "x"]], "label": [[0, 1, "x"], [2, 3, "y"]], "entities": []}`,
			"|a b|x 0-1|y 2-3", nil},
		{"labels by name", "a.csv", "text,intent,category,Gold Intent,label_id,note\na,i,c,j,1,x\nb,i,c,j,1,x", "i|a\ni|b",
			[]string{`a.csv:2: ignored "category"`, `ignored "Gold Intent"`}},
		{"labels by shape", "a.jsonl",
			`{"text": "a", "intent": "i", "marks": [[0, 1, "x"]], "gold": ["B-x"], "meta": {"intent": "j"}, "at": [1]}`,
			"i|a", []string{`ignored "marks"`, `ignored "gold"`, `ignored "meta"`}},
		{"labels by repetition", "a.csv", "text,Absicht,id\n[a](x),i,k1\nb,i,k2\nc,j,k3\nd,j,k4", "|a|x 0-1\n|b\n|c\n|d",
			[]string{`ignored "Absicht"`}},
		{"a name and its index", "a.jsonl", `{"text": "a", "label": 3, "label_text": "i"}`, "i|a", nil},
		{"no text at first", "a.jsonl", "{\"intent\": \"i\", \"entities\": []}\n{\"text\": \"a\", \"intent\": \"i\"}", "i|a",
			[]string{"warning a.jsonl:1: skipped a row"}},
		{"no text first in a list", "a.json", `[{"intent": "i"}, {"text": "a", "intent": "i"}]`, "i|a",
			[]string{"example 1: skipped"}},
		{"a line break", "a.csv", "text,intent\n\"hi, you\nthere, too\",i\nb,j", "i|hi, you\nthere, too\nj|b", nil},
		{"a line break in the last column", "a.csv", "intent,text\ni,\"hi, you\nthere\"\nj,b", "i|hi, you\nthere\nj|b", nil},
		{"two stray quotes", "a.csv", "text,intent\n\"a,i\nsize 5\",i", "i|a,i\nsize 5", []string{"a.csv:2: *stray"}},
		{"an accepted answer", "a.jsonl", answer + "}\n" + answer + `, "accepted": true}` + answer + `, "accepted": false}`,
			"book|fly tomorrow|time 4-12", []string{":1: left out 2 rows"}},
		{"accepted cells", "a.csv", "text,intent,accepted\na,i,Yes\nb,i,\nc,i,no\nd,i\ne,j,x", "i|a\nj|e",
			[]string{":3: left out 3 rows"}},
	} {
		t.Run(c.about, func(t *testing.T) {
			data, problems := datatest.MustParse(t, c.name, c.content)
			datatest.Equal(t, strings.Join(datatest.Show(data.Examples), "\n"), c.want)
			datatest.ExpectProblems(t, problems, c.problems...)
		})
	}
}

func TestRefusesRows(t *testing.T) {
	for content, want := range map[string]string{
		`[{"text": "go to Oslo", "label": [` + oslo + `]}]`: `covers "to O", not "Oslo"`,
		`{"text": "a", "accepted": "perhaps"}`:              "write yes or no",
		"{\"txt\": \"a\"}\n{\"text\": \"b\"}":               ":1: the row has no text",
		`[{"name": "a"}, {"name": "b"}]`:                    "expected the JSON of",
		`[{"text": "a"},]`:                                  "column 16: delete the comma",
		`{'text': 'a'}`:                                     "straight double quotes",
		`{"text": "a" "intent": "i"}`:                       "a comma",
		`{"text": "C:\docs"}`:                               "backslash",
		`{"text": None}`:                                    "expected a value",
		`{"text": "a"`:                                      "ends before",
		"[\n// a\n]":                                        ":2: *no comments",
	} {
		_, _, err := dataset.Parse("a.json", []byte(content), dataset.Options{})
		datatest.ExpectUnreadable(t, err, want)
	}
}

func TestPredictionsAreOnlyText(t *testing.T) {
	for name, content := range map[string]string{
		"log.jsonl":      answer + "}",
		"rasa.json":      `{"text": "fly tomorrow", "intent": {"name": "book", "confidence": 1}, "entities": []}`,
		"edited.jsonl":   `{"text": "fly tomorrow", "intent": "book", "intent_ranking": []}`,
		"flat.csv":       "text,intent.name,intent.confidence\nfly tomorrow,book,0.9",
		"new.unsure.csv": "text,intent,accepted\nfly [tomorrow](time),book,",
		"renamed.csv":    "text,intent,accepted\nfly [tomorrow](time),book,",
		"old.unsure.csv": "text,intent\nfly [tomorrow](time),book",
	} {
		t.Run(name, func(t *testing.T) {
			heading := formats.LabelsHeading + " 0 " + formats.Checksum([]byte(content)) + "\n"
			datatest.InFolder(t, map[string]string{name: content, "old.yml": heading + datatest.Rasa("i", "a")})
			for _, paths := range [][]string{{name}, {".", name}} {
				_, _, err := dataset.Load(t.Context(), paths, dataset.Options{})
				datatest.ExpectUnreadable(t, err, `nobody has accepted*"accepted"`)
			}
			data, problems, err := dataset.Load(t.Context(), []string{"."}, dataset.Options{})
			if err != nil {
				t.Fatal(err)
			}
			datatest.Equal(t, datatest.Show(data.Examples), []string{"i|a"})
			datatest.Equal(t, len(problems) == 0, strings.HasSuffix(name, formats.UnsureSuffix))
			data, _, err = dataset.Load(t.Context(), []string{name}, dataset.Options{Raw: true})
			if err != nil {
				t.Fatal(err)
			}
			datatest.Equal(t, datatest.Show(data.Examples), []string{"|fly tomorrow"})
		})
	}
}

func TestEditedGuessesWithNoColumnTrainWhenNamed(t *testing.T) {
	datatest.InFolder(t, map[string]string{
		"a.yml": formats.LabelsHeading + " 0 0\n" + datatest.Rasa("i", "a"), "a.unsure.csv": "text,intent\nb,j",
	})
	for want, paths := range map[string][]string{"i|a": {"."}, "i|a j|b": {".", "a.unsure.csv"}} {
		data, problems, err := dataset.Load(t.Context(), paths, dataset.Options{})
		if err != nil {
			t.Fatal(err)
		}
		datatest.Equal(t, strings.Join(datatest.Show(data.Examples), " "), want)
		datatest.ExpectProblems(t, problems)
	}
}
