package e2e

import (
	"path/filepath"
	"strings"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
)

// conversationFrame is a frame with all that may be asked for.
type conversationFrame struct {
	frame
	Start, End  int
	Segments    []conversationFrame
	Explanation *struct {
		Intent   string
		Words    []struct{ Text string }
		Examples []struct {
			Text, File string
			Line       int
		}
	}
}

func formBot() string {
	GinkgoHelper()
	return train("--set", "taggers.values.kinds=number", "--set", "taggers.values.slots.guests=number", "--data", rasaFile(
		rasaBlock("intent", "introduce", "I am [Bob](name)", "[Alice](name)", "call me [Carl](name)"),
		rasaBlock("intent", "book", "a table for [2](guests)", "book a table for [six](guests) people", "book a table",
			"reserve a table for [4](guests)"),
		rasaBlock("intent", "hours", "when are you open", "opening hours", "what are your opening hours",
			"when do you close"),
		rasaBlock("intent", "deny", "no", "no thanks", "nope")))
}

var _ = Describe("A conversation", func() {
	It("fills the slot that was asked for, and lets other replies be", func() {
		model := formBot()
		frames := parse(model, "--expected-slot", "name", "Priya", "it's Tom Becker", "me llamo Ana")
		for i, want := range []string{"name 0-5 Priya", "name 5-15 Tom Becker", "name 9-12 Ana"} {
			Expect(frames[i].slots()).To(Equal([]string{want}))
			Expect(frames[i].Intent.Name).To(Equal("introduce"))
		}
		others := []string{"no", "cancel", "opening hours", "book a table", "who won the world cup"}
		Expect(parse(model, append(others, "--expected-slot", "name")...)).To(Equal(parse(model, others...)))

		frames = parse(model, "--expected-slot", "guests", "42", "about twelve, I think", "banana")
		Expect(frames[0].Intent.Name).To(Equal("book"))
		Expect(frames[0].Entities).To(ConsistOf(And(HaveField("Entity", "guests"), HaveField("Value", 42.0))))
		Expect(frames[1].slots()).To(Equal([]string{"guests 6-12 12"}))
		Expect(frames[2].Entities).NotTo(ContainElement(HaveField("Entity", "guests")))

		divided := decode[conversationFrame](run("parse", "-m", model, "--json", "--segments", "--expected-slot", "name",
			"Priya. What are your opening hours?").stdout)
		Expect(divided.Segments).To(HaveLen(2))
		Expect(divided.Segments[0].slots()).To(Equal([]string{"name 0-5 Priya"}))
		Expect(divided.Segments[1].Intent.Name).To(Equal("hours"))
	})

	It("works with a model file of format 1", func() {
		model := filepath.Join(root, "e2e/testdata/format1", "model.nlu")
		slot := decode[struct{ Entities []string }](run("inspect", "--json", model).stdout).Entities[0]
		answer := decode[conversationFrame](run("parse", "-m", model, "--json", "--segments", "--explain",
			"--expected-slot", slot, "it's Zubrowka").stdout)
		Expect(answer.slots()).To(Equal([]string{slot + " 5-13 Zubrowka"}))
		Expect(answer.Segments).To(HaveLen(1))
		Expect(answer.Explanation.Words).To(HaveLen(2))
	})

	It("is served, alone and in a batch, and names what it does not know", func() {
		s := serve("-m", travelModel())
		answer := decode[conversationFrame](s.expect(200, "POST", "/model/parse",
			`{"text": "cancel my booking and rent a car in Denver", "segments": true, "explain": true}`).body)
		Expect(answer.Segments).To(HaveExactElements(HaveField("Intent.Name", "cancel_booking"), HaveField("Start", 22)))
		Expect(answer.Segments[1].slots()).To(Equal([]string{"city 36-42 Denver"}))
		Expect(answer.Explanation.Words).To(HaveLen(9))

		batch := decode[struct{ Results []conversationFrame }](s.expect(200, "POST", "/model/parse/batch",
			`{"expected_slot": "city:to", "texts": ["Ouagadougou", {"text": "x", "expected_slot": "city:too"},
			{"text": "", "segments": true, "explain": true}]}`).body).Results
		Expect(batch[0].slots()).To(Equal([]string{"city:to 0-11 Ouagadougou"}))
		Expect(batch[0].Segments).To(BeNil())
		Expect(batch[1].Error).To(ContainSubstring(`did you mean "city:to"?`))
		Expect(batch[2].Segments).To(And(BeEmpty(), Not(BeNil())))

		for keys, want := range map[string]string{
			`"expected_intents": ["gret"]`: "did you mean", `"expected_intents": "greet"`: "must be a list",
			`"segments": "yes"`: "must be true or false", `"expected_slot": ["city"]`: "must be a string",
		} {
			Expect(s.expect(400, "POST", "/model/parse", `{"text": "hi", `+keys+`}`).body).To(ContainSubstring(want))
		}
	})

	It("explains an intent, with the nearest examples and their lines", func() {
		args := []string{"parse", "-m", travelModel(), "--data", filepath.Join(root, "examples/travel"), "cancel my booking"}
		nearest := decode[conversationFrame](run(append(args, "--explain", "--json")...).stdout).Explanation.Examples[0]
		Expect(strings.Split(read(nearest.File), "\n")[nearest.Line-1]).To(ContainSubstring("cancel"))
		Expect(run(append(args, "--explain")...).stdout).To(MatchRegexp(`(?s)cancel +\+\d\.\d\d +\+\++.*nlu\.yml:\d+`))
		Expect(try(args...).stderr).To(ContainSubstring("add --explain"))
	})

	It("is tested by a suite", func() {
		suite := `utterances:
- {text: Ouagadougou, expected_slot: "city:to", expected_intents: ask_fare, intent: ask_fare}
- text: cancel my booking and rent a car in Denver
  segments: [cancel_booking, {slots: {city: Denver}}]
`
		run("test", write("suite.yaml", suite), "-m", travelModel())
		misspelt := write("suite.yaml", strings.Replace(suite, "city:to", "citty", 1))
		Expect(try("test", misspelt, "-m", travelModel()).stderr).
			To(ContainSubstring(`suite.yaml:2: the model has no slot "citty"; did you mean "city"?`))
	})
})
