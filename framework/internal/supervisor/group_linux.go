package supervisor

import "syscall"

// ownGroup keeps Ctrl-C from reaching the plugin before the host has drained. The death signal
// ends a plugin that does not watch its standard input.
func ownGroup() *syscall.SysProcAttr {
	return &syscall.SysProcAttr{Setpgid: true, Pdeathsig: syscall.SIGTERM}
}
