// Command broken is a plugin of every kind, with the one flaw that its argument names.
package main

import (
	"context"
	"errors"
	"fmt"
	"io"
	"math"
	"os"
	"slices"

	"github.com/nluhost/nluhost/framework/nlu"
	"github.com/nluhost/nluhost/framework/sdk"
)

var (
	flaw string
	// trained is what a forgetful plugin should have put in its state.
	trained bool
)

func main() {
	if len(os.Args) > 1 {
		flaw = os.Args[1]
	}
	switch flaw {
	case "future":
		fmt.Printf("1|7|unix|%s/plugin|grpc\n", os.Getenv("PLUGIN_UNIX_SOCKET_DIR"))
		_, _ = io.Copy(io.Discard, os.Stdin)
		return
	case "chatty":
		fmt.Println("Loading the model...")
	case "clingy":
		// The SDK is given a pipe that never closes.
		var open *os.File
		os.Stdin, open, _ = os.Pipe()
		defer open.Close()
	}
	sdk.Serve(sdk.Plugin{Name: "broken", Version: "1", Summary: "Has a flaw.", New: func() any { return &broken{} }})
}

type broken struct{}

func (*broken) Fit(context.Context, *sdk.Training) (sdk.Fitted, error) {
	return sdk.Fitted{State: []byte("v1"), Names: []string{"zero"}}, nil
}

func (*broken) Train(_ context.Context, data *sdk.Training) (sdk.Trained, error) {
	trained = true
	if flaw == "nosy" {
		data.Warn(fmt.Sprintf("%q", os.Environ()))
	}
	return sdk.Trained{State: []byte("v1")}, nil
}

func (*broken) Load(state []byte) error {
	if string(state) == "v1" {
		return nil
	}
	if flaw == "brittle" {
		os.Exit(3)
	}
	return errors.New("unreadable")
}

func (*broken) Featurize(_ context.Context, batch *sdk.Batch) ([]float32, error) {
	switch flaw {
	case "wide":
		return make([]float32, 2*batch.Tokens()), nil
	case "infinite":
		return slices.Repeat([]float32{float32(math.Inf(1))}, batch.Tokens()), nil
	}
	return make([]float32, batch.Tokens()), nil
}

func (*broken) Tag(_ context.Context, batch *sdk.Batch) ([]sdk.Answer, error) {
	var answer sdk.Answer
	if flaw == "forgetful" && !trained {
		answer.None = 1
	}
	return slices.Repeat([]sdk.Answer{answer}, len(batch.Utterances)), nil
}

func (*broken) Discover(_ context.Context, corpus *sdk.Corpus) (*nlu.Discovery, error) {
	n := len(corpus.Utterances)
	if flaw == "miscounting" {
		n--
	}
	return &nlu.Discovery{Groups: []nlu.Group{{Name: "all", Size: n}}, Assignments: make([]int, n)}, nil
}
