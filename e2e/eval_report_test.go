package e2e

import (
	"fmt"
	"image/png"
	"path/filepath"
	"slices"
	"strings"

	"github.com/chromedp/chromedp"
	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
)

var _ = Describe("eval --report", func() {
	var folder string
	BeforeEach(func() { folder = filepath.Join(GinkgoT().TempDir(), "results") })
	in := func(name string) string { return filepath.Join(folder, name) }
	recall := func(file, label string) any {
		return decode[map[string]any](read(in(file)))[label].(map[string]any)["recall"]
	}

	It("writes Rasa's files and a page that draws each error, and leaves no stale errors", func() {
		model := train(mockArgs("intent=greet")...)
		data := write("test.yml", `nlu:
- intent: greet
  examples: |
    - hello [Ada](name)
    - 🎁 for [Ada lovelace](name) <script>alert(1)</script>
- intent: <i>bye
  examples: |
    - bye [Paris](city)
`)
		run("eval", mockPlugin(), "-m", model, "--data", data, "--report", folder, "--successes")
		Expect(recall("intent_report.json", "<i>bye")).To(Equal(0.0))
		Expect(recall("nluhost_report.json", "name")).To(BeNumerically("~", 2.0/3))
		Expect(read(in("intent_errors.json"))).To(MatchJSON(
			`[{"text": "bye Paris", "intent": "<i>bye", "intent_prediction": {"name": "greet", "confidence": 1}}]`))
		Expect(decode[[]any](read(in("intent_successes.json")))).To(HaveLen(2))
		Expect(decode[scores](read(in("scores.json"))).Slots.F1).To(BeNumerically("~", 1.0/3))
		for _, name := range []string{"intent_confusion_matrix.png", "intent_histogram.png", "nluhost_confusion_matrix.png"} {
			Expect(png.Decode(strings.NewReader(read(in(name))))).Error().NotTo(HaveOccurred())
		}

		page := browse(in("report.html"))
		page.screenshot("eval")
		Expect(page.texts("main > p")).To(ContainElement(ContainSubstring("exact span (conlleval)")))
		Expect(page.texts("#intents .pairs td")).To(Equal([]string{"<i>bye", "greet", "1"}))
		Expect(page.texts("#slots .pairs td")).To(Equal([]string{"city", "name", "1", "name", "other bounds", "1"}))
		Expect(page.texts(".wanted mark.wrong")).To(Equal([]string{"Paris" + "city", "Ada lovelace" + "name"}))
		Expect(page.texts(".got")).To(ContainElement("🎁 for Ada" + "name lovelace <script>alert(1)</script>"))
		Expect(page.texts("script, i")).To(BeEmpty())
		Expect(page.texts("#threshold svg text")).To(ContainElement("this model"))
		Expect(page.requested()).To(HaveLen(1))
		Expect(page.errors()).To(BeEmpty())
		Expect(page.texts(".headlines strong")).To(ContainElement("66.67%"))
		Expect(page.fits(380)).To(BeTrue())
		Expect(page.smallestChartText()).To(BeNumerically("~", 12, 2))

		By("following a confused pair to its sentences")
		shown := func() []string {
			return evaluate[[]string](page,
				`[...document.querySelectorAll(".wanted")].filter(e => e.checkVisibility()).map(e => e.textContent)`)
		}
		page.do(chromedp.Click(chromedp.CSS("#slots .pairs tr:last-child a")))
		Eventually(shown).Should(ConsistOf(ContainSubstring("lovelace")))
		page.screenshot("eval-phone")
		page.do(chromedp.Click(chromedp.CSS("#intents .labels a")))
		Eventually(shown).Should(ConsistOf(ContainSubstring("Paris")))
		page.do(chromedp.Click(chromedp.CSS(".filter:target a")))
		Eventually(shown).Should(HaveLen(2))

		mine := writeIn(folder, "notes.txt", "mine")
		run("eval", mockPlugin(), "-m", model, "--data", write("easy.yml", greetings("now", 3, 0)), "--report", folder)
		Expect(filepath.Glob(in("*_errors.json"))).To(BeEmpty())
		Expect(read(mine)).To(Equal("mine"))
	})

	It("shows accuracy before fallback, and how many fall back", func() {
		texts := []string{
			"I need a flight to Rome", "book a flight from Paris", "get me on a plane to Dallas", "fly to Oslo tomorrow",
			"two seats to Lisbon",
			"any flights to Boston", "I want to fly to Prague", "find me a flight on Friday", "reserve a seat to Miami",
			"show flights from Denver",
		}
		data := "nlu:\n"
		var confidences []float64
		for _, f := range parse(travelModel(), texts...) {
			best := f.Ranking[slices.IndexFunc(f.Ranking, func(i intent) bool { return i.Name != "nlu_fallback" })]
			data += fmt.Sprintf("- intent: %s\n  examples: |\n    - %s\n", best.Name, f.Text)
			confidences = append(confidences, best.Confidence)
		}
		slices.Sort(confidences)
		model := train("--data", "examples/travel",
			"--set", fmt.Sprint("fallback.threshold=", (confidences[2]+confidences[3])/2))
		s := eval(model, "--data", write("ten.yml", data), "--report", folder)
		Expect([]float64{s.Intents.Accuracy, s.Intents.FallbackRate}).To(Equal([]float64{1, 0.3}))
		Expect(read(in("report.html"))).To(And(ContainSubstring("3 of 10 fall back"),
			ContainSubstring(fmt.Sprint((confidences[2]+confidences[3])/2, ", this model"))))
		Expect(decode[map[string]any](read(in("intent_report.json")))).To(HaveKeyWithValue("accuracy", 1.0))
	})

	It("scores data with no annotations and an intent that training never saw", func() {
		data := write("test.yml", "nlu:\n- intent: order_tea\n  examples: |\n    - tea please\n")
		Expect(eval(train(mockArgs()...), mockPlugin(), "--data", data, "--report", folder).Examples).To(Equal(1))
		Expect(recall("intent_report.json", "order_tea")).To(Equal(0.0))
		Expect(read(in("scores.json")) + read(in("report.html"))).NotTo(ContainSubstring("NaN"))
	})

	It("gives the key to a matrix whose names a PNG cannot show", func() {
		data := write("test.yml", "nlu:\n- intent: 点茶\n  examples: |\n    - tea please\n")
		eval(train(mockArgs()...), mockPlugin(), "--data", data, "--report", folder)
		Expect(read(in("intent_confusion_matrix.svg"))).To(MatchRegexp(`#\d 点茶`))
	})

	It("refuses a folder that is a file, before any work", func() {
		r := try("eval", "-m", "none.nlu", "--report", write("results", "mine"))
		Expect(r.stderr).To(ContainSubstring("cannot write"))
		Expect(r.status).To(Equal(1))
	})
})
