//go:build encoders

package e2e

import (
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
)

// The floors are a little under the figures in docs/results.md, which are means of three seeds.
var _ = Describe("The published encoders", func() {
	fewShot := func(name, split string) string { return corpus(filepath.Join("few-shot", name, split)) }

	DescribeTable("learn from ten examples an intent", func(config, name string, accuracy float64) {
		model := train("-c", config, "--data", fewShot(name, "train_10"))
		s := eval(model, "--data", fewShot(name, "test"), "--training-data")
		AddReportEntry("scores", s)
		Expect(s.Intents.Accuracy).To(BeNumerically(">=", accuracy))
		info, err := os.Stat(model)
		Expect(err).NotTo(HaveOccurred())
		Expect(info.Size()).To(BeNumerically("<", 35e6))
		if name == "CLINC150" && config == "builtin:pretrained" {
			corpus("clinc150")
			Expect(s.Intents.AfterFallback).To(BeNumerically(">=", 0.885))
			Expect(eval(model, "--data", "corpus:clinc150/oos_test").Intents.FallbackRate).To(BeNumerically(">=", 0.83))
		}
	},
		Entry(nil, "builtin:frozen", "CLINC150", 0.905),
		Entry(nil, "builtin:frozen", "HWU64", 0.835),
		Entry(nil, "builtin:pretrained", "CLINC150", 0.92),
		Entry(nil, "builtin:pretrained", "HWU64", 0.86),
	)

	// rows rewrites a few-shot split as JSON Lines, with each intent renamed or, for "", left out.
	rows := func(dir string, rename func(intent string) string) string {
		var lines strings.Builder
		labels := strings.Fields(read(filepath.Join(dir, "label")))
		for i, text := range strings.Split(strings.TrimSpace(read(filepath.Join(dir, "seq.in"))), "\n") {
			if intent := rename(labels[i]); intent != "" {
				row, _ := json.Marshal(map[string]string{"text": text, "intent": intent})
				lines.WriteString(string(row) + "\n")
			}
		}
		return write("rows.jsonl", lines.String())
	}

	It("is right when it is sure, though half of the traffic is near misses", func() {
		half := func(parity int) func(string) string {
			return func(intent string) string { return map[int]string{parity: intent}[len(intent)%2] }
		}
		data := rows(fewShot("CLINC150", "train_10"), half(0))
		model := train("-c", "builtin:pretrained", "--data", data)
		cmd := command("parse", "--json", "-m", model)
		cmd.Stdin = strings.NewReader(read(filepath.Join(fewShot("CLINC150", "test"), "seq.in")))
		labels := strings.Fields(read(filepath.Join(fewShot("CLINC150", "test"), "label")))
		var inScope, kept, sure, right float64
		for i, f := range framesOf(finish(cmd).ok().stdout) {
			hit := map[bool]float64{true: 1}[f.Intent.Name == labels[i]]
			inScope, kept = inScope+float64(1-len(labels[i])%2), kept+hit
			if f.Intent.Name != "nlu_fallback" && f.Intent.Confidence >= 0.9 {
				sure, right = sure+1, right+hit
			}
		}
		AddReportEntry("in scope, kept, sure, right", []float64{inScope, kept, sure, right})
		Expect(inScope / float64(len(labels))).To(BeNumerically("~", 0.5, 0.1))
		Expect(right / sure).To(BeNumerically(">=", 0.85))
		Expect(kept / inScope).To(BeNumerically(">=", 0.9))
	})

	It("is not misled by intents' names", func() {
		names := strings.Fields(read(filepath.Join(fewShot("HWU64", "train_5"), "label")))
		score := func(rename func(place int) string) float64 {
			renamed := func(intent string) string { return rename(slices.Index(names, intent)) }
			data := rows(fewShot("HWU64", "train_5"), renamed)
			test := rows(fewShot("HWU64", "test"), renamed)
			return eval(train("-c", "builtin:pretrained", "--data", data), "--data", test).Intents.Accuracy
		}
		numbered := score(func(place int) string { return fmt.Sprint("intent_", place) })
		swapped := score(func(place int) string { return names[(place+len(names)/2)%len(names)] })
		AddReportEntry("numbered, swapped", []float64{numbered, swapped})
		Expect(numbered).To(BeNumerically(">=", 0.77))
		Expect(swapped).To(BeNumerically(">=", numbered-0.015))
	})

	It("understands other languages than a multilingual bot was trained in", func() {
		model := train("-c", "builtin:pretrained", "--set", "language=mul", "--data", bot(threeIntents))
		var got []string
		for _, f := range parse(model, "mach das Licht im Flur aus", "¿va a llover mañana?", "播放一首歌") {
			got = append(got, f.Intent.Name)
		}
		Expect(got).To(Equal([]string{"lights", "weather", "music"}))
	})
})
