package sdk

import (
	"context"
	"errors"
	"fmt"
	"io"
	"strings"

	"google.golang.org/grpc"

	"github.com/nluhost/nluhost/framework/internal/wire"
	"github.com/nluhost/nluhost/framework/pluginpb"
)

func (s *service) Featurize(stream grpc.BidiStreamingServer[pluginpb.Batch, pluginpb.Vectors]) error {
	return s.featurize(stream.Context(), stream)
}

func (s *service) Tag(stream grpc.BidiStreamingServer[pluginpb.Batch, pluginpb.Answers]) error {
	return s.tag(stream.Context(), stream)
}

// serveDirect has nobody to tell of an error: the host sees the stream close.
func (s *service) serveDirect(call byte, stream wire.Stream) {
	if call == wire.FeaturizeCall {
		_ = s.featurize(context.Background(), stream)
	} else {
		_ = s.tag(context.Background(), stream)
	}
}

func (s *service) featurize(ctx context.Context, stream wire.Stream) error {
	return answerBatches(s, stream,
		func(f Featurizer, batch *Batch) (*pluginpb.Vectors, error) {
			rows, err := f.Featurize(ctx, batch)
			return &pluginpb.Vectors{Rows: rows}, err
		},
		func(message string) *pluginpb.Vectors { return &pluginpb.Vectors{Error: message} })
}

func (s *service) tag(ctx context.Context, stream wire.Stream) error {
	return answerBatches(s, stream,
		func(t Tagger, batch *Batch) (*pluginpb.Answers, error) {
			answers, err := t.Tag(ctx, batch)
			if err != nil {
				return nil, err
			}
			// The host checks any other count, but on the wire no answers look like empty ones.
			if len(answers) == 0 && len(batch.Utterances) > 0 {
				return nil, fmt.Errorf("got 0 answers for %d utterances", len(batch.Utterances))
			}
			return packAnswers(answers)
		},
		func(message string) *pluginpb.Answers { return &pluginpb.Answers{Error: message} })
}

func asKind[Kind any](instance any) (Kind, error) {
	kind, ok := instance.(Kind)
	if !ok {
		return kind, fmt.Errorf("%T does not implement %s", instance, strings.TrimPrefix(fmt.Sprintf("%T", &kind), "*"))
	}
	return kind, nil
}

func answerBatches[Kind, Reply any](
	s *service, stream wire.Stream,
	answer func(Kind, *Batch) (*Reply, error), failure func(string) *Reply,
) error {
	loaded := s.loaded.Load()
	if loaded == nil {
		return errors.New("no state is loaded")
	}
	kind, err := asKind[Kind](*loaded)
	if err != nil {
		return err
	}
	for {
		packed := &pluginpb.Batch{}
		err := stream.RecvMsg(packed)
		if errors.Is(err, io.EOF) {
			return nil
		}
		if err != nil {
			return err
		}
		reply, err := guard(func() (*Reply, error) {
			batch, err := unpackBatch(packed)
			if err != nil {
				return nil, err
			}
			return answer(kind, &batch)
		})
		if err != nil {
			reply = failure(validText(err.Error()))
		}
		// A reply that cannot be encoded, as with a label that is not UTF-8, fails only its own batch.
		if err := stream.SendMsg(reply); err != nil && stream.SendMsg(failure(validText(err.Error()))) != nil {
			return err
		}
	}
}
