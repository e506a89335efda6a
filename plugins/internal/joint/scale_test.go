package joint

import (
	"fmt"
	"math/rand/v2"
	"strings"
	"testing"

	"github.com/nluhost/nluhost/framework/nlu"
	"github.com/nluhost/nluhost/framework/sdk"
)

// invented makes a different pronounceable word for each number.
func invented(n int) string {
	const consonants, vowels = "bcdfghklmnprstvw", "aeiou"
	var word []byte
	for n = (n+1)*7919%500_000 + 100; n > 0; n /= len(consonants) * len(vowels) {
		word = append(word, consonants[n%len(consonants)], vowels[n/len(consonants)%len(vowels)])
	}
	return string(word) + []string{"", "n", "r", "st"}[len(word)%3+int(word[0])%2]
}

// helpDesk invents requests, each intent's in turn. An intent is an action on a thing. All share their small words
// and a few actions, and each thing has a few intents, so the vocabulary grows with the intents.
func helpDesk(intents, each int) (examples []nlu.Example) {
	rng := rand.New(rand.NewPCG(1, 1))
	pick := func(choices string) string {
		all := strings.Split(choices, "|")
		return all[rng.IntN(len(all))]
	}
	actions, others := rand.NewZipf(rng, 1.2, 4, 80), rand.NewZipf(rng, 1.1, 4, uint64(3*intents))
	taken := map[[2]int]bool{}
	var topics [][2]int
	for len(topics) < intents {
		if topic := [2]int{int(actions.Uint64()), rng.IntN(intents / 2)}; !taken[topic] {
			taken[topic], topics = true, append(topics, topic)
		}
	}
	// One time in five, a thing or an action goes by its other name.
	name := func(n int) string { return invented(2*n + rng.IntN(5)/4) }
	for i := range intents * each {
		topic := topics[i%intents]
		e := nlu.Example{Intent: fmt.Sprint("faq", i%intents), Text: strings.Join([]string{
			pick("how do i|can you|i want to|please|i need to|is it possible to|help me|where can i|why can't i"),
			name(topic[0]), pick("my|the|a|this|our"), name(100+topic[1]) + pick("|||s"),
			pick("for|with|in|on|without|after"), pick("my|the|a"), invented(100_000 + int(others.Uint64())),
		}, " ")}
		if kind := rng.IntN(12); kind < 4 {
			e.Text += []string{" at ", " from ", " by ", " to "}[kind]
			start := len(e.Text)
			e.Text += invented(200_000 + 4*int(others.Uint64()) + kind)
			e.Spans = []nlu.Span{{Label: nlu.Label{Entity: fmt.Sprint("slot", kind)}, Start: start, End: len(e.Text)}}
		}
		examples = append(examples, e)
	}
	return examples
}

// BenchmarkIntents trains on three examples an intent. Ten times the intents may take twelve times as long.
func BenchmarkIntents(b *testing.B) {
	for _, intents := range []int{300, 3000} {
		b.Run(fmt.Sprint(intents), func(b *testing.B) {
			examples, model := helpDesk(intents, 4), New()
			data := &sdk.Training{Job: sdk.Job{Seed: 1}, Batch: sdk.NewBatch(nlu.Words, examples[:3*intents]...)}
			var trained sdk.Trained
			var err error
			b.ReportAllocs()
			for b.Loop() {
				trained, err = model.Train(b.Context(), data)
				if err != nil {
					b.Fatal(err)
				}
			}
			if err := model.Load(trained.State); err != nil {
				b.Fatal(err)
			}
			heldOut := sdk.NewBatch(nlu.Words, examples[3*intents:]...)
			answers, err := model.Tag(b.Context(), &heldOut)
			if err != nil {
				b.Fatal(err)
			}
			var right int32
			for i, a := range answers {
				right += bit(a.Intents[0].Name == examples[3*intents+i].Intent)
			}
			b.ReportMetric(100*float64(right)/float64(intents), "%right")
			b.ReportMetric(float64(len(trained.State))/1e6, "MB-stored")
		})
	}
}
