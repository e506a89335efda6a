package e2e

import (
	"encoding/json"
	"fmt"
	"net/url"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"sync"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	"go.yaml.in/yaml/v3"

	"github.com/nluhost/nluhost/framework/labelling/review"
)

const travelLog = "examples/travel-log.txt"

// reviewing is a running `nluhost review`.
type reviewing struct{ *service }

// startReview compares by spelling, so that nothing is downloaded.
func startReview(output string, args ...string) reviewing {
	GinkgoHelper()
	return reviewWith(command(append([]string{"review", "-c", "builtin:default", "-o", output}, args...)...))
}

func reviewWith(cmd *exec.Cmd) reviewing {
	GinkgoHelper()
	cmd.Args = append(cmd.Args, "--addr", "127.0.0.1:0")
	return reviewing{serveWith(cmd)}
}

func (r reviewing) answer(status int, method, path, body string, headers ...string) string {
	GinkgoHelper()
	got, err := r.send(method, path, body, headers...)
	Expect(err).NotTo(HaveOccurred())
	Expect(got.StatusCode).To(Equal(status), "%s %s: %.500s", method, path, got.body)
	return got.body
}

func (r reviewing) status() review.Status {
	GinkgoHelper()
	return decode[review.Status](r.answer(200, "GET", "/api/status?wait", ""))
}

func (r reviewing) groups() []review.Group {
	GinkgoHelper()
	return decode[struct{ Groups []review.Group }](r.answer(200, "GET", "/api/groups", "")).Groups
}

func (r reviewing) lines(path string) []review.Line {
	GinkgoHelper()
	return decode[struct{ Lines []review.Line }](r.answer(200, "GET", "/api/"+path, "")).Lines
}

func (r reviewing) line(text string) review.Line {
	GinkgoHelper()
	return r.lines("search?wait&q=" + url.QueryEscape(text))[0]
}

func (r reviewing) decide(d review.Decision) {
	GinkgoHelper()
	body, _ := json.Marshal(d)
	r.answer(200, "POST", "/api/decisions", string(body))
}

func (r reviewing) label(labels ...review.Label) {
	GinkgoHelper()
	r.decide(review.Decision{Kind: review.Judge, Labels: labels})
}

// work answers rounds of ten from the queue, as the travel corpus has them.
func (r reviewing) work(rounds int) {
	GinkgoHelper()
	for range rounds {
		var labels []review.Label
		for _, line := range r.lines("queue?wait") {
			labels = append(labels, travelLabels()[line.Text])
		}
		r.label(labels...)
	}
}

func (r reviewing) stop() {
	GinkgoHelper()
	Expect(r.Terminate().Wait(patience).ExitCode()).To(BeZero(), r.log())
}

var travelLabels = sync.OnceValue(func() map[string]review.Label {
	labels := map[string]review.Label{}
	for line := range strings.Lines(run("data", "convert", "examples/travel", "--to", "jsonl").stdout) {
		row := decode[struct {
			Text, Intent string
			Entities     []review.Slot
		}](line)
		for i := range row.Entities {
			row.Entities[i].Value = nil
		}
		labels[row.Text] = review.Label{Text: row.Text, Intent: row.Intent, Slots: row.Entities}
	}
	return labels
})

// examplesBy reads Rasa YAML as any program would, and returns "intent: example" by who labelled it.
func examplesBy(path string) map[string][]string {
	GinkgoHelper()
	var file struct {
		NLU []struct {
			Intent, Examples string
			Metadata         map[string]string
		}
	}
	Expect(yaml.Unmarshal([]byte(read(path)), &file)).To(Succeed())
	examples := map[string][]string{}
	for _, block := range file.NLU {
		for line := range strings.Lines(block.Examples) {
			by := block.Metadata["labelled_by"]
			examples[by] = append(examples[by], block.Intent+":"+strings.TrimSpace(line)[1:])
		}
	}
	return examples
}

var _ = Describe("A review", func() {
	var output string
	BeforeEach(func() { output = filepath.Join(GinkgoT().TempDir(), "data", "nlu.yml") })

	It("keeps every decision through a kill, and can still undo each", func() {
		r := startReview(output, "--data", travelLog)
		before := r.groups()
		Expect(before[0].Share).To(BeNumerically(">=", before[1].Share))
		sample := r.lines("groups/" + before[0].ID + "?count=3")
		r.decide(review.Decision{
			Kind: review.Accept, Groups: []string{before[0].ID}, Intent: "first", Except: []string{sample[2].Text},
			Labels: []review.Label{{Text: sample[0].Text, Intent: "first"}, {Text: sample[1].Text, Intent: "first"}},
		})
		r.decide(review.Decision{Kind: review.Split, Groups: []string{before[1].ID}})
		r.decide(review.Decision{Kind: review.Merge, Groups: []string{before[2].ID, before[3].ID}})
		r.decide(review.Decision{Kind: review.Rename, Intent: "first", To: "named"})
		status, groups := r.status(), r.groups()
		Expect(groups).To(HaveLen(len(before) - 1))
		Expect(r.lines("queue")[0]).To(And(HaveField("Text", sample[2].Text), HaveField("Reason", "rejected")))
		r.label(review.Label{Text: sample[2].Text, Intent: "other"})
		r.Kill().Wait(patience)

		r = startReview(output, "--data", travelLog)
		Expect(examplesBy(output)["person"]).To(ConsistOf(
			"named: "+sample[0].Text, "named: "+sample[1].Text, "other: "+sample[2].Text))
		run("train", "--data", filepath.Dir(output), "-o", filepath.Join(GinkgoT().TempDir(), "bot.nlu"))
		r.decide(review.Decision{Kind: review.Undo})
		Expect(r.status()).To(Equal(status))
		Expect(r.groups()).To(Equal(groups))
		for range 4 {
			r.decide(review.Decision{Kind: review.Undo})
		}
		r.status()
		Expect(r.groups()).To(Equal(before))
		r.stop()
		Expect(examplesBy(output)).To(BeEmpty())
	})

	It("learns intents and slots from the queue, and measures itself", func() {
		r := startReview(output, "--data", travelLog)
		r.work(15)
		q := r.status().Quality
		Expect(q.Sample).To(BeNumerically(">=", 14))
		Expect(q.Coverage).To(BeNumerically(">", 150.0/409))
		right := func() (intents, slots int) {
			for _, line := range r.lines("sample?count=100") {
				want := travelLabels()[line.Text]
				if len(line.Guesses) > 0 && line.Guesses[0].Intent == want.Intent {
					intents++
				}
				if len(want.Slots) > 0 && fmt.Sprint(line.Slots) == fmt.Sprint(want.Slots) {
					slots++
				}
			}
			return intents, slots
		}
		Eventually(func(g Gomega) {
			intents, slots := right()
			g.Expect(intents).To(BeNumerically(">", 50), "of 100, where chance gives 10")
			g.Expect(float64(intents) / 100).To(And(BeNumerically(">", q.Low), BeNumerically("<", q.High)))
			g.Expect(slots).To(BeNumerically(">", 25))
		}, patience, "300ms").Should(Succeed())
	})

	It("asks again about a label that was given before its slots were thought of", func() {
		r := startReview(output, "--data", write("log.txt", fill("fly to %|hello from %", "Oslo|Rome|Lima|Bern|Riga")))
		city := []review.Slot{{Start: 7, End: 11, Entity: "city"}}
		r.label(review.Label{Text: "fly to Oslo", Intent: "fly"})
		for _, name := range []string{"Rome", "Lima", "Bern"} {
			r.label(review.Label{Text: "fly to " + name, Intent: "fly", Slots: city})
		}
		Eventually(r.lines, patience).WithArguments("doubts").Should(HaveExactElements(
			And(HaveField("Text", "fly to Oslo"), HaveField("Slots", city), HaveField("Reason", "slots"))))
		r.label(review.Label{Text: "fly to Oslo", Intent: "fly"})
		Expect(r.lines("doubts")).To(BeEmpty())
	})

	It("starts from a live model's guesses, and adds each week's labels to the last's", func() {
		const text = "book a flight from Boston to Denver"
		week := func(texts ...string) string {
			return write("unsure.jsonl", run(append([]string{"parse", "--json", "-m", travelModel()}, texts...)...).stdout)
		}
		r := startReview(output, "-m", travelModel(), "--data", week(text, "is my parrot allowed on board"))
		line := r.line(text)
		Expect(line.By).To(BeEmpty(), "a prediction is no label")
		Expect(line.Guesses[0].Intent).To(Equal("book_flight"))
		Expect(line.Slots).To(ContainElement(review.Slot{Start: 19, End: 25, Entity: "city", Role: "from"}))
		r.label(review.Label{Text: "is my parrot allowed on board", Intent: "pets"})
		r.stop()

		r = startReview(output, "-m", travelModel(), "--data", week(text, "is my parrot allowed in the cabin"))
		Expect(r.line("cabin").Guesses).To(ContainElement(HaveField("Intent", "pets")))
		r.label(review.Label{Text: "is my parrot allowed in the cabin", Intent: "pets"})
		r.stop()
		Expect(examplesBy(output)).To(Equal(map[string][]string{
			"person": {"pets: is my parrot allowed on board", "pets: is my parrot allowed in the cabin"},
		}))
	})

	It("doubts a wrong label of labelled data, and writes all of the data with it mended", func() {
		const text = "I want to book a flight to Boston"
		wrong := write("wrong.yml", "nlu:\n- intent: greet\n  examples: |\n    - "+text+"\n")
		r := startReview(output, "--data", "examples/travel", "--data", wrong)
		Expect(r.groups()).To(BeEmpty())
		doubt := r.lines("doubts")[0]
		Expect([]string{doubt.Text, doubt.Intent, doubt.By}).To(Equal([]string{text, "greet", "data"}))
		r.label(review.Label{Text: text, Intent: doubt.Guesses[0].Intent})
		r.stop()
		Expect(examplesBy(output)["person"]).To(Equal([]string{"book_flight: " + text}))
		convert := func(path string) []string {
			return strings.Split(run("data", "convert", path, "--to", "yaml").stdout, "\n")
		}
		Expect(convert(output)).To(ConsistOf(append(convert("examples/travel"), "    - "+text)))
	})

	It("takes the user's turns of a real log, and writes no personal data", func() {
		log := write("log.csv", "speaker,said\nuser,mail me at ann.lee@example.com\nbot,How can I help?\nuser,hello\n")
		r := startReview(output, "--data", log, "--text-column", "said")
		Expect(r.status().Utterances).To(Equal(2))
		r.label(review.Label{Text: r.line("mail").Text, Intent: "contact"})
		r.stop()
		Expect(read(output) + read(review.JournalPath(output))).To(
			And(ContainSubstring("mail me at"), Not(ContainSubstring("ann.lee"))))
	})

	It("refuses other origins and hosts, and says what is wrong with a request", func() {
		r := startReview(output, "--data", travelLog)
		const undo = `{"kind": "undo"}`
		port := strings.TrimPrefix(r.url, "http://127.0.0.1")
		for _, headers := range [][]string{
			{"Origin", "https://example.com"}, {"Origin", "null"}, {"Origin", "http://127.0.0.1:1"},
			{"Sec-Fetch-Site", "cross-site"}, {"Host", "example.com" + port}, {"Host", "example.com"},
		} {
			r.answer(403, "POST", "/api/decisions", undo, headers...)
			r.answer(403, "GET", "/api/queue", "", headers...)
		}
		r.answer(200, "GET", "/api/queue", "", "Host", "localhost"+port, "Origin", "http://localhost"+port)
		r.answer(200, "GET", "/", "", "Sec-Fetch-Site", "cross-site")
		for body, want := range map[string]string{
			undo: "nothing to undo", undo + "x": "not one valid JSON", "[]": "must be a JSON object",
			`{"kind": "label", "lables": []}`: "lables", `{"kind": 1}`: "cannot be this number",
		} {
			Expect(r.answer(400, "POST", "/api/decisions", body)).To(ContainSubstring(want))
		}
		r.answer(413, "POST", "/api/decisions", strings.Repeat(" ", 4<<20+1))
		r.answer(400, "GET", "/api/queue?count=0", "")
		r.answer(400, "GET", "/api/groups/none", "")
		r.stop()
		Expect(os.ReadDir(filepath.Dir(output))).To(BeEmpty())
	})

	It("answers every route that its page in the docs lists", func() {
		r := startReview(output, "--data", travelLog)
		routes := regexp.MustCompile("(?m)^\\| `GET (\\S+)`").FindAllStringSubmatch(read("../docs/review.md"), -1)
		Expect(routes).To(HaveLen(7))
		for _, route := range routes {
			r.answer(200, "GET", strings.Replace(route[1], "ID", r.groups()[0].ID, 1), "")
		}
	})

	It("refuses wrong calls, and files that hold other work", func() {
		mine := write("nlu.yml", read("../examples/travel/data/nlu.yml"))
		for want, args := range map[string][]string{
			"only on loopback":   {"--data", travelLog, "-o", output, "--addr", "0.0.0.0:0"},
			"name a .yml file":   {"--data", travelLog, "-o", output + ".csv"},
			"name the log":       {"-o", output},
			"needs a --budget":   {"--simulate", mine, "-o", output},
			"for a simulation":   {"--data", travelLog, "--budget", "5", "-o", output},
			"for no utterance":   {"--simulate", travelLog, "--budget", "5", "-o", output},
			"is also an input":   {"--data", mine, "-o", mine},
			"is not from review": {"--data", travelLog, "-o", mine},
		} {
			r := try(append([]string{"review", "-c", "builtin:default", "--addr", "127.0.0.1:0"}, args...)...)
			Expect(r.status).NotTo(BeZero(), want)
			Expect(r.stderr).To(ContainSubstring(want))
		}
		Expect(read(mine)).To(Equal(read("../examples/travel/data/nlu.yml")))
	})

	It("takes a log of one line, and an encoder's vectors", func() {
		r := reviewWith(command(append([]string{"review", "--data", write("log.txt", "hello\n"), "-o", output},
			withTinyEncoder("frozen")...)...))
		Expect(r.status().ByMeaning).To(BeTrue())
		r.label(review.Label{Text: r.lines("queue")[0].Text, Intent: "greet"})
		Expect(r.lines("queue")).To(BeEmpty())
		r.stop()
		Expect(examplesBy(output)).To(Equal(map[string][]string{"person": {"greet: hello"}}))
	})

	It("simulates a reviewer who reads no more than the budget, the same each time", func() {
		simulate := func(budget string) (review.Status, string) {
			r := run("review", "--json", "-c", "builtin:default", "--simulate", "examples/travel", "--budget", budget,
				"-o", output)
			return decode[review.Status](r.stdout), read(output)
		}
		status, first := simulate("120")
		Expect(status.Read).To(Equal(120))
		Expect(examplesBy(output)).To(And(HaveKeyWithValue("simulation", HaveLen(120)), Not(HaveKey("person"))))
		Expect(first).NotTo(ContainSubstring("lookup"), "it may know only the lines that it has read")
		Expect(eval(train("--data", output), "--data", "examples/travel/tests").Intents.Accuracy).To(BeNumerically(">", 0.7))
		_, second := simulate("120")
		Expect(second).To(Equal(first))
		status, _ = simulate("5000")
		Expect(status.Read).To(Equal(status.Utterances))
	})
})
