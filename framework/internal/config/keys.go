package config

import (
	"slices"

	"github.com/nluhost/nluhost/framework/internal/wire"
	"github.com/nluhost/nluhost/framework/nlu"
	"github.com/nluhost/nluhost/framework/pluginpb"
)

// Kinds lists the kinds of stage in the order in which they run.
var Kinds = []string{wire.Featurizer, wire.Tagger, wire.Discovery}

// Section gives the key under which stages of a kind are listed.
func Section(kind string) string {
	if kind == wire.Discovery {
		return kind
	}
	return kind + "s"
}

// Keys describes the keys of a section, as plugins describe their options. The empty section is the
// top of the file, and "plugins" stands for each entry there.
func Keys(section string) []*pluginpb.Option {
	switch section {
	case "data":
		return []*pluginpb.Option{
			{Name: "train", Type: "array", Path: true, Help: "Files, folders or corpus:NAME/SPLIT to learn from."},
			{Name: "test", Type: "array", Path: true, Help: "Files, folders or corpus:NAME/SPLIT to score on."},
		}
	case "fallback":
		return []*pluginpb.Option{
			share("threshold", "Answer nlu_fallback when the best intent's confidence is below this.", "0.3"),
			share("ambiguity", "Answer nlu_fallback when the best intent leads the next by less than this.", "0"),
			{Name: "intents", Type: "object", Help: "Thresholds of their own for some intents, such as {pay: 0.9}."},
		}
	case "published":
		return []*pluginpb.Option{share("f1", "A published slot F1, which compare prints beside the measured one.", "")}
	case "plugins":
		return []*pluginpb.Option{
			{Name: "command", Type: "array", Help: "The program and its arguments, as a list or as one line."},
			{Name: "sha256", Type: "string", Help: "The hash that the program, or the script that it runs, must have."},
			{Name: "env", Type: "array", Help: "Names of environment variables to pass on to the plugin."},
		}
	}
	return []*pluginpb.Option{
		{Name: "extends", Type: "array", Help: "Configs to build on: paths, or builtin:NAME."},
		{Name: "data", Type: "object", Help: "The data to use when the command line names none."},
		{Name: "language", Type: "string", Help: "The language, such as en or de; by default, what the data says."},
		{Name: "seed", Type: "integer", DefaultJson: "1", Min: new(0.0), Help: "Decides every random choice."},
		{
			Name: "tokenizer", Type: "string", DefaultJson: `"words"`, Choices: []string{string(nlu.Words), string(nlu.Spaces)},
			Help: "How text is split into tokens.",
		},
		{Name: "featurizers", Type: "object", Help: "Named stages that turn tokens into vectors for the other stages."},
		{Name: "taggers", Type: "object", Help: "Named stages that find intents and slots."},
		{Name: "discovery", Type: "object", Help: "The named stage that discover runs."},
		{Name: "fallback", Type: "object", Help: "When the model answers that it does not understand."},
		{Name: "plugins", Type: "object", Help: "How to start plugins that are not built in, by name."},
		{Name: "published", Type: "object", Help: "A paper's figures for this config."},
	}
}

// StageKeys describes the keys of a stage that uses a plugin: its options, and a tagger's weight.
// A plugin with an option of that name keeps it.
func StageKeys(kind string, d *pluginpb.Description) []*pluginpb.Option {
	if !takesWeight(kind, d) {
		return d.Options
	}
	return append(slices.Clone(d.Options), &pluginpb.Option{
		Name: weightKey, Type: "number", DefaultJson: "1", Min: new(0.01), Max: new(100.0),
		Help: "How much this tagger's answers count beside those of the others.",
	})
}

const weightKey = "weight"

func takesWeight(kind string, d *pluginpb.Description) bool {
	return kind == wire.Tagger &&
		!slices.ContainsFunc(d.Options, func(option *pluginpb.Option) bool { return option.Name == weightKey })
}

func share(name, help, value string) *pluginpb.Option {
	return &pluginpb.Option{Name: name, Type: "number", Help: help, DefaultJson: value, Min: new(0.0), Max: new(1.0)}
}
