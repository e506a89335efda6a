package cli

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"runtime"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/nluhost/nluhost/framework/host"
	"github.com/nluhost/nluhost/framework/internal/config"
	"github.com/nluhost/nluhost/framework/internal/scaffold"
	"github.com/nluhost/nluhost/framework/internal/suggest"
	"github.com/nluhost/nluhost/framework/internal/wire"
)

var pluginLanguages = []string{scaffold.Go, scaffold.Python}

func (a *app) pluginNewCommand() *cobra.Command {
	var plugin scaffold.Plugin
	cmd := &cobra.Command{
		Use:   "new --kind KIND NAME",
		Short: "Write a working plugin in Go or Python, to start your own from",
		Long: "Write a working plugin, its tests, a config, sample data and a copy of the SDK into the folder NAME.\n" +
			"If NAME is a path, its last part names the plugin.",
		Example: "  nluhost plugin new --kind tagger votes\n  nluhost plugin new --kind featurizer --language python shapes",
		Args:    cobra.ExactArgs(1),
	}
	cmd.Flags().StringVar(&plugin.Kind, "kind", "", "the `kind` of plugin: "+strings.Join(config.Kinds, ", "))
	cmd.Flags().StringVar(&plugin.Language, "language", scaffold.Go,
		"the `language` to write it in: "+strings.Join(pluginLanguages, ", "))
	cmd.Flags().StringVar(&plugin.Checkout, "sdk", "",
		"copy the SDK from the clone of nluhost in this `folder`, not from this program")
	_ = cmd.MarkFlagRequired("kind")
	_ = cmd.MarkFlagDirname("sdk")
	for flag, values := range map[string][]string{"kind": config.Kinds, "language": pluginLanguages} {
		_ = cmd.RegisterFlagCompletionFunc(flag, cobra.FixedCompletions(values, cobra.ShellCompDirectiveNoFileComp))
	}
	cmd.RunE = func(_ *cobra.Command, args []string) error {
		dir := filepath.Clean(args[0])
		plugin.Name = strings.TrimPrefix(filepath.Base(dir), host.ExecutablePrefix)
		plugin.Executable, plugin.Language = host.ExecutablePrefix+plugin.Name, strings.ToLower(plugin.Language)
		if err := a.checkNewPlugin(plugin); err != nil {
			return err
		}
		if err := plugin.Write(dir); err != nil {
			return err
		}
		written := map[string]string{"name": plugin.Name, "kind": plugin.Kind, "language": plugin.Language, "dir": dir}
		code := "main.py"
		if plugin.Language == scaffold.Go {
			code, written["executable"] = "main.go", plugin.Executable
		}
		if a.json {
			return a.printJSON(written)
		}
		_, err := fmt.Fprintf(a.out, "Wrote the %s %s to %s. Its code is in %s. To try it:\n\n  cd %s\n  %s\n",
			plugin.Kind, plugin.Name, dir, code, shellWord(dir), strings.Join(firstSteps(plugin), "\n  "))
		return err
	}
	return cmd
}

// firstSteps gives the commands that try a new plugin, from within its folder.
func firstSteps(p scaffold.Plugin) []string {
	nluhost := ownCommand()
	steps := []string{"go test && go build", nluhost + " plugin check ./" + p.Executable}
	if p.Language == scaffold.Python {
		steps = []string{"python3 -m venv .venv", ". .venv/bin/activate"}
		if runtime.GOOS == "windows" {
			steps = []string{"python -m venv .venv", `.venv\Scripts\activate`}
		}
		steps = append(steps, "pip install -r requirements.txt", "pytest", nluhost+" plugin check python main.py")
	}
	if p.Kind == wire.Discovery {
		return append(steps, nluhost+" discover -c config.yaml --data "+scaffold.SampleData)
	}
	return append(steps, nluhost+" train -c config.yaml --data "+scaffold.SampleData+" -o model.nlu",
		nluhost+` parse -c config.yaml -m model.nlu "book a flight to Denver"`)
}

// ownCommand is how a shell in any folder starts this program, which may have just come out of an archive.
func ownCommand() string {
	program, err := os.Executable()
	onPath, _ := exec.LookPath("nluhost")
	own, _ := os.Stat(program)
	if other, _ := os.Stat(onPath); err != nil || filepath.IsAbs(onPath) && os.SameFile(own, other) {
		return "nluhost"
	}
	return shellWord(program)
}

func (a *app) checkNewPlugin(m scaffold.Plugin) error {
	switch {
	case !slices.Contains(config.Kinds, m.Kind):
		return usageError(fmt.Sprintf("there is no kind %q; %s", m.Kind, suggest.Hint(m.Kind, config.Kinds)))
	case !slices.Contains(pluginLanguages, m.Language):
		return usageError(fmt.Sprintf("there is no starter in %q; %s", m.Language, suggest.Hint(m.Language, pluginLanguages)))
	case !regexp.MustCompile(`^[A-Za-z][A-Za-z0-9_-]*$`).MatchString(m.Name):
		return usageError(fmt.Sprintf("%q cannot name a plugin: start with a letter, then use letters, digits, - and _",
			m.Name))
	case slices.Contains([]string{"true", "false", "null"}, strings.ToLower(m.Name)):
		return usageError(fmt.Sprintf("%q cannot name a plugin, since YAML does not read it as text", m.Name))
	case slices.Contains(a.builtinNames(), m.Name):
		return usageError(fmt.Sprintf("%s is a built-in plugin; choose another name", m.Name))
	}
	return nil
}

// shellWord quotes a path for a command that the user will paste.
func shellWord(path string) string {
	path = filepath.ToSlash(path)
	if regexp.MustCompile(`^[\w./:-]+$`).MatchString(path) {
		return path
	}
	return "'" + strings.ReplaceAll(path, "'", `'\''`) + "'"
}
