package yamlpos

import (
	"maps"
	"strings"
	"testing"
)

func TestErrorsHaveTheirLines(t *testing.T) {
	many := func(item string, n int) string { return "[" + strings.Repeat(item+",", n) + "]\n" }
	for _, c := range []struct{ text, want string }{
		{"a: &a [x, y]\nb: *a\n", ""},
		{"%YAML 1.2\n---\n" + `a: "\ud83d\ude00"`, ""},
		{"a: &a [*a]\n", "f:1: the aliases"},
		{"a: &a " + many("x", 1000) + "b: " + many("*a", 1000), "f:2: the aliases"},
		{"a: &a " + strings.Repeat("x", 1<<20) + "\nb: " + many("*a", 100), "f:2: the aliases"},
		{"a:\n  b: 1\n\tc: 2\n", "f:3: a tab"},
		{"a: \"open\nb: 1\nc: 2\n", "f:1: bad YAML"},
		{"z: 0\na: [1,\n  2,\n  3]\nb: [4\nc: 5\n", "f:5: bad YAML"},
		{"a:\n  b: 1\n  c: 2\n d: 3\ne: 4\n", "f:4: bad YAML"},
		{"a: 1\n" + `b: "\d"`, "f:2: bad YAML: in double quotes"},
	} {
		got := ""
		for _, err := range (Parser{}).Documents(t.Context(), c.text) {
			if err != nil {
				got = err.In("f").Error()
			}
		}
		if !strings.HasPrefix(got, c.want) || c.want == "" && got != "" {
			t.Errorf("%.40q: got %q, want %q", c.text, got, c.want)
		}
	}
}

func TestStrictFields(t *testing.T) {
	const text = "<<: {size: 007, name: merged}\nName: no\nname: b\nsise: 1\n"
	s, got := Strict{File: "f", AnyCase: true}, map[string]string{}
	for document := range (Parser{}).Documents(t.Context(), text) {
		for name, value := range s.Fields(document.Content[0], "a thing", "name", "size") {
			got[name] = Scalar(value)
		}
	}
	if !maps.Equal(got, map[string]string{"name": "no", "size": "007"}) {
		t.Errorf("got %v", got)
	}
	const want = `f:3: "name" is already given on line 2; keep one
f:4: unknown key "sise" in a thing; did you mean "size"?`
	if err := s.Err(); err == nil || err.Error() != want {
		t.Errorf("got %v", err)
	}
}
