package reference

import (
	"encoding/json"
	"slices"

	"github.com/nluhost/nluhost/framework/internal/config"
	"github.com/nluhost/nluhost/framework/pluginpb"
)

type object = map[string]any

// Schema returns a JSON Schema for configs that knows the options of these plugins. Like the host,
// it takes null for any key, and a list of one without its brackets.
func Schema(plugins []*pluginpb.Description) ([]byte, error) {
	plugins = byName(plugins)
	schema := keysSchema(config.Keys(""))
	schema["$schema"], schema["title"] = "http://json-schema.org/draft-07/schema#", "nluhost config"
	schema["type"] = []string{"object", "null"}
	section := func(name string) object { return schema["properties"].(object)[name].(object) }
	for _, name := range []string{"data", "fallback", "published"} {
		section(name)["properties"], section(name)["additionalProperties"] = properties(config.Keys(name)), false
	}
	thresholds := section("fallback")["properties"].(object)["intents"].(object)
	thresholds["additionalProperties"] = object{"type": []string{"number", "null"}, "minimum": 0, "maximum": 1}
	// An entry is a command alone, or a map that holds one.
	entry := keysSchema(config.Keys("plugins"))
	entry["type"] = []string{"object", "string", "array", "null"}
	section("plugins")["additionalProperties"] = entry

	for _, kind := range config.Kinds {
		section(config.Section(kind))["additionalProperties"] = stageSchema(kind, plugins)
	}
	text, err := json.MarshalIndent(schema, "", "  ")
	return append(text, '\n'), err
}

// stageSchema leaves open the options of a plugin that it does not know, and of a stage whose
// plugin is named in a config that this one extends.
func stageSchema(kind string, plugins []*pluginpb.Description) object {
	var names, known, cases []any
	for _, d := range plugins {
		known = append(known, d.Name)
		if !slices.Contains(d.Kinds, kind) {
			continue
		}
		names = append(names, object{"const": d.Name, "description": d.Summary})
		options := keysSchema(config.StageKeys(kind, d))
		options["properties"].(object)["plugin"] = true
		cases = append(cases, object{
			"if":   object{"required": []string{"plugin"}, "properties": object{"plugin": object{"const": d.Name}}},
			"then": options,
		})
	}
	other := object{"type": "string"}
	if known != nil {
		other["not"] = object{"enum": known}
	}
	stage := object{
		"type": []string{"object", "null"},
		"properties": object{
			"plugin": object{"description": "The plugin that this stage runs.", "anyOf": append(names, other)},
		},
	}
	if cases != nil {
		stage["allOf"] = cases
	}
	return stage
}

func keysSchema(keys []*pluginpb.Option) object {
	return object{"properties": properties(keys), "additionalProperties": false}
}

func properties(keys []*pluginpb.Option) object {
	all := object{}
	for _, key := range keys {
		all[key.Name] = optionSchema(key)
	}
	return all
}

func optionSchema(o *pluginpb.Option) object {
	schema := object{"description": o.Help}
	if value := []byte(Default(o)); json.Valid(value) {
		schema["default"] = json.RawMessage(value)
	}
	if o.Min != nil {
		schema["minimum"] = *o.Min
	}
	if o.Max != nil {
		schema["maximum"] = *o.Max
	}
	var choices []any
	for _, choice := range o.Choices {
		choices = append(choices, choice)
	}
	switch {
	case o.Type == "array" && choices != nil:
		schema["anyOf"] = []any{
			object{"type": "array", "items": object{"enum": o.Choices}}, object{"enum": append(choices, nil)},
		}
	case o.Type == "array":
		schema["type"] = []string{"array", "string", "number", "null"}
	case o.Type == "string" && choices != nil:
		schema["enum"] = append(choices, nil)
	case o.Type == "string":
		schema["type"] = []string{"string", "number", "null"}
	case slices.Contains([]string{"integer", "number", "boolean", "object"}, o.Type):
		schema["type"] = []string{o.Type, "null"}
	}
	return schema
}
