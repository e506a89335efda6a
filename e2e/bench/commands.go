package main

import (
	"fmt"
	"os"
	"strings"
)

// commands times each command once on the travel example, and once on ten times as much as a large bot has:
// the 43,000 examples of ATIS, SNIPS, HWU64 and CLINC150 together.
func (b *bench) commands() {
	var rows []string
	for _, corpus := range []string{"atis", "snips", "hwu64", "clinc150"} {
		for row := range strings.Lines(string(b.rows("corpus:" + corpus + "/train"))) {
			rows = append(rows, strings.TrimSpace(row))
		}
	}
	large := b.write("large.jsonl", len(rows), func(i int) string { return rows[i] })
	var names []string
	cells := map[string][]string{}
	for _, data := range []string{"examples/travel/data/nlu.yml", large} {
		out := must(os.MkdirTemp(b.dir, "")) + "/"
		texts := b.texts(data)
		log := b.write("log.txt", len(texts), func(i int) string { return texts[i] })
		for _, c := range [][]string{
			{"data check", "data", "check", data},
			{"data convert", "data", "convert", data, "-o", out + "data.csv"},
			{"data split", "data", "split", data, "-o", out + "split"},
			{"train", "train", "--data", data, "-o", out + "model.nlu"},
			{"train, frozen", "train", "-c", "builtin:frozen", "--data", data, "-o", out + "frozen.nlu"},
			{"inspect", "inspect", out + "model.nlu"},
			{"eval --report", "eval", "-m", out + "model.nlu", "--training-data", "--data", data, "--report", out + "report"},
			{"discover", "discover", "--data", log, "--frames", out + "frames.yaml"},
			{"label", "label", "--data", log, "--frames", out + "frames.yaml", "-o", out + "labelled.yml"},
			{"discover, pretrained", "discover", "-c", "builtin:pretrained", "--data", log},
			{"review of 100 lines", "review", "--simulate", data, "--budget", "100", "-o", out + "reviewed.yml"},
		} {
			if cells[c[0]] == nil {
				names = append(names, c[0])
			}
			seconds, megabytes := peak(b.nluhost(c[1:]...))
			cells[c[0]] = append(cells[c[0]], fmt.Sprintf("%.2f s, %.0f MB", seconds, megabytes))
		}
	}
	for _, name := range names {
		fmt.Printf("| %s: small; large | %s | | |\n", name, strings.Join(cells[name], "; "))
	}
}

// kernels times training and discovery at each level of vector instructions. Interfaces has parsing.
func (b *bench) kernels() {
	model := b.path("kernels.nlu")
	defer os.Unsetenv("NLUHOST_KERNELS")
	for _, c := range [][]string{
		{"training on ATIS", "train", "--data", "corpus:atis/train", "-o", model},
		{"fine-tuning on travel", "train", "-c", "builtin:pretrained", "--data", "examples/travel", "-o", model},
		{"discovery in 33 dimensions", "discover", "-c", "builtin:cpm/simplex-33d"},
	} {
		for _, level := range []string{"avx512", "avx2", "sse2", "portable"} {
			check(os.Setenv("NLUHOST_KERNELS", level))
			row(c[0]+", "+level, "%.2f s", b.seconds("", c[1:]...), 0, nil)
		}
	}
}
