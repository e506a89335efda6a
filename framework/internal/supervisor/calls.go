package supervisor

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"time"

	"google.golang.org/grpc"
	"google.golang.org/grpc/health/grpc_health_v1"
	"google.golang.org/protobuf/proto"

	"github.com/nluhost/nluhost/framework/nlu"
	"github.com/nluhost/nluhost/framework/pluginpb"
	"github.com/nluhost/nluhost/framework/sdk"
)

// mostStreams bounds what a plugin may ask for.
const mostStreams = 512

// Validate returns the plugin's objections to a JSON object of options.
func (p *Process) Validate(ctx context.Context, options string) ([]*pluginpb.Problem, error) {
	reply, err := unary(ctx, p, p.client.Validate, &pluginpb.Options{Json: options})
	return reply.GetProblems(), err
}

// Learn fits a featurizer or trains a tagger, as kind says.
func (p *Process) Learn(ctx context.Context, kind string, job *pluginpb.Job, options string, report sdk.Reporter) (*pluginpb.State, error) {
	open := p.client.Train
	if kind == pluginpb.Featurizer {
		open = p.client.Fit
	}
	reply, err := p.runJob(ctx, open, job, options, report)
	if err != nil {
		return nil, err
	}
	state := &pluginpb.State{}
	if err := proto.Unmarshal(reply, state); err != nil {
		return nil, p.badReply(err)
	}
	if kind == pluginpb.Featurizer && !state.Idle && len(state.Names) == 0 {
		return nil, p.badReply(errors.New("it named no dimensions; name each, or say that the stage is idle"))
	}
	return state, nil
}

// Discover returns the patterns that the plugin finds in the job's batch.
func (p *Process) Discover(ctx context.Context, job *pluginpb.Job, options string, report sdk.Reporter) (*nlu.Discovery, error) {
	reply, err := p.runJob(ctx, p.client.Discover, job, options, report)
	if err != nil {
		return nil, err
	}
	found, utterances := &nlu.Discovery{}, len(job.GetBatch().GetTexts())
	if err := json.Unmarshal(reply, found); err != nil {
		return nil, p.badReply(err)
	}
	if err := checkDiscovery(found, utterances); err != nil {
		return nil, p.badReply(err)
	}
	return found, nil
}

// Load gives the plugin a state. It must return before Featurize or Tag is called.
func (p *Process) Load(ctx context.Context, state []byte) error {
	reply, err := p.longCall(ctx, p.client.Load, state, nil)
	if err != nil {
		return err
	}
	loaded := &pluginpb.Loaded{}
	if err := proto.Unmarshal(reply, loaded); err != nil {
		return p.badReply(err)
	}
	p.streams = make(chan grpc.ClientStream, min(max(loaded.Streams, 1), mostStreams))
	for range cap(p.streams) {
		p.streams <- nil
	}
	return nil
}

// Featurize returns a row of the given width for every token of the batch.
func (p *Process) Featurize(batch *pluginpb.Batch, width int) ([]float32, error) {
	reply := &pluginpb.Vectors{}
	if err := exchange(p, p.client.Featurize, batch, reply); err != nil {
		return nil, err
	}
	if err := checkRows(reply.Rows, len(batch.TokenOffsets)/2, width); err != nil {
		return nil, p.badReply(err)
	}
	return reply.Rows, nil
}

// Tag returns an answer for every utterance of the batch.
func (p *Process) Tag(batch *pluginpb.Batch) ([]sdk.Answer, error) {
	reply := &pluginpb.Answers{}
	if err := exchange(p, p.client.Tag, batch, reply); err != nil {
		return nil, err
	}
	answers, err := unpackAnswers(reply, batch.Texts)
	if err != nil {
		return nil, p.badReply(err)
	}
	return answers, nil
}

// Ping kills the plugin if it does not answer a health check in time.
func (p *Process) Ping(ctx context.Context) {
	// Any answer, an error too, shows that it is not frozen.
	_, _ = unary(ctx, p, grpc_health_v1.NewHealthClient(p.conn).Check, &grpc_health_v1.HealthCheckRequest{Service: "plugin"})
}

func unary[Request, Reply any](
	ctx context.Context, p *Process, call func(context.Context, Request, ...grpc.CallOption) (Reply, error), request Request,
) (Reply, error) {
	bounded, done := p.bound(ctx)
	defer done()
	defer time.AfterFunc(p.timeout, p.freeze).Stop()
	reply, err := call(bounded, request)
	if err != nil {
		err = p.explain(ctx, err)
	}
	return reply, err
}

// exchange sends one batch on a long-lived stream. It takes no context: a stream cannot give up
// one reply without losing its place, so callers that must not wait leave it running.
func exchange[Stream grpc.ClientStream](
	p *Process, open func(context.Context, ...grpc.CallOption) (Stream, error),
	batch *pluginpb.Batch, reply interface{ GetError() string },
) (err error) {
	stream := <-p.streams
	defer func() { p.streams <- stream }()
	defer time.AfterFunc(p.timeout, p.freeze).Stop()
	if stream == nil {
		stream, err = open(p.life)
	}
	if err == nil {
		// A send that fails with EOF leaves the reason to the receive.
		if err = stream.SendMsg(batch); err == nil || errors.Is(err, io.EOF) {
			err = stream.RecvMsg(reply)
		}
	}
	if err != nil {
		stream = nil
		if errors.Is(err, io.EOF) {
			return p.badReply(errors.New("it closed the stream instead of answering a batch"))
		}
		return p.explain(context.Background(), err)
	}
	p.answered.Store(true)
	if message := reply.GetError(); message != "" {
		return p.refusal(message)
	}
	return nil
}

type openLong func(context.Context, ...grpc.CallOption) (grpc.BidiStreamingClient[pluginpb.Chunk, pluginpb.Event], error)

func (p *Process) runJob(ctx context.Context, open openLong, job *pluginpb.Job, options string, report sdk.Reporter) ([]byte, error) {
	// Joined messages merge, so stages that run side by side can share one job.
	request, err := proto.Marshal(job)
	if err == nil {
		request, err = proto.MarshalOptions{}.MarshalAppend(request, &pluginpb.Job{Options: &pluginpb.Options{Json: options}})
	}
	if err != nil {
		return nil, fmt.Errorf("plugin %s: cannot send the data: %w", p.name, err)
	}
	return p.longCall(ctx, open, request, report)
}

func (p *Process) longCall(ctx context.Context, open openLong, request []byte, report sdk.Reporter) ([]byte, error) {
	bounded, done := p.bound(ctx)
	defer done()
	go p.watch(bounded)
	stream, err := open(bounded)
	if err == nil {
		err = pluginpb.SendChunks(request, func(chunk []byte) error {
			return stream.Send(&pluginpb.Chunk{Data: chunk, Total: uint64(len(request))})
		})
	}
	if err != nil && !errors.Is(err, io.EOF) {
		return nil, p.explain(ctx, err)
	}
	_ = stream.CloseSend() // gRPC documents that this never fails
	reply, err := pluginpb.JoinChunks(func() ([]byte, uint64, error) {
		event, err := stream.Recv()
		if event.GetWarning() != "" {
			report.Warn(p.name + ": " + event.Warning)
		}
		if event.GetTotal() > 0 {
			report.Progress(event.Task, int(min(event.Done, event.Total)), int(event.Total))
		}
		return event.GetChunk(), 0, err
	})
	if err != nil {
		return nil, p.explain(ctx, err)
	}
	return reply, nil
}

// watch checks the plugin's health until the context ends.
func (p *Process) watch(ctx context.Context) {
	ticker := time.NewTicker(min(time.Second, p.timeout))
	defer ticker.Stop()
	for {
		select {
		case <-ctx.Done():
			return
		case <-ticker.C:
			p.Ping(ctx)
		}
	}
}
