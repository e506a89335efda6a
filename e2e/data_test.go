package e2e

import (
	"crypto/sha256"
	"fmt"
	"net/http"
	"net/http/httptest"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
)

// dataReport is what data check prints.
type dataReport struct {
	Examples                  int
	Splits, Intents, Entities map[string]int
	Problems                  []struct {
		File, Message, Severity string
		Line                    int
	}
}

func checkData(args ...string) (dataReport, int) {
	GinkgoHelper()
	r := try(append([]string{"data", "check", "--json"}, args...)...)
	return decode[dataReport](r.stdout), r.status
}

// dataRows gives a path's training examples as sorted JSON lines.
func dataRows(path string) []string {
	GinkgoHelper()
	return slices.Sorted(strings.Lines(run("data", "convert", path, "--to", "jsonl").stdout))
}

func intentFile(intent string, examples ...string) string {
	return "nlu:\n- intent: " + intent + "\n  examples: |\n    - " + strings.Join(examples, "\n    - ") + "\n"
}

var _ = Describe("data", func() {
	DescribeTable("reads a public corpus whole", func(name string, splits map[string]int) {
		for _, path := range []string{corpus(name), "corpus:" + name} {
			report, _ := checkData(path)
			Expect(report.Splits).To(Equal(splits))
		}
		for split, size := range splits {
			report, _ := checkData("corpus:" + name + "/" + split)
			Expect(report.Examples).To(Equal(size))
		}
	},
		Entry(nil, "atis", map[string]int{"train": 4978, "test": 893}),
		Entry(nil, "snips", map[string]int{"train": 13084, "dev": 700, "test": 700}),
		Entry(nil, "hwu64", map[string]int{"train": 9960, "test": 1076}),
		Entry(nil, "mit-restaurant", map[string]int{"train": 7660, "test": 1521}),
		Entry(nil, "clinc150",
			map[string]int{"train": 15000, "dev": 3000, "test": 4500, "oos_train": 100, "oos_dev": 100, "oos_test": 1000}),
	)

	DescribeTable("reads other people's files, and converts them", func(name string, examples, intents int) {
		path := corpus("samples/" + name)
		report, _ := checkData(path)
		Expect(report.Examples).To(Equal(examples))
		Expect(report.Intents).To(HaveLen(intents))
		for _, format := range []string{"yml", "jsonl", "csv", "conll"} {
			converted := filepath.Join(GinkgoT().TempDir(), "out."+format)
			run("data", "convert", path, "-o", converted)
			again, _ := checkData(converted)
			Expect([]any{again.Examples, again.Intents, again.Entities}).
				To(Equal([]any{examples, report.Intents, report.Entities}), format)
		}
	},
		Entry(nil, "hwu-alarm_set.csv", 175, 1),
		Entry(nil, "massive-sw-KE_dev.jsonl", 2033, 59),
		Entry(nil, "tag-first.bio", 815, 0),
		Entry(nil, "xsid-de.conll", 300, 15),
		Entry(nil, "rasa-chinese/demo-rasa_zh.json", 42, 5),
		Entry(nil, "rasa-financial", 578, 17),
		Entry(nil, "rasa-formats/demo-rasa.json", 46, 6),
		Entry(nil, "rasa-formats/demo-rasa.md", 46, 6),
		Entry(nil, "rasa-formats/responseselectorbot.yml", 76, 9),
		Entry(nil, "snips-json/flights_dataset.json", 8, 2),
	)

	It("finds nothing wrong with the travel example", func() {
		report, status := checkData("examples/travel")
		Expect(status).To(BeZero())
		Expect(report.Problems).To(And(BeEmpty(), Not(BeNil())))
		Expect(report.Splits["train"]).To(BeNumerically(">=", 400))
	})

	It("reads every example in the manual", func() {
		blocks := regexp.MustCompile("(?s)`([\\w.]+)`:\n\n```\\w*\n(.*?)```").
			FindAllStringSubmatch(read(filepath.Join(root, "docs", "data.md")), -1)
		Expect(len(blocks)).To(BeNumerically(">=", 8))
		for _, block := range blocks {
			Expect(dataRows(write(block[1], block[2]))).To(ContainElement(ContainSubstring(`"value":"Oslo"`)), block[1])
		}
	})

	It("warns, and trains repeatably, with one text under two intents", func() {
		dir := GinkgoT().TempDir()
		a := writeIn(dir, "a.yml", intentFile("pause", "stop it", "hold the [song](item)", "halt the [film](item)"))
		b := writeIn(dir, "b.yml", intentFile("cancel", "never mind", "Stop it ", "forget the [alarm](item)"))
		report, status := checkData("--data", dir)
		Expect(status).To(BeZero())
		Expect(report.Problems).To(HaveLen(1))
		Expect(report.Problems[0]).To(And(HaveField("File", b), HaveField("Line", 5),
			HaveField("Message", ContainSubstring(`"cancel" here and "pause" at `+a+":4"))))

		model := filepath.Join(GinkgoT().TempDir(), "model.nlu")
		Expect(strings.Count(run("train", "--data", dir, "-o", model).stderr, report.Problems[0].Message)).To(Equal(1))
		Expect(sha256.Sum256([]byte(read(train("--data", dir))))).To(Equal(sha256.Sum256([]byte(read(model)))))
	})

	It("trains on its own answers only where they are accepted", func() {
		data := write("nlu.yml", intentFile("greet", "hello", "hi there")+intentFile("leave", "bye", "see you")[5:])
		answers := run("parse", "-m", train("--data", data), "--json", "hello you", "bye now").stdout
		log := write("log.jsonl", answers)
		for _, args := range [][]string{
			{"train", "--data", data, "--data", log, "-o", log + ".nlu"}, {"data", "convert", log, "--to", "csv"},
		} {
			r := try(args...)
			Expect(r.status).To(Equal(1))
			Expect(r.stderr).To(ContainSubstring(`"accepted": true`))
		}
		reviewed := write("log.jsonl", strings.Replace(answers, "{", `{"accepted": true, `, 1))
		Expect(dataRows(reviewed)).To(ConsistOf(ContainSubstring("hello you")))
	})

	It("knows a closed Snips list by its variants", func() {
		model := train("--data", write("snips.yaml", `type: intent
name: call
utterances: ["call [team]", "ring [team] now", "get me [team] please", "put me through to [team](help-desk)"]
---
type: entity
name: team
automatically_extensible: false
values: ["3", sales & marketing, T-Mobile, Legal]
`))
		for said, value := range map[string]string{
			"three": "3", "sales and marketing": `sales & marketing`, "t mobile": "T-Mobile", "legal": "Legal",
			"help desk": "help-desk",
		} {
			printed := run("parse", "-m", model, "--json", "put me through to "+said).stdout
			answer := decode[struct{ Entities []struct{ Value any } }](printed)
			Expect(answer.Entities).To(ConsistOf(HaveField("Value", value)), said)
		}
	})

	It("writes no model from a file that it cannot read", func() {
		path := write("nlu.md", "## order_tea\n- a pot of tea\n")
		r := try("train", "--data", path, "-o", path+".nlu")
		Expect(r.status).To(Equal(1))
		Expect(r.stderr).To(And(ContainSubstring(path+":1"), ContainSubstring("## intent:NAME")))
		Expect(path + ".nlu").NotTo(BeAnExistingFile())
	})

	It("splits by seed, and train and eval then take their own files", func() {
		dir, again := GinkgoT().TempDir(), GinkgoT().TempDir()
		var sheet strings.Builder
		for i := range 10 {
			fmt.Fprintf(&sheet, "hello number [%d](number),greet\nbye number %[1]d,leave\n", i)
		}
		source := write("all.csv", "text,intent\n"+sheet.String())
		run("data", "split", source, "-o", dir, "--seed", "3")
		run("data", "split", source, "-o", again, "--seed", "3")
		training, test := filepath.Join(dir, "train.csv"), filepath.Join(dir, "test.csv")
		Expect(read(test)).To(Equal(read(filepath.Join(again, "test.csv"))))
		Expect(append(dataRows(training), dataRows(test)...)).To(ConsistOf(dataRows(source)))

		model := filepath.Join(again, "model.nlu")
		Expect(run("train", "--data", dir, "-o", model).stderr).To(MatchRegexp(`train split .*\(16 examples\)`))
		Expect(eval(model, "--data", dir).Examples).To(Equal(4))

		By("refusing to replace its input, or to mix with an earlier split")
		before := read(training)
		Expect(try("data", "split", dir, "-o", dir).status).NotTo(BeZero())
		Expect(try("data", "convert", dir, "-o", training).status).To(Equal(2))
		Expect(try("data", "split", source, "-o", dir, "--to", "yaml").status).To(Equal(1))
		Expect(read(training)).To(Equal(before))
		Expect(filepath.Join(dir, "train.yml")).NotTo(BeAnExistingFile())
	})

	It("fetches a corpus on first use, and says so", func() {
		files := corpus("atis")
		mirror := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
			http.ServeFile(w, r, filepath.Join(files, filepath.Base(r.URL.Path)))
		}))
		DeferCleanup(mirror.Close)
		dir := GinkgoT().TempDir()
		fetching := func(args ...string) result {
			cmd := command(args...)
			cmd.Env = append(cmd.Env, "NLUHOST_DATA="+dir, "NLUHOST_DATA_MIRROR="+mirror.URL)
			return finish(cmd).ok()
		}
		Expect(fetching("data", "check", "corpus:atis/test").stderr).To(ContainSubstring("fetching atis"))
		r := fetching("data", "fetch", "atis")
		Expect(r.stderr).To(BeEmpty())
		Expect(r.stdout).To(ContainSubstring(filepath.Join(dir, "atis")))
	})

	DescribeTable("refuses a wrong call", func(args ...string) {
		Expect(try(append([]string{"data"}, args...)...).status).To(Equal(2))
	},
		Entry(nil, "check"),
		Entry(nil, "convert", "examples/travel"),
		Entry(nil, "convert", "examples/travel", "--to", "xlsx"),
		Entry(nil, "convert", "examples/travel", "--to", "csv", "--split", "tset"),
		Entry(nil, "split", "examples/travel", "-o", "unused", "--test", "20"),
		Entry(nil, "fetch", "atsi"),
	)
})
