package config

import (
	"encoding/json"
	"fmt"
	"strings"

	"github.com/knadh/koanf/maps"

	"github.com/nluhost/nluhost/framework/pluginpb"
)

// Options checks settings of the form KEY=VALUE against a plugin's description, as a stage's
// options are checked, and returns them as the plugin receives them. From says who gave them.
func Options(d *pluginpb.Description, from string, settings ...string) (string, error) {
	c, given := &Config{origins: origins{}}, map[string]any{}
	for _, setting := range settings {
		key, text, ok := strings.Cut(setting, "=")
		if !ok || key == "" {
			return "", fmt.Errorf("%s %s: write OPTION=VALUE", from, setting)
		}
		l, err := override(from, strings.Split(key, "."), text)
		if err != nil {
			return "", err
		}
		maps.Merge(l.values, given)
		c.origins.add(l.origins)
	}
	text, _ := json.Marshal(c.checkKeys(nil, given, d.Options)) // checking leaves only what JSON can hold
	return string(text), c.Err()
}
