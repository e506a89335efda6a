package main

import (
	"bytes"
	"context"
	"errors"
	"flag"
	"fmt"
	"os"
	"path/filepath"
	"runtime"
	"strconv"
	"time"

	"github.com/nluhost/nluhost/framework/nlu"
	"github.com/nluhost/nluhost/framework/sdk"
)

var (
	role        = flag.String("role", "", "encoder or reader")
	ignores     = flag.Uint("ignores", 0, "the parts of features to ignore")
	batchTokens = flag.Int("batch", 0, "the size of batch to ask for")
	meeting     = flag.String("meet", "", "a folder in which each call waits for that of one other process")
)

// weights is the asset of both roles. Its size is that of nothing else in a model.
var weights = bytes.Repeat([]byte{10}, 8200)

// fitted is set in a process that trains, where no tagger answers beside the encoder.
var fitted bool

// stage is what both roles have.
type stage struct{ sdk.Runtime }

func (stage) BatchTokens() int { return *batchTokens }

// check reads all of the asset, as a model does at every call.
func (s *stage) check() error {
	if !bytes.Equal(s.Assets["weights"], weights) {
		return errors.New("the asset has changed")
	}
	return nil
}

// meet returns once two processes have reached the same step.
func meet(step string) error {
	if *meeting == "" || fitted && step == "answer" {
		return nil
	}
	if err := os.WriteFile(filepath.Join(*meeting, fmt.Sprint(step, os.Getpid())), nil, 0o600); err != nil {
		return err
	}
	for start := time.Now(); time.Since(start) < 20*time.Second; time.Sleep(time.Millisecond) {
		if arrived, _ := filepath.Glob(filepath.Join(*meeting, step+"*")); len(arrived) >= 2 {
			return nil
		}
	}
	return fmt.Errorf("no other stage came to %s", step)
}

// encoder gives each token a row that starts with its length, and each utterance its number of tokens.
type encoder struct {
	stage
	Width int `json:"width" help:"The width of a row." min:"1" max:"4096"`
}

func (e *encoder) Fit(context.Context, *sdk.Training) (sdk.Fitted, error) {
	fitted = true
	return sdk.Fitted{
		State: []byte(strconv.Itoa(e.Width)), Assets: map[string][]byte{"weights": weights}, Width: e.Width, VectorWidth: 1,
	}, meet("learn")
}

func (e *encoder) Load(state []byte) (err error) {
	e.Width, err = strconv.Atoi(string(state))
	return err
}

func (e *encoder) Featurize(_ context.Context, batch *sdk.Batch) ([]float32, error) {
	fmt.Fprintf(os.Stderr, "encoder: %d tokens, vectors only: %t\n", batch.Tokens(), batch.VectorsOnly)
	var rows, vectors []float32
	if !batch.VectorsOnly {
		rows = make([]float32, batch.Tokens()*e.Width)
	}
	for _, u := range batch.Utterances {
		for i := 0; i < len(u.Tokens) && !batch.VectorsOnly; i++ {
			rows[(u.First+i)*e.Width] = float32(len(u.Tokens[i].Text))
		}
		vectors = append(vectors, float32(len(u.Tokens)))
	}
	return append(rows, vectors...), errors.Join(e.check(), meet("answer"))
}

// reader is a tagger and a discovery plugin whose answers spell out the features that it was given.
type reader struct {
	stage
	File string `json:"file" help:"Lets it stand in for tagger-frames."`
}

func spell(batch *sdk.Batch, utterance int) string {
	text, u := "saw", batch.Utterances[utterance]
	for _, f := range batch.Features {
		for i := 0; i < len(u.Tokens) && f.Width > 0; i++ {
			text += fmt.Sprint(" ", f.Row(u.First + i)[0])
		}
		if f.VectorWidth > 0 {
			text += fmt.Sprint(" ", f.Vector(utterance))
		}
	}
	return text
}

func (r *reader) Train(_ context.Context, data *sdk.Training) (sdk.Trained, error) {
	data.Warn(spell(&data.Batch, len(data.Utterances)-1) + ".")
	data.Warn(fmt.Sprintf("%d threads on %d cores", r.Threads, runtime.GOMAXPROCS(0)))
	return sdk.Trained{Assets: map[string][]byte{"weights": weights}}, meet("learn")
}

func (r *reader) Load([]byte) error {
	fmt.Fprintf(os.Stderr, "%d threads on %d cores\n", r.Threads, runtime.GOMAXPROCS(0))
	return nil
}

func (r *reader) Tag(_ context.Context, batch *sdk.Batch) ([]sdk.Answer, error) {
	fmt.Fprintf(os.Stderr, "reader: %d tokens\n", batch.Tokens())
	answers := make([]sdk.Answer, len(batch.Utterances))
	for i := range answers {
		answers[i].Intents = []nlu.Intent{{Name: spell(batch, i), Confidence: 1}}
	}
	return answers, errors.Join(r.check(), meet("answer"))
}

func (r *reader) Discover(_ context.Context, corpus *sdk.Corpus) (*nlu.Discovery, error) {
	found := &nlu.Discovery{}
	for i := range corpus.Utterances {
		found.Groups = append(found.Groups, nlu.Group{Name: spell(&corpus.Batch, i), Size: 1})
		found.Assignments = append(found.Assignments, i)
	}
	return found, nil
}
