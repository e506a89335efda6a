package host

import (
	"context"
	"net"
	"slices"
	"testing"
	"time"

	"google.golang.org/grpc"
	"google.golang.org/grpc/credentials/insecure"
	"google.golang.org/grpc/test/bufconn"

	"github.com/nluhost/nluhost/framework/internal/supervisor"
	"github.com/nluhost/nluhost/framework/internal/wire"
	"github.com/nluhost/nluhost/framework/nlu"
	"github.com/nluhost/nluhost/framework/pluginpb"
	"github.com/nluhost/nluhost/framework/sdk"
)

// lengths is a featurizer that takes one word at a time, and announces each.
type lengths struct{ asked chan string }

func (lengths) Fit(context.Context, *sdk.Training) (sdk.Fitted, error) { return sdk.Fitted{}, nil }
func (lengths) Load([]byte) error                                      { return nil }
func (lengths) BatchTokens() int                                       { return 1 }

func (l lengths) Featurize(_ context.Context, batch *sdk.Batch) ([]float32, error) {
	l.asked <- batch.Utterances[0].Text
	return []float32{float32(len(batch.Utterances[0].Text))}, nil
}

func attach(t *testing.T, instance any) *supervisor.Process {
	t.Helper()
	server, err := wire.NewServer(sdk.Plugin{New: func() any { return instance }})
	if err != nil {
		t.Fatal(err)
	}
	listener := bufconn.Listen(wire.Window)
	go func() { _ = server.Serve(listener) }()
	t.Cleanup(server.Stop)
	conn, err := grpc.NewClient("passthrough:plugin", grpc.WithTransportCredentials(insecure.NewCredentials()),
		grpc.WithContextDialer(func(context.Context, string) (net.Conn, error) { return listener.Dial() }))
	if err != nil {
		t.Fatal(err)
	}
	p, err := supervisor.Attach(t.Context(), "plugin", conn, supervisor.Options{})
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(p.Close)
	if err := p.Load(t.Context(), supervisor.State{}); err != nil {
		t.Fatal(err)
	}
	return p
}

// By the time of the wait, the batch holds later stages' streams, which the holder of this one's may want.
func TestWaitingForFeaturesTakesNoFurtherStream(t *testing.T) {
	words := []string{"a", "bb", "ccc"}
	plugin, batch := lengths{make(chan string, len(words))}, &pluginpb.Batch{}
	for _, word := range words {
		wire.AddText(batch, word, nlu.Words.Split(word))
	}
	p := attach(t, plugin)
	pending := newFeaturizer(wire.Shape{Width: 1}, 0, func() (*supervisor.Process, error) { return p, nil }).ask(batch)
	for _, word := range words {
		select {
		case <-plugin.asked:
		case <-time.After(time.Minute):
			t.Fatalf("%q was not sent before the wait", word)
		}
	}
	if rows, err := pending(); err != nil || !slices.Equal(rows.Tokens, []float32{1, 2, 3}) {
		t.Errorf("got %v, %v", rows, err)
	}
}
