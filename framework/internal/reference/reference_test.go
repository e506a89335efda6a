package reference

import (
	"bytes"
	"flag"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/santhosh-tekuri/jsonschema/v6"
	"go.yaml.in/yaml/v3"

	"github.com/nluhost/nluhost/configs"
	"github.com/nluhost/nluhost/framework/internal/config"
	"github.com/nluhost/nluhost/framework/internal/conformance"
	"github.com/nluhost/nluhost/framework/internal/supervisor"
	"github.com/nluhost/nluhost/framework/internal/wire"
	"github.com/nluhost/nluhost/framework/pluginpb"
	"github.com/nluhost/nluhost/plugins/builtin"
)

const checkout = "../../.."

var update = flag.Bool("update", false, "write the generated files")

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func builtins(t *testing.T) (described []*pluginpb.Description) {
	for _, plugin := range builtin.Plugins() {
		p := must(conformance.InProcess(t.Context(), plugin, supervisor.Options{}))
		described = append(described, p.Description)
		p.Close()
	}
	return described
}

func TestGeneratedFiles(t *testing.T) {
	plugins := builtins(t)
	for name, want := range map[string][]byte{
		"docs/plugins.md": Page(plugins), "configs/schema.json": must(Schema(plugins)),
	} {
		path := filepath.Join(checkout, name)
		if *update {
			if err := os.WriteFile(path, want, 0o644); err != nil {
				t.Fatal(err)
			}
		}
		if got := must(os.ReadFile(path)); !bytes.Equal(bytes.ReplaceAll(got, []byte("\r\n"), []byte("\n")), want) {
			t.Errorf("%s is stale; run: go generate ./framework/internal/reference", name)
		}
	}
}

// validator returns a function that checks a config's text against the schema for the plugins.
func validator(t *testing.T, plugins []*pluginpb.Description) func([]byte) error {
	compiler := jsonschema.NewCompiler()
	if err := compiler.AddResource("schema.json",
		must(jsonschema.UnmarshalJSON(bytes.NewReader(must(Schema(plugins)))))); err != nil {
		t.Fatal(err)
	}
	schema := compiler.MustCompile("schema.json")
	return func(text []byte) error {
		var value any
		if err := yaml.Unmarshal(text, &value); err != nil {
			t.Fatal(err)
		}
		return schema.Validate(value)
	}
}

func TestShippedConfigsFitTheSchema(t *testing.T) {
	validate := validator(t, builtins(t))
	texts := map[string][]byte{}
	for _, name := range config.Builtins() {
		texts[name] = must(fs.ReadFile(configs.Files, strings.TrimPrefix(name, "builtin:")+".yaml"))
	}
	for _, pattern := range []string{"examples/*/config.yaml", "examples/starters/*/config.yaml"} {
		for _, path := range must(filepath.Glob(filepath.Join(checkout, pattern))) {
			texts[path] = must(os.ReadFile(path))
		}
	}
	if len(texts) < 5 {
		t.Fatalf("found only %d configs", len(texts))
	}
	for name, text := range texts {
		if err := validate(text); err != nil {
			t.Errorf("%s: %v", name, err)
		}
	}
}

func TestSchemaAgreesWithTheHost(t *testing.T) {
	plugin := &pluginpb.Description{Name: "t", Kinds: []string{wire.Tagger}, Options: []*pluginpb.Option{
		{Name: "width", Type: "integer", Min: new(1.0), Max: new(9.0)},
		{Name: "mode", Type: "string", Choices: []string{"a", "b"}},
		{Name: "kinds", Type: "array", Choices: []string{"a", "b"}},
		{Name: "files", Type: "array", Path: true},
	}}
	validate := validator(t, []*pluginpb.Description{plugin})
	for text, sound := range map[string]bool{
		"": true,
		"taggers: {s: {plugin: t, width: 9, mode: a, kinds: [a, b], files: [x]}}": true,
		"taggers: {s: {plugin: t, width: null, kinds: a, files: x}, gone: null}":  true,
		"taggers: {s: {plugin: outsider, anything: 1}}":                           true,
		"plugins: {a: ./a, b: [b, c], d: {command: e f, env: KEY, sha256: ab}}":   true,
		"{extends: 'builtin:default', data: {train: x}, tokenizer: spaces}":       true,
		"taggers: {s: {plugin: t, widht: 3}}":                                     false,
		"taggers: {s: {plugin: t, width: 10}}":                                    false,
		"taggers: {s: {plugin: t, width: 1.5}}":                                   false,
		"taggers: {s: {plugin: t, mode: c}}":                                      false,
		"taggers: {s: {plugin: t, kinds: [a, c]}}":                                false,
		"featurizers: {s: {plugin: t}}":                                           false,
		"plugins: {a: {comand: a}}":                                               false,
		"fallback: {threshold: 2}":                                                false,
		"data: {trian: x}":                                                        false,
		"tagger: {}":                                                              false,
	} {
		if err := validate([]byte(text)); (err == nil) != sound {
			t.Errorf("%s: the schema says %v", text, err)
		}
		path := filepath.Join(t.TempDir(), "config.yaml")
		if err := os.WriteFile(path, []byte(text), 0o644); err != nil {
			t.Fatal(err)
		}
		c := must(config.Load(path, nil, nil))
		for i, stage := range c.Stages {
			if stage.Plugin == plugin.Name {
				c.CheckStage(&c.Stages[i], plugin)
			}
		}
		if err := c.Err(); (err == nil) != sound {
			t.Errorf("%s: the host says %v", text, err)
		}
	}
}
