// Package supervisor starts plugins as processes, calls them, distrusts their replies, and starts
// them again when they die or freeze.
package supervisor

import (
	"cmp"
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	"github.com/hashicorp/go-hclog"
	"github.com/hashicorp/go-plugin"
	"github.com/hashicorp/go-plugin/runner"
	"google.golang.org/grpc"
	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/status"

	"github.com/nluhost/nluhost/framework/internal/assets"
	"github.com/nluhost/nluhost/framework/internal/terminal"
	"github.com/nluhost/nluhost/framework/internal/wire"
	"github.com/nluhost/nluhost/framework/pluginpb"
)

// DefaultTimeout is how long a plugin may stay silent before it counts as frozen.
const DefaultTimeout = 30 * time.Second

// startTimeout allows for an interpreter that imports large libraries.
const startTimeout = time.Minute

// Options are the settings that all of a host's plugins share.
type Options struct {
	// Timeout replaces DefaultTimeout.
	Timeout time.Duration
	// Log, if set, gets everything that plugins print, with controls blanked, since it may quote users' text.
	Log io.Writer
	// Threads is how many cores a plugin may keep busy; 0 leaves that to it.
	Threads int
}

// ErrLost marks the errors of a plugin that crashed or froze, as opposed to one that refused.
var ErrLost = errors.New("the plugin is gone")

// Process is one running plugin.
type Process struct {
	// Description is the plugin's account of itself.
	Description *pluginpb.Description

	name    string
	timeout time.Duration
	threads int
	// files are those that the process was started with.
	files  []*assets.File
	conn   *grpc.ClientConn
	client pluginpb.PluginClient
	log    *tail
	// life ends when the process does, and ending it kills the process. Its cause says why.
	life context.Context
	end  context.CancelCauseFunc
	// release waits for the process to be gone and frees what it held.
	release func()
	// streams holds a place for each stream that the loaded plugin allows.
	streams     chan *pooledStream
	batchTokens int
	// dialer opens the streams, in place of gRPC, once the plugin has said that it takes direct ones.
	dialer *wire.Dialer
	direct bool
	// answered is set once it has answered a batch, which shows that restarting it is worthwhile.
	answered atomic.Bool
}

var errClosed = errors.New("was stopped")

func newProcess(name string, options Options) *Process {
	p := &Process{
		name: name, timeout: cmp.Or(options.Timeout, DefaultTimeout), threads: options.Threads, log: &tail{},
	}
	if options.Log != nil {
		p.log.echo = &terminal.Writer{To: options.Log}
	}
	p.release = func() {}
	p.life, p.end = context.WithCancelCause(context.Background())
	return p
}

// Start runs a plugin and asks it to describe itself. The context covers the start alone.
func Start(ctx context.Context, command Command, options Options) (*Process, error) {
	if err := command.verify(); err != nil {
		return nil, fmt.Errorf("plugin %s: %w", command.Name, err)
	}
	p := newProcess(command.Name, options)
	p.files = command.Files
	defer context.AfterFunc(ctx, func() { p.end(errClosed) })()
	conn, err := p.launch(command)
	if err != nil {
		p.Close()
		if ctx.Err() != nil {
			return nil, ctx.Err()
		}
		return nil, p.withOutput(fmt.Errorf("plugin %s did not start: %w", p.name, err))
	}
	return p.describe(ctx, conn)
}

// Attach treats a connection to a plugin in this process as it would a started one, and owns it.
func Attach(ctx context.Context, name string, conn *grpc.ClientConn, options Options) (*Process, error) {
	p := newProcess(name, options)
	p.release = func() { _ = conn.Close() }
	return p.describe(ctx, conn)
}

func (p *Process) launch(command Command) (*grpc.ClientConn, error) {
	dialer, socket, err := wire.NewDialer()
	if err != nil {
		return nil, err
	}
	if dialer != nil {
		p.dialer = dialer
		defer socket.Close()
		context.AfterFunc(p.life, dialer.Close)
	}
	var c *child
	var socketDir string
	secret := callSecret(rand.Text())
	client := plugin.NewClient(&plugin.ClientConfig{
		HandshakeConfig:  wire.Handshake,
		Plugins:          plugin.PluginSet{},
		AllowedProtocols: []plugin.Protocol{plugin.ProtocolGRPC},
		SkipHostEnv:      true,
		StartTimeout:     startTimeout,
		Logger:           hclog.New(&hclog.LoggerOptions{Level: hclog.Off}),
		SyncStdout:       p.log,
		SyncStderr:       p.log,
		UnixSocketConfig: &plugin.UnixSocketConfig{TempDir: socketRoot()},
		GRPCDialOptions: []grpc.DialOption{
			grpc.WithIdleTimeout(0),
			grpc.WithStaticStreamWindowSize(wire.Window),
			grpc.WithStaticConnWindowSize(wire.Window),
			grpc.WithDisableRetry(),
			grpc.WithPerRPCCredentials(secret),
		},
		RunnerFunc: func(_ hclog.Logger, spec *exec.Cmd, dir string) (runner.Runner, error) {
			env := append(spec.Env, wire.SecretVariable+"="+string(secret))
			if p.threads > 0 {
				env = append(env, fmt.Sprint("GOMAXPROCS=", p.threads))
			}
			c, socketDir = newChild(p.life, command, env, p.log), dir
			inherit(c.cmd, command.Files, socket)
			return c, nil
		},
	})
	p.release = sync.OnceFunc(client.Kill)
	// The connection outlives its socket, so none is left behind even if both ends are killed.
	defer func() { _ = os.RemoveAll(socketDir) }()
	protocol, err := client.Client()
	if err != nil {
		return nil, explainStart(err)
	}
	go func() {
		<-c.exited
		p.end(fmt.Errorf("crashed (%s)", c.cmd.ProcessState))
	}()
	return protocol.(*plugin.GRPCClient).Conn, nil
}

// callSecret shows a plugin that a call comes from the host that started it.
type callSecret string

func (s callSecret) GetRequestMetadata(context.Context, ...string) (map[string]string, error) {
	return map[string]string{wire.SecretKey: string(s)}, nil
}

func (callSecret) RequireTransportSecurity() bool { return false }

// explainStart puts go-plugin's messages in the user's terms.
func explainStart(err error) error {
	first, _, _ := strings.Cut(err.Error(), "\n")
	if line, ok := strings.CutPrefix(first, "Unrecognized remote plugin message:"); ok {
		line = strings.TrimSpace(line)
		if line == "" {
			return errors.New("it ended before its handshake")
		}
		return fmt.Errorf("its first line of output must be the handshake, but was %.200q; print to standard error instead",
			line)
	}
	var theirs int
	if _, rest, ok := strings.Cut(first, "ncompatible API version with plugin. Plugin version:"); ok {
		if _, scanErr := fmt.Sscanf(rest, "%d", &theirs); scanErr == nil {
			return fmt.Errorf("it speaks protocol version %d and this nluhost speaks version %d; update the older of the two",
				theirs, wire.Version)
		}
	}
	return err
}

func (p *Process) describe(ctx context.Context, conn *grpc.ClientConn) (*Process, error) {
	p.conn, p.client = conn, pluginpb.NewPluginClient(conn)
	var err error
	p.Description, err = unary(ctx, p, p.client.Describe, &pluginpb.Empty{})
	if err != nil {
		p.Close()
		return nil, err
	}
	return p, nil
}

// Close ends the process and waits for it. Plugins hold no files, so there is nothing to flush.
func (p *Process) Close() {
	p.end(errClosed)
	p.release()
}

// Alive reports whether the process is still running and has not been found frozen.
func (p *Process) Alive() bool { return p.life.Err() == nil }

// freeze kills a plugin that has stayed silent.
func (p *Process) freeze() {
	p.end(fmt.Errorf("froze: no answer in %s (--plugin-timeout allows longer)", p.timeout))
}

// bound returns a context that also ends with the process.
func (p *Process) bound(ctx context.Context) (context.Context, func()) {
	ctx, cancel := context.WithCancel(ctx)
	stop := context.AfterFunc(p.life, cancel)
	return ctx, func() { stop(); cancel() }
}

// explain turns a failed call into an error that names the plugin and what became of it.
func (p *Process) explain(ctx context.Context, err error) error {
	if ctx.Err() != nil {
		return ctx.Err()
	}
	if code := status.Code(err); code == codes.Unavailable || code == codes.Canceled {
		// The connection breaks a moment before the exit is known.
		select {
		case <-p.life.Done():
		case <-time.After(time.Second):
			p.end(fmt.Errorf("dropped its connection (%s)", status.Convert(err).Message()))
		}
	}
	if !p.Alive() {
		p.release()
		return lostError{p.withOutput(fmt.Errorf("plugin %s %w", p.name, context.Cause(p.life)))}
	}
	return p.refusal(status.Convert(err).Message())
}

// refusal is an error that the plugin itself reported.
func (p *Process) refusal(message string) error {
	if strings.HasPrefix(message, "panic: ") {
		message += " (--verbose shows where)"
	}
	return fmt.Errorf("plugin %s: %s", p.name, message)
}

// badReply is an error in what the plugin answered.
func (p *Process) badReply(err error) error {
	return fmt.Errorf("plugin %s gave a bad reply: %w", p.name, err)
}

type lostError struct{ error }

func (e lostError) Unwrap() error      { return e.error }
func (lostError) Is(target error) bool { return target == ErrLost }

// outputError is a failure together with what the plugin last printed.
type outputError struct {
	cause  error
	output string
}

func (p *Process) withOutput(cause error) error { return &outputError{cause, p.log.lastWords()} }

func (e *outputError) Error() string { return e.cause.Error() + e.output }
func (e *outputError) Unwrap() error { return e.cause }

// WithoutOutput words an error for someone other than the operator. What a plugin printed may quote
// other people's text.
func WithoutOutput(err error) string {
	if failure, ok := errors.AsType[*outputError](err); ok {
		return failure.cause.Error()
	}
	return err.Error()
}
