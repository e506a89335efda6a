package e2e

import (
	"encoding/json"
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"github.com/nluhost/nluhost/framework/nlu"
	"github.com/nluhost/nluhost/framework/sdk"
	values "github.com/nluhost/nluhost/plugins/tagger-values"
)

var _ = Describe("tagger-values", func() {
	const alone = "taggers:\n  values: {plugin: tagger-values, kinds: all}\n"

	It("works with no data, in the request's zone and never the machine's", func() {
		model := train("-c", write("config.yaml", alone))
		inAlaska := func(args ...string) []string {
			cmd := command(append([]string{"parse", "--json", "-m", model, "--reference-time", "2030-05-15T20:00:00Z"},
				args...)...)
			cmd.Env = append(cmd.Env, "TZ=America/Anchorage")
			return framesOf(finish(cmd).ok().stdout)[0].slots()
		}
		Expect(inAlaska("--timezone", "Asia/Kolkata", "tomorrow at 7am")).
			To(ConsistOf("time 0-15 2030-05-17T07:00:00.000+05:30"))
		Expect(inAlaska("tomorrow at 7am")).To(ConsistOf("time 0-15 2030-05-16T07:00:00.000+00:00"))

		frames := parse(model, "two point seven five", "€1,250.50", strings.Repeat("one ", 500))
		Expect(frames[0].slots()).To(ConsistOf("number 0-20 2.75"))
		Expect(frames[1].slots()).To(ConsistOf("amount-of-money 0-9 1250.5"))
		Expect(frames[1].Entities[0].Info).To(Equal(map[string]any{"type": "value", "value": 1250.5, "unit": "EUR"}))
		Expect(frames[2].Entities).NotTo(BeEmpty())
	})

	It("takes the reference time and the zone from an HTTP request", func() {
		s := serve("-m", train("-c", write("config.yaml", alone)))
		const request = `{"text": "tomorrow at 7am", "reference_time": "2030-05-15T20:00:00Z", "timezone": "%s"}`
		Expect(s.parse(fmt.Sprintf(request, "Asia/Kolkata")).slots()).To(ConsistOf("time 0-15 2030-05-17T07:00:00.000+05:30"))
		s.expect(400, "POST", "/model/parse", fmt.Sprintf(request, "Asia/Atlantis"))
	})

	It("gives another tagger's slot its value, and does not double it", func() {
		data := write("nlu.yml", `
nlu:
- intent: book
  examples: |
    - leave on [friday](departure)
- lookup: departure
  examples: |
    - friday
`)
		config := write("config.yaml", `
taggers:
  rules: {plugin: tagger-rules}
  values: {plugin: tagger-values, slots: {departure: time}}
`)
		got := parse(train("-c", config, "--data", data), "--reference-time", "2030-05-15T10:20:00Z", "next friday at 7pm")[0]
		Expect(got.slots()).To(ConsistOf("departure 5-11 2030-05-24T19:00:00.000+00:00"))
		Expect(got.Entities[0].Extractor).To(Equal("tagger-rules"))
	})

	It("is in the default config, for the kinds that a domain declares", func() {
		dir := GinkgoT().TempDir()
		writeIn(dir, "domain.yml", "intents: [pay, greet]\nentities: [amount-of-money]\n")
		writeIn(dir, "data/nlu.yml",
			"nlu:\n- intent: pay\n  examples: |\n    - pay $5\n- intent: greet\n  examples: |\n    - hello\n")
		Expect(parse(train("--data", dir), "pay $500 tomorrow")[0].slots()).To(ConsistOf("amount-of-money 4-8 500"))
	})

	It("reads digits and signs in a language whose words it does not know, and says so", func() {
		model := write("model.nlu", "")
		got := try("train", "-c", write("config.yaml", alone+"language: it\n"), "-o", model).ok()
		Expect(got.stderr).To(ContainSubstring(`no rules for values in the language "it", so only digits`))
		Expect(parse(model, "pago 1.250,50 €")[0].slots()).To(ConsistOf("amount-of-money 5-15 1250.5"))
	})

	It("carries over a Rasa project's Duckling settings", func() {
		dir := GinkgoT().TempDir()
		settings := func(zone string) {
			writeIn(dir, "config.yml", "language: en\npipeline:\n- name: DucklingEntityExtractor\n"+
				"  dimensions: [time, distance]\n  locale: en_GB\n  timezone: "+zone+"\n")
		}
		writeIn(dir, "data/nlu.yml",
			"nlu:\n- intent: ship\n  examples: |\n    - ship it\n- intent: greet\n  examples: |\n    - hello\n")
		settings("Asia/Tokyo")
		Expect(parse(train("--data", dir), "ship it 5 km on 3/4/2031 for $5")[0].slots()).
			To(ConsistOf("distance 8-12 5", "time 13-24 2031-04-03T00:00:00.000+09:00"))
		settings("Asia/Atlantis")
		Expect(try("train", "--data", dir, "-o", write("model.nlu", "")).stderr).
			To(ContainSubstring(`the timezone of Duckling in the Rasa config: unknown time zone "Asia/Atlantis"`))
	})

	It("lets an intent put its times in the past", func() {
		data := write("nlu.yml", "nlu:\n- intent: spending\n  examples: |\n    - my outgoings\n    - outgoings please\n"+
			"- intent: trip\n  examples: |\n    - a holiday\n    - holiday please\n")
		model := train("--data", data, "--set", "taggers.values.kinds=time", "--set", "taggers.values.past=spending")
		frames := parse(model, "--reference-time", "2030-05-15T10:20:00Z", "my outgoings june 3", "a holiday june 3")
		Expect(frames[0].slots()).To(ConsistOf("time 13-19 2029-06-03T00:00:00.000+00:00"))
		Expect(frames[1].slots()).To(ConsistOf("time 10-16 2030-06-03T00:00:00.000+00:00"))
	})

	snips := map[string]string{
		"timeRange": "time", "year": "time", "party_size_number": "number", "rating_value": "number", "best_rating": "number",
	}
	hwu := map[string]string{"date": "time", "time": "time", "timeofday": "time"}
	DescribeTable("gives a value to 90% of a corpus's date, time and number slots", valueCoverage,
		Entry("SNIPS train", "snips", "train", snips), Entry("SNIPS test", "snips", "test", snips),
		Entry("HWU64 train", "hwu64", "train", hwu), Entry("HWU64 test", "hwu64", "test", hwu),
	)
})

// valueCoverage shows the plugin a corpus's own slots, so that no model's mistakes are counted.
// With -ginkgo.v it prints the shares, and the values of evenly spaced time slots.
func valueCoverage(ctx SpecContext, name, split string, kinds map[string]string) {
	corpus(name)
	var batch sdk.Batch
	for line := range strings.Lines(run("data", "convert", "corpus:"+name+"/"+split, "--to", "jsonl").stdout) {
		row := decode[struct {
			Text     string
			Entities []nlu.Span
		}](line)
		batch.Utterances = append(batch.Utterances, sdk.Utterance{
			Text: row.Text, Spans: row.Entities, Context: nlu.Context{Now: time.Date(2030, 5, 15, 10, 20, 0, 0, time.UTC)},
		})
	}
	tagger := values.Plugin().New().(sdk.Tagger)
	options, err := json.Marshal(map[string]any{"slots": kinds})
	Expect(err).NotTo(HaveOccurred())
	Expect(json.Unmarshal(options, tagger)).To(Succeed())
	trained, err := tagger.Train(ctx, &sdk.Training{})
	Expect(err).NotTo(HaveOccurred())
	Expect(tagger.Load(trained.State)).To(Succeed())
	answers, err := tagger.Tag(ctx, &batch)
	Expect(err).NotTo(HaveOccurred())

	slots, valued := map[string]int{}, map[string]int{}
	var times []string
	for i, u := range batch.Utterances {
		for _, slot := range u.Spans {
			if kinds[slot.Entity] == "" {
				continue
			}
			slots[slot.Entity]++
			slots["all"]++
			for _, span := range answers[i].Spans {
				if span.Start != slot.Start || span.End != slot.End {
					continue
				}
				valued[slot.Entity]++
				valued["all"]++
				if kinds[slot.Entity] == "time" {
					times = append(times, fmt.Sprintf("%s: [%s] %v", u.Text, nlu.Slice(u.Text, span.Start, span.End), span.Value))
				}
			}
		}
	}
	for _, entity := range slices.Sorted(maps.Keys(slots)) {
		GinkgoWriter.Printf("%s %s, %s: %d of %d\n", name, split, entity, valued[entity], slots[entity])
	}
	Expect(float64(valued["all"]) / float64(slots["all"])).To(BeNumerically(">=", 0.9))
	const sample = 50
	for i := range sample {
		GinkgoWriter.Println(times[i*len(times)/sample])
	}
}
