package cli

import (
	"fmt"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/nluhost/nluhost/framework/host"
	"github.com/nluhost/nluhost/framework/internal/config"
	"github.com/nluhost/nluhost/framework/internal/scaffold"
	"github.com/nluhost/nluhost/framework/internal/suggest"
	"github.com/nluhost/nluhost/framework/internal/wire"
)

func (a *app) pluginNewCommand() *cobra.Command {
	var module scaffold.Module
	cmd := &cobra.Command{
		Use:   "new --kind KIND NAME",
		Short: "Write a working plugin in Go, to start your own from",
		Long: "Write a Go module with a working plugin, its tests and a config into the folder NAME.\n" +
			"If NAME is a path, its last part names the plugin.",
		Example: "  nluhost plugin new --kind tagger votes --sdk ~/src/nluhost",
		Args:    cobra.ExactArgs(1),
	}
	cmd.Flags().StringVar(&module.Kind, "kind", "", "the `kind` of plugin: "+strings.Join(config.Kinds, ", "))
	cmd.Flags().StringVar(&module.Checkout, "sdk", "",
		"the `folder` of a clone of nluhost to build against "+
			"(default: the one that you are in, or that this program came from)")
	_ = cmd.MarkFlagRequired("kind")
	_ = cmd.MarkFlagDirname("sdk")
	_ = cmd.RegisterFlagCompletionFunc("kind", cobra.FixedCompletions(config.Kinds, cobra.ShellCompDirectiveNoFileComp))
	cmd.RunE = func(_ *cobra.Command, args []string) error {
		dir := filepath.Clean(args[0])
		module.Name = strings.TrimPrefix(filepath.Base(dir), host.ExecutablePrefix)
		module.Executable = host.ExecutablePrefix + module.Name
		if module.Checkout == "" {
			module.Checkout = scaffold.FindCheckout()
		}
		if err := a.checkNewPlugin(module); err != nil {
			return err
		}
		if err := module.Write(dir); err != nil {
			return err
		}
		if a.json {
			return a.printJSON(map[string]string{
				"name": module.Name, "kind": module.Kind, "dir": dir, "executable": module.Executable,
			})
		}
		data := shellWord(filepath.Join(absolute(module.Checkout), "examples", "travel"))
		use := "nluhost train -c config.yaml --data " + data + " -o model.nlu\n" +
			`  nluhost parse -c config.yaml -m model.nlu "book a flight to Denver"`
		if module.Kind == wire.Discovery {
			use = "nluhost discover -c config.yaml --data " + data
		}
		_, err := fmt.Fprintf(a.out, "Wrote the %s %s to %s. Its code is in main.go. To try it:\n\n"+
			"  cd %s\n  go test && go build\n  nluhost plugin check ./%s\n  %s\n",
			module.Kind, module.Name, dir, shellWord(dir), module.Executable, use)
		return err
	}
	return cmd
}

func (a *app) checkNewPlugin(m scaffold.Module) error {
	switch {
	case !slices.Contains(config.Kinds, m.Kind):
		return usageError(fmt.Sprintf("there is no kind %q; %s", m.Kind, suggest.Hint(m.Kind, config.Kinds)))
	case !regexp.MustCompile(`^[A-Za-z][A-Za-z0-9_-]*$`).MatchString(m.Name):
		return usageError(fmt.Sprintf("%q cannot name a plugin: start with a letter, then use letters, digits, - and _",
			m.Name))
	case slices.Contains([]string{"true", "false", "null"}, strings.ToLower(m.Name)):
		return usageError(fmt.Sprintf("%q cannot name a plugin, since YAML does not read it as text", m.Name))
	case slices.Contains(a.builtinNames(), m.Name):
		return usageError(fmt.Sprintf("%s is a built-in plugin; choose another name", m.Name))
	case m.Checkout == "":
		return usageError("a plugin builds against a clone of nluhost; name its folder with --sdk")
	}
	return nil
}

func absolute(path string) string {
	if whole, err := filepath.Abs(path); err == nil {
		return whole
	}
	return path
}

// shellWord quotes a path for a command that the user will paste.
func shellWord(path string) string {
	path = filepath.ToSlash(path)
	if regexp.MustCompile(`^[\w./:-]+$`).MatchString(path) {
		return path
	}
	return "'" + strings.ReplaceAll(path, "'", `'\''`) + "'"
}
