// Command bench times the built binary beside its Python peers, one after the other on the same
// cores, and prints a table. It needs Linux, micromamba and, for serving, wrk.
//
//	go run ./e2e/bench                       # train, parse, serve, paper and discover
//	taskset -c 0 go run ./e2e/bench parse    # one part, on one core
//	go run ./e2e/bench rivals                # beside Rasa and SetFit
//	go run ./e2e/bench encoder finetune      # the pretrained encoders' speed
//	go run ./e2e/bench interfaces commands kernels scale soak   # the parts that have no peer
//	go run ./e2e/bench worst                 # the server under the worst mix of legal requests
//	go run ./e2e/bench -config builtin:pretrained accuracy
//	go run ./e2e/bench -config builtin:pretrained groups
//	go run ./e2e/bench segments              # how well messages are divided into requests
//	go run ./e2e/bench -duckling CLONE values   # tagger-values on Duckling's corpora
//	go run ./e2e/bench -curve docs/review-curve.png review
package main

import (
	"flag"
	"fmt"
	"log"
	"os"
	"path/filepath"
	"regexp"
	"runtime"
	"slices"
	"time"
)

var parts = map[string]func(*bench){
	"train": (*bench).defaultTraining, "parse": (*bench).defaultParsing, "serve": (*bench).serve,
	"paper": (*bench).paper, "discover": (*bench).discover, "rivals": (*bench).rivals,
	"encoder": (*bench).encoder, "finetune": (*bench).fineTuning,
	"interfaces": (*bench).interfaces, "commands": (*bench).commands, "kernels": (*bench).kernels,
	"scale": (*bench).scale, "soak": (*bench).soak, "worst": (*bench).worst,
	"accuracy": (*bench).accuracy, "segments": (*bench).segments, "groups": (*bench).groups,
	"values": (*bench).values, "review": (*bench).review,
}

// bench holds what the parts share.
type bench struct {
	dir, binary, python string
	// encoderPython runs the peers of the encoders, and rasaPython Rasa.
	encoderPython, rasaPython string
	// config is what the worst mix is run on, and what accuracy, groups and segments score.
	config string
	// curve is where review saves its plot.
	curve string
	// runs is how often each figure is taken, on both sides; the median counts.
	runs int
	// alone leaves the peers out.
	alone bool
	// siege is how long the worst mix lasts, and only picks its clients, or the corpora to score, by name.
	siege time.Duration
	only  string
	// duckling is a clone of facebook/duckling, and misses asks for the sentences that values gets wrong.
	duckling string
	misses   bool
}

func main() {
	log.SetFlags(0)
	b := &bench{}
	flag.StringVar(&b.python, "python", "",
		"a Python with the packages of peers/environment.yml (default: make one with micromamba)")
	flag.StringVar(&b.encoderPython, "encoder-python", "",
		"a Python with the packages of peers/requirements-encoders.txt (default: make one)")
	flag.StringVar(&b.rasaPython, "rasa-python", "", "a Python with Rasa (default: make one)")
	flag.StringVar(&b.config, "config", "builtin:default", "the config for worst, accuracy, groups and segments")
	flag.StringVar(&b.curve, "curve", "", "the `file` to save the plot of review in")
	flag.IntVar(&b.runs, "runs", 3, "how often to take each figure")
	flag.BoolVar(&b.alone, "alone", false, "leave the peers out")
	flag.DurationVar(&b.siege, "siege", time.Minute, "how long the worst mix lasts")
	flag.StringVar(&b.only, "only", "", "keep only the worst mix's clients, or the corpora, that match this regexp")
	flag.StringVar(&b.duckling, "duckling", "", "a clone of facebook/duckling, for values")
	flag.BoolVar(&b.misses, "misses", false, "print what values misses, except in the held-out half")
	flag.Parse()
	names := flag.Args()
	if len(names) == 0 {
		names = []string{"train", "parse", "serve", "paper", "discover"}
	}
	for _, name := range names {
		if parts[name] == nil {
			log.Fatalf("there is no part %q; see `go doc ./e2e/bench`", name)
		}
	}
	b.dir = must(os.MkdirTemp("", "nluhost-bench"))
	defer os.RemoveAll(b.dir)
	b.binary = b.path("nluhost")
	output(command("go", "build", "-o", b.binary, "./cmd/nluhost"))
	if slices.Equal(names, []string{"values"}) {
		b.values() // it has a table of its own, and needs none of the corpora below
		return
	}
	if os.Getenv("NLUHOST_DATA") == "" {
		check(os.Setenv("NLUHOST_DATA", filepath.Join(cacheDir(), "data")))
	}
	for _, corpus := range []string{"atis", "snips", "hwu64", "mit-restaurant", "clinc150"} {
		if !slices.Equal(names, []string{"worst"}) {
			output(b.nluhost("data", "fetch", corpus))
		}
	}
	fmt.Printf("Cores: %d\n\n| measure | nluhost | peer | times better |\n|---|---|---|---|\n", runtime.NumCPU())
	for _, name := range names {
		parts[name](b)
	}
}

func cacheDir() string { return filepath.Join(must(os.UserCacheDir()), "nluhost") }

func (b *bench) path(name string) string { return filepath.Join(b.dir, name) }

func (b *bench) wanted(name string) bool { return must(regexp.MatchString(b.only, name)) }

// row prints a figure. Where there is a peer's, better is the ratio that is above 1 when ours wins.
func row(measure, format string, ours, peers float64, better func(ours, peers float64) float64) {
	if peers == 0 {
		fmt.Printf("| %s | "+format+" | | |\n", measure, ours)
		return
	}
	fmt.Printf("| %s | "+format+" | "+format+" | %.1f |\n", measure, ours, peers, better(ours, peers))
}

func higher(ours, peers float64) float64 { return ours / peers }
func lower(ours, peers float64) float64  { return peers / ours }

// check panics, so that deferred calls still stop the servers and remove the files.
func check(err error) {
	if err != nil {
		log.Panic(err)
	}
}

func must[T any](value T, err error) T {
	check(err)
	return value
}
