package main

import (
	"encoding/json"
	"fmt"
)

// scores is what eval prints.
type scores struct {
	Examples  int
	Sentences float64 `json:"sentence_accuracy"`
	Slots     struct{ F1 float64 }
	Intents   struct {
		Accuracy      float64
		AfterFallback float64 `json:"accuracy_after_fallback"`
		FallbackRate  float64 `json:"fallback_rate"`
	}
}

// score counts a test split whole, as published figures do, even where it shares a text with the training split.
func (b *bench) score(model, data string) (s scores) {
	check(json.Unmarshal(output(b.nluhost("eval", "--json", "--training-data", "-m", model, "--data", data)), &s))
	return s
}

// accuracy scores a config on every corpus, as the mean of a seed for each run.
func (b *bench) accuracy() {
	type split struct{ name, train, test, outOfScope string }
	var splits []split
	for _, shots := range []string{"5", "10"} {
		for _, corpus := range []string{"CLINC150", "HWU64"} {
			splits = append(splits, split{
				name: corpus + ", " + shots + "-shot", train: fewShot(corpus, "train_"+shots), test: fewShot(corpus, "test"),
			})
		}
	}
	splits[2].outOfScope = "corpus:clinc150/oos_test"
	first := b.firstOfEachIntent("hwu64", 10)
	splits = append(splits, split{name: "HWU64, first 10", train: first, test: "corpus:hwu64/test"})
	for _, corpus := range []string{"atis", "snips", "hwu64", "clinc150", "mit-restaurant"} {
		splits = append(splits, split{name: corpus, train: "corpus:" + corpus + "/train", test: "corpus:" + corpus + "/test"})
	}
	model, share := b.path("accuracy.nlu"), 100/float64(b.runs)
	for _, split := range splits {
		if !b.wanted(split.name) {
			continue
		}
		var f1, intents, sentences, kept, refused float64
		for seed := 1; seed <= b.runs; seed++ {
			output(b.nluhost("train", "-c", b.config, seeded(seed), "--data", split.train, "-o", model))
			s := b.score(model, split.test)
			f1, intents, sentences = f1+share*s.Slots.F1, intents+share*s.Intents.Accuracy, sentences+share*s.Sentences
			if split.outOfScope != "" {
				kept += share * s.Intents.AfterFallback
				refused += share * b.score(model, split.outOfScope).Intents.FallbackRate
			}
		}
		fmt.Printf("| %s: slot F1 / intent / sentence | %.2f / %.2f / %.2f | | |\n", split.name, f1, intents, sentences)
		if split.outOfScope != "" {
			fmt.Printf("| %s: kept right / out of scope refused | %.2f / %.2f | | |\n", split.name, kept, refused)
		}
	}
}
