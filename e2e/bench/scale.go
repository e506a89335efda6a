package main

import (
	"fmt"
	"math/rand/v2"
	"strings"
)

// scale times inputs that nothing was tuned to, and ones far larger than usual.
func (b *bench) scale() {
	random := rand.New(rand.NewPCG(1, 1))
	common := rand.NewZipf(random, 1.1, 2, 100_000)
	filler := func(n int) string {
		words := make([]string, n)
		for i := range words {
			words[i] = word(int(common.Uint64()))
		}
		return strings.Join(words, " ")
	}
	// An invented example has a word that gives its intent away, and one before its slot.
	invent := func(name string, examples, intents, slots int) string {
		return b.write(name+".csv", examples+1, func(i int) string {
			if i == 0 {
				return "text,intent"
			}
			intent, slot := i%intents, random.IntN(slots)
			return fmt.Sprintf("%s %s %s [%s](slot%d) %s,intent%d",
				filler(3), word(200_000+intent), word(300_000+slot), filler(1+i%2), slot, filler(2), intent)
		})
	}
	model := b.path("scale.nlu")
	learn := func(name, data string, more ...string) {
		b.once(name+": training", append([]string{"train", "-o", model, "--data", data}, more...)...)
		lines := b.lines(data)
		row(name+": bulk parse", "%.0f/s", b.parseRate(model, lines), 0, nil)
		b.footprint(name, model, lines)
	}
	learn("MIT Restaurant", "corpus:mit-restaurant/train")
	long := b.write("long.txt", 1000, func(int) string { return filler(1000) })
	row("utterances of 1,000 words: bulk parse", "%.0f words/s",
		1e6/b.seconds(long, "parse", "--json", "-m", model), 0, nil)
	learn("10,000 examples", invent("usual", 10_000, 50, 20))
	learn("100,000 examples", invent("many", 100_000, 50, 20))
	learn("1,000 intents", invent("intents", 20_000, 1000, 20))
	learn("500 slot types", invent("slots", 20_000, 50, 500))
	learn("a lookup of a million entries", invent("small", 600, 10, 5),
		"--data", b.write("lookup.yml", 1_000_001, func(i int) string {
			if i == 0 {
				return "nlu:\n- lookup: slot0\n  examples: |"
			}
			return "    - " + word(400_000+i) + " " + filler(i%2)
		}))

	b.once("a million examples: data check", "data", "check", "--data", invent("million", 1_000_000, 50, 20))
	texts := b.texts("corpus:snips/train")
	b.once("a million utterances: discover in 33 dimensions", "discover", "--dims", "33", "--data",
		b.write("logs.txt", 1_000_000, func(i int) string { return texts[i%len(texts)] + " " + filler(2) }))
}

func (b *bench) once(measure string, args ...string) {
	seconds, megabytes := peak(b.nluhost(args...))
	fmt.Printf("| %s | %.1f s, %.0f MB | | |\n", measure, seconds, megabytes)
}

// word invents a different pronounceable word for each number.
func word(n int) string {
	const consonants, vowels = "bdfgklmnprstvz", "aeiou"
	var w []byte
	for n++; n > 0; n /= len(consonants) * len(vowels) {
		w = append(w, consonants[n%len(consonants)], vowels[n/len(consonants)%len(vowels)])
	}
	return string(w)
}
