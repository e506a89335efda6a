package wire

import (
	"errors"
	"os"
)

// Dialer is never made on Windows, where a process cannot inherit a socket; batches go over gRPC.
type Dialer struct{}

// NewDialer returns nothing.
func NewDialer() (*Dialer, *os.File, error) { return nil, nil, nil }

// Dial fails.
func (*Dialer) Dial(byte) (*Direct, error) { return nil, errors.ErrUnsupported }

// Close does nothing.
func (*Dialer) Close() {}

// Accept reports that there is no socket.
func Accept(int, func(byte, Stream)) bool { return false }
