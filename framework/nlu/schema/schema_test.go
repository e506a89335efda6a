package schema_test

import (
	"bytes"
	"os"
	"reflect"
	"strings"
	"testing"

	"golang.org/x/text/encoding/unicode"
	"pgregory.net/rapid"

	"github.com/nluhost/nluhost/framework/nlu"
	"github.com/nluhost/nluhost/framework/nlu/schema"
)

func fixture(t testing.TB) string {
	content, err := os.ReadFile("testdata/version1.yaml")
	if err != nil {
		t.Fatal(err)
	}
	return strings.ReplaceAll(string(content), "\r\n", "\n")
}

func TestVersion1AsPeopleSaveIt(t *testing.T) {
	want := &schema.File{
		Intents: []nlu.Group{
			{
				Name: "book_flight", Size: 46, Words: []string{"flight", "fly", "<number>"},
				Templates: []string{"from CITY to CITY"}, Examples: []string{"fly me to Oslo, please"},
			},
			{Name: "no", Words: []string{"007"}},
		},
		Classes: []nlu.WordClass{{
			Name: "CITY", Values: []string{"oslo", "st. louis"},
			Slots: []nlu.SlotRule{{Name: "city:from", After: "from"}, {Name: "city:from", Before: "to"}, {Name: "city"}},
		}},
	}
	text := fixture(t)
	wide, _ := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(text)
	for name, text := range map[string]string{
		"plain":        text,
		"Windows":      "\ufeff" + strings.ReplaceAll(text, "\n", "\r\n"),
		"UTF-16":       wide,
		"capital keys": strings.NewReplacer("name:", "Name:", "version:", "Version:").Replace(text),
		"no brackets":  strings.Replace(text, "[flight, fly, <number>]", "flight, fly, <number>", 1),
		"Rasa's block": strings.NewReplacer("examples:", "examples: |", `"fly me to Oslo, please"`, "fly me to Oslo, please").
			Replace(text),
		"marked": "---\n" + text + "---\n",
	} {
		if got, err := schema.Parse("f.yaml", []byte(text)); err != nil || !reflect.DeepEqual(got, want) {
			t.Errorf("%s: got %+v, %v", name, got, err)
		}
	}
}

func TestMistakesHaveTheirLines(t *testing.T) {
	for _, c := range []struct{ old, new, want string }{
		{"version: 1", "version: 2", `f.yaml:2: the version is "2"`},
		{"version: 1", "", "f.yaml:4: this is not a frames file"},
		{"templates:", "template:", `f.yaml:8: unknown key "template" in an intent; did you mean "templates"?`},
		{"    size: 46", "\tsize: 46", "f.yaml:6: a tab is used"},
		{"    examples:", "   examples:", "f.yaml:10: bad YAML"},
		{"[007]", "[007", "f.yaml:14: bad YAML"},
		{"- name: no", "- name:", "f.yaml:13: this intent needs a name"},
		{"  - name: no\n", "", `f.yaml:13: "words" is already given on line`},
		{"[007]", "[]", `f.yaml:13: the intent "no" has no words`},
		{`"fly me to Oslo, please"`, "memo: Oslo", "f.yaml:11: expected one text"},
		{"[007]", "&a [*a]", "f.yaml:14: the aliases contain themselves"},
		{"[007]", "[caf\xe9]", "f.yaml:14: this is not UTF-8"},
		{"values: [oslo,\n      st. louis]", "", `f.yaml:17: the class "CITY" has no values`},
		{"{name: city}", "city", "f.yaml:23: a slot must be a map"},
		{
			"{name: city}", "{name: origin, after: From}",
			`f.yaml:23: the slot "origin" has the same class and context as "city:from" on line 21`,
		},
		{"{name: city}", `{name: ":to"}`, "f.yaml:23: the slot \":to\" has a role and no entity"},
		{"classes:", "---\nclasses:", "f.yaml:16: a second document"},
		{fixture(t), "", "f.yaml:1: the file is empty"},
		{
			"\nclasses:", strings.Repeat("  - {name: a, words: b}\n", schema.MaxIntents) + "classes:",
			"more intents than the limit",
		},
	} {
		_, err := schema.Parse("f.yaml", []byte(strings.Replace(fixture(t), c.old, c.new, 1)))
		if err == nil || !strings.Contains(err.Error(), c.want) || strings.Contains(err.Error(), "\n") {
			t.Errorf("with %.30q: got %v, want %s", c.new, err, c.want)
		}
	}
}

func TestWhatIsWrittenReadsBack(t *testing.T) {
	odd := rapid.StringOf(rapid.RuneFrom([]rune("ab <>-:#,[]{}'\"\\&*!?%@`|.…é\t\x7f\u0085\u2028\ufeff")))
	text := rapid.Map(rapid.OneOf(odd, rapid.String()), func(s string) string {
		return strings.TrimSpace(strings.NewReplacer("\n", "", "\r", "").Replace(s))
	}).Filter(func(s string) bool { return s != "" })
	texts := rapid.SliceOfN(text, 1, 30)
	rapid.Check(t, func(t *rapid.T) {
		slot := nlu.SlotRule{
			Name: "a" + text.Draw(t, "slot"), After: text.Draw(t, "after"), Size: 3, Example: odd.Draw(t, "example"),
		}
		f := &schema.File{
			Intents: []nlu.Group{
				{Name: text.Draw(t, "name"), Words: texts.Draw(t, "words"), Examples: texts.Draw(t, "examples")},
			},
			Classes: []nlu.WordClass{
				{Name: text.Draw(t, "class"), Values: texts.Draw(t, "values"), Slots: []nlu.SlotRule{slot}},
			},
		}
		var b bytes.Buffer
		if err := f.Write(&b); err != nil {
			t.Fatal(err)
		}
		f.Classes[0].Slots[0].Size, f.Classes[0].Slots[0].Example = 0, "" // they become a comment
		if got, err := schema.Parse("f.yaml", b.Bytes()); err != nil || !reflect.DeepEqual(got, f) {
			t.Fatalf("got %+v, %v from\n%s", got, err, &b)
		}
	})
}

func FuzzParse(f *testing.F) {
	f.Add([]byte(fixture(f)))
	f.Fuzz(func(t *testing.T, content []byte) {
		if _, err := schema.Parse("f.yaml", content); err != nil && !strings.HasPrefix(err.Error(), "f.yaml") {
			t.Errorf("the error does not name the file: %v", err)
		}
	})
}
