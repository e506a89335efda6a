package cli

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/nluhost/nluhost/framework/host"
	"github.com/nluhost/nluhost/framework/internal/config"
	"github.com/nluhost/nluhost/framework/internal/conformance"
	"github.com/nluhost/nluhost/framework/internal/terminal"
	"github.com/nluhost/nluhost/framework/nlu"
)

func (a *app) pluginCheckCommand() *cobra.Command {
	var options, paths []string
	cmd := &cobra.Command{
		Use:   "check NAME | PATH | COMMAND...",
		Short: "Check that a plugin keeps the contract",
		Example: `  nluhost plugin check ./nluhost-plugin-shout
  nluhost plugin check python tagger.py --set iterations=5
  nluhost plugin check "python -u tagger.py"
  nluhost plugin check tagger-rules --data my-bot/`,
		Args: cobra.MinimumNArgs(1),
	}
	configured := a.addPluginConfigFlag(cmd)
	cmd.Flags().StringArrayVar(&options, "set", nil, "set one of the plugin's options, as `OPTION=VALUE`")
	addDataFlag(cmd, &paths, "data to use in place of the built-in sample")
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		h, err := configured()
		if err != nil {
			return err
		}
		name, err := pluginNamedBy(h, args)
		if err != nil {
			return err
		}
		var data *nlu.Dataset
		if len(paths) > 0 {
			data, err = h.TrainingData(cmd.Context(), paths...)
			if err != nil {
				return err
			}
		}
		var results []host.CheckResult
		counts := map[string]int{}
		err = h.Check(cmd.Context(), name, options, data, func(r host.CheckResult) {
			results = append(results, r)
			counts[r.Status]++
			if !a.json {
				a.printCheck(r)
			}
		})
		if err != nil {
			return err
		}
		failed := counts[conformance.Failed]
		if a.json {
			err = a.printJSON(map[string]any{"plugin": name, "passed": failed == 0, "checks": results})
		} else {
			_, err = fmt.Fprintf(a.out, "\n%s: %d passed, %d failed, %d skipped\n",
				terminal.Line(name), counts[conformance.Passed], failed, counts[conformance.Skipped])
		}
		if err == nil && failed > 0 {
			return errReported
		}
		return err
	}
	return cmd
}

func (a *app) printCheck(r host.CheckResult) {
	mark := map[string]string{conformance.Passed: "ok", conformance.Failed: "FAIL", conformance.Skipped: "skip"}[r.Status]
	text := fmt.Sprintf("%-4s  %s: %s", mark, r.Kind, r.Check)
	switch r.Status {
	case conformance.Skipped:
		text += " (" + r.Detail + ")"
	case conformance.Failed:
		text += strings.ReplaceAll("\n"+r.Detail+"\nfix: "+r.Fix, "\n", "\n      ")
	}
	fmt.Fprintln(a.out, terminal.Lines(text))
}

// pluginNamedBy returns the name of the plugin that arguments mean. If they are a path or a
// command, it adds that to the host's plugins.
func pluginNamedBy(h *host.Host, args []string) (string, error) {
	if len(args) == 1 {
		info, statErr := os.Stat(args[0])
		switch {
		case !strings.ContainsAny(args[0], `/\ `):
			installed, err := h.Installed()
			if statErr == nil && !slices.ContainsFunc(installed, func(p host.Installed) bool { return p.Name == args[0] }) {
				return "", usageError(fmt.Sprintf("there is no plugin %q; to run a file in this folder, write its path: ./%[1]s",
					args[0]))
			}
			return args[0], err
		case statErr != nil && strings.Contains(args[0], " "):
			var err error
			args, err = config.SplitCommand(args[0])
			if err != nil {
				return "", usageError(err.Error())
			}
		case statErr == nil && info.IsDir():
			return "", usageError(args[0] + " is a folder; build the plugin, and name its executable")
		}
	}
	name := filepath.Base(args[0])
	if i := slices.IndexFunc(args[1:], func(arg string) bool { return filepath.Ext(arg) != "" }); i >= 0 {
		name = filepath.Base(args[1+i])
	}
	name = strings.TrimPrefix(name, host.ExecutablePrefix)
	h.Plugins[name] = host.Plugin{Command: args, SHA256: h.Plugins[name].SHA256, Env: h.Plugins[name].Env}
	return name, nil
}
