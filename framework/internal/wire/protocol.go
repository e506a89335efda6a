// Package wire packs and unpacks the messages of pluginpb, for the host and for the SDK.
package wire

import (
	"errors"
	"fmt"
	"io"
	"slices"

	"github.com/hashicorp/go-plugin"
	"google.golang.org/grpc"
)

// The go-plugin handshake.
const (
	// Version is the protocol's version. It rises only when old plugins would stop working.
	Version = 1
	// Revision counts the additions to this version. A plugin says which it knows.
	Revision    = 1
	CookieKey   = "NLUHOST_PLUGIN"
	CookieValue = "intents-and-slots"
	// SecretVariable holds a secret of the host's making, which each of its calls repeats in the metadata
	// SecretKey. On Windows a plugin listens on a loopback port, which any user of the machine can reach.
	SecretVariable = "NLUHOST_PLUGIN_SECRET"
	SecretKey      = "nluhost-secret"
	// Service is the name under which go-plugin dispenses the connection.
	Service = "nluhost"
)

// Handshake is what both ends give go-plugin.
var Handshake = plugin.HandshakeConfig{
	ProtocolVersion: Version, MagicCookieKey: CookieKey, MagicCookieValue: CookieValue,
}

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
	Window    = 1 << 20
	chunkSize = 250 << 10
)

// ErrTooLarge is the error for a transfer over MaxTransfer.
var ErrTooLarge = fmt.Errorf("more than the limit of %d MiB for one transfer", MaxTransfer>>20)

// NewServer returns a gRPC server for an sdk.Plugin. The SDK sets it, so that the conformance suite can
// run a plugin in its own process without the SDK exporting the means.
var NewServer func(plugin any) (*grpc.Server, error)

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

// JoinChunks calls receive until it returns io.EOF, and joins the chunks that it gave. With each it
// may give the size of the whole, if that is known.
func JoinChunks(receive func() (chunk []byte, total uint64, err error)) ([]byte, error) {
	var joined []byte
	for {
		chunk, total, err := receive()
		if errors.Is(err, io.EOF) {
			return joined, nil
		}
		if err != nil {
			return nil, err
		}
		if total > MaxTransfer || len(joined)+len(chunk) > MaxTransfer {
			return nil, ErrTooLarge
		}
		if len(joined)+len(chunk) > cap(joined) {
			joined = append(make([]byte, 0, max(int(total), 2*len(joined)+len(chunk))), joined...)
		}
		joined = append(joined, chunk...)
	}
}
