package host_test

import (
	"bytes"
	"context"
	"errors"
	"reflect"
	"runtime"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/nluhost/nluhost/framework/host"
	"github.com/nluhost/nluhost/framework/nlu"
)

func travel(t testing.TB) (*host.Model, []host.Request) {
	var h host.Host
	model := must(h.Load(t.Context(), modelFile))
	t.Cleanup(model.Close)
	var requests []host.Request
	for _, example := range must(h.TrainingData(t.Context(), "../../examples/travel")).Examples {
		requests = append(requests, host.Request{Text: example.Text, Context: nlu.Context{Now: time.Unix(1.9e9, 0)}})
	}
	return model, requests
}

func TestAnAnswerDoesNotDependOnItsCompany(t *testing.T) {
	model, requests := travel(t)
	for _, size := range []int{host.ShortRequest, host.LongRequest} {
		long := requests[0]
		long.Text = strings.Repeat(long.Text+" ", size/len(long.Text)+1)
		requests = append(requests, long)
	}
	together := must(model.ParseBatch(t.Context(), requests))
	var callers sync.WaitGroup
	for i, request := range requests {
		callers.Go(func() {
			frame, err := model.ParseRequest(t.Context(), request)
			if err != nil || !reflect.DeepEqual(frame.AppendJSON(nil), together[i].AppendJSON(nil)) {
				t.Errorf("got %+v, %v; in a batch it is %+v", frame, err, together[i])
			}
		})
	}
	callers.Wait()
}

func TestCancelAndClose(t *testing.T) {
	model, requests := travel(t)
	cancelled, cancel := context.WithCancel(t.Context())
	cancel()
	if _, err := model.Parse(cancelled, "hello"); !errors.Is(err, context.Canceled) {
		t.Errorf("Parse gave %v", err)
	}
	if _, err := model.ParseBatch(cancelled, requests); !errors.Is(err, context.Canceled) {
		t.Errorf("ParseBatch gave %v", err)
	}
	var callers sync.WaitGroup
	for _, request := range requests {
		callers.Go(func() {
			if _, err := model.ParseRequest(t.Context(), request); err != nil && !errors.Is(err, host.ErrClosed) {
				t.Errorf("a call that met Close gave %v", err)
			}
		})
	}
	model.Close()
	callers.Wait()
	if _, err := model.Parse(t.Context(), "hello"); !errors.Is(err, host.ErrClosed) {
		t.Errorf("after Close, Parse gave %v", err)
	}
}

func TestCloseWaitsForACancelledBatch(t *testing.T) {
	model, _ := travel(t)
	long := host.Request{Text: strings.Repeat("to Oslo on monday ", 500)}
	busy := func() bool {
		stacks := make([]byte, 1<<20)
		return bytes.Contains(stacks[:runtime.Stack(stacks, true)], []byte("host.(*Model).answer"))
	}
	ctx, cancel := context.WithCancel(t.Context())
	go func() {
		for !busy() && ctx.Err() == nil {
			time.Sleep(time.Millisecond)
		}
		cancel()
	}()
	if _, err := model.ParseBatch(ctx, slices.Repeat([]host.Request{long}, 1000)); !errors.Is(err, context.Canceled) {
		t.Errorf("ParseBatch gave %v", err)
	}
	model.Close()
	if busy() {
		t.Error("a batch is still running after Close")
	}
}

func BenchmarkParse(b *testing.B) {
	model, requests := travel(b)
	for i := 0; b.Loop(); i++ {
		must(model.ParseRequest(b.Context(), requests[i%len(requests)]))
	}
}

func BenchmarkParseParallel(b *testing.B) {
	model, requests := travel(b)
	b.SetParallelism(16)
	b.ResetTimer()
	b.RunParallel(func(pb *testing.PB) {
		for i := 0; pb.Next(); i++ {
			must(model.ParseRequest(b.Context(), requests[i%len(requests)]))
		}
	})
}

func BenchmarkParseBatch(b *testing.B) {
	model, requests := travel(b)
	for len(requests) < 10_000 {
		requests = append(requests, requests...)
	}
	for b.Loop() {
		must(model.ParseBatch(b.Context(), requests))
	}
	b.ReportMetric(float64(b.N*len(requests))/b.Elapsed().Seconds(), "utterances/s")
}
