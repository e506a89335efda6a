// Package pluginpb is the wire between the host and its plugins: the code generated from
// plugin.proto, and the packing that both ends share. Plugin authors import sdk instead.
package pluginpb

//go:generate protoc --go_out=. --go_opt=paths=source_relative --go-grpc_out=. --go-grpc_opt=paths=source_relative plugin.proto

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"slices"
)

// The go-plugin handshake.
const (
	// Version is the protocol's version. It rises only when old plugins would stop working.
	Version     = 1
	CookieKey   = "NLUHOST_PLUGIN"
	CookieValue = "intents-and-slots"
	// Service is the name under which go-plugin dispenses the connection.
	Service = "nluhost"
)

// The kinds of plugin.
const (
	Featurizer = "featurizer"
	Tagger     = "tagger"
	Discovery  = "discovery"
)

// Sizes in bytes.
const (
	// MaxTransfer bounds the request and the reply of a long call, and any one message.
	MaxTransfer = 1 << 30
	// Window is a fixed flow-control window. Left to itself, gRPC pings after most messages.
	Window    = 4 << 20
	chunkSize = 1 << 20
)

// ErrTooLarge is the error for a transfer over MaxTransfer.
var ErrTooLarge = fmt.Errorf("more than the limit of %d MiB for one transfer", MaxTransfer>>20)

// SendChunks passes data to send in pieces that fit any gRPC peer's default limit.
func SendChunks(data []byte, send func([]byte) error) error {
	if len(data) > MaxTransfer {
		return ErrTooLarge
	}
	for chunk := range slices.Chunk(data, chunkSize) {
		if err := send(chunk); err != nil {
			return err
		}
	}
	return nil
}

// JoinChunks calls receive until it returns io.EOF, and joins what it gave.
func JoinChunks(receive func() ([]byte, error)) ([]byte, error) {
	var chunks [][]byte
	for size := 0; ; {
		chunk, err := receive()
		if errors.Is(err, io.EOF) {
			return bytes.Join(chunks, nil), nil
		}
		if err != nil {
			return nil, err
		}
		if size += len(chunk); size > MaxTransfer {
			return nil, ErrTooLarge
		}
		if len(chunk) > 0 {
			chunks = append(chunks, chunk)
		}
	}
}
