// Package conformance checks that a plugin keeps the contract. It calls the plugin over the wire,
// as the host does, so one suite serves `plugin check` and sdk/plugintest, in any language.
package conformance

import (
	"cmp"
	"context"
	"errors"
	"net"
	"slices"
	"strings"
	"time"

	"google.golang.org/grpc"
	"google.golang.org/grpc/credentials/insecure"
	"google.golang.org/grpc/test/bufconn"

	"github.com/nluhost/nluhost/framework/internal/config"
	"github.com/nluhost/nluhost/framework/internal/supervisor"
	"github.com/nluhost/nluhost/framework/internal/wire"
	"github.com/nluhost/nluhost/framework/nlu"
	"github.com/nluhost/nluhost/framework/pluginpb"
	"github.com/nluhost/nluhost/framework/sdk"
)

// defaultPatience is how long a plugin may take to stop, with room for a busy machine.
const defaultPatience = 5 * time.Second

// Suite says which plugin to check, and on what.
type Suite struct {
	// Command starts the plugin. With no Args, Plugin runs in this process instead.
	Command supervisor.Command
	Plugin  sdk.Plugin
	// Settings are options of the form KEY=VALUE.
	Settings []string
	// Data replaces the sample.
	Data *nlu.Dataset
	// Options are the supervisor's.
	Options supervisor.Options

	patience time.Duration
}

// The outcomes of a check.
const (
	Passed  = "passed"
	Failed  = "failed"
	Skipped = "skipped"
)

// Result is the outcome of one check.
type Result struct {
	// Kind is the kind of plugin that the check is for, or "plugin" for every kind.
	Kind   string `json:"kind"`
	Check  string `json:"check"`
	Status string `json:"status"`
	// Detail says what went wrong, or why the check was skipped.
	Detail string `json:"detail,omitempty"`
	Fix    string `json:"fix,omitempty"`
}

type check struct {
	name string
	run  func() error
	fix  string
	// vital means that the checks after it cannot run unless it passes.
	vital bool
}

// skipped is the error of a check that does not apply.
type skipped string

func (s skipped) Error() string { return string(s) }

// Run reports each check as it ends. Its error is for a plugin that does not start, or wrong settings.
func (s Suite) Run(ctx context.Context, report func(Result)) error {
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	s.patience = cmp.Or(s.patience, defaultPatience)
	if s.Data == nil {
		s.Data = sample()
	}
	if len(s.Data.Examples) == 0 {
		return errors.New("the data has no examples to check the plugin on")
	}
	r := &run{Suite: s, ctx: ctx, report: report}
	defer r.first.stop()
	defer r.second.stop()
	p, err := r.process(&r.first)
	if err != nil {
		return err
	}
	r.description = p.Description
	r.options, err = config.Options(r.description, "--set", s.Settings...)
	if err != nil {
		return err
	}
	if r.checks("plugin", r.pluginChecks()) {
		for _, kind := range r.description.Kinds {
			r.checks(kind, (&stage{run: r, kind: kind}).checks())
			r.first.stop()
			r.second.stop()
		}
	}
	return ctx.Err()
}

// run is one pass of the suite.
type run struct {
	Suite
	ctx         context.Context
	report      func(Result)
	description *pluginpb.Description
	options     string
	// As with the host, one process learns and another answers.
	first, second instance
}

// checks runs checks in order, and reports whether it came to the end.
func (r *run) checks(kind string, checks []check) bool {
	for _, c := range checks {
		err := c.run()
		if r.ctx.Err() != nil {
			return false
		}
		result := Result{Kind: kind, Check: c.name, Status: Passed}
		if why, ok := errors.AsType[skipped](err); ok {
			result.Status, result.Detail = Skipped, string(why)
		} else if err != nil {
			result.Status, result.Detail, result.Fix = Failed, err.Error(), c.fix
		}
		r.report(result)
		if c.vital && err != nil {
			return false
		}
	}
	return true
}

// instance holds a process, which is replaced if a check leaves it dead.
type instance struct {
	process *supervisor.Process
	loaded  bool
}

func (s *instance) stop() {
	if s.process != nil {
		s.process.Close()
	}
	*s = instance{}
}

func (r *run) process(s *instance) (*supervisor.Process, error) {
	if s.process != nil && s.process.Alive() {
		return s.process, nil
	}
	s.stop()
	var err error
	if len(r.Command.Args) > 0 {
		s.process, err = supervisor.Start(r.ctx, r.Command, r.Options)
	} else {
		s.process, err = InProcess(r.ctx, r.Plugin, r.Options)
	}
	if err == nil {
		context.AfterFunc(r.ctx, s.process.Close)
	}
	return s.process, err
}

// InProcess serves a plugin inside this process, over the real encoding, until the context ends.
func InProcess(ctx context.Context, plugin sdk.Plugin, options supervisor.Options) (*supervisor.Process, error) {
	server, err := wire.NewServer(plugin)
	if err != nil {
		return nil, err
	}
	listener := bufconn.Listen(1 << 20)
	go func() { _ = server.Serve(listener) }() // it fails only by being stopped
	context.AfterFunc(ctx, server.Stop)
	conn, err := grpc.NewClient("passthrough:///plugin",
		grpc.WithContextDialer(func(ctx context.Context, _ string) (net.Conn, error) { return listener.DialContext(ctx) }),
		grpc.WithTransportCredentials(insecure.NewCredentials()),
		grpc.WithNoProxy(),
		grpc.WithDefaultCallOptions(grpc.MaxCallRecvMsgSize(wire.MaxTransfer)))
	if err != nil {
		return nil, err
	}
	return supervisor.Attach(ctx, plugin.Name, conn, options)
}

// fatal keeps the error of a plugin that crashed, froze or panicked, and drops a plain refusal.
func fatal(err error) error {
	if err != nil && (errors.Is(err, supervisor.ErrLost) || strings.Contains(err.Error(), ": panic: ")) {
		return err
	}
	return nil
}

// repeated returns a name that is in the list twice.
func repeated[T any](list []T, name func(T) string) (string, bool) {
	for i, item := range list {
		if slices.ContainsFunc(list[:i], func(earlier T) bool { return name(earlier) == name(item) }) {
			return name(item), true
		}
	}
	return "", false
}
