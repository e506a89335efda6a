package wire

import (
	"bufio"
	"errors"
	"io"
	"net"

	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/status"
	"google.golang.org/protobuf/encoding/protodelim"
	"google.golang.org/protobuf/proto"
)

// Stream carries batches one way, and a reply to each the other. gRPC's streams are Streams.
type Stream interface {
	SendMsg(message any) error
	RecvMsg(message any) error
}

// The calls that a direct stream may stand for.
const (
	FeaturizeCall = 'F'
	TagCall       = 'T'
)

// Direct is a Stream on a socket of its own. It is read through Go's poller: blocking and spinning were both slower.
type Direct struct {
	io.Closer
	buffer *bufio.ReadWriter
}

func newDirect(conn net.Conn) *Direct {
	// Room for an utterance's rows from an encoder, so that most messages take one system call.
	const size = 32 << 10
	return &Direct{conn, bufio.NewReadWriter(bufio.NewReaderSize(conn, size), bufio.NewWriterSize(conn, size))}
}

// SendMsg implements Stream.
func (d *Direct) SendMsg(message any) error {
	if _, err := protodelim.MarshalTo(d.buffer.Writer, message.(proto.Message)); err != nil {
		return asStatus(err)
	}
	return asStatus(d.buffer.Flush())
}

// RecvMsg implements Stream.
func (d *Direct) RecvMsg(message any) error {
	options := protodelim.UnmarshalOptions{MaxSize: MaxTransfer}
	return asStatus(options.UnmarshalFrom(d.buffer.Reader, message.(proto.Message)))
}

// asStatus reports a broken connection as gRPC would.
func asStatus(err error) error {
	_, broken := errors.AsType[*net.OpError](err)
	if broken || errors.Is(err, io.EOF) || errors.Is(err, io.ErrUnexpectedEOF) {
		return status.Error(codes.Unavailable, err.Error())
	}
	return err
}
