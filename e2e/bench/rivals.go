package main

import (
	"fmt"
	"os/exec"
)

// rivals trains Rasa and SetFit, each at its own settings, and the three configs, on HWU64's published split with
// ten examples an intent. Then it serves Rasa's model beside ours.
func (b *bench) rivals() {
	train, test := fewShot("HWU64", "train_10"), fewShot("HWU64", "test")
	report := func(name string, measure func(seed int) figures) {
		f := b.overSeeds(func(_, seed int) figures { return measure(seed) }, 0)
		fmt.Printf("| %s: intent accuracy, training | %.1f, %.1f s | | |\n", name, f.Intents, f.Train)
	}
	for _, config := range []string{"default", "frozen", "pretrained"} {
		report("builtin:"+config, func(seed int) figures {
			model := b.path(config + ".nlu")
			seconds := timed(b.nluhost("train", "-c", "builtin:"+config, seeded(seed), "--data", train, "-o", model))
			return figures{Train: seconds, Intents: 100 * b.score(model, test).Intents.Accuracy}
		})
	}
	bodies := b.bodies(b.texts(test))
	serve := func(name string, s server) {
		busy, alone, megabytes := b.loadTest(s, bodies)
		fmt.Printf("| %s: HTTP requests, lone median, memory, start | %.0f/s, %.0f µs, %.0f MB, %.2f s | | |\n",
			name, busy.rate(), alone.Median, megabytes, s.started.Seconds())
	}
	for _, config := range []string{"default", "pretrained"} {
		serve("builtin:"+config, b.serveModel(b.path(config+".nlu")))
	}
	if b.alone {
		return
	}
	report("SetFit", func(seed int) figures {
		return peer[figures](b, "contrastive.py", "HWU64", threads(), seeded(seed))
	})
	model := b.path("rasa.tar.gz")
	report("Rasa", func(seed int) figures { return peer[figures](b, "diet.py", "HWU64", model, seeded(seed)) })
	serve("Rasa", listen(func(port string) *exec.Cmd {
		return b.rasa("-m", "rasa", "run", "--enable-api", "-m", model, "--interface", "127.0.0.1", "--port", port)
	}))
}
