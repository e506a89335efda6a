package supervisor

import (
	"bufio"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"time"

	"github.com/hashicorp/go-plugin"

	"github.com/nluhost/nluhost/framework/internal/wire"
)

// Orphan starts a plugin, closes its standard input as the host's death would, and returns an
// error if it is still running after the given time.
func Orphan(ctx context.Context, command Command, patience time.Duration) error {
	dir, err := os.MkdirTemp(socketRoot(), "plugin-dir")
	if err != nil {
		return err
	}
	defer os.RemoveAll(dir)
	ctx, cancel := context.WithTimeout(ctx, startTimeout+patience)
	defer cancel()
	cmd := newChild(ctx, command, []string{
		wire.CookieKey + "=" + wire.CookieValue, plugin.EnvUnixSocketDir + "=" + dir,
		fmt.Sprint("PLUGIN_PROTOCOL_VERSIONS=", wire.Version),
	}, io.Discard).cmd
	stdin, inErr := cmd.StdinPipe()
	stdout, outErr := cmd.StdoutPipe()
	if err := errors.Join(inErr, outErr); err != nil {
		return err
	}
	if err := cmd.Start(); err != nil {
		return err
	}
	// The handshake shows that it has started, so the wait is for its end alone.
	_, _ = bufio.NewReader(stdout).ReadString('\n')
	_ = stdin.Close()
	defer time.AfterFunc(patience, cancel).Stop()
	_ = cmd.Wait()
	_ = killGroup(cmd.Process)
	if ctx.Err() != nil {
		return fmt.Errorf("it was still running %s after its standard input closed", patience)
	}
	return nil
}
