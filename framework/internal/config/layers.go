package config

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	slashpath "path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/knadh/koanf/providers/confmap"
	"github.com/knadh/koanf/v2"
	"go.yaml.in/yaml/v3"

	"github.com/nluhost/nluhost/configs"
	"github.com/nluhost/nluhost/framework/internal/files"
	"github.com/nluhost/nluhost/framework/internal/suggest"
	"github.com/nluhost/nluhost/framework/internal/yamlpos"
	"github.com/nluhost/nluhost/framework/nlu"
)

const (
	builtinPrefix = "builtin:"
	// DefaultName names the config that is used when none is given.
	DefaultName = builtinPrefix + "default"
	envPrefix   = "NLUHOST_SET_"

	mostFiles    = 64
	mostFileSize = 16 << 20
)

// layer is one source of settings.
type layer struct {
	values  map[string]any
	origins origins
}

func (c *Config) merge(name string, environ, overrides []string) (map[string]any, error) {
	var layers []layer
	if err := readFile(name, nil, &layers); err != nil {
		return nil, err
	}
	// A file that chooses no model, only data or a seed say, means the default model.
	if !slices.ContainsFunc(layers, choosesModel) {
		var base []layer
		if err := readFile(DefaultName, nil, &base); err != nil {
			return nil, err
		}
		layers = append(base, layers...)
	}
	var errs []error
	set := func(from string, at path, text string) {
		l, err := override(from, at, text)
		layers, errs = append(layers, l), append(errs, err)
	}
	for _, entry := range slices.Sorted(slices.Values(environ)) {
		if variable, text, _ := strings.Cut(entry, "="); strings.HasPrefix(variable, envPrefix) {
			set(variable, strings.Split(strings.ToLower(variable[len(envPrefix):]), "__"), text)
		}
	}
	for _, entry := range overrides {
		if key, text, ok := strings.Cut(entry, "="); ok && key != "" {
			set("--set "+key, strings.Split(key, "."), text)
		} else {
			errs = append(errs, fmt.Errorf("--set %s: write KEY=VALUE, such as --set fallback.threshold=0.5", entry))
		}
	}
	if err := errors.Join(errs...); err != nil {
		return nil, err
	}
	// Labels and file names hold dots, so keys are joined with something that they do not.
	k := koanf.New(separator)
	for _, l := range append([]layer{defaults(name)}, layers...) {
		if err := k.Load(confmap.Provider(l.values, ""), nil); err != nil {
			return nil, err
		}
		c.origins.add(l.origins)
	}
	return k.Raw(), nil
}

func choosesModel(l layer) bool { return l.values["taggers"] != nil || l.values["discovery"] != nil }

func defaults(name string) layer {
	of := func(section string) map[string]any {
		values := map[string]any{}
		for _, key := range Keys(section) {
			var value any
			if json.Unmarshal([]byte(key.DefaultJson), &value) == nil {
				values[key.Name] = value
			}
		}
		return values
	}
	values := of("")
	values["fallback"] = of("fallback")
	return layer{values, origins{"": {Source: nlu.Source{File: name}}}}
}

// override makes a layer of one value, written in YAML.
func override(from string, at path, text string) (layer, error) {
	l := layer{origins: origins{}}
	if at[0] == "extends" {
		return l, fmt.Errorf("%s: extends works only in a file; name the config with -c", from)
	}
	var value any
	if err := yaml.Unmarshal([]byte(text), &value); err != nil {
		return l, fmt.Errorf("%s: the value is not YAML (%w); quote it", from, err)
	}
	for i := len(at) - 1; i >= 0; i-- {
		l.origins[at[:i+1].key()] = origin{Source: nlu.Source{File: from}, dir: ".", inferred: i < len(at)-1}
		value = map[string]any{at[i]: value}
	}
	l.values = value.(map[string]any)
	return l, nil
}

// readFile appends the layers of a file, after those that it extends.
func readFile(name string, within []string, layers *[]layer) error {
	if slices.Contains(within, name) {
		return fmt.Errorf("configs extend each other in a circle: %s", strings.Join(append(within, name), " -> "))
	}
	if len(within)+len(*layers) >= mostFiles {
		return fmt.Errorf("%s: a config may be built from at most %d files", name, mostFiles)
	}
	text, dir, err := readText(name)
	if err != nil {
		return err
	}
	l, err := parseLayer(name, dir, text)
	if err != nil {
		return err
	}
	if l.values["pipeline"] != nil {
		return fmt.Errorf("%s: this is a Rasa config, which nluhost does not need; "+
			"leave out -c and pass the project's folder to --data",
			l.origins.of(path{"pipeline"}).Source)
	}
	for _, parent := range asList(l.values["extends"]) {
		if err := readFile(relativeTo(name, fmt.Sprint(parent)), append(within, name), layers); err != nil {
			return fmt.Errorf("%s: extends: %w", l.origins.of(path{"extends"}).Source, err)
		}
	}
	// A bare "taggers:" left behind by commenting its stages out must not undo the layers below.
	for key, value := range l.values {
		if value == nil || key == "extends" {
			delete(l.values, key)
		}
	}
	*layers = append(*layers, l)
	return nil
}

// parseLayer reads the first document of a config.
func parseLayer(name, dir, text string) (layer, error) {
	l := layer{origins: origins{}}
	for document, err := range (yamlpos.Parser{}).Documents(context.Background(), text) {
		if err != nil {
			return l, err.In(name)
		}
		root := document.Content[0]
		if root.Kind != yaml.MappingNode && !yamlpos.IsNull(root) {
			return l, fmt.Errorf("%s:%d: a config is a map of keys such as taggers and data", name, root.Line)
		}
		if err := yamlpos.Complaint(root.Decode(&l.values)); err != nil {
			return l, err.In(name)
		}
		l.origins.record(nil, root, name, dir)
		break
	}
	return l, nil
}

func relativeTo(name, other string) string {
	if strings.HasPrefix(other, builtinPrefix) || filepath.IsAbs(other) {
		return other
	}
	if embedded, ok := strings.CutPrefix(name, builtinPrefix); ok {
		return builtinPrefix + slashpath.Join(slashpath.Dir(embedded), other)
	}
	return filepath.Join(filepath.Dir(name), other)
}

// readText returns a config's text and the folder that its paths count from.
func readText(name string) (text, dir string, err error) {
	if embedded, ok := strings.CutPrefix(name, builtinPrefix); ok {
		content, err := configs.Files.ReadFile(strings.TrimSuffix(embedded, ".yaml") + ".yaml")
		if err != nil {
			return "", "", fmt.Errorf("there is no config %s; %s", name, suggest.Hint(name, Builtins()))
		}
		return string(content), ".", nil
	}
	content, err := files.Read(name, mostFileSize)
	if errors.Is(err, files.ErrTooLarge) {
		err = fmt.Errorf("a config may hold at most %d MiB; put long lists in files of their own", mostFileSize>>20)
	}
	if err != nil {
		return "", "", fmt.Errorf("cannot read the config %s: %w", name, err)
	}
	text, err = files.Text(name, content)
	return text, filepath.Dir(name), err
}

// Builtins returns the builtin: names of the embedded configs.
func Builtins() []string {
	var names []string
	_ = fs.WalkDir(configs.Files, ".", func(file string, _ fs.DirEntry, _ error) error {
		if name, ok := strings.CutSuffix(file, ".yaml"); ok {
			names = append(names, builtinPrefix+name)
		}
		return nil
	})
	return names
}
