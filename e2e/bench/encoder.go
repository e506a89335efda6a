package main

import (
	"bufio"
	"encoding/json"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"
)

// rates is what embed.py prints for each runtime.
type rates struct {
	Alone   float64 `json:"alone_per_s"`
	Batched float64 `json:"batched_per_s"`
}

// fastest names the runtime that is best by a measure.
func fastest(runtimes map[string]rates, measure func(rates) float64) (name string, rate float64) {
	for runtime, r := range runtimes {
		if measure(r) > rate {
			name, rate = runtime, measure(r)
		}
	}
	return name, rate
}

// pipeRates runs a command that answers a line with a line. It times the lone texts, each sent when the
// last is answered, and then the bulk all at once. The start is left out, as it is for the peers.
func (b *bench) pipeRates(lone, bulk []string, args ...string) (r rates) {
	cmd := b.nluhost(args...)
	in, out := must(cmd.StdinPipe()), bufio.NewReaderSize(must(cmd.StdoutPipe()), 1<<20)
	finish(cmd, func() {
		defer in.Close()
		alone := func(texts []string) {
			for _, text := range texts {
				must(io.WriteString(in, text+"\n"))
				must(out.ReadSlice('\n'))
			}
		}
		alone(lone)
		r.Alone = b.rate(lone, alone)
		r.Batched = b.rate(bulk, func(texts []string) {
			go func() { must(io.WriteString(in, strings.Join(texts, "\n")+"\n")) }()
			for range texts {
				must(out.ReadSlice('\n'))
			}
		})
	})
	return r
}

// encoder times the encoder alone and whole parses, beside the usual runtimes' encoder alone.
func (b *bench) encoder() {
	texts := b.texts("corpus:snips/test")
	bulk := slices.Repeat(texts, 8)
	theirs := peer[map[string]rates](b, "embed.py", threads(), b.repeats())
	ours := b.pipeRates(texts, bulk, "embed")
	name, rate := fastest(theirs, func(r rates) float64 { return r.Alone })
	row("embed, one by one ("+name+")", "%.0f/s", ours.Alone, rate, higher)
	name, rate = fastest(theirs, func(r rates) float64 { return r.Batched })
	row("embed, in batches ("+name+")", "%.0f/s", ours.Batched, rate, higher)

	check(os.Setenv("NLUHOST_KERNELS", "avx2"))
	ours = b.pipeRates(texts, bulk, "embed")
	check(os.Unsetenv("NLUHOST_KERNELS"))
	row("embed with AVX2, one by one (onnxruntime, float32)", "%.0f/s", ours.Alone, theirs["onnxruntime"].Alone, higher)
	row("embed with AVX2, in batches", "%.0f/s", ours.Batched, theirs["onnxruntime"].Batched, higher)

	model, onnx := b.path("encoder.nlu"), theirs["onnxruntime_int8"]
	output(b.nluhost("train", "-c", "builtin:pretrained", "--data", b.firstOfEachIntent("hwu64", 10), "-o", model))
	ours = b.pipeRates(texts, bulk, "parse", "--json", "-m", model)
	row("pretrained: parse, one by one (onnxruntime_int8's encoder)", "%.0f/s", ours.Alone, onnx.Alone, higher)
	row("pretrained: parse, in batches", "%.0f/s", ours.Batched, onnx.Batched, higher)
	bodies := b.bodies(texts)
	busy, alone, _ := b.loadTest(b.serveModel(model), bodies)
	row("pretrained: HTTP, 1 connection", "%.0f/s", alone.rate(), onnx.Alone, higher)
	row("pretrained: HTTP, 32 connections", "%.0f/s", busy.rate(), onnx.Batched, higher)

	for _, c := range [][2]string{
		{"default", "en"}, {"frozen", "en"}, {"pretrained", "en"}, {"frozen", "de"}, {"pretrained", "de"},
	} {
		output(b.nluhost("train", "-c", "builtin:"+c[0], "--set", "language="+c[1], "--data", "examples/travel", "-o", model))
		name := fmt.Sprintf("travel, %s, language %s: ", c[0], c[1])
		row(name+"model file", "%.1f MB", float64(must(os.Stat(model)).Size())/1e6, 0, nil)
		row(name+"start to first answer", "%.0f ms", 1000*b.seconds("", "parse", "-m", model, "a flight to Oslo"), 0, nil)
		s := b.serveModel(model)
		s.wrk(32, "3s", bodies)
		row(name+"server's memory", "%.0f MB", proportional(family(s.cmd.Process.Pid)), 0, nil)
		s.stop()
	}
}

// firstOfEachIntent writes the first n training examples of each of a corpus's intents to a file.
func (b *bench) firstOfEachIntent(corpus string, n int) string {
	var kept []string
	seen := map[string]int{}
	for line := range strings.Lines(string(b.rows("corpus:" + corpus + "/train"))) {
		var row struct{ Intent string }
		check(json.Unmarshal([]byte(line), &row))
		if seen[row.Intent] < n {
			seen[row.Intent]++
			kept = append(kept, strings.TrimSpace(line))
		}
	}
	return b.write("first.jsonl", len(kept), func(i int) string { return kept[i] })
}

// fewShot is the path of one of the published few-shot splits, which .ci/fetch-data gets.
func fewShot(corpus, split string) string {
	return filepath.Join(os.Getenv("NLUHOST_DATA"), "few-shot", corpus, split)
}

// fineTuning sets our whole command beside the peers' training loops alone.
func (b *bench) fineTuning() {
	run := func(r race) {
		r.args, r.epochsKey = []string{"-c", "builtin:pretrained"}, "taggers.encoder.epochs"
		b.race(r)
	}
	for _, corpus := range []string{"HWU64", "CLINC150"} {
		run(race{
			name: corpus + ", 10-shot", train: fewShot(corpus, "train_10"), test: fewShot(corpus, "test"), score: byIntents,
			script: "fewshot.py", peerEpochs: 8, peerArgs: []string{corpus},
		})
	}
	run(race{
		name: "HWU64, first 10", train: b.firstOfEachIntent("hwu64", 10), test: "corpus:hwu64/test", score: bySentences,
		script: "finetune.py", peerEpochs: 20, peerArgs: []string{"hwu64", "--shots=10"},
	})
}
