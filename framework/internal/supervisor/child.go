package supervisor

import (
	"bytes"
	"context"
	"fmt"
	"io"
	"net"
	"os/exec"
	"runtime"
	"strconv"
	"time"
)

const (
	longestHandshake = 4096
	// outputGrace bounds the wait for a plugin's output, which its own children may hold open after it has gone.
	outputGrace = 200 * time.Millisecond
)

// child runs a plugin's process for go-plugin. Its stock runner hands the plugin the host's
// standard input, and leaves the plugin's own children running.
type child struct {
	cmd    *exec.Cmd
	stdout *io.PipeReader
	// exited closes once the process has ended and its output is read; then exit says how.
	exited chan struct{}
	exit   error
}

func newChild(ctx context.Context, c Command, env []string, log io.Writer) *child {
	cmd := exec.CommandContext(ctx, c.Args[0], c.Args[1:]...)
	cmd.Env = append(c.environment(), env...)
	cmd.Stderr = log
	cmd.SysProcAttr = ownGroup()
	cmd.Cancel = func() error { return killGroup(cmd.Process) }
	cmd.WaitDelay = outputGrace
	return &child{cmd: cmd, exited: make(chan struct{})}
}

func (c *child) Start(context.Context) error {
	// Nothing is ever written to this pipe: it closes when the host ends, however that happens.
	if _, err := c.cmd.StdinPipe(); err != nil {
		return err
	}
	var stdout *io.PipeWriter
	c.stdout, stdout = io.Pipe()
	c.cmd.Stdout = &handshake{first: stdout, rest: c.cmd.Stderr}
	started := make(chan error)
	go func() {
		// Linux sends the parent-death signal when the thread that started the process ends.
		runtime.LockOSThread()
		defer runtime.UnlockOSThread()
		err := c.cmd.Start()
		started <- err
		if err == nil {
			c.exit = c.cmd.Wait()
			_ = killGroup(c.cmd.Process)
		}
		_ = stdout.Close()
		close(c.exited)
	}()
	return <-started
}

// handshake passes the first line of output to go-plugin, and the rest to the log.
type handshake struct {
	first *io.PipeWriter
	rest  io.Writer
	seen  int
}

func (h *handshake) Write(p []byte) (int, error) {
	n := len(p)
	if h.first != nil {
		line, rest, ended := bytes.Cut(p, []byte("\n"))
		_, _ = h.first.Write(line[:min(len(line), longestHandshake)])
		h.seen += len(line)
		if ended || h.seen > longestHandshake {
			_, h.first = h.first.Close(), nil
		}
		p = rest
	}
	_, _ = h.rest.Write(p)
	return n, nil
}

func (c *child) Wait(context.Context) error {
	<-c.exited
	return c.exit
}

func (c *child) Kill(context.Context) error {
	select {
	case <-c.exited:
		return nil
	default:
		return killGroup(c.cmd.Process)
	}
}

func (c *child) ID() string {
	if c.cmd.Process == nil {
		return ""
	}
	return strconv.Itoa(c.cmd.Process.Pid)
}

func (c *child) Name() string                    { return c.cmd.Path }
func (c *child) Stdout() io.ReadCloser           { return c.stdout }
func (c *child) Diagnose(context.Context) string { return "" }

// Stderr gives go-plugin nothing, since the log has it all and some lines panic its parser.
func (c *child) Stderr() io.ReadCloser { return io.NopCloser(bytes.NewReader(nil)) }

// PluginToHost refuses an address that would send users' text off this machine.
func (c *child) PluginToHost(network, address string) (string, string, error) {
	if network == "tcp" {
		host, _, _ := net.SplitHostPort(address)
		if !net.ParseIP(host).IsLoopback() {
			return "", "", fmt.Errorf("it listens on %s; a plugin must use a Unix socket or 127.0.0.1", address)
		}
	}
	return network, address, nil
}

func (c *child) HostToPlugin(network, address string) (string, string, error) {
	return network, address, nil
}
