package main

import (
	"bufio"
	"encoding/json"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"strings"
	"time"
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

// pipeRates runs a command that answers a line with a line. It times the texts one by one, each sent when the
// last is answered, and then all at once. The start is left out, as it is for the peers.
func (b *bench) pipeRates(texts []string, args ...string) (r rates) {
	cmd := b.nluhost(args...)
	in, out := must(cmd.StdinPipe()), bufio.NewReaderSize(must(cmd.StdoutPipe()), 1<<20)
	finish(cmd, func() {
		defer in.Close()
		alone := func() float64 {
			began := time.Now()
			for _, text := range texts {
				must(io.WriteString(in, text+"\n"))
				must(out.ReadSlice('\n'))
			}
			return float64(len(texts)) / time.Since(began).Seconds()
		}
		alone()
		r.Alone = b.median(alone)
		r.Batched = b.median(func() float64 {
			const rounds = 8
			began, all := time.Now(), []byte(strings.Repeat(strings.Join(texts, "\n")+"\n", rounds))
			go func() { must(in.Write(all)) }()
			for range rounds * len(texts) {
				must(out.ReadSlice('\n'))
			}
			return float64(rounds*len(texts)) / time.Since(began).Seconds()
		})
	})
	return r
}

// encoder times the encoder alone and whole parses, beside the usual runtimes' encoder alone.
func (b *bench) encoder() {
	texts := b.texts("corpus:snips/test")
	theirs := peer[map[string]rates](b, "embed.py", threads())
	ours := b.pipeRates(texts, "embed")
	name, rate := fastest(theirs, func(r rates) float64 { return r.Alone })
	row("embed, one by one ("+name+")", "%.0f/s", ours.Alone, rate, higher)
	name, rate = fastest(theirs, func(r rates) float64 { return r.Batched })
	row("embed, in batches ("+name+")", "%.0f/s", ours.Batched, rate, higher)

	check(os.Setenv("NLUHOST_KERNELS", "avx2"))
	ours = b.pipeRates(texts, "embed")
	check(os.Unsetenv("NLUHOST_KERNELS"))
	row("embed with AVX2, one by one (onnxruntime, float32)", "%.0f/s", ours.Alone, theirs["onnxruntime"].Alone, higher)
	row("embed with AVX2, in batches", "%.0f/s", ours.Batched, theirs["onnxruntime"].Batched, higher)

	model, onnx := b.path("encoder.nlu"), theirs["onnxruntime_int8"]
	output(b.nluhost("train", "-c", "builtin:pretrained", "--data", b.firstOfEachIntent("hwu64", 10), "-o", model))
	ours = b.pipeRates(texts, "parse", "--json", "-m", model)
	row("pretrained: parse, one by one (onnxruntime_int8's encoder)", "%.0f/s", ours.Alone, onnx.Alone, higher)
	row("pretrained: parse, in batches", "%.0f/s", ours.Batched, onnx.Batched, higher)
	bodies := b.bodies(texts)
	s := b.serveModel(model)
	s.wrk(32, "1s", bodies)
	busy, alone := s.wrk(32, "10s", bodies), s.wrk(1, "5s", bodies)
	s.stop()
	row("pretrained: HTTP, 1 connection", "%.0f/s", alone.Requests/alone.Seconds, onnx.Alone, higher)
	row("pretrained: HTTP, 32 connections", "%.0f/s", busy.Requests/busy.Seconds, onnx.Batched, higher)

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

// fineTuning sets our whole command beside the peers' training loops alone. Each runs once, as they take minutes.
func (b *bench) fineTuning() {
	type result struct {
		Train  float64 `json:"train_s"`
		Intent float64 `json:"intent_accuracy"`
		F1     float64 `json:"span_f1"`
	}
	model := b.path("tuned.nlu")
	compare := func(name, train, test string, theirs result) {
		seconds, megabytes := peak(b.nluhost("train", "-c", "builtin:pretrained", "--data", train, "-o", model))
		s := b.score(model, test)
		row(name+": training", "%.1f s", seconds, theirs.Train, lower)
		row(name+": memory in training", "%.0f MB", megabytes, 0, nil)
		row(name+": intent accuracy", "%.1f", 100*s.Intents.Accuracy, theirs.Intent, higher)
		if s.Slots.F1 > 0 {
			row(name+": slot F1", "%.1f", 100*s.Slots.F1, theirs.F1, higher)
		}
	}
	for _, corpus := range []string{"HWU64", "CLINC150"} {
		train := fewShot(corpus, "train_10")
		compare(corpus+", 10-shot (fewshot.py)", train, fewShot(corpus, "test"),
			peer[result](b, "fewshot.py", corpus, threads()))
		row(corpus+", 10-shot: training builtin:frozen", "%.1f s",
			b.seconds("", "train", "-c", "builtin:frozen", "--data", train, "-o", model), 0, nil)
	}
	compare("HWU64, first 10 (finetune.py)", b.firstOfEachIntent("hwu64", 10), "corpus:hwu64/test",
		peer[result](b, "finetune.py", "hwu64", "--shots=10", "--epochs=20", threads()))
	compare("ATIS (finetune.py)", "corpus:atis/train", "corpus:atis/test",
		peer[result](b, "finetune.py", "atis", "--epochs=6", threads()))
}
