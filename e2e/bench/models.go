package main

import (
	"fmt"
	"os"
	"path/filepath"
)

const (
	paperConfig  = "builtin:atis/biscnn-features-unk-300"
	paperLibrary = "plugins/featurizer-external-lib/atis"
)

func (b *bench) paper() {
	b.race(race{
		name: "Bi-sCNN", train: "corpus:atis/train", test: "corpus:atis/test", score: bySlots,
		args: []string{"-c", paperConfig}, epochsKey: "taggers.slots.epochs",
		script: "scnn.py", peerEpochs: 15, peerArgs: []string{"--runs=0", "--library", paperLibrary},
	})
	model, rates := b.path("paper.nlu"), []float64{}
	theirs := b.median(func() float64 {
		f := peer[figures](b, "scnn.py", threads(), "--runs=1")
		rates = append(rates, f.Rate)
		return f.Train
	})
	ours := b.seconds("", "train", "-c", paperConfig, "-o", model, "--set", "taggers.slots.epochs=15")
	row("Bi-sCNN: training, 15 epochs each", "%.2f s", ours, theirs, lower)
	row("Bi-sCNN: bulk parse (ONNX Runtime)", "%.0f/s", b.parseRate(model, b.lines("corpus:atis/test")),
		median(rates), higher)
}

var slotCorpora = []string{"atis", "snips", "hwu64"}

func (b *bench) defaultTraining() {
	for _, name := range slotCorpora {
		b.race(race{
			name: name, train: "corpus:" + name + "/train", test: "corpus:" + name + "/test", score: bySentences,
			epochsKey: "taggers.joint.epochs", script: "joint.py", peerEpochs: 15, peerArgs: []string{name},
		})
	}
}

func (b *bench) defaultParsing() {
	model := b.path("default.nlu")
	for _, name := range slotCorpora {
		if !b.wanted(name) {
			continue
		}
		output(b.nluhost("train", "--data", "corpus:"+name+"/train", "-o", model))
		lines, theirs := b.lines("corpus:"+name+"/test"), peer[figures](b, "crf.py", name, threads(), b.repeats())
		fmt.Printf("| %s: scores and training of crf.py | | %s in %.0f s | |\n", name, theirs.scores(), theirs.Train)
		row(name+": bulk parse (crf.py)", "%.0f/s", b.parseRate(model, lines), theirs.Rate, higher)
		b.footprint(name, model, lines)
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
