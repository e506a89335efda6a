package sdk

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"runtime"
	"runtime/debug"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	"google.golang.org/grpc"
	"google.golang.org/protobuf/proto"

	"github.com/nluhost/nluhost/framework/internal/wire"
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
	d := &pluginpb.Description{
		Name: p.Name, Version: p.Version, Summary: p.Summary, Accepts: p.Accepts,
		Revision: wire.Revision, Ignores: uint32(p.Ignores), Gives: uint32(p.Gives), Unsupervised: p.Unsupervised,
	}
	if _, ok := instance.(Featurizer); ok {
		d.Kinds = append(d.Kinds, wire.Featurizer)
	}
	if _, ok := instance.(Tagger); ok {
		d.Kinds = append(d.Kinds, wire.Tagger)
	}
	if _, ok := instance.(Discovery); ok {
		d.Kinds = append(d.Kinds, wire.Discovery)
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
		return &pluginpb.State{
			Data: fitted.State, Assets: fitted.Assets, Names: fitted.Names, Width: uint32(fitted.Width),
			VectorWidth: uint32(fitted.VectorWidth), PerWord: fitted.PerWord,
		}, err
	})
}

func (s *service) Train(stream longStream) error {
	return learn(s, stream, func(t Tagger, data *Training) (*pluginpb.State, error) {
		trained, err := t.Train(stream.Context(), data)
		return &pluginpb.State{
			Data: trained.State, Assets: trained.Assets, Refines: trained.Refines, Intents: trained.Intents,
		}, err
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

// Load serves a host of the first release.
func (s *service) Load(stream longStream) error {
	return s.longCall(stream, func(state []byte, _ Reporter) ([]byte, error) {
		return s.open(&pluginpb.Opening{State: &pluginpb.Blob{Data: state}})
	})
}

func (s *service) Open(stream longStream) error {
	return s.longCall(stream, func(request []byte, _ Reporter) ([]byte, error) {
		opening := &pluginpb.Opening{}
		if err := proto.Unmarshal(request, opening); err != nil {
			return nil, err
		}
		return s.open(opening)
	})
}

func (s *service) open(opening *pluginpb.Opening) ([]byte, error) {
	instance := s.plugin.New()
	loader, ok := instance.(interface{ Load([]byte) error })
	if !ok {
		return nil, errors.New("it has no state to load")
	}
	state, given, err := unpackOpening(opening)
	if err != nil {
		return nil, err
	}
	giveRuntime(instance, given)
	if err := loader.Load(state); err != nil {
		return nil, err
	}
	s.loaded.Store(&instance)
	// Loading leaves garbage, which an idle server would keep. The first answer comes first.
	time.AfterFunc(time.Second, debug.FreeOSMemory)
	// The host fills the cores with long work, and needs streams beyond those for short requests.
	loaded := &pluginpb.Loaded{Streams: uint32(2*given.Threads + 2)}
	loaded.Direct = opening.Socket != 0 && wire.Accept(int(opening.Socket), s.serveDirect)
	if sizer, ok := instance.(BatchSizer); ok {
		loaded.BatchTokens = uint32(max(sizer.BatchTokens(), 0))
	}
	return proto.Marshal(loaded)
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
func runJob[Kind any](
	s *service, stream longStream, call func(Kind, *pluginpb.Job, Reporter) ([]byte, error),
) error {
	return s.longCall(stream, func(request []byte, report Reporter) ([]byte, error) {
		defer runtime.KeepAlive(make([]byte, jobBallast))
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
		giveRuntime(instance, Runtime{Threads: runtime.GOMAXPROCS(0)})
		return call(kind, job, report)
	})
}

func (s *service) longCall(stream longStream, call func(request []byte, report Reporter) ([]byte, error)) error {
	request, err := wire.JoinChunks(func() ([]byte, uint64, error) {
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
	return wire.SendChunks(reply, func(chunk []byte) error { return send(&pluginpb.Event{Chunk: chunk}) })
}

// validText keeps a message that quotes bad bytes from being refused by protobuf.
func validText(s string) string { return strings.ToValidUTF8(s, "\uFFFD") }
