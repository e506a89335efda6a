// Package host trains, loads and runs nluhost models from a Go program.
//
// Models run in plugin processes. For the built-in plugins, either call Init at the top of main,
// so that the program can serve as them, or name an nluhost executable in Host.Executable.
package host

import (
	"context"
	"io"
	"maps"
	"os"
	"time"

	"github.com/nluhost/nluhost/framework/internal/assets"
	"github.com/nluhost/nluhost/framework/internal/supervisor"
	"github.com/nluhost/nluhost/framework/internal/wire"
	"github.com/nluhost/nluhost/framework/sdk"
)

// builtins are the plugins that this executable can serve.
var builtins []sdk.Plugin

// Init makes plugins part of this program. Call it first in main, or in TestMain: the host starts a
// built-in by running the program again, and in that process Init serves the plugin and never returns.
func Init(plugins ...sdk.Plugin) {
	builtins = plugins
	args := os.Args[1:]
	if len(args) != 3 || args[0] != "plugin" || args[1] != "run" || os.Getenv(wire.CookieKey) == "" {
		return
	}
	for _, p := range plugins {
		if p.Name == args[2] {
			sdk.Serve(p)
		}
	}
}

// Plugin says how to start a plugin that is not built in.
type Plugin struct {
	Command []string
	// SHA256, if set, is the hash that the program, or the script that it interprets, must have.
	SHA256 string
	// Env names the variables that it inherits, beyond a few harmless ones.
	Env []string
}

// Host finds and starts plugins. The zero value is ready to use, and its methods may be called from
// many goroutines.
type Host struct {
	// Executable is an nluhost binary that serves the built-in plugins, for programs that skip Init.
	Executable string
	// PluginDirs are searched, in order, for executables named nluhost-plugin-NAME.
	PluginDirs []string
	// Plugins gives commands by plugin name. They win over a config's, and over built-ins.
	Plugins map[string]Plugin
	// Timeout is how long a plugin may stay silent before it counts as frozen; 30 seconds if zero.
	Timeout time.Duration
	// Threads is how many cores each plugin may keep busy; all of them if zero. Models do not depend on it.
	Threads int
	// Log, if set, gets everything that plugins print, with controls blanked.
	Log io.Writer
	// Report, if set, gets progress and warnings, perhaps from several goroutines at once.
	Report sdk.Reporter
	// Note, if set, gets remarks such as which split of a corpus was taken.
	Note func(string)
}

// With returns a host that also knows the plugins section of a config.
func (h *Host) With(c *Config) *Host {
	next := *h
	next.Plugins = map[string]Plugin{}
	maps.Copy(next.Plugins, c.plugins)
	for name, given := range h.Plugins {
		// A pin in the config holds for a command given elsewhere too.
		if configured, ok := c.plugins[name]; ok && given.SHA256 == "" && given.Env == nil {
			given.SHA256, given.Env = configured.SHA256, configured.Env
		}
		next.Plugins[name] = given
	}
	return &next
}

// start runs a plugin, which can map the given files.
func (h *Host) start(ctx context.Context, plugin string, files ...*assets.File) (*supervisor.Process, error) {
	command, err := h.command(plugin)
	if err != nil {
		return nil, err
	}
	command.Files = files
	return supervisor.Start(ctx, command, h.options())
}

func (h *Host) options() supervisor.Options {
	return supervisor.Options{Timeout: h.Timeout, Log: h.Log, Threads: h.Threads}
}
