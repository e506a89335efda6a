// Command revision0 is a featurizer and a tagger that know only the contract of the first release. It uses
// no SDK, so every later call fails. Its answers spell out the features that it was given.
package main

import (
	"context"
	"fmt"
	"io"
	"log"
	"net"
	"os"
	"slices"

	"google.golang.org/grpc"
	"google.golang.org/protobuf/proto"

	pb "github.com/nluhost/nluhost/framework/pluginpb"
)

func main() {
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		log.Fatal(err)
	}
	server := grpc.NewServer()
	pb.RegisterPluginServer(server, &plugin{})
	fmt.Printf("1|1|tcp|%s|grpc\n", listener.Addr())
	go func() { log.Fatal(server.Serve(listener)) }()
	_, _ = io.Copy(io.Discard, os.Stdin)
}

type plugin struct {
	pb.UnimplementedPluginServer
	state []byte
}

type longStream = grpc.BidiStreamingServer[pb.Chunk, pb.Event]

func (*plugin) Describe(context.Context, *pb.Empty) (*pb.Description, error) {
	return &pb.Description{Name: "old", Version: "1", Kinds: []string{"featurizer", "tagger"}}, nil
}

func (*plugin) Validate(context.Context, *pb.Options) (*pb.Problems, error) {
	return &pb.Problems{}, nil
}

func (*plugin) Fit(stream longStream) error {
	request(stream)
	return reply(stream, &pb.State{Names: []string{"seven"}})
}

func (*plugin) Train(stream longStream) error {
	job := &pb.Job{}
	if err := proto.Unmarshal(request(stream), job); err != nil {
		return err
	}
	return reply(stream, &pb.State{Data: []byte("trained on" + spell(job.Batch))})
}

func (p *plugin) Load(stream longStream) error {
	p.state = request(stream)
	return reply(stream, &pb.Loaded{})
}

func (*plugin) Featurize(stream grpc.BidiStreamingServer[pb.Batch, pb.Vectors]) error {
	return answer(stream, func(batch *pb.Batch) *pb.Vectors {
		return &pb.Vectors{Rows: slices.Repeat([]float32{7}, len(batch.TokenOffsets)/2)}
	})
}

func (p *plugin) Tag(stream grpc.BidiStreamingServer[pb.Batch, pb.Answers]) error {
	return answer(stream, func(batch *pb.Batch) *pb.Answers {
		n := len(batch.Texts)
		return &pb.Answers{Rankings: &pb.Rankings{
			Table: []string{string(p.state) + ", saw" + spell(batch)}, Names: make([]uint32, n),
			Counts: slices.Repeat([]uint32{1}, n), Confidences: slices.Repeat([]float32{1}, n),
		}}
	})
}

// spell gives each block's names, the row of the batch's last token, and any vectors.
func spell(batch *pb.Batch) (text string) {
	for _, f := range batch.Features {
		row := f.Rows[f.Index[len(f.Index)-1]*f.Width:][:f.Width]
		text += fmt.Sprint(" ", f.Names, row, f.Vectors)
	}
	return text
}

func request(stream longStream) (joined []byte) {
	for {
		chunk, err := stream.Recv()
		if err != nil {
			return joined
		}
		joined = append(joined, chunk.Data...)
	}
}

func reply(stream longStream, message proto.Message) error {
	data, err := proto.Marshal(message)
	if err != nil {
		return err
	}
	return stream.Send(&pb.Event{Chunk: data})
}

func answer[Reply any](stream grpc.BidiStreamingServer[pb.Batch, Reply], to func(*pb.Batch) *Reply) error {
	for {
		batch, err := stream.Recv()
		if err == nil {
			err = stream.Send(to(batch))
		}
		if err != nil {
			return err
		}
	}
}
