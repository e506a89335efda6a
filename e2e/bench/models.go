package main

import (
	"fmt"
	"os"
	"path/filepath"
	"runtime"
	"strconv"
)

const paperConfig = "builtin:atis/biscnn-features-unk-300"

// figures is what the peers' scripts print.
type figures struct {
	Train     float64 `json:"train_s"`
	Rate      float64 `json:"utterances_per_s"`
	BatchRate float64 `json:"utterances_per_s_batch_64"`
	Seconds   struct{ PCA, Simplex float64 }
}

func threads() string { return "--threads=" + strconv.Itoa(runtime.NumCPU()) }

func (b *bench) paper() {
	model := b.path("paper.nlu")
	theirs := peer[figures](b, "scnn.py", threads())
	ours := b.seconds("", "train", "-c", paperConfig, "-o", model, "--set", "taggers.slots.epochs=15", "--set",
		"taggers.slots.batch=32")
	row("Bi-sCNN: training, 15 epochs (PyTorch)", "%.2f s", ours, theirs.Train, lower)
	lines := b.lines("corpus:atis/test")
	row("Bi-sCNN: bulk parse (ONNX Runtime, batches)", "%.0f/s", b.parseRate(model, lines), theirs.BatchRate, higher)
	b.footprint("Bi-sCNN", model, lines)
}

func (b *bench) defaultModel() {
	model := b.path("default.nlu")
	for _, name := range []string{"atis", "snips", "hwu64"} {
		ours := b.seconds("", "train", "--data", "corpus:"+name+"/train", "-o", model)
		row(name+": training (joint.py)", "%.2f s", ours, peer[figures](b, "joint.py", name, threads()).Train, lower)
		lines := b.lines("corpus:" + name + "/test")
		row(name+": bulk parse (crf.py)", "%.0f/s", b.parseRate(model, lines), peer[figures](b, "crf.py", name).Rate, higher)
		b.footprint(name, model, lines)
	}
	b.seconds("", "train", "--data", "corpus:hwu64/train", "--set", "taggers.values.kinds=all", "-o", model)
	row("hwu64: bulk parse with every kind of value", "%.0f/s", b.parseRate(model, b.lines("corpus:hwu64/test")), 0, nil)
	row("travel example: training", "%.2f s", b.seconds("", "train", "--data", "examples/travel", "-o", model), 0, nil)
}

// kernels times the default model at each level of vector instructions.
func (b *bench) kernels() {
	model, lines := b.path("kernels.nlu"), b.lines("corpus:atis/test")
	defer os.Unsetenv("NLUHOST_KERNELS")
	for _, level := range []string{"avx512", "avx2", "portable"} {
		check(os.Setenv("NLUHOST_KERNELS", level))
		row("atis, "+level+": training", "%.2f s", b.seconds("", "train", "--data", "corpus:atis/train", "-o", model), 0, nil)
		row("atis, "+level+": bulk parse", "%.0f/s", b.parseRate(model, lines), 0, nil)
	}
}

// discover sets our whole command beside the peer's PCA and simplex alone.
func (b *bench) discover() {
	corpus := filepath.Join(os.Getenv("NLUHOST_DATA"), "atis", "atis.train.w-intent.iob")
	for _, dims := range []string{"33", "50"} {
		theirs := b.median(func() float64 {
			seconds := peer[figures](b, "cpm.py", corpus, "--dims", dims).Seconds
			return seconds.PCA + seconds.Simplex
		})
		ours := b.seconds("", "discover", "-c", "builtin:cpm/simplex-33d", "--dims", dims, "--json")
		row(fmt.Sprintf("discovery in %s dimensions (cpm.py)", dims), "%.2f s", ours, theirs, lower)
	}
}
