package cli

import (
	"context"
	"encoding/json"
	"fmt"
	"strings"
	"sync"

	"github.com/spf13/cobra"

	"github.com/nluhost/nluhost/framework/host"
	"github.com/nluhost/nluhost/framework/internal/reference"
	"github.com/nluhost/nluhost/framework/internal/suggest"
	"github.com/nluhost/nluhost/framework/internal/terminal"
	"github.com/nluhost/nluhost/framework/pluginpb"
	"github.com/nluhost/nluhost/framework/sdk"
)

func (a *app) pluginCommand() *cobra.Command {
	return group("plugin", "List, describe and write plugins",
		a.pluginListCommand(),
		a.pluginDescribeCommand(),
		a.pluginNewCommand(),
		a.pluginCheckCommand(),
		a.pluginSchemaCommand(),
		a.pluginRunCommand(),
	)
}

// addPluginConfigFlag lets a command see a config's plugins, through the host that it returns.
func (a *app) addPluginConfigFlag(cmd *cobra.Command) func() (*host.Host, error) {
	flags := &modelFlags{}
	addConfigFlag(cmd, &flags.config, "a config `file` whose plugins section counts too")
	return func() (*host.Host, error) {
		c, err := flags.readConfig()
		if err != nil {
			return nil, err
		}
		return a.host.With(c), nil
	}
}

func (a *app) pluginListCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:     "list",
		Short:   "List the plugins that can be used",
		Example: "  nluhost plugin list --plugin-dir ./plugins",
		Args:    cobra.NoArgs,
	}
	configured := a.addPluginConfigFlag(cmd)
	cmd.RunE = func(cmd *cobra.Command, _ []string) error {
		h, err := configured()
		if err != nil {
			return err
		}
		listed, err := describeAll(cmd.Context(), h)
		if err != nil {
			return err
		}
		if a.json {
			return a.printJSON(listed)
		}
		rows := [][]string{{"NAME", "KINDS", "VERSION", "FROM", "SUMMARY"}}
		for _, p := range listed {
			from := "built in"
			if p.Command != nil {
				from = strings.Join(p.Command, " ")
			}
			rows = append(rows, []string{p.Name, strings.Join(p.Kinds, ", "), p.Version, from, p.Summary})
		}
		return a.printTable(rows...)
	}
	return cmd
}

// describeAll describes every installed plugin, and warns of those that do not start.
func describeAll(ctx context.Context, h *host.Host) ([]describedPlugin, error) {
	installed, err := h.Installed()
	if err != nil {
		return nil, err
	}
	listed := make([]describedPlugin, len(installed))
	var running sync.WaitGroup
	for i, p := range installed {
		running.Go(func() {
			d, err := h.Describe(ctx, p.Name)
			listed[i] = described(p.Name, d)
			if err != nil {
				listed[i].Error = err.Error()
				h.Report.Warn(err.Error())
			}
			listed[i].Command = p.Command
		})
	}
	running.Wait()
	return listed, ctx.Err()
}

func (a *app) pluginSchemaCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "schema",
		Short: "Print a JSON Schema for configs, with every installed plugin's options",
		Long: "Print a JSON Schema for configs, with every installed plugin's options. For completion in an editor,\n" +
			"start a config with this line:\n\n  # yaml-language-server: $schema=schema.json",
		Example: "  nluhost plugin schema -c config.yaml > schema.json",
		Args:    cobra.NoArgs,
	}
	configured := a.addPluginConfigFlag(cmd)
	cmd.RunE = func(cmd *cobra.Command, _ []string) error {
		h, err := configured()
		if err != nil {
			return err
		}
		listed, err := describeAll(cmd.Context(), h)
		if err != nil {
			return err
		}
		var descriptions []*pluginpb.Description
		for _, p := range listed {
			if p.Error == "" {
				// Configs use the name that a plugin is installed under, whatever it calls itself.
				p.source.Name = p.Name
				descriptions = append(descriptions, p.source)
			}
		}
		schema, err := reference.Schema(descriptions)
		if err == nil {
			_, err = a.out.Write(schema)
		}
		return err
	}
	return cmd
}

func (a *app) pluginDescribeCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:               "describe NAME | PATH | COMMAND...",
		Short:             "Show what a plugin does, and its options",
		Example:           "  nluhost plugin describe tagger-joint",
		Args:              cobra.MinimumNArgs(1),
		ValidArgsFunction: cobra.FixedCompletions(a.builtinNames(), cobra.ShellCompDirectiveNoFileComp),
	}
	configured := a.addPluginConfigFlag(cmd)
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		h, err := configured()
		if err != nil {
			return err
		}
		name, err := pluginNamedBy(h, args)
		if err != nil {
			return err
		}
		d, err := h.Describe(cmd.Context(), name)
		if err != nil {
			return err
		}
		p := described(name, d)
		if a.json {
			return a.printJSON(p)
		}
		fmt.Fprintf(a.out, "%s\n\n",
			terminal.Lines(fmt.Sprintf("%s %s (%s)\n%s", p.Name, p.Version, strings.Join(p.Kinds, ", "), p.Summary)))
		if len(p.Options) == 0 {
			return a.printTable([]string{"It has no options."})
		}
		rows := [][]string{{"OPTION", "TYPE", "DEFAULT", "MEANING"}}
		for _, o := range d.Options {
			rows = append(rows, []string{o.Name, o.Type, reference.Default(o), reference.Meaning(o)})
		}
		return a.printTable(rows...)
	}
	return cmd
}

func (a *app) pluginRunCommand() *cobra.Command {
	return &cobra.Command{
		Use:       "run NAME",
		Short:     "Serve a built-in plugin (the host runs this for you)",
		Example:   `  nluhost train --plugin "old-joint=/opt/v1/nluhost plugin run tagger-joint" -c old.yaml -o old.nlu`,
		Args:      cobra.ExactArgs(1),
		ValidArgs: a.builtinNames(),
		RunE: func(_ *cobra.Command, args []string) error {
			for _, p := range a.plugins {
				if p.Name == args[0] {
					sdk.Serve(p)
				}
			}
			return fmt.Errorf("there is no built-in plugin %q; %s", args[0], suggest.Hint(args[0], a.builtinNames()))
		},
	}
}

func (a *app) builtinNames() []string {
	var names []string
	for _, p := range a.plugins {
		names = append(names, p.Name)
	}
	return names
}

// describedPlugin is a description as --json prints it.
type describedPlugin struct {
	Name    string            `json:"name"`
	Version string            `json:"version"`
	Summary string            `json:"summary"`
	Kinds   []string          `json:"kinds"`
	Options []describedOption `json:"options"`
	Command []string          `json:"command,omitempty"`
	Error   string            `json:"error,omitempty"`

	source *pluginpb.Description
}

type describedOption struct {
	Name    string          `json:"name"`
	Type    string          `json:"type"`
	Help    string          `json:"help"`
	Default json.RawMessage `json:"default,omitempty"`
	Min     *float64        `json:"min,omitempty"`
	Max     *float64        `json:"max,omitempty"`
	Choices []string        `json:"choices,omitempty"`
	Path    bool            `json:"path,omitempty"`
}

func described(name string, d *pluginpb.Description) describedPlugin {
	p := describedPlugin{
		Name: name, Version: d.GetVersion(), Summary: d.GetSummary(), Kinds: d.GetKinds(),
		Options: []describedOption{}, source: d,
	}
	for _, o := range d.GetOptions() {
		option := describedOption{
			Name: o.Name, Type: o.Type, Help: o.Help, Min: o.Min, Max: o.Max, Choices: o.Choices, Path: o.Path,
		}
		if value := []byte(o.DefaultJson); json.Valid(value) && o.DefaultJson != "null" {
			option.Default = value
		}
		p.Options = append(p.Options, option)
	}
	return p
}
