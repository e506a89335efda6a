package sdk

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"runtime"
	"runtime/debug"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	"google.golang.org/grpc"
	"google.golang.org/protobuf/proto"

	"github.com/nluhost/nluhost/framework/pluginpb"
)

// service answers the wire's calls with a plugin's Go interfaces.
type service struct {
	pluginpb.UnimplementedPluginServer
	plugin      Plugin
	description *pluginpb.Description
	loaded      atomic.Pointer[any]
	// busy lets one long call run at a time, so the next one's answer shows that a cancelled one has stopped.
	busy sync.Mutex
}

type longStream = grpc.BidiStreamingServer[pluginpb.Chunk, pluginpb.Event]

func newService(p Plugin) (*service, error) {
	if p.New == nil {
		return nil, errors.New("its New function is nil")
	}
	instance := p.New()
	d := &pluginpb.Description{Name: p.Name, Version: p.Version, Summary: p.Summary, Accepts: p.Accepts}
	if _, ok := instance.(Featurizer); ok {
		d.Kinds = append(d.Kinds, pluginpb.Featurizer)
	}
	if _, ok := instance.(Tagger); ok {
		d.Kinds = append(d.Kinds, pluginpb.Tagger)
	}
	if _, ok := instance.(Discovery); ok {
		d.Kinds = append(d.Kinds, pluginpb.Discovery)
	}
	if d.Kinds == nil {
		return nil, fmt.Errorf("%T implements none of sdk.Featurizer, sdk.Tagger and sdk.Discovery", instance)
	}
	for _, o := range optionsOf(instance) {
		described, err := o.describe()
		if err != nil {
			return nil, err
		}
		d.Options = append(d.Options, described)
	}
	return &service{plugin: p, description: d}, nil
}

func (s *service) Describe(context.Context, *pluginpb.Empty) (*pluginpb.Description, error) {
	return s.description, nil
}

func (s *service) Validate(_ context.Context, options *pluginpb.Options) (*pluginpb.Problems, error) {
	return guard(func() (*pluginpb.Problems, error) {
		return &pluginpb.Problems{Problems: problemsOf(configure(s.plugin.New(), options.GetJson()))}, nil
	})
}

func (s *service) Fit(stream longStream) error {
	return learn(s, stream, func(f Featurizer, data *Training) (*pluginpb.State, error) {
		fitted, err := f.Fit(stream.Context(), data)
		return &pluginpb.State{Data: fitted.State, Names: fitted.Names, PerWord: fitted.PerWord}, err
	})
}

func (s *service) Train(stream longStream) error {
	return learn(s, stream, func(t Tagger, data *Training) (*pluginpb.State, error) {
		trained, err := t.Train(stream.Context(), data)
		return &pluginpb.State{Data: trained.State, Refines: trained.Refines, Intents: trained.Intents}, err
	})
}

func (s *service) Discover(stream longStream) error {
	return runJob(s, stream, func(d Discovery, job *pluginpb.Job, report Reporter) ([]byte, error) {
		corpus, err := unpackCorpus(job, report)
		if err != nil {
			return nil, err
		}
		found, err := d.Discover(stream.Context(), corpus)
		if err != nil {
			return nil, err
		}
		return json.Marshal(found)
	})
}

func (s *service) Load(stream longStream) error {
	return s.longCall(stream, func(state []byte, _ Reporter) ([]byte, error) {
		instance := s.plugin.New()
		loader, ok := instance.(interface{ Load([]byte) error })
		if !ok {
			return nil, errors.New("it has no state to load")
		}
		if err := loader.Load(state); err != nil {
			return nil, err
		}
		s.loaded.Store(&instance)
		// Receiving a state leaves garbage, which an idle server would keep. The first answer comes first.
		time.AfterFunc(time.Second, debug.FreeOSMemory)
		// The host fills the cores with long work, and needs streams beyond those for short requests.
		return proto.Marshal(&pluginpb.Loaded{Streams: uint32(2*runtime.GOMAXPROCS(0) + 2)})
	})
}

func (s *service) Featurize(stream grpc.BidiStreamingServer[pluginpb.Batch, pluginpb.Vectors]) error {
	return answerBatches(s, stream,
		func(f Featurizer, batch *Batch) (*pluginpb.Vectors, error) {
			rows, err := f.Featurize(stream.Context(), batch)
			return &pluginpb.Vectors{Rows: rows}, err
		},
		func(message string) *pluginpb.Vectors { return &pluginpb.Vectors{Error: message} })
}

func (s *service) Tag(stream grpc.BidiStreamingServer[pluginpb.Batch, pluginpb.Answers]) error {
	return answerBatches(s, stream,
		func(t Tagger, batch *Batch) (*pluginpb.Answers, error) {
			answers, err := t.Tag(stream.Context(), batch)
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
	s *service, stream grpc.BidiStreamingServer[pluginpb.Batch, Reply],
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
		packed, err := stream.Recv()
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
		if err := stream.Send(reply); err != nil {
			return err
		}
	}
}

func learn[Kind any](s *service, stream longStream, call func(Kind, *Training) (*pluginpb.State, error)) error {
	return runJob(s, stream, func(kind Kind, job *pluginpb.Job, report Reporter) ([]byte, error) {
		data, err := unpackTraining(job, report)
		if err != nil {
			return nil, err
		}
		state, err := call(kind, data)
		if errors.Is(err, ErrIdle) {
			state, err = &pluginpb.State{Idle: true}, nil
		}
		if err != nil {
			return nil, err
		}
		return proto.Marshal(state)
	})
}

// runJob gives call a new instance with the job's options set.
func runJob[Kind any](s *service, stream longStream, call func(Kind, *pluginpb.Job, Reporter) ([]byte, error)) error {
	return s.longCall(stream, func(request []byte, report Reporter) ([]byte, error) {
		job := &pluginpb.Job{}
		if err := proto.Unmarshal(request, job); err != nil {
			return nil, err
		}
		instance := s.plugin.New()
		kind, err := asKind[Kind](instance)
		if err != nil {
			return nil, err
		}
		if err := configure(instance, job.GetOptions().GetJson()); err != nil {
			return nil, err
		}
		return call(kind, job, report)
	})
}

func (s *service) longCall(stream longStream, call func(request []byte, report Reporter) ([]byte, error)) error {
	request, err := pluginpb.JoinChunks(func() ([]byte, uint64, error) {
		chunk, err := stream.Recv()
		return chunk.GetData(), chunk.GetTotal(), err
	})
	if err != nil {
		return err
	}
	s.busy.Lock()
	defer s.busy.Unlock()
	var sending sync.Mutex
	send := func(event *pluginpb.Event) error {
		sending.Lock()
		defer sending.Unlock()
		return stream.Send(event)
	}
	reply, err := guard(func() ([]byte, error) {
		return call(request, func(e Event) {
			// A failed send means that the host has gone, and the call's context says so.
			_ = send(&pluginpb.Event{
				Warning: validText(e.Warning), Task: validText(e.Task), Done: uint64(e.Done), Total: uint64(e.Total),
			})
		})
	})
	if err != nil {
		return err
	}
	return pluginpb.SendChunks(reply, func(chunk []byte) error { return send(&pluginpb.Event{Chunk: chunk}) })
}

// validText keeps a message that quotes bad bytes from being refused by protobuf.
func validText(s string) string { return strings.ToValidUTF8(s, "\uFFFD") }
