package config

import (
	"os"
	"path/filepath"
	"reflect"
	"strings"
	"testing"

	"github.com/nluhost/nluhost/framework/internal/wire"
	"github.com/nluhost/nluhost/framework/pluginpb"
)

// inFolder writes files, given as name and content, and makes their folder the working one.
func inFolder(t testing.TB, files ...string) string {
	dir := t.TempDir()
	t.Chdir(dir)
	for i := 0; i < len(files); i += 2 {
		if err := os.MkdirAll(filepath.Dir(files[i]), 0o755); err != nil {
			t.Fatal(err)
		}
		if err := os.WriteFile(files[i], []byte(files[i+1]), 0o644); err != nil {
			t.Fatal(err)
		}
	}
	return dir
}

func load(t *testing.T, name string, environ []string, overrides ...string) *Config {
	t.Helper()
	c, err := Load(name, environ, overrides)
	if err == nil {
		err = c.Err()
	}
	if err != nil {
		t.Fatal(err)
	}
	return c
}

func TestEachLayerBeatsTheLast(t *testing.T) {
	dir := inFolder(t,
		"base/base.yaml", "data: {train: t.yml}\ntaggers:\n"+
			"  s: {plugin: p, a: 1, b: 1, c: 1, d: 1, weights: {B-x.y: 1}, lists: {u: u.txt}}\n  gone: {plugin: p}",
		"bot.yaml", "\uFEFFextends: base/base.yaml\r\ntaggers:\r\n  s: {b: 2, c: 2, d: 2, lists: {v: [v.txt]}}\r\n"+
			"  gone: null\r\nfeaturizers:\r\n")
	c := load(t, "bot.yaml", []string{"NLUHOST_SET_TAGGERS__S__C=3", "NLUHOST_SET_TAGGERS__S__D=3", "NLUHOST_DATA=x"},
		"taggers.s.d=4")
	options := []*pluginpb.Option{{Name: "weights", Type: "object"}, {Name: "lists", Type: "object", Path: true}}
	for _, name := range []string{"a", "b", "c", "d"} {
		options = append(options, &pluginpb.Option{Name: name, Type: "integer"})
	}
	c.CheckStage(&c.Stages[0], &pluginpb.Description{Kinds: []string{"tagger"}, Options: options})
	want := []Stage{{Kind: "tagger", Name: "s", Plugin: "p", Ignores: wire.Vectors, Options: map[string]any{
		"a": 1, "b": 2, "c": 3, "d": 4, "weights": map[string]any{"B-x.y": 1},
		"lists": map[string]any{"u": filepath.Join(dir, "base", "u.txt"), "v": []any{filepath.Join(dir, "v.txt")}},
	}}}
	if !reflect.DeepEqual(c.Stages, want) || c.Err() != nil {
		t.Errorf("got %v (%v), want %v", c.Stages, c.Err(), want)
	}
	if want := filepath.Join(dir, "base", "t.yml"); c.Data.Train[0] != want || c.Seed != 1 || c.Tokenizer != "words" {
		t.Errorf("got %+v", c)
	}
}

func TestAFileWithNoModelMeansTheDefault(t *testing.T) {
	inFolder(t, "seed.yaml", "seed: 7\nlanguage: no")
	c := load(t, "seed.yaml", nil)
	if want := load(t, "", nil); !reflect.DeepEqual(c.Stages, want.Stages) || c.Seed != 7 || c.Language != "no" {
		t.Errorf("got %+v", c)
	}
}

func TestPluginCommands(t *testing.T) {
	dir := inFolder(t, "sub/run.py", "", "sub/c.yaml",
		"plugins:\n  a: python3 run.py 'two words'\n  b: {command: [./b, -x], env: KEY}")
	want := map[string]Plugin{
		"a": {Command: []string{"python3", filepath.Join(dir, "sub", "run.py"), "two words"}},
		"b": {Command: []string{filepath.Join(dir, "sub", "b"), "-x"}, Env: []string{"KEY"}},
	}
	if got := load(t, "sub/c.yaml", nil).Plugins; !reflect.DeepEqual(got, want) {
		t.Errorf("got %v, want %v", got, want)
	}
}

func TestMistakes(t *testing.T) {
	bomb := "a: &a [x,x,x,x,x,x,x,x,x]\n"
	for i := 'b'; i <= 'l'; i++ {
		bomb += string(i) + ": &" + string(i) + " [" + strings.Repeat("*"+string(i-1)+",", 9) + "]\n"
	}
	for content, want := range map[string]string{
		"seed: 1\nseed: 2":           `c.yaml:2: mapping key "seed" already defined`,
		"seed: 1\ndata:\n\ttrain: x": "c.yaml:3:",
		"- a":                        "c.yaml:1: a config is a map",
		"extends: c.yaml":            "in a circle",
		"\nextends: builtin:defalt": `c.yaml:2: extends: there is no config builtin:defalt; ` +
			`did you mean "builtin:default"?`,
		"language: en\npipeline: [a]":       "c.yaml:2: this is a Rasa config",
		"seed: -1":                          "c.yaml:1: seed: got -1, but need at least 0",
		"seed: yes":                         `got "yes", but need a number`,
		"fallback: {threshold: .nan}":       "c.yaml:1: fallback",
		"fallback:\n  intents:\n    pay: 2": "c.yaml:3: fallback.intents.pay: got 2, but need at most 1",
		"fallback: {intents: 0.5}":          "need a map",
		"tokenizer: space":                  `did you mean "spaces"?`,
		"data:\n  trian: x":                 `c.yaml:2: unknown key "data.trian"; did you mean "train"?`,
		"taggers: [a]":                      "need a map",
		"taggers: {a: tagger-joint}":        `tagger "a" names no plugin`,
		"plugins: {a: 'x | y'}":             "no pipes",
		"taggers.joint.epochs: 3":           "unknown key",
		bomb:                                "expand to more than",
	} {
		inFolder(t, "c.yaml", content)
		c, err := Load("c.yaml", nil, nil)
		if err == nil {
			err = c.Err()
		}
		if err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%.60q gave %v, want %q", content, err, want)
		}
	}
}

func TestEveryBuiltinLoads(t *testing.T) {
	for _, name := range Builtins() {
		// A base is whole only in the configs that extend it.
		if !strings.HasSuffix(name, "-base") && len(load(t, name, nil).Stages) == 0 {
			t.Errorf("%s has no stages", name)
		}
	}
}

func FuzzLoad(f *testing.F) {
	f.Add("taggers: {a: {plugin: p, 1: [2]}}\nplugins: {p: {command: [a, 1]}}", "taggers.a.b={c: d}")
	path := filepath.Join(f.TempDir(), "c.yaml")
	f.Fuzz(func(t *testing.T, content, override string) {
		if strings.Contains(content, "extends") {
			t.Skip("it would read other files")
		}
		if err := os.WriteFile(path, []byte(content), 0o644); err != nil {
			t.Fatal(err)
		}
		if c, err := Load(path, nil, []string{override}); (c == nil) == (err == nil) {
			t.Fatalf("got %v and %v", c, err)
		}
	})
}
