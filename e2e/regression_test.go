package e2e

import (
	"encoding/xml"
	"path/filepath"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
)

// junitReport is the part of JUnit XML that CI services read.
type junitReport struct {
	Tests    int `xml:"tests,attr"`
	Failures int `xml:"failures,attr"`
	Errors   int `xml:"errors,attr"`
	Cases    []struct {
		Name    string `xml:"name,attr"`
		Failure string `xml:"failure"`
		Error   string `xml:"error"`
	} `xml:"testcase"`
}

func readJUnit(path string) junitReport {
	GinkgoHelper()
	var file struct {
		Suite junitReport `xml:"testsuite"`
	}
	Expect(xml.Unmarshal([]byte(read(path)), &file)).To(Succeed())
	return file.Suite
}

var _ = Describe("test", func() {
	const header = "config: config.yaml\ndata: {train: data/, test: tests/}\n"
	var dir, junit, baseline string
	answerWith := func(intent string) {
		writeIn(dir, "config.yaml", "taggers: {only: {plugin: mock, intent: "+intent+"}}\n")
	}
	BeforeEach(func() {
		dir = GinkgoT().TempDir()
		junit, baseline = filepath.Join(dir, "out", "junit.xml"), filepath.Join(dir, "baseline.json")
		writeIn(dir, "data/nlu.yml", greetings("now", 5, 5))
		writeIn(dir, "tests/nlu.yml", greetings("later", 3, 1))
		answerWith("greet")
	})
	test := func(suite string, args ...string) result {
		return try(append([]string{"test", writeIn(dir, "suite.yaml", suite), mockPlugin(), "--junit", junit}, args...)...)
	}

	It("passes the example suite", func() {
		Expect(run("test", "examples/travel/suite.yaml", "--junit", junit).stdout).To(ContainSubstring("PASS"))
		Expect(readJUnit(junit).Tests).To(BeNumerically(">", 10))
	})

	It("fails on a wrong utterance or a missed floor, and says where", func() {
		r := test(header + `floors: {intents.accuracy: 0.75, intents.labels.bye.recall: 0.5}
utterances:
  - {text: hello Ada, intent: greet, slots: {name: Ada}}
  - {text: "bye <Ada> & \e[2J", intent: bye}
`)
		Expect(r.status).To(Equal(1))
		Expect(r.stdout).To(And(
			MatchRegexp(`FAIL +intents.labels.bye.recall +0.0000, floor 0.5 \(.*suite.yaml:3\)`),
			ContainSubstring("suite.yaml:6: bye <Ada> &  [2J\n      wanted intent bye, got greet"),
			HaveSuffix("FAIL: 2 of 4 checks passed\n")))
		report := readJUnit(junit)
		Expect([]int{report.Tests, report.Failures, len(report.Cases)}).To(Equal([]int{4, 2, 4}))
		Expect(report.Cases[1]).
			To(And(HaveField("Name", HavePrefix("bye <Ada> &")), HaveField("Failure", ContainSubstring("suite.yaml:6"))))
	})

	It("writes a baseline only on request, and lists what broke and what was fixed", func() {
		suite := header + "baseline: {file: baseline.json, max_drop: 0.1}\n"
		r := test(suite)
		Expect(r.status).To(Equal(1))
		Expect(r.stderr).To(ContainSubstring("suite.yaml:3: there is no baseline"))
		Expect(baseline).NotTo(BeAnExistingFile())

		test(suite, "--update-baseline").ok()
		saved := read(baseline)
		test(suite).ok()

		answerWith("bye")
		r = test(suite)
		Expect(r.status).To(Equal(1))
		Expect(r.stdout).To(And(
			MatchRegexp(`FAIL +intents.accuracy +0.2500, was 0.7500`),
			MatchRegexp(`Broken since the baseline \(3\):\n.*nlu.yml:\d+: greet later 0 Ada\n +wanted intent greet, got bye`),
			MatchRegexp(`Fixed since the baseline \(1\):\n.*: bye later 0 Ada`)))
		Expect(read(baseline)).To(Equal(saved))

		changes := decode[struct{ Broken, Fixed []any }](test(suite, "--update-baseline", "--json").ok().stdout)
		Expect(changes.Broken).To(HaveLen(3))
		Expect(test(suite).ok().stdout).NotTo(ContainSubstring("Broken"))
	})

	It("loads the suite's model, or the one given with -m", func() {
		copyFile(train(mockArgs("intent=bye")...), filepath.Join(dir, "bot.nlu"))
		suite := "model: bot.nlu\nutterances: [{text: later, intent: bye}]\n"
		test(suite).ok()
		Expect(test(suite, "-m", train(mockArgs("intent=bye", "confidence=0.1")...)).stdout).
			To(ContainSubstring("got nlu_fallback (best guess bye)"))
	})

	It("overwrites none of the user's other files", func() {
		suite := header + "baseline: tests/nlu.yml\n"
		data := read(filepath.Join(dir, "tests/nlu.yml"))
		Expect(test(suite, "--update-baseline").stderr).To(ContainSubstring("not a baseline"))
		Expect(test(suite, "--junit", filepath.Join(dir, "config.yaml")).stderr).To(ContainSubstring("may be an input"))
		Expect(read(filepath.Join(dir, "tests/nlu.yml"))).To(Equal(data))
	})

	DescribeTable("cannot pass by accident", func(suite, message string) {
		r := test(suite)
		Expect(r.status).To(Equal(1))
		Expect(r.stderr).To(ContainSubstring(message))
		Expect(readJUnit(junit)).
			To(And(HaveField("Errors", 1), HaveField("Cases", ConsistOf(HaveField("Error", ContainSubstring(message))))))
	},
		Entry("with no checks", header, "the suite checks nothing"),
		Entry("with a misspelt key", header+"floor: {slots.f1: 1}", `suite.yaml:3: unknown key "floor" in a suite`),
		Entry("with an unknown label", header+"floors: {slots.labels.nam.f1: 0}",
			`suite.yaml:3: slots.labels.nam.f1: the test data has no example of "nam"`),
		Entry("with no test data", "config: config.yaml\nfloors: {slots.f1: 0}", "suite.yaml:2: scores need test data"),
		Entry("with no model", "utterances: [{text: hi, slots: {}}]", "names no model"),
		Entry("when a plugin fails", header+"utterances: [{text: refuse, slots: {}}]", "suite.yaml:3: "),
	)
})
