package e2e

import (
	"fmt"
	"image/png"
	"path/filepath"
	"strings"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
)

// comparison is what compare prints.
type comparison struct {
	Metric  string
	Configs []struct {
		Test     string
		Examples int
		Seeds    []int
		Scores   map[string]struct {
			Mean, SD, Low, High float64
			Runs                []float64
		}
		TrainSeconds float64 `json:"train_seconds"`
		Latency      float64 `json:"latency_ms"`
		Size         int     `json:"size_bytes"`
	}
	Differences []struct {
		Ahead, Behind int
		By            float64
		Significant   bool
	}
}

// greetings is Rasa data of so many greetings and farewells, each with a name that the mock finds.
func greetings(word string, greet, bye int) string {
	text := "nlu:\n"
	for intent, n := range map[string]int{"greet": greet, "bye": bye} {
		text += "- intent: " + intent + "\n  examples: |\n"
		for i := range n {
			text += fmt.Sprintf("    - %s %s %d [Ada](name)\n", intent, word, i)
		}
	}
	return text
}

var _ = Describe("compare", func() {
	var dir, greeter, leaver string
	BeforeEach(func() {
		dir = GinkgoT().TempDir()
		writeIn(dir, "data/nlu.yml", greetings("now", 30, 10))
		writeIn(dir, "tests/nlu.yml", greetings("later", 18, 2))
		greeter = write("greeter.yaml", "taggers: {only: {plugin: mock, intent: greet}}\npublished: {f1: 0.9636}\n")
		leaver = write("<b>leaver.yaml", "taggers: {only: {plugin: mock, intent: bye, padding: 100000}}\n")
	})
	compare := func(args ...string) result { return try(append([]string{"compare", mockPlugin()}, args...)...) }

	It("tells a real gap from none, on a project's own test split", func() {
		c := decode[comparison](compare(leaver, greeter, greeter, "--data", dir, "--seeds", "2", "--json").ok().stdout)
		Expect(c.Metric).To(Equal("sentence_accuracy"))
		best := c.Configs[1]
		Expect(best.Examples).To(Equal(20))
		Expect(best.Seeds).To(Equal([]int{1, 2}))
		Expect(best.Scores["slots.f1"].Mean).To(Equal(1.0))
		accuracy := best.Scores["intents.accuracy"]
		Expect(accuracy.Runs).To(Equal([]float64{0.9, 0.9}))
		Expect([]float64{accuracy.Low, accuracy.High}).
			To(HaveExactElements(BeNumerically("~", 0.68, 0.02), BeNumerically("~", 0.97, 0.01)))
		Expect([]float64{best.TrainSeconds, best.Latency, float64(best.Size)}).To(HaveEach(BeNumerically(">", 0)))
		Expect(c.Configs[0].Size).To(BeNumerically(">", best.Size))
		Expect(c.Differences).To(HaveExactElements(
			And(HaveField("Ahead", 1), HaveField("Behind", 0), HaveField("By", BeNumerically("~", 0.8)),
				HaveField("Significant", true)),
			HaveField("Significant", true),
			And(HaveField("By", 0.0), HaveField("Significant", false))))
	})

	It("cross-validates data that has no test split, and says so", func() {
		r := compare(greeter, leaver, "--data", filepath.Join(dir, "data/nlu.yml"), "--json").ok()
		Expect(r.stderr).To(ContainSubstring("has no test split, so it is cross-validated"))
		// The mock warns with a hash of its training texts: there are five sets, the same for both configs.
		Expect(strings.Count(r.stderr, "mock: texts")).To(Equal(5))
		first := decode[comparison](r.stdout).Configs[0]
		Expect(first.Examples).To(Equal(40))
		Expect(first.Scores["intents.accuracy"].Runs).To(Equal([]float64{0.75}))
	})

	It("applies --set to every config, and leaves training texts out of the test", func() {
		data := filepath.Join(dir, "data/nlu.yml")
		r := compare(greeter, leaver, "--data", data, "--test", data, "--test", filepath.Join(dir, "tests"),
			"--seeds", "1", "--set", "taggers.only.intent=bye", "--json").ok()
		Expect(r.stderr).To(ContainSubstring("40 of the 60 test texts are also training texts"))
		for _, c := range decode[comparison](r.stdout).Configs {
			Expect(c.Scores["intents.accuracy"].Mean).To(Equal(0.1))
		}
	})

	It("ranks no configs against each other that have different tests", func() {
		on := func(test string) string {
			return writeIn(dir, test+".yaml", fmt.Sprintf("extends: %s\ndata: {train: data, test: %s}\n", greeter, test))
		}
		writeIn(dir, "other/nlu.yml", greetings("later", 3, 3))
		Expect(compare(on("other"), on("tests"), "--seeds", "1").ok().stdout).To(ContainSubstring("so none are ranked"))
	})

	It("prints the published figure, and writes a page and a plot", func() {
		folder := filepath.Join(dir, "results")
		r := compare(greeter, leaver, "--data", dir, "--report", folder).ok()
		Expect(r.stdout).To(MatchRegexp(`greeter.yaml +(100.00 ± 0.00 +){4}96.36 +90.00 ± 0.00`))
		Expect(r.stdout).To(MatchRegexp(`leaver.yaml +10.00 .* 80.00 +<0.001 +worse`))
		Expect(png.Decode(strings.NewReader(read(filepath.Join(folder, "compare.png"))))).Error().NotTo(HaveOccurred())
		Expect(decode[comparison](read(filepath.Join(folder, "compare.json"))).Configs).To(HaveLen(2))
		page := browse(filepath.Join(folder, "compare.html"))
		page.screenshot("compare")
		Expect(page.texts("td")).To(ContainElements(leaver, "worse", "best"))
		Expect(page.texts("section:first-of-type td:nth-child(2)")).To(Equal([]string{"best", "worse"}))
		Expect(page.fits(390)).To(BeTrue())
		Expect(page.smallestChartText()).To(BeNumerically("~", 12, 2))
		page.screenshot("compare-phone")
		Expect(page.texts("svg text")).To(ContainElements(HaveSuffix("<b>leaver.yaml"), "sentence accuracy, %"))
		Expect(page.requested()).To(HaveLen(1))
		Expect(page.errors()).To(BeEmpty())
		Expect(page.fits(380)).To(BeTrue())
	})

	It("gives each seed the score that train and eval give it", func() {
		const config, data, brief = "builtin:slots/seqcnn", "--data=examples/travel", "--set=taggers.slots.epochs=6"
		c := decode[comparison](run("compare", config, data, brief, "--seeds", "2", "--json").stdout)
		second := eval(train("-c", config, data, brief, "--seed", "2"), data)
		Expect(c.Metric).To(Equal("slots.f1"))
		Expect(c.Configs[0].Scores).NotTo(HaveKey("sentence_accuracy"))
		Expect(c.Configs[0].Scores["slots.f1"].Runs).To(HaveExactElements(Not(Equal(second.Slots.F1)), second.Slots.F1))
	})

	DescribeTable("refuses", func(status int, message string, args ...string) {
		r := compare(append([]string{greeter, "--data", dir}, args...)...)
		Expect(r.stderr).To(ContainSubstring(message))
		Expect(r.status).To(Equal(status))
		Expect(r.stdout).To(BeEmpty())
	},
		Entry("no seeds", 2, "--seeds 0: give a number from 1", "--seeds", "0"),
		Entry("a score that does not exist", 2, `did you mean "slots.f1"?`, "--metric", "slot.f1"),
		Entry("more folds than examples", 1, "cannot make 50 folds", "--folds", "50"),
		Entry("a config that cannot train, by name", 1, `greeter.yaml: tagger "only"`, "--set",
			"taggers.only.training=crash"),
	)
})
