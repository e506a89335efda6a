//go:build unix

package supervisor

import (
	"os"
	"syscall"
)

func killGroup(p *os.Process) error {
	if syscall.Kill(-p.Pid, syscall.SIGKILL) != nil {
		return os.ErrProcessDone
	}
	return nil
}
