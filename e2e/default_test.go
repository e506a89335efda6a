package e2e

import (
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"path/filepath"
	"strings"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
)

// bot writes Rasa YAML from lines: one that ends in a colon names an intent, and the rest are its examples.
func bot(lines ...string) string {
	GinkgoHelper()
	text := "nlu:\n"
	for line := range strings.Lines(strings.Join(lines, "\n") + "\n") {
		if name, ok := strings.CutSuffix(strings.TrimSpace(line), ":"); ok {
			if !strings.Contains(name, ": ") {
				name = "intent: " + name
			}
			text += "- " + name + "\n  examples: |\n"
		} else {
			text += "    - " + strings.TrimSpace(line) + "\n"
		}
	}
	return write("nlu.yml", text)
}

// fill makes an example of every pattern with every value.
func fill(patterns, values string) string {
	var lines []string
	for pattern := range strings.SplitSeq(patterns, "|") {
		for value := range strings.SplitSeq(values, "|") {
			lines = append(lines, strings.ReplaceAll(pattern, "%", value))
		}
	}
	return strings.Join(lines, "\n")
}

const threeIntents = `lights:
	turn on the lights
	switch the lamp on
	lights on please
	make it brighter in here
	can you turn the light on
	i need some light
	put the kitchen lights on
	turn off the lamp
	dim the lights a bit
	switch off all the lights
	weather:
	what is the weather like
	will it rain today
	is it cold outside
	do i need an umbrella
	how warm is it
	weather forecast for tomorrow
	is it going to snow
	what's the temperature outside
	is it sunny today
	tell me the forecast
	music:
	play some music
	put on a song
	i want to hear jazz
	play my playlist
	next track please
	start the radio
	play something relaxing
	skip this song
	turn the music up
	play that album again`

var _ = Describe("The default model", func() {
	// The floors are a little under the figures in docs/results.md, which are means of three seeds.
	DescribeTable("does not regress on", func(name string, shots int, f1, intents, sentences float64) {
		corpus(name)
		data := "corpus:" + name + "/train"
		if shots > 0 {
			data = firstOfEachIntent(data, shots)
		}
		s := eval(train("--data", data), "--data", "corpus:"+name+"/test")
		AddReportEntry("scores", s)
		Expect(s.Slots.F1).To(BeNumerically(">=", f1))
		Expect(s.Intents.Accuracy).To(BeNumerically(">=", intents))
		Expect(s.SentenceAccuracy).To(BeNumerically(">=", sentences))
	},
		Entry("ATIS", "atis", 0, 0.953, 0.965, 0.862),
		Entry("SNIPS", "snips", 0, 0.940, 0.972, 0.853),
		Entry("HWU64", "hwu64", 0, 0.768, 0.890, 0.708),
		Entry("HWU64, with ten examples an intent", "hwu64", 10, 0.55, 0.695, 0.45),
	)

	It("refuses what is out of CLINC150's scope, and keeps what is in it", func() {
		corpus("clinc150")
		model := train("--data", "corpus:clinc150/train")
		inside, outside := eval(model, "--data", "corpus:clinc150/test"), eval(model, "--data", "corpus:clinc150/oos_test")
		AddReportEntry("scores", []scores{inside, outside})
		Expect(inside.Intents.Accuracy).To(BeNumerically(">=", 0.935))
		Expect(inside.Intents.AfterFallback).To(BeNumerically(">=", 0.914))
		Expect(outside.Intents.FallbackRate).To(BeNumerically(">=", 0.69))
	})

	It("never falls apart on small data, whatever the seed", func() {
		result := decode[struct {
			Configs []struct {
				Scores map[string]struct{ Runs []float64 }
			}
		}](run("compare", "builtin:default", "--data", corpus("samples/xsid-de.conll"), "--folds", "3", "--seeds", "3",
			"--json").stdout)
		Expect(result.Configs[0].Scores["slots.f1"].Runs).To(And(HaveLen(3), HaveEach(BeNumerically(">", 0.68))))
	})

	Context("on a small bot", Ordered, func() {
		var model string
		BeforeAll(func() {
			model = train("--data", bot(
				"recycle:", fill("shredded paper in [%](color)|put it in the [%](color) bin", "red|blue|green|brown"),
				"travel:", fill("train to [%](city)|any flights to [%](city)|bus to [%](city)",
					"Aix-les-Bains|Porto|Ghent|Gent|Riga"),
				"route:", fill(`from [%]{"entity":"city","role":"from"} to [Oslo]{"entity":"city","role":"to"}|`+
					`to [%]{"entity":"city","role":"to"} from [Rome]{"entity":"city","role":"from"}`, "Bern|Riga|Porto|Lyon"),
				"weather:", fill("weather in [%](city)|is it raining in [%](city)", "Riga|Bern|Oslo"),
				"call:", fill("call [%](contact)'s office|ring [%](contact)", "Mira|Tom|Ana"),
				"shoes:", fill("size[%](size)|shoes in size [%](size)", "42|39|44"), "size [m](size:medium)",
				"i take size [m](size:medium)",
				"cut:", fill("cut % [m](unit:metre)|cut % [cm](unit)", "3|5|12"),
				"open:", fill("open [%](folder)|show the folder [%](folder)", "Plan B - Archive|Taxes|Trip - Photos"),
				"dim:", fill("dim the [%](room) lamp|lower the light in the [%](room)", "hall|kitchen|attic"),
				"herbs:", fill("add [%](herb) [mint](herb) [bay leaf](herb)|add [%](herb)|add [sage](herb) [%](herb)",
					"basil|dill|thyme"),
				"pizza:", fill(`a [%]{"entity":"topping","group":"1"} pizza and a [ham]{"entity":"topping","group":"2"} one`,
					"onion|olive|tuna"),
				"ticket:", fill("订[明天](date)去[%](place)的票|订[今天](date)去[%](place)的票", "成都|北京|上海"),
				"affirm:", "🙌", "yes", "sure",
				"synonym: Aix-les-Bains (Savoie):", "Aix-les-Bains", "synonym: Ghent:", "Gent"))
		})

		DescribeTable("answers", func(text, intent string, slots ...string) {
			f := parse(model, text)[0]
			Expect(f.Text).To(Equal(text))
			Expect(f.Intent.Name).To(Equal(intent))
			Expect(f.slots()).To(Equal(append([]string{}, slots...)))
		},
			func(text, _ string, _ ...string) string { return text },
			Entry(nil, "shredded paper in red", "recycle", "color 18-21 red"),
			Entry(nil, "🎁 shredded paper in red", "recycle", "color 20-23 red"),
			Entry(nil, "train to Aix-les-Bains", "travel", "city 9-22 Aix-les-Bains (Savoie)"),
			Entry(nil, "订明天去成都的票", "ticket", "date 1-3 明天", "place 4-6 成都"),
			Entry(nil, "call Mira's office", "call", "contact 5-9 Mira"),
			Entry(nil, "size42", "shoes", "size 4-6 42"),
			Entry(nil, "open Plan B - Archive", "open", "folder 5-21 Plan B - Archive"),
			Entry(nil, "any flights to Porto?!", "travel", "city 15-20 Porto"),
			Entry(nil, "any flihgts to Zagreb", "travel", "city 15-21 Zagreb"),
			Entry(nil, "dim the hall lamp", "dim", "room 8-12 hall"),
			Entry(nil, "dim, the hall lamp", "dim", "room 9-13 hall"),
			Entry(nil, "Dim the hall lamp.", "dim", "room 8-12 hall"),
			Entry(nil, "add basil mint bay leaf", "herbs", "herb 4-9 basil", "herb 10-14 mint", "herb 15-23 bay leaf"),
			Entry(nil, "size m", "shoes", "size 5-6 medium"),
			Entry(nil, "cut 3 m", "cut", "unit 6-7 metre"),
			Entry(nil, "bus to ghent", "travel", "city 7-12 Ghent"),
			Entry(nil, "BUS TO GHENT", "travel", "city 7-12 Ghent"),
			Entry(nil, "weather in Riga", "weather", "city 11-15 Riga"),
			Entry(nil, "to Riga from Bern", "route", "city:to 3-7 Riga", "city:from 13-17 Bern"),
			Entry(nil, "🙌", "affirm"),
			Entry(nil, "?!", "nlu_fallback"),
		)

		It("learns groups, and writes no role where there is none", func() {
			Expect(parse(model, "a tuna pizza and a ham one")[0].Entities).
				To(HaveExactElements(HaveField("Group", "1"), HaveField("Group", "2")))
			Expect(run("parse", "--json", "-m", model, "weather in Riga").stdout).NotTo(ContainSubstring("role"))
		})
	})

	DescribeTable("falls back on gibberish, and not on what it was taught", func(more string) {
		data := bot(threeIntents + more)
		model := train("--data", data)
		for _, f := range parse(model, "xqzvk", "wpt bnrr jjx", "ж", "transfer money between accounts") {
			Expect(f.Intent.Name).To(Equal("nlu_fallback"), f.Text)
			Expect(f.Entities).To(BeEmpty())
		}
		Expect(eval(model, "--training-data", "--data", data).Intents.AfterFallback).To(Equal(1.0))
		Expect(parse(model, "could you switch on the bedroom light", "will it be cold tomorrow", "play a jazz song",
			"whats the waether")).
			To(HaveExactElements(HaveField("Intent.Name", "lights"), HaveField("Intent.Name", "weather"),
				HaveField("Intent.Name", "music"), HaveField("Intent.Name", "weather")))
	},
		Entry("with three small intents", ""),
		Entry("with one of them ten times larger", "\n"+fill(
			"play %|put on some %|i want to hear %|start playing %|queue up %|more % please|shuffle my % songs|"+
				"find a % station|stream %",
			"rock|pop|soul|blues|opera|techno|reggae|folk|metal|disco")),
	)

	It("gives the same bytes and answers on any number of threads", func() {
		data := bot("open_door:", "open the door", "unlock the [front](door) door", "close_door:", "close the door",
			"lock the [back](door) door")
		var models, answers []string
		for _, threads := range []int{1, 8, 2, 8, 1} {
			GinkgoT().Setenv("GOMAXPROCS", fmt.Sprint(threads))
			model := train("--data", data)
			models = append(models, fmt.Sprintf("%x", sha256.Sum256([]byte(read(model)))))
			answers = append(answers, run("parse", "--json", "-m", model, "the door").stdout)
		}
		Expect(models).To(HaveEach(models[0]))
		Expect(answers).To(HaveEach(answers[0]))
	})

	It("trains on a single intent with a warning, and on nothing with an error", func() {
		model := filepath.Join(GinkgoT().TempDir(), "model.nlu")
		r := run("train", "-o", model,
			"--data", bot("water_plant:", fill("water the [%](plant)", "fern|cactus|roses|basil|orchid")))
		Expect(r.stderr).To(ContainSubstring("only the intent"))
		frames := parse(model, "water the cactus", "xqzvk")
		Expect(frames).To(HaveExactElements(HaveField("Intent.Name", "water_plant"),
			HaveField("Intent.Name", "nlu_fallback")))
		Expect(frames[0].slots()).To(Equal([]string{"plant 10-16 cactus"}))
		Expect(tryTrain("--data", write("nlu.yml", "nlu: []\n")).status).To(Equal(1))
		Expect(tryTrain("--data", write("rows.csv", "text,intent\n")).status).To(Equal(1))
	})

	It("is not marked down for values that nobody annotates", func() {
		data := bot("wake:", "wake [Ann](name) at 7am", "wake [Bob](name) tomorrow", "greet:", "hello", "hi there")
		model := train("--data", data, "--set", "taggers.values.kinds=time,number")
		Expect(parse(model, "wake Ann at 7am")[0].Entities).
			To(HaveExactElements(HaveField("Entity", "name"), HaveField("Entity", "time")))
		Expect(eval(model, "--training-data", "--data", data).Slots.Precision).To(Equal(1.0))
	})

	It("trains on slots alone", func() {
		f := parse(train("--data",
			write("tags.conll", "cheap B-price\nsushi B-dish\nnearby O\n\nfancy B-price\npizza B-dish\n")), "cheap pizza")[0]
		Expect(f.Intent.Name).To(BeEmpty())
		Expect(f.slots()).To(Equal([]string{"price 0-5 cheap", "dish 6-11 pizza"}))
	})

	It("answers a retrieval intent as Rasa does", func() {
		model := train("--data", corpus("samples/rasa-formats/responseselectorbot.yml"))
		answer := decode[struct {
			Intent   intent
			Selector map[string]json.RawMessage `json:"response_selector"`
		}](run("parse", "--json", "-m", model, "What is your name?").stdout)
		Expect(answer.Intent.Name).To(Equal("chitchat"))
		Expect(answer.Selector["all_retrieval_intents"]).To(MatchJSON(`["chitchat"]`))
		Expect(string(answer.Selector["chitchat"])).To(And(
			ContainSubstring(`"utter_action":"utter_chitchat/ask_name"`), MatchRegexp(`"responses":\[\{.*retrieval bot`)))
	})
})

// firstOfEachIntent writes the first examples of each intent to a file.
func firstOfEachIntent(data string, n int) string {
	GinkgoHelper()
	all := filepath.Join(GinkgoT().TempDir(), "all.jsonl")
	run("data", "convert", "--data", data, "-o", all)
	var kept strings.Builder
	seen := map[string]int{}
	for line := range strings.Lines(read(all)) {
		if intent := decode[struct{ Intent string }](line).Intent; seen[intent] < n {
			seen[intent]++
			kept.WriteString(line)
		}
	}
	return write("first.jsonl", kept.String())
}
