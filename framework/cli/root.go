// Package cli is the nluhost command line. Each command has a file, and leaves the work to host.
package cli

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/signal"
	"path/filepath"
	"runtime"
	"strings"
	"sync/atomic"
	"syscall"
	"time"

	"github.com/spf13/cobra"

	"github.com/nluhost/nluhost/framework/host"
	"github.com/nluhost/nluhost/framework/internal/config"
	"github.com/nluhost/nluhost/framework/internal/files"
	"github.com/nluhost/nluhost/framework/internal/suggest"
	"github.com/nluhost/nluhost/framework/internal/supervisor"
	"github.com/nluhost/nluhost/framework/internal/terminal"
	"github.com/nluhost/nluhost/framework/internal/version"
	"github.com/nluhost/nluhost/framework/sdk"
)

// Exit statuses.
const (
	exitFailure     = 1
	exitUsage       = 2
	exitInterrupted = 130
)

// interruptGrace is how long a command may take to stop after a signal.
const interruptGrace = 5 * time.Second

// app is what every command shares.
type app struct {
	*console
	host    host.Host
	plugins []sdk.Plugin
	// json is the --json flag.
	json bool
	// running is set once the command line has been accepted; errors before that are wrong calls.
	running bool
	// drains is set for the server, which takes its own time to stop.
	drains atomic.Bool
}

// usageError is a wrong call that only a command itself can notice.
type usageError string

func (e usageError) Error() string { return string(e) }

// errReported ends a command with a failure that it has already explained.
var errReported = errors.New("reported")

// Main runs the command line in os.Args with the given built-in plugins, and returns the exit status.
func Main(plugins ...sdk.Plugin) int {
	host.Init(plugins...)
	files.Guard()
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	defer stop()
	// A second Ctrl-C ends the program at once.
	context.AfterFunc(ctx, stop)

	a := &app{console: newConsole(), plugins: plugins}
	// Opening or reading a pipe cannot be cancelled, and must not outlast a signal.
	defer context.AfterFunc(ctx, func() {
		if !a.drains.Load() {
			time.AfterFunc(interruptGrace, func() { os.Exit(exitInterrupted) })
		}
	})()
	cmd, err := a.rootCommand().ExecuteContextC(ctx)
	a.endProgress()
	_, wrongCall := errors.AsType[usageError](err)
	switch {
	case err == nil:
		return 0
	case errors.Is(err, errReported):
		return exitFailure
	case ctx.Err() != nil:
		fmt.Fprintln(os.Stderr, "nluhost: interrupted")
		return exitInterrupted
	case wrongCall || isWrongOutput(err) || !a.running:
		fmt.Fprintf(os.Stderr, "nluhost: %s\nSee `%s --help`.\n", terminal.Lines(err.Error()), cmd.CommandPath())
		return exitUsage
	}
	fmt.Fprintln(os.Stderr, "nluhost:", terminal.Lines(err.Error()))
	return exitFailure
}

func (a *app) rootCommand() *cobra.Command {
	var commands []string
	var verbose bool
	root := group("nluhost", "Turn what people say into intents and slots",
		a.demoCommand(),
		a.trainCommand(),
		a.parseCommand(),
		a.embedCommand(),
		a.evalCommand(),
		a.inspectCommand(),
		a.compareCommand(),
		a.testCommand(),
		a.discoverCommand(),
		a.labelCommand(),
		a.reviewCommand(),
		a.dataCommand(),
		a.serveCommand(),
		a.pluginCommand(),
	)
	root.Example = `  nluhost demo
  nluhost train --data my-bot/ -o bot.nlu
  nluhost parse -m bot.nlu "cheapest flight from Tacoma to Orlando"`
	root.Version = version.String()
	root.SilenceErrors, root.SilenceUsage = true, true
	root.PersistentPreRunE = func(cmd *cobra.Command, _ []string) error {
		if err := errors.Join(cmd.ValidateRequiredFlags(), cmd.ValidateFlagGroups(), a.usePlugins(commands)); err != nil {
			return err
		}
		if a.host.Timeout < 0 {
			return errors.New("--plugin-timeout must be a positive duration, such as 30s")
		}
		if a.host.Threads < 0 {
			return errors.New("--threads must be a positive number")
		}
		runtime.GOMAXPROCS(a.host.Threads)
		a.host.Report, a.host.Note = a.report, a.note
		if verbose {
			a.host.Log = os.Stderr
		}
		a.running = true
		a.drains.Store(cmd.Name() == "serve")
		return nil
	}
	flags := root.PersistentFlags()
	flags.BoolVar(&a.json, "json", false, "print results as JSON")
	flags.BoolVarP(&a.quiet, "quiet", "q", false, "print no progress and no notes, only warnings and results")
	flags.BoolVar(&verbose, "verbose", false, "show what plugins print")
	flags.StringArrayVar(&commands, "plugin", nil, "start a plugin with a command, as `NAME=COMMAND`")
	flags.StringArrayVar(&a.host.PluginDirs, "plugin-dir", filepath.SplitList(os.Getenv("NLUHOST_PLUGIN_DIR")),
		"a `folder` of executables named nluhost-plugin-NAME (or set NLUHOST_PLUGIN_DIR)")
	flags.IntVar(&a.host.Threads, "threads", 0,
		"keep at most `N` cores busy in each process (default all); models do not depend on it")
	flags.DurationVar(&a.host.Timeout, "plugin-timeout", time.Duration(0),
		fmt.Sprintf("how long a plugin may stay silent before it counts as frozen (default %s)", supervisor.DefaultTimeout))
	return root
}

func (a *app) usePlugins(entries []string) error {
	a.host.Plugins = map[string]host.Plugin{}
	for _, entry := range entries {
		name, line, ok := strings.Cut(entry, "=")
		if !ok || name == "" {
			return fmt.Errorf("--plugin %s: write NAME=COMMAND", entry)
		}
		words, err := config.SplitCommand(line)
		if err != nil {
			return fmt.Errorf("--plugin %s: %w", name, err)
		}
		a.host.Plugins[name] = host.Plugin{Command: words}
	}
	return nil
}

// group makes a command that only holds others.
func group(name, summary string, commands ...*cobra.Command) *cobra.Command {
	cmd := &cobra.Command{
		Use:   name,
		Short: summary,
		Args: func(cmd *cobra.Command, args []string) error {
			if len(args) == 0 {
				return nil
			}
			var names []string
			for _, sub := range cmd.Commands() {
				if !sub.Hidden {
					names = append(names, sub.Name())
				}
			}
			return fmt.Errorf("unknown command %q; %s", args[0], suggest.Hint(args[0], names))
		},
		RunE: func(cmd *cobra.Command, _ []string) error { return cmd.Help() },
	}
	cmd.AddCommand(commands...)
	return cmd
}
