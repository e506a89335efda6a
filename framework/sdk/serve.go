package sdk

import (
	"context"
	"fmt"
	"io"
	"os"
	"os/signal"
	"path/filepath"
	"runtime/debug"
	"sync"
	"syscall"

	"github.com/hashicorp/go-hclog"
	"github.com/hashicorp/go-plugin"
	"google.golang.org/grpc"

	"github.com/nluhost/nluhost/framework/internal/wire"
	"github.com/nluhost/nluhost/framework/pluginpb"
)

// gcPercent is low because most of a plugin's heap is weights, which cost nothing to collect around but would
// double the garbage.
const gcPercent = 40

// jobBallast is allocated during a job and never touched, so it takes no memory. It lets gcPercent of itself in
// garbage gather; a small job would otherwise spend a quarter of its time in collections.
const jobBallast = 64 << 20

// Serve runs the plugin for the host that started this process, and exits when that host is done
// or gone. Call it first in main: the host reads the first line of standard output.
func Serve(p Plugin) {
	if os.Getenv(wire.CookieKey) != wire.CookieValue {
		fmt.Fprintf(os.Stderr, "%s is an nluhost plugin, which the host starts when a config names it.\n"+
			"To see what it does, run: nluhost plugin describe %s\n", p.Name, os.Args[0])
		os.Exit(2)
	}
	server, err := newServer(p, append(requireSecret(os.Getenv(wire.SecretVariable)), keepOutput())...)
	if err != nil {
		fmt.Fprintln(os.Stderr, err)
		os.Exit(1)
	}
	go exitWithHost()
	if os.Getenv("GOGC") == "" {
		debug.SetGCPercent(gcPercent)
	}
	plugin.Serve(&plugin.ServeConfig{
		HandshakeConfig: wire.Handshake,
		Plugins:         plugin.PluginSet{wire.Service: registered{}},
		GRPCServer:      func([]grpc.ServerOption) *grpc.Server { return server },
		Logger:          hclog.New(&hclog.LoggerOptions{Level: hclog.Error}),
	})
	os.Exit(0)
}

func init() {
	wire.NewServer = func(p any) (*grpc.Server, error) { return newServer(p.(Plugin)) }
}

func newServer(p Plugin, options ...grpc.ServerOption) (*grpc.Server, error) {
	s, err := newService(p)
	if err != nil {
		return nil, fmt.Errorf("plugin %s: %w", p.Name, err)
	}
	server := grpc.NewServer(append(options,
		grpc.MaxRecvMsgSize(wire.MaxTransfer),
		grpc.StaticStreamWindowSize(wire.Window),
		grpc.StaticConnWindowSize(wire.Window),
	)...)
	pluginpb.RegisterPluginServer(server, s)
	return server, nil
}

// keepOutput takes standard output and error back from go-plugin at the host's first call. It would send them
// over gRPC, where a plugin's last lines are lost when it crashes or is stopped.
func keepOutput() grpc.ServerOption {
	stdout, stderr := os.Stdout, os.Stderr
	restore := sync.OnceFunc(func() { os.Stdout, os.Stderr = stdout, stderr })
	return grpc.ChainUnaryInterceptor(
		func(ctx context.Context, in any, _ *grpc.UnaryServerInfo, next grpc.UnaryHandler) (any, error) {
			restore()
			return next(ctx, in)
		})
}

// exitWithHost watches standard input, a pipe that closes however the host ends.
func exitWithHost() {
	gone := make(chan os.Signal, 1)
	signal.Notify(gone, syscall.SIGTERM)
	go func() {
		_, _ = io.Copy(io.Discard, os.Stdin)
		gone <- syscall.SIGTERM
	}()
	<-gone
	// The host removes the socket once it has connected, but it may have died sooner.
	if dir := os.Getenv(plugin.EnvUnixSocketDir); dir != "" {
		sockets, _ := filepath.Glob(filepath.Join(dir, "plugin*"))
		for _, path := range append(sockets, dir) {
			_ = os.Remove(path)
		}
	}
	os.Exit(0)
}

// registered satisfies go-plugin, which expects to register the service itself.
type registered struct{ plugin.NetRPCUnsupportedPlugin }

func (registered) GRPCServer(*plugin.GRPCBroker, *grpc.Server) error { return nil }

func (registered) GRPCClient(context.Context, *plugin.GRPCBroker, *grpc.ClientConn) (any, error) {
	return nil, nil
}

// guard turns a panic into an error, so that one bad call leaves the plugin standing.
func guard[T any](call func() (T, error)) (result T, err error) {
	defer func() {
		if cause := recover(); cause != nil {
			fmt.Fprintf(os.Stderr, "panic: %v\n%s", cause, debug.Stack())
			err = fmt.Errorf("panic: %v", cause)
		}
	}()
	return call()
}
