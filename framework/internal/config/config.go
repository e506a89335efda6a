// Package config reads configs in layers, and reports every mistake in them with its place.
package config

import (
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"github.com/mattn/go-shellwords"

	"github.com/nluhost/nluhost/framework/internal/files"
	"github.com/nluhost/nluhost/framework/internal/wire"
	"github.com/nluhost/nluhost/framework/nlu"
	"github.com/nluhost/nluhost/framework/pluginpb"
)

// Config is the result of merging every layer.
type Config struct {
	// Name is the file or builtin: name that it was read from.
	Name string `json:"-"`
	Data struct {
		Train []string `json:"train"`
		Test  []string `json:"test"`
	} `json:"data"`
	Language  string        `json:"language"`
	Seed      uint64        `json:"seed"`
	Tokenizer nlu.Tokenizer `json:"tokenizer"`
	Fallback  Fallback      `json:"fallback"`
	// Published holds a paper's figures for this config, by the name of the score.
	Published map[string]float64 `json:"published"`
	// Plugins says how to start plugins that are not built in.
	Plugins map[string]Plugin `json:"-"`
	// Stages are in order of kind (featurizers, taggers, discovery), then of name.
	Stages []Stage `json:"-"`

	origins  origins
	mistakes []mistake
}

// Plugin is an entry of the plugins section.
type Plugin struct {
	Command []string `json:"command"`
	SHA256  string   `json:"sha256"`
	Env     []string `json:"env"`
}

// Stage is one use of a plugin.
type Stage struct {
	Kind, Name, Plugin string
	// Options holds those that the config sets. They are sound only after CheckStage.
	Options map[string]any
	// Ignores is the parts of featurizers' output that the plugin has no use for. CheckStage sets it.
	Ignores uint32
	// Gives is the parts that a featurizer may give, or 0 if it does not say. CheckStage sets it.
	Gives uint32
	// Unsupervised marks a tagger that reads no labels. CheckStage sets it.
	Unsupervised bool
	// Weight is a tagger's, or 0 if the config gives none. CheckStage sets it.
	Weight float64
	// shared names the options that stages of one name have in common.
	shared []string
}

// OptionsJSON gives the options as plugins receive them.
func (s Stage) OptionsJSON() string {
	text, _ := json.Marshal(s.Options) // checking leaves only what JSON can hold
	return string(text)
}

func (s Stage) path() path { return path{Section(s.Kind), s.Name} }

// Load merges the defaults, what the file extends, the file, the NLUHOST_SET_ variables of environ
// and the KEY=VALUE overrides, each over the last. An empty name means the default config.
//
// Its error is for a layer that cannot be read. Other mistakes wait in Err, so that those in the
// plugins' options can join them.
func Load(name string, environ, overrides []string) (*Config, error) {
	if name == "" {
		name = DefaultName
	}
	c := &Config{Name: name, origins: origins{}}
	tree, err := c.merge(name, environ, overrides)
	if err != nil {
		return nil, err
	}
	top := c.checkKeys(nil, tree, Keys(""))
	for _, section := range []string{"data", "fallback", "published"} {
		given, _ := top[section].(map[string]any)
		top[section] = c.checkKeys(path{section}, given, Keys(section))
	}
	c.checkThresholds(top["fallback"].(map[string]any))
	for _, kind := range Kinds {
		c.readStages(kind, top[Section(kind)])
	}
	c.readPlugins(top["plugins"])
	if err := decode(top, c); err != nil {
		return nil, fmt.Errorf("%s: data.train and data.test must be paths, or lists of them", name)
	}
	return c, nil
}

// decode moves checked values into a struct.
func decode(values map[string]any, into any) error {
	text, err := json.Marshal(values)
	if err != nil {
		return err
	}
	return json.Unmarshal(text, into)
}

func (c *Config) readStages(kind string, section any) {
	entries, _ := section.(map[string]any)
	others := namedStages(entries)
	for _, name := range slices.Sorted(maps.Keys(entries)) {
		if entries[name] == nil {
			continue
		}
		stage := Stage{Kind: kind, Name: name}
		stage.Options, _ = entries[name].(map[string]any)
		stage.Plugin, _ = stage.Options["plugin"].(string)
		if stage.Plugin == "" {
			hint := ""
			if len(others) > 0 {
				hint = " (the other stages here: " + strings.Join(others, ", ") + ")"
			}
			c.mistake(stage.path(), "%s %q names no plugin%s; write it as %s: {plugin: NAME}", kind, name, hint, name)
			continue
		}
		delete(stage.Options, "plugin")
		c.Stages = append(c.Stages, stage)
	}
}

func namedStages(entries map[string]any) []string {
	return slices.DeleteFunc(slices.Sorted(maps.Keys(entries)), func(name string) bool {
		options, _ := entries[name].(map[string]any)
		return options["plugin"] == nil
	})
}

func (c *Config) readPlugins(section any) {
	c.Plugins = map[string]Plugin{}
	entries, _ := section.(map[string]any)
	for name, entry := range entries {
		at := path{"plugins", name}
		given, ok := entry.(map[string]any)
		if !ok {
			given = map[string]any{"command": entry}
		}
		if line, ok := given["command"].(string); ok {
			words, err := SplitCommand(line)
			if err != nil {
				c.mistake(at, "%s: %v", at, err)
				continue
			}
			list := make([]any, len(words))
			for i, word := range words {
				list[i] = word
			}
			given["command"] = list
		}
		var plugin Plugin
		if err := decode(c.checkKeys(at, given, Keys("plugins")), &plugin); err != nil {
			c.mistake(at, "%s: %v", at, err)
		}
		for i, word := range plugin.Command {
			plugin.Command[i] = c.origins.of(at.to("command")).resolveWord(word, i == 0)
		}
		c.Plugins[name] = plugin
	}
}

// SplitCommand splits a command line into words as a shell would, expanding nothing.
func SplitCommand(line string) ([]string, error) {
	parser := shellwords.NewParser()
	words, err := parser.Parse(filepath.ToSlash(line))
	if err != nil || len(words) == 0 || parser.Position >= 0 {
		return nil, fmt.Errorf("cannot run %q: give a program and its arguments, with no pipes and no open quotes", line)
	}
	return words, nil
}

// CheckStage checks a stage against its plugin's description, and makes its paths absolute.
// It reports whether the options are fit to send to the plugin.
func (c *Config) CheckStage(stage *Stage, d *pluginpb.Description) bool {
	if !slices.Contains(d.Kinds, stage.Kind) {
		c.Reject(*stage, "plugin",
			fmt.Sprintf("%s is a %s, not a %s", stage.Plugin, strings.Join(d.Kinds, " and a "), stage.Kind))
		return false
	}
	stage.Options = c.checkKeys(stage.path(), stage.Options, StageKeys(stage.Kind, d))
	if weight := stage.Options[weightKey]; weight != nil && takesWeight(stage.Kind, d) {
		stage.Weight, _ = strconv.ParseFloat(fmt.Sprint(weight), 64) // it was checked to be a number
		delete(stage.Options, weightKey)
	}
	stage.Ignores, stage.Gives, stage.Unsupervised = wire.Ignores(d), d.Gives, d.Unsupervised
	for _, option := range d.Options {
		if option.Shared {
			stage.shared = append(stage.shared, option.Name)
		}
		if option.Path || option.PathOrName {
			protect(stage.Options[option.Name])
		}
	}
	return true
}

// ShareOptions gives each checked stage that sets none of its shared options those of a stage with its name.
// One key then chooses the encoder of both the featurizer and the tagger.
func (c *Config) ShareOptions() {
	for _, to := range c.Stages {
		isSet := func(name string) bool { return to.Options[name] != nil }
		for _, from := range c.Stages {
			if from.Name != to.Name || slices.ContainsFunc(to.shared, isSet) {
				continue
			}
			for _, name := range from.shared {
				if value := from.Options[name]; value != nil && slices.Contains(to.shared, name) {
					to.Options[name] = value
				}
			}
		}
	}
}

// protect keeps outputs off the files that a plugin will open.
func protect(paths any) {
	switch paths := paths.(type) {
	case string:
		files.Protect(paths)
	case []any:
		for _, path := range paths {
			protect(path)
		}
	case map[string]any:
		for _, path := range paths {
			protect(path)
		}
	}
}

// Reject records an objection to one of a stage's options, or with none to the whole stage.
func (c *Config) Reject(stage Stage, option, message string) {
	at := stage.path()
	if option != "" {
		at = at.to(option)
	}
	c.mistake(at, "%s: %s", at, message)
}

type mistake struct {
	origin
	message string
}

func (c *Config) mistake(at path, format string, args ...any) {
	c.mistakes = append(c.mistakes, mistake{c.origins.of(at), fmt.Sprintf(format, args...)})
}

// Err returns every mistake found so far, a line each, or nil.
func (c *Config) Err() error {
	mistakes := slices.Clone(c.mistakes)
	slices.SortStableFunc(mistakes, func(a, b mistake) int {
		if a.File != b.File {
			return strings.Compare(a.File, b.File)
		}
		return a.Line - b.Line
	})
	var errs []error
	for _, m := range mistakes {
		errs = append(errs, fmt.Errorf("%s: %s", m.Source, m.message))
	}
	return errors.Join(errs...)
}
