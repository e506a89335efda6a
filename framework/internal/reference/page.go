// Package reference turns plugins' descriptions into what people and editors read: docs/plugins.md
// and the JSON Schema of configs.
package reference

//go:generate go test -run TestGeneratedFiles -update

import (
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/nluhost/nluhost/framework/internal/config"
	"github.com/nluhost/nluhost/framework/pluginpb"
)

const pageHead = "<!-- Made from the plugins' help tags by `go generate ./framework/internal/reference`. " +
	"Do not edit. -->\n" +
	"# Built-in plugins\n\n" +
	"A stage of a config names a plugin and sets its options. `--set SECTION.STAGE.OPTION=VALUE` overrides one, and\n" +
	"`nluhost plugin describe NAME` prints the tables of this page. " +
	"To add a plugin, see [Writing plugins](writing-plugins.md).\n\n"

// Page returns a Markdown page with a section for each plugin.
func Page(plugins []*pluginpb.Description) []byte {
	plugins = byName(plugins)
	page := []byte(pageHead + "| Plugin | Kind | What it does |\n|---|---|---|\n")
	for _, d := range plugins {
		page = fmt.Appendf(page, "| [%s](#%s) | %s | %s |\n",
			d.Name, strings.ToLower(d.Name), strings.Join(d.Kinds, ", "), prose(d.Summary))
	}
	for _, d := range plugins {
		page = fmt.Appendf(page, "\n## %s\n\n%s\n\n```yaml\n", d.Name, prose(d.Summary))
		for _, kind := range d.Kinds {
			page = fmt.Appendf(page, "%s:\n  my-%s: {plugin: %s}\n", config.Section(kind), kind, d.Name)
		}
		page = append(page, "```\n\n"...)
		if len(d.Options) == 0 {
			page = append(page, "It has no options.\n"...)
			continue
		}
		page = append(page, "| Option | Type | Default | Meaning |\n|---|---|---|---|\n"...)
		for _, o := range d.Options {
			page = fmt.Appendf(page, "| %s | %s | %s | %s |\n", code(o.Name), o.Type, code(Default(o)), prose(Meaning(o)))
		}
	}
	return page
}

func byName(plugins []*pluginpb.Description) []*pluginpb.Description {
	return slices.SortedFunc(slices.Values(plugins), func(a, b *pluginpb.Description) int {
		return strings.Compare(a.Name, b.Name)
	})
}

func prose(text string) string {
	return strings.NewReplacer("|", `\|`, "<", `\<`, "*", `\*`, "\n", " ").Replace(text)
}

func code(text string) string {
	if text == "" {
		return ""
	}
	return "`" + strings.ReplaceAll(text, "|", `\|`) + "`"
}

// Default returns an option's default as JSON, or "" where it is empty.
func Default(o *pluginpb.Option) string {
	switch o.DefaultJson {
	case "null", `""`, "[]", "{}":
		return ""
	}
	return o.DefaultJson
}

// Meaning returns an option's help, followed by its limits.
func Meaning(o *pluginpb.Option) string {
	number := func(x *float64) string { return strconv.FormatFloat(*x, 'f', -1, 64) }
	switch {
	case len(o.Choices) > 0:
		return fmt.Sprintf("%s Choices: %s.", o.Help, strings.Join(o.Choices, ", "))
	case o.Min != nil && o.Max != nil:
		return fmt.Sprintf("%s From %s to %s.", o.Help, number(o.Min), number(o.Max))
	case o.Min != nil:
		return fmt.Sprintf("%s At least %s.", o.Help, number(o.Min))
	case o.Max != nil:
		return fmt.Sprintf("%s At most %s.", o.Help, number(o.Max))
	case o.Path || o.PathOrName:
		return o.Help + " Paths count from the config's folder."
	}
	return o.Help
}
