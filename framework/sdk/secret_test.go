package sdk

import (
	"net"
	"testing"

	"google.golang.org/grpc"
	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/credentials/insecure"
	"google.golang.org/grpc/metadata"
	"google.golang.org/grpc/status"

	"github.com/nluhost/nluhost/framework/internal/wire"
	"github.com/nluhost/nluhost/framework/pluginpb"
)

func TestOnlyTheHostMayCall(t *testing.T) {
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		t.Fatal(err)
	}
	server := grpc.NewServer(requireSecret("ours")...)
	pluginpb.RegisterPluginServer(server, pluginpb.UnimplementedPluginServer{})
	go func() { _ = server.Serve(listener) }()
	defer server.Stop()
	conn, err := grpc.NewClient(listener.Addr().String(), grpc.WithTransportCredentials(insecure.NewCredentials()))
	if err != nil {
		t.Fatal(err)
	}
	defer conn.Close()
	client := pluginpb.NewPluginClient(conn)
	for secret, want := range map[string]codes.Code{
		"ours": codes.Unimplemented, "": codes.Unauthenticated, "theirs": codes.Unauthenticated,
	} {
		ctx := metadata.AppendToOutgoingContext(t.Context(), wire.SecretKey, secret)
		_, unaryErr := client.Describe(ctx, &pluginpb.Empty{})
		stream, streamErr := client.Tag(ctx)
		if streamErr == nil {
			_, streamErr = stream.Recv()
		}
		if status.Code(unaryErr) != want || status.Code(streamErr) != want {
			t.Errorf("with %q: got %v and %v", secret, unaryErr, streamErr)
		}
	}
}
