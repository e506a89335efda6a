//go:build unix

package wire

import (
	"io"
	"net"
	"os"
	"syscall"

	"golang.org/x/sys/unix"
)

// Dialer opens direct streams to one plugin.
type Dialer struct{ control *net.UnixConn }

// NewDialer also returns the socket for the plugin to inherit, which the caller closes.
func NewDialer() (*Dialer, *os.File, error) {
	ours, theirs, err := socketPair()
	return &Dialer{ours}, theirs, err
}

// Dial opens a stream for FeaturizeCall or TagCall.
func (d *Dialer) Dial(call byte) (*Direct, error) {
	ours, theirs, err := socketPair()
	if err != nil {
		return nil, err
	}
	defer theirs.Close()
	if _, _, err := d.control.WriteMsgUnix([]byte{call}, unix.UnixRights(int(theirs.Fd())), nil); err != nil {
		ours.Close()
		return nil, asStatus(err)
	}
	return newDirect(ours), nil
}

// Close lets the plugin accept no more streams.
func (d *Dialer) Close() { d.control.Close() }

func socketPair() (ours *net.UnixConn, theirs *os.File, err error) {
	// No other plugin may start, and so inherit these, before they are marked.
	syscall.ForkLock.RLock()
	pair, err := unix.Socketpair(unix.AF_UNIX, unix.SOCK_STREAM, 0)
	if err == nil {
		unix.CloseOnExec(pair[0])
		unix.CloseOnExec(pair[1])
	}
	syscall.ForkLock.RUnlock()
	if err != nil {
		return nil, nil, os.NewSyscallError("socketpair", err)
	}
	theirs = os.NewFile(uintptr(pair[1]), "socket")
	ours, err = adopt(pair[0])
	if err != nil {
		theirs.Close()
	}
	return ours, theirs, err
}

// adopt makes a connection of a Unix socket's descriptor, and closes that.
func adopt(descriptor int) (*net.UnixConn, error) {
	file := os.NewFile(uintptr(descriptor), "socket")
	defer file.Close()
	conn, err := net.FileConn(file)
	if err != nil {
		return nil, err
	}
	return conn.(*net.UnixConn), nil
}

// Accept serves, each in a goroutine, the streams that the host opens on an inherited socket. It reports
// whether the descriptor is one: a command that wraps the plugin may have closed it.
func Accept(descriptor int, serve func(call byte, stream Stream)) bool {
	address, _ := unix.Getpeername(descriptor)
	if _, isSocket := address.(*unix.SockaddrUnix); !isSocket {
		return false
	}
	control, err := adopt(descriptor)
	if err != nil {
		return false
	}
	go func() {
		defer control.Close()
		for {
			call, stream, err := accept(control)
			if err != nil {
				return
			}
			go func() {
				defer stream.Close()
				serve(call, stream)
			}()
		}
	}()
	return true
}

func accept(control *net.UnixConn) (byte, *Direct, error) {
	const descriptorBytes = 4
	call, rights := make([]byte, 1), make([]byte, unix.CmsgSpace(descriptorBytes))
	_, size, _, _, err := control.ReadMsgUnix(call, rights)
	if err != nil {
		return 0, nil, err
	}
	messages, err := unix.ParseSocketControlMessage(rights[:size])
	if err != nil || len(messages) != 1 {
		return 0, nil, io.ErrUnexpectedEOF
	}
	descriptors, err := unix.ParseUnixRights(&messages[0])
	if err != nil {
		return 0, nil, err
	}
	conn, err := adopt(descriptors[0])
	return call[0], newDirect(conn), err
}
