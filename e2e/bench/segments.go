package main

import (
	"bytes"
	"encoding/json"
	"fmt"
	"math/rand/v2"
	"os"
	"slices"
)

const joinedPairs = 2000

// divided is what parse --segments prints.
type divided struct {
	Intent   struct{ Name string }
	Segments []divided
}

func (b *bench) divide(model string, texts []string) (answers []divided) {
	input := must(os.Open(b.write("messages.txt", len(texts), func(i int) string { return texts[i] })))
	defer input.Close()
	cmd := b.nluhost("parse", "--json", "--segments", "-m", model)
	cmd.Stdin = input
	for line := range bytes.Lines(output(cmd)) {
		answers = append(answers, divided{})
		check(json.Unmarshal(line, &answers[len(answers)-1]))
	}
	return answers
}

// segments joins random pairs of test utterances. A pair is right if it comes back as exactly its two intents, in
// order; a fallback is wrong, apart as well as joined.
func (b *bench) segments() {
	type split struct{ name, train, test string }
	var splits []split
	for _, corpus := range []string{"snips", "hwu64", "clinc150", "atis"} {
		splits = append(splits, split{corpus, "corpus:" + corpus + "/train", "corpus:" + corpus + "/test"})
	}
	for _, corpus := range []string{"CLINC150", "HWU64"} {
		splits = append(splits, split{corpus + ", 10-shot", fewShot(corpus, "train_10"), fewShot(corpus, "test")})
	}
	model := b.path("segments.nlu")
	for _, split := range splits {
		if b.wanted(split.name) {
			output(b.nluhost("train", "-c", b.config, "--data", split.train, "-o", model))
			b.scoreSegments(split.name, model, split.test)
		}
	}
}

func (b *bench) scoreSegments(name, model, test string) {
	var texts, intents []string
	for line := range bytes.Lines(b.rows(test)) {
		var row struct{ Text, Intent string }
		check(json.Unmarshal(line, &row))
		if row.Text != "" {
			texts, intents = append(texts, row.Text), append(intents, row.Intent)
		}
	}
	random, joints := rand.New(rand.NewPCG(1, 1)), []string{" and ", " then ", ", ", ". "}
	pairs, messages := make([][]int, joinedPairs), make([]string, joinedPairs)
	for i := range pairs {
		pairs[i] = random.Perm(len(texts))[:2:2]
		messages[i] = texts[pairs[i][0]] + joints[i%len(joints)] + texts[pairs[i][1]]
	}
	var split, apart, together float64
	alone := b.divide(model, texts)
	for _, answer := range alone {
		if len(answer.Segments) > 1 {
			split++
		}
	}
	right := func(answer divided, text int) bool { return answer.Intent.Name == intents[text] }
	for i, answer := range b.divide(model, messages) {
		if first, second := pairs[i][0], pairs[i][1]; right(alone[first], first) && right(alone[second], second) {
			apart++
		}
		if slices.EqualFunc(answer.Segments, pairs[i], right) {
			together++
		}
	}
	fmt.Printf("| %s: pairs right, %% of those right apart / single requests split, %% | %.1f / %.2f | | |\n",
		name, 100*together/apart, 100*split/float64(len(texts)))
}
