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

	"github.com/nluhost/nluhost/framework/internal/assets"
	"github.com/nluhost/nluhost/framework/internal/wire"
	"github.com/nluhost/nluhost/framework/nlu"
	"github.com/nluhost/nluhost/framework/pluginpb"
	"github.com/nluhost/nluhost/framework/sdk"
)

// Validate returns the plugin's objections to a JSON object of options.
func (p *Process) Validate(ctx context.Context, options string) ([]*pluginpb.Problem, error) {
	reply, err := unary(ctx, p, p.client.Validate, &pluginpb.Options{Json: options})
	return reply.GetProblems(), err
}

// Job is a long call's data. Stages that run side by side share Packed, which is never changed.
type Job struct {
	Packed   *pluginpb.Job
	Features []Features
	Options  string
	Report   sdk.Reporter
}

// Features is a featurizer's output for a whole job, or as much of it as the shape has.
type Features struct {
	// Stage is the featurizer's name.
	Stage string
	wire.Shape
	Index         []uint32
	Rows, Vectors assets.Blob
}

// Learn fits a featurizer or trains a tagger, as kind says.
func (p *Process) Learn(ctx context.Context, kind string, job Job) (*pluginpb.State, error) {
	open := p.client.Train
	if kind == wire.Featurizer {
		open = p.client.Fit
	}
	reply, err := p.runJob(ctx, open, job)
	if err != nil {
		return nil, err
	}
	state := &pluginpb.State{}
	err = proto.Unmarshal(reply, state)
	switch {
	case err != nil || state.Idle:
	case p.Description.Revision == 0 && (len(state.Assets) > 0 || state.VectorWidth > 0):
		err = errors.New("assets and utterance vectors need revision 1, which its description does not claim")
	case kind == wire.Featurizer:
		err = wire.ShapeOf(state).Check()
	}
	if err != nil {
		return nil, p.badReply(err)
	}
	return state, nil
}

// Discover returns the patterns that the plugin finds in the job's batch.
func (p *Process) Discover(ctx context.Context, job Job) (*nlu.Discovery, error) {
	reply, err := p.runJob(ctx, p.client.Discover, job)
	if err != nil {
		return nil, err
	}
	found := &nlu.Discovery{}
	if err := json.Unmarshal(reply, found); err != nil {
		return nil, p.badReply(err)
	}
	if err := checkDiscovery(found, len(job.Packed.GetBatch().GetTexts())); err != nil {
		return nil, p.badReply(err)
	}
	return found, nil
}

// ping kills the plugin if it does not answer a health check in time.
func (p *Process) ping(ctx context.Context) {
	// Any answer, an error too, shows that it is not frozen.
	_, _ = unary(ctx, p, grpc_health_v1.NewHealthClient(p.conn).Check,
		&grpc_health_v1.HealthCheckRequest{Service: "plugin"})
}

func unary[Request, Reply any](
	ctx context.Context, p *Process,
	call func(context.Context, Request, ...grpc.CallOption) (Reply, error), request Request,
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

type openLong func(
	context.Context, ...grpc.CallOption,
) (grpc.BidiStreamingClient[pluginpb.Chunk, pluginpb.Event], error)

func (p *Process) runJob(ctx context.Context, open openLong, job Job) ([]byte, error) {
	own := &pluginpb.Job{Options: &pluginpb.Options{Json: job.Options}, Batch: &pluginpb.Batch{}}
	for _, features := range job.Features {
		packed, err := p.packFeatures(features)
		if err != nil {
			return nil, fmt.Errorf("plugin %s: cannot send the features of %q: %w", p.name, features.Stage, err)
		}
		own.Batch.Features = append(own.Batch.Features, packed)
	}
	// Messages that are joined merge.
	request, err := proto.Marshal(job.Packed)
	if err == nil {
		request, err = proto.MarshalOptions{}.MarshalAppend(request, own)
	}
	if err != nil {
		return nil, fmt.Errorf("plugin %s: cannot send the data: %w", p.name, err)
	}
	return p.longCall(ctx, open, request, job.Report)
}

func (p *Process) packFeatures(f Features) (*pluginpb.Features, error) {
	packed := f.Select(&pluginpb.Features{Index: f.Index})
	packed.Names = f.Names
	if p.Description.Revision > 0 {
		var rowsErr, vectorsErr error
		packed.RowsBlob, rowsErr = p.packBlob(f.Rows)
		packed.VectorsBlob, vectorsErr = p.packBlob(f.Vectors)
		return packed, errors.Join(rowsErr, vectorsErr)
	}
	// Before revision 1 every dimension had a name, and rows travelled in the job.
	for i := len(f.Names); i < f.Width; i++ {
		packed.Names = append(packed.Names, fmt.Sprint(f.Stage, ".", i))
	}
	rows, err := inline(f.Rows)
	packed.Rows = wire.BytesFloats(rows)
	return packed, err
}

func (p *Process) longCall(ctx context.Context, open openLong, request []byte, report sdk.Reporter) ([]byte, error) {
	bounded, done := p.bound(ctx)
	defer done()
	go p.watch(bounded)
	stream, err := open(bounded)
	if err == nil {
		err = wire.SendChunks(request, func(chunk []byte) error {
			return stream.Send(&pluginpb.Chunk{Data: chunk, Total: uint64(len(request))})
		})
	}
	if err != nil && !errors.Is(err, io.EOF) {
		return nil, p.explain(ctx, err)
	}
	_ = stream.CloseSend() // gRPC documents that this never fails
	reply, err := wire.JoinChunks(func() ([]byte, uint64, error) {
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
			p.ping(ctx)
		}
	}
}
