package config

import (
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/nluhost/nluhost/framework/internal/suggest"
	"github.com/nluhost/nluhost/framework/pluginpb"
)

// checkKeys records the mistakes in a map, and returns its sound values in their declared types.
func (c *Config) checkKeys(at path, given map[string]any, keys []*pluginpb.Option) map[string]any {
	sound := map[string]any{}
	for _, name := range slices.Sorted(maps.Keys(given)) {
		here := at.to(name)
		i := slices.IndexFunc(keys, func(key *pluginpb.Option) bool { return key.Name == name })
		if i < 0 {
			var names []string
			for _, key := range keys {
				names = append(names, key.Name)
			}
			c.mistake(here, "unknown key %q; %s", here.String(), suggest.Hint(name, names))
			continue
		}
		if given[name] == nil {
			continue
		}
		value, err := checkValue(given[name], keys[i])
		if err != nil {
			c.mistake(here, "%s: %v", here, err)
			continue
		}
		if keys[i].Path {
			value = c.resolvePaths(here, value)
		}
		if text, ok := value.(string); ok && keys[i].PathOrName {
			value = c.origins.of(here).resolveUnlessName(text)
		}
		sound[name] = value
	}
	return sound
}

func checkValue(value any, key *pluginpb.Option) (any, error) {
	shown, err := json.Marshal(value)
	if err != nil {
		return nil, errors.New("it holds something that is not plain text, a finite number, a list or a map")
	}
	_, isMap := value.(map[string]any)
	_, isList := value.([]any)
	wrong := func(want string) error { return fmt.Errorf("got %.60s, but need %s", shown, want) }
	switch key.Type {
	case "object":
		if !isMap {
			return nil, wrong("a map of keys and values")
		}
	case "array":
		if isMap {
			return nil, wrong("a list")
		}
		// No choice holds a comma, so a,b can only mean two.
		if text, ok := value.(string); ok && len(key.Choices) > 0 {
			var items []any
			for item := range strings.SplitSeq(text, ",") {
				items = append(items, strings.TrimSpace(item))
			}
			value = items
		}
		for _, item := range asList(value) {
			if err := checkChoice(fmt.Sprint(item), key.Choices); err != nil {
				return nil, err
			}
		}
		return asList(value), nil
	case "boolean":
		if _, ok := value.(bool); !ok {
			return nil, wrong("true or false")
		}
	case "integer", "number":
		n, err := strconv.ParseFloat(string(shown), 64)
		switch {
		case err != nil:
			return nil, wrong("a number")
		case key.Type == "integer" && (n != math.Trunc(n) || math.Abs(n) > 1<<63):
			return nil, wrong("a whole number")
		case key.Min != nil && n < *key.Min:
			return nil, wrong(fmt.Sprint("at least ", *key.Min))
		case key.Max != nil && n > *key.Max:
			return nil, wrong(fmt.Sprint("at most ", *key.Max))
		}
	case "string":
		if isMap || isList {
			return nil, wrong("text")
		}
		return fmt.Sprint(value), checkChoice(fmt.Sprint(value), key.Choices)
	}
	return value, nil
}

func checkChoice(value string, choices []string) error {
	if len(choices) > 0 && !slices.Contains(choices, value) {
		return fmt.Errorf("%q is not a choice; %s", value, suggest.Hint(value, choices))
	}
	return nil
}

// asList lets a list of one be written without its brackets.
func asList(value any) []any {
	if list, ok := value.([]any); ok || value == nil {
		return list
	}
	return []any{value}
}

// resolvePaths makes every leaf of a value absolute, counting from the layer that set it.
func (c *Config) resolvePaths(at path, value any) any {
	switch value := value.(type) {
	case nil:
		return nil
	case []any:
		for i := range value {
			value[i] = c.resolvePaths(at, value[i])
		}
		return value
	case map[string]any:
		for key := range value {
			value[key] = c.resolvePaths(at.to(key), value[key])
		}
		return value
	}
	return c.origins.of(at).resolve(fmt.Sprint(value))
}
