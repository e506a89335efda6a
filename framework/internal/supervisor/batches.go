package supervisor

import (
	"context"
	"errors"
	"io"

	"github.com/nluhost/nluhost/framework/internal/wire"
	"github.com/nluhost/nluhost/framework/pluginpb"
)

// pooledStream is room for one stream, which is opened when it is first needed.
type pooledStream struct {
	wire.Stream
	silence watchdog
}

func (s *pooledStream) drop() {
	if direct, ok := s.Stream.(*wire.Direct); ok {
		direct.Close()
	}
	s.Stream = nil
}

// Pending is a batch that has been sent. Call it once, to wait for the reply. Until then the plugin
// works while the host does something else, such as sending to the next.
//
// There is no context: a stream cannot give up one reply without losing its place, so callers that
// must not wait leave the call running.
type Pending[T any] func() (T, error)

// Rows is a featurizer's output for a batch.
type Rows struct{ Tokens, Utterances []float32 }

// Featurize asks for rows of the given shape.
func (p *Process) Featurize(batch *pluginpb.Batch, shape wire.Shape) Pending[Rows] {
	reply := &pluginpb.Vectors{}
	receive := p.send(wire.FeaturizeCall, batch, reply)
	return func() (Rows, error) {
		if err := receive(); err != nil {
			return Rows{}, err
		}
		tokens, utterances, err := wire.UnpackVectors(reply, batch, shape)
		if err != nil {
			return Rows{}, p.badReply(err)
		}
		return Rows{tokens, utterances}, nil
	}
}

// Tag asks for an answer for every utterance of the batch.
func (p *Process) Tag(batch *pluginpb.Batch) Pending[[]wire.Answer] {
	reply := &pluginpb.Answers{}
	receive := p.send(wire.TagCall, batch, reply)
	return func() ([]wire.Answer, error) {
		if err := receive(); err != nil {
			return nil, err
		}
		answers, err := wire.UnpackAnswers(reply, batch.Texts)
		if err != nil {
			return nil, p.badReply(err)
		}
		return answers, nil
	}
}

// send puts a batch on a long-lived stream, which is taken until receive has filled in the reply.
func (p *Process) send(call byte, batch *pluginpb.Batch, reply interface{ GetError() string }) (receive func() error) {
	s := <-p.streams
	s.silence.start()
	var err error
	if s.Stream == nil {
		s.Stream, err = p.openStream(call)
	}
	if err == nil {
		err = s.SendMsg(batch)
	}
	// The time between the two steps is the host's, and does not count against the plugin.
	s.silence.stop()
	// A send that fails with EOF leaves the reason to the receive.
	sent := err == nil || errors.Is(err, io.EOF)
	return func() error {
		if sent {
			s.silence.start()
			err = s.RecvMsg(reply)
			s.silence.stop()
		}
		if err != nil {
			s.drop()
			p.streams <- s
			return p.explainStream(err)
		}
		p.streams <- s
		p.answered.Store(true)
		if message := reply.GetError(); message != "" {
			return p.refusal(message)
		}
		return nil
	}
}

func (p *Process) openStream(call byte) (wire.Stream, error) {
	switch {
	case p.direct:
		stream, err := p.dialer.Dial(call)
		if err != nil {
			return nil, err
		}
		context.AfterFunc(p.life, func() { stream.Close() })
		return stream, nil
	case call == wire.FeaturizeCall:
		return p.client.Featurize(p.life)
	}
	return p.client.Tag(p.life)
}

func (p *Process) explainStream(err error) error {
	if errors.Is(err, io.EOF) {
		return p.badReply(errors.New("it closed the stream instead of answering a batch"))
	}
	return p.explain(context.Background(), err)
}
