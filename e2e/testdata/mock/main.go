// Command mock is a plugin that misbehaves on request, for the suites that test the host.
//
// It answers every utterance with the intent that its options name, and tags capitalised words.
// The words "crash", "freeze", "refuse" and "slow" in an utterance do what they say.
// With -role it is instead one of the well-behaved plugins of contract.go.
package main

import (
	"bytes"
	"context"
	"crypto/sha256"
	"errors"
	"flag"
	"fmt"
	"math"
	"os"
	"strings"
	"time"
	"unicode"

	"github.com/nluhost/nluhost/framework/nlu"
	"github.com/nluhost/nluhost/framework/sdk"
)

type mock struct {
	Intent     string  `json:"intent" help:"The intent to answer with."`
	Confidence float64 `json:"confidence" help:"Its confidence." min:"0" max:"1"`
	Training   string  `json:"training" help:"What training does." choices:"work,crash,wait,panic"`
	Padding    int     `json:"padding" help:"Bytes to add to the state." min:"0"`
}

func main() {
	p := sdk.Plugin{Summary: "Misbehaves on request.", New: func() any {
		return &mock{Intent: "mock", Confidence: 1, Training: "work"}
	}}
	flag.StringVar(&p.Name, "name", "mock", "the name to give")
	flag.StringVar(&p.Version, "version", "1", "the version to give")
	flag.Parse()
	p.Accepts, p.Ignores = flag.Args(), sdk.FeatureParts(*ignores)
	switch *role {
	case "encoder":
		p.New = func() any { return &encoder{Width: 2} }
	case "reader":
		p.New = func() any { return &reader{} }
	}
	sdk.Serve(p)
}

func (m *mock) Train(ctx context.Context, data *sdk.Training) (sdk.Trained, error) {
	switch m.Training {
	case "crash":
		fmt.Fprintln(os.Stderr, "out of biscuits")
		os.Exit(3)
	case "panic":
		panic("no biscuits")
	case "wait":
		data.Warn("waiting")
		<-ctx.Done()
	}
	hash := sha256.New()
	for _, u := range data.Utterances {
		fmt.Fprintln(hash, u.Text)
	}
	data.Warn(fmt.Sprintf("texts %x, secret %q", hash.Sum(nil), os.Getenv("SECRET")))
	state := fmt.Appendf(nil, "%s %v %d ", m.Intent, m.Confidence, m.Padding)
	return sdk.Trained{State: append(state, bytes.Repeat([]byte("x"), m.Padding)...)}, nil
}

func (m *mock) Load(state []byte) error {
	_, err := fmt.Sscan(string(state), &m.Intent, &m.Confidence, &m.Padding)
	if err == nil && !bytes.HasSuffix(state, append([]byte(" "), bytes.Repeat([]byte("x"), m.Padding)...)) {
		return errors.New("the state was damaged on its way")
	}
	return err
}

func (m *mock) Tag(ctx context.Context, batch *sdk.Batch) ([]sdk.Answer, error) {
	answers := make([]sdk.Answer, len(batch.Utterances))
	for i, u := range batch.Utterances {
		a := &answers[i]
		a.Intents = []nlu.Intent{{Name: m.Intent, Confidence: m.Confidence}}
		for _, token := range u.Tokens {
			span := nlu.Span{Label: nlu.Label{Entity: "name"}, Start: token.Start, End: token.End, Confidence: 1}
			switch token.Text {
			case "crash":
				os.Exit(3)
			case "freeze":
				<-ctx.Done()
			case "slow":
				time.Sleep(300 * time.Millisecond)
			case "refuse":
				return nil, errors.New("that is not a nice word")
			case "nan":
				a.Intents[0].Confidence = math.NaN()
			case "outside":
				span.End += 1000
				a.Spans = append(a.Spans, span)
			case "mutter":
				fmt.Fprintln(os.Stderr, "\x1b[2Jmuttered")
			case "garble":
				a.Intents[0].Name = "caf\xe9"
			case "short":
				return answers[1:], nil
			}
			if strings.IndexFunc(token.Text, unicode.IsUpper) == 0 {
				a.Spans = append(a.Spans, span)
			}
		}
	}
	return answers, nil
}
