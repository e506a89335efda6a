package main

import (
	"context"
	"encoding/json"
	"fmt"
	"maps"
	"os"
	"slices"
	"strings"
	"time"

	"golang.org/x/sync/errgroup"

	"github.com/nluhost/nluhost/framework/host"
	"github.com/nluhost/nluhost/framework/nlu"
)

// way is one kind of parse, as each interface asks for it.
type way struct {
	name, kernels string
	request       host.Request
	flag          string
	// keys are those of an HTTP request, and the Python client's arguments.
	keys map[string]any
}

var ways = []way{
	{name: "plain"},
	{name: "AVX2", kernels: "avx2"},
	{name: "SSE2", kernels: "sse2"},
	{name: "portable", kernels: "portable"},
	{
		name: "expected slot", request: host.Request{Context: nlu.Context{ExpectedSlot: "city"}},
		flag: "--expected-slot=city", keys: map[string]any{"expected_slot": "city"},
	},
	{name: "segments", request: host.Request{Segments: true}, flag: "--segments", keys: map[string]any{"segments": true}},
	{name: "explain", request: host.Request{Explain: true}, flag: "--explain", keys: map[string]any{"explain": true}},
}

// interfaces times the travel model through the CLI, HTTP, Go and Python, on ATIS's test split: one text after
// another, and in bulk. Starts are left out.
func (b *bench) interfaces() {
	defer os.Unsetenv("NLUHOST_KERNELS")
	model, all := b.path("interfaces.nlu"), b.texts("corpus:atis/test")
	for _, config := range []string{"default", "pretrained"} {
		check(os.Unsetenv("NLUHOST_KERNELS"))
		output(b.nluhost("train", "-c", "builtin:"+config, "--data", "examples/travel", "-o", model))
		for _, w := range ways {
			name := config + ", " + w.name
			if !b.wanted(name) {
				continue
			}
			check(os.Setenv("NLUHOST_KERNELS", w.kernels))
			inGo, lone, bulk := b.throughGo(model, w, all)
			args := slices.DeleteFunc([]string{"parse", "--json", "-m", model, w.flag}, func(s string) bool { return s == "" })
			var cells []string
			for _, r := range []rates{
				b.pipeRates(lone, bulk, args...), b.throughHTTP(model, w, lone, bulk), inGo, b.throughPython(model, w, lone, bulk),
			} {
				cells = append(cells, fmt.Sprintf("%.2f ms, %.0f/s", 1000/r.Alone, r.Batched))
			}
			fmt.Printf("| %s: CLI; HTTP; Go; Python | %s | | |\n", name, strings.Join(cells, "; "))
		}
	}
}

// rate is the median of how many texts a second some work gets through.
func (b *bench) rate(texts []string, work func(texts []string)) float64 {
	return b.median(func() float64 {
		began := time.Now()
		work(texts)
		return float64(len(texts)) / time.Since(began).Seconds()
	})
}

// throughGo also sizes the inputs, so that the slowest ways take no longer to time than the fastest.
func (b *bench) throughGo(path string, w way, all []string) (r rates, lone, bulk []string) {
	ctx := context.Background()
	model := must((&host.Host{Executable: b.binary}).Load(ctx, path))
	defer model.Close()
	requests := func(texts []string) []host.Request {
		each := slices.Repeat([]host.Request{w.request}, len(texts))
		for i, text := range texts {
			each[i].Text = text
		}
		return each
	}
	alone := func(texts []string) {
		for _, request := range requests(texts) {
			must(model.ParseRequest(ctx, request))
		}
	}
	const sample = 16
	n := max(sample, int(b.rate(all[:sample], alone)/8))
	cycled := slices.Repeat(all, 1+16*n/len(all))
	lone, bulk = cycled[:n], cycled[:16*n]
	r.Alone = b.rate(lone, alone)
	r.Batched = b.rate(bulk, func(texts []string) { must(model.ParseBatch(ctx, requests(texts))) })
	return r, lone, bulk
}

// throughHTTP sends batches on two connections, since one batch gets only half of the cores.
func (b *bench) throughHTTP(model string, w way, lone, bulk []string) (r rates) {
	s := b.serveModel(model)
	defer s.stop()
	body := func(key string, value any) []byte {
		keys := map[string]any{key: value}
		maps.Copy(keys, w.keys)
		return must(json.Marshal(keys))
	}
	r.Alone = b.rate(lone, func(texts []string) {
		for _, text := range texts {
			check(s.post("/model/parse", body("text", text)))
		}
	})
	r.Batched = b.rate(bulk, func(texts []string) {
		const connections, mostTexts = 2, 1000
		var group errgroup.Group
		group.SetLimit(connections)
		for batch := range slices.Chunk(texts, min(mostTexts, len(texts)/connections)) {
			group.Go(func() error { return s.post("/model/parse/batch", body("texts", batch)) })
		}
		check(group.Wait())
	})
	return r
}

func (b *bench) throughPython(model string, w way, lone, bulk []string) (r rates) {
	cmd := command("python3", "-B", "e2e/bench/peers/client.py", b.binary, model, b.repeats())
	cmd.Env = append(cmd.Env, "PYTHONPATH=sdk/python/src")
	cmd.Stdin = strings.NewReader(string(must(json.Marshal(map[string]any{"lone": lone, "bulk": bulk, "keys": w.keys}))))
	check(json.Unmarshal(output(cmd), &r))
	return r
}
