package host

import (
	"context"
	"fmt"
	"maps"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"slices"
	"strings"

	"github.com/nluhost/nluhost/framework/internal/files"
	"github.com/nluhost/nluhost/framework/internal/suggest"
	"github.com/nluhost/nluhost/framework/internal/supervisor"
	"github.com/nluhost/nluhost/framework/pluginpb"
)

// ExecutablePrefix starts the file name of a plugin in a plugin directory.
const ExecutablePrefix = "nluhost-plugin-"

// Installed is a plugin that a host can start.
type Installed struct {
	Name string
	// Command is empty for a built-in.
	Command []string
}

// Installed lists the plugins that the host can start, by name.
func (h *Host) Installed() ([]Installed, error) {
	commands := map[string][]string{}
	for _, dir := range slices.Backward(h.PluginDirs) {
		// An empty entry, as from an unset variable, must not come to mean the working directory.
		if dir == "" {
			continue
		}
		dir, err := filepath.Abs(dir)
		if err != nil {
			return nil, err
		}
		entries, err := os.ReadDir(dir)
		if err != nil {
			return nil, fmt.Errorf("cannot read the plugin directory: %w", err)
		}
		for _, entry := range entries {
			name, ok := strings.CutPrefix(entry.Name(), ExecutablePrefix)
			if runtime.GOOS == "windows" {
				name = strings.TrimSuffix(name, ".exe")
			}
			if ok && !entry.IsDir() {
				commands[name] = []string{filepath.Join(dir, entry.Name())}
			}
		}
	}
	for _, p := range builtins {
		commands[p.Name] = nil
	}
	for name, p := range h.Plugins {
		if len(p.Command) > 0 {
			commands[name] = p.Command
		}
	}
	var installed []Installed
	for _, name := range slices.Sorted(maps.Keys(commands)) {
		installed = append(installed, Installed{name, commands[name]})
	}
	return installed, nil
}

// command finds a plugin among those installed. The name may come from a stranger's model file,
// so it is only ever compared, never joined to a path.
func (h *Host) command(name string) (supervisor.Command, error) {
	command := supervisor.Command{Name: name, SHA256: h.Plugins[name].SHA256, Env: h.Plugins[name].Env}
	installed, err := h.Installed()
	if err != nil {
		return command, err
	}
	i := slices.IndexFunc(installed, func(p Installed) bool { return p.Name == name })
	self := h.Executable
	switch {
	case i >= 0 && installed[i].Command != nil:
		command.Args = installed[i].Command
		protectCommand(command.Args)
		return command, nil
	case i >= 0:
		self, err = os.Executable()
	case self != "" && !strings.HasPrefix(name, "-"):
		self, err = exec.LookPath(self)
	default:
		err = missing(name, installed)
	}
	command.Args, command.Builtin = []string{self, "plugin", "run", name}, true
	return command, err
}

// protectCommand keeps outputs off a plugin's program, and off a script that it is given.
func protectCommand(words []string) {
	for _, word := range words {
		if info, err := os.Stat(word); err == nil && !info.IsDir() {
			files.Protect(word)
		}
	}
}

func missing(name string, installed []Installed) error {
	if len(builtins) == 0 {
		return fmt.Errorf("there is no plugin %q; "+
			"for a built-in one, call host.Init at the top of main or set Host.Executable", name)
	}
	var names []string
	for _, p := range installed {
		names = append(names, p.Name)
	}
	return fmt.Errorf("there is no plugin %q; %s\n  To supply it, pass --plugin NAME=COMMAND, "+
		"--plugin-dir with a folder that holds %sNAME, or -c with a config whose plugins section has it",
		name, suggest.Hint(name, names), ExecutablePrefix)
}

// Describe starts a plugin and returns its account of itself: kinds, version and options.
func (h *Host) Describe(ctx context.Context, plugin string) (*pluginpb.Description, error) {
	p, err := h.start(ctx, plugin)
	if err != nil {
		return nil, err
	}
	defer p.Close()
	return p.Description, nil
}
