package formats_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/nluhost/nluhost/framework/internal/dataset"
	"github.com/nluhost/nluhost/framework/internal/dataset/formats"
)

func readLog(name, content string, log formats.LogOptions) (texts, said string) {
	data, problems, err := dataset.Parse(name, []byte(content), dataset.Options{Raw: true, Log: &log})
	if err != nil {
		return "", err.Error()
	}
	var all []string
	for _, example := range data.Examples {
		all = append(all, example.Text)
	}
	if len(problems) > 0 {
		said = fmt.Sprint(problems)
	}
	return strings.Join(all, "|"), said
}

func TestLogs(t *testing.T) {
	long := strings.Repeat("x", 20_000)
	for _, c := range []struct{ what, name, content, column, speaker, texts, said string }{
		{what: "a speaker column", name: "a.csv", content: "Speaker,text\nbot,Hello\nCustomer,a\nMaria,Hm\ncustomer,b\n",
			texts: "a|b"},
		{what: "only the bot is known", name: "a.csv", content: "sender,text\nbot,Hello\nann,a\nbob,b\n", texts: "a|b"},
		{what: "a table by another name", name: "a.log", content: "role\tmessage\nagent\tHello\nuser\ta\n", texts: "a"},
		{what: "a role key", name: "a.jsonl", texts: "a",
			content: `{"role":"assistant","content":"Hello"}` + "\n" + `{"role":"user","content":"a"}`},
		{what: "whole conversations", name: "a.jsonl", texts: "a|a", content: strings.Repeat(
			`{"messages":[{"role":"system","content":"Be kind"},{"role":"user","content":"a"}]}`+"\n", 2)},
		{what: "a tracker's events", name: "a.json", texts: "a", content: `{"events":[{"event":"action","name":"listen"},` +
			`{"event":"user","text":"a"},{"event":"slot","name":"x"},{"event":"bot","text":"Hello"}]}`},
		{what: "a column that is no speaker", name: "a.csv", content: "type,text\nsupport,a\nsales,b\n", texts: "a|b"},
		{what: "unknown speakers", name: "a.csv", content: "speaker,text\nA,a\nB,b\n", texts: "a|b", said: "--speaker"},
		{what: "a named speaker", name: "a.csv", content: "speaker,text\nA,a\nB,b\n", speaker: "B", texts: "b"},
		{what: "a wrong speaker", name: "a.csv", content: "speaker,text\nA,a\n", speaker: "C", said: `no turn is by "C"`},
		{what: "no user", name: "a.csv", content: "speaker,text\nbot,a\n", said: "no turn of a user"},
		{what: "a named column", name: "a.csv", content: "text,Body\nx,a\ny,b\n", column: "body", texts: "a|b"},
		{what: "a named key", name: "a.jsonl", content: `{"text":"x","body":"a"}`, column: "body", texts: "a"},
		{what: "an unusual column", name: "a.csv", content: "id,body\n1,a\n2,b\n", said: "among id, body; name"},
		{what: "an unusual key", name: "a.jsonl", content: `{"id":1,"body":"a"}`, said: "among id, body; name"},
		{what: "a wrong column", name: "a.csv", content: "id,body\n1,a\n", column: "bdy", said: `did you mean "body"`},
		{what: "bad rows", name: "a.csv", content: "id,text\n1,a\n2," + long + "\n3,b\n4,c,d\n5,\xff\n6,\n7,e\n",
			texts: "a|b|e", said: "a.csv:3: skipped 3 bad rows"},
		{what: "bad lines", name: "a.txt", content: "a\n\x00\nb\n" + long, texts: "a|b", said: "a.txt:2: skipped 2 bad rows"},
		{what: "bad JSON", name: "a.jsonl", content: `{"text":"a"}` + "\n{\"text\n" + `{"text":"b"}`,
			texts: "a|b", said: "a.jsonl:2: skipped 1 bad row"},
		{what: "more bad rows than stop training data", name: "a.csv", said: "skipped 11000 bad rows",
			content: "id,text\n" + strings.Repeat("1,a\n1,b,c\n", 11_000), texts: strings.Repeat("|a", 11_000)[1:]},
		{what: "mostly bad rows", name: "a.csv", content: "id,text\n1,a\n1,b,c\n1,b,c\n", said: "a.csv:3: the row has 3"},
		{what: "no text at all", name: "a.txt", content: "\xff\x00\n\xfe\n", said: "not UTF-8"},
	} {
		texts, said := readLog(c.name, c.content, formats.LogOptions{TextColumn: c.column, Speaker: c.speaker})
		if texts != c.texts || !strings.Contains(said, c.said) || c.said == "" && said != "" {
			t.Errorf("%s: got %.80q and %q, want %.80q and %q", c.what, texts, said, c.texts, c.said)
		}
	}
}

func TestLogsTellOfTheUsersRows(t *testing.T) {
	var got []formats.Cell
	readLog("a.csv", "id,role,text\n1,bot,a\n2,user,a\n", formats.LogOptions{
		Row: func(_ string, others []formats.Cell) { got = append(got, others...) },
	})
	if want := []formats.Cell{{Column: "id", Value: "2"}, {Column: "role", Value: "user"}}; !slices.Equal(got, want) {
		t.Errorf("got %v", got)
	}
}

func FuzzLogs(f *testing.F) {
	f.Add("id,role,text\n1,bot,a\n2,user,\"b\n3,\xff", "text", "")
	f.Add(`{"messages":[{"role":"user","body":"a"},{"turns":[{}]}]}`+"\n{", "body", "user")
	f.Fuzz(func(t *testing.T, content, column, speaker string) {
		for _, name := range []string{"a.csv", "a.jsonl", "a.log"} {
			texts, said := readLog(name, content, formats.LogOptions{TextColumn: column, Speaker: speaker})
			if texts == "" && said == "" {
				t.Errorf("%s gave no text and no reason", name)
			}
		}
	})
}
