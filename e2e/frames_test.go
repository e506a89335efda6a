package e2e

import (
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"github.com/nluhost/nluhost/framework/nlu"
	"github.com/nluhost/nluhost/framework/nlu/schema"
)

// templated fills each pattern, in which 1 and 2 stand for two of the values, in every way.
func templated(values []string, patterns ...string) string {
	var b strings.Builder
	for _, pattern := range patterns {
		for _, first := range values {
			for _, second := range values {
				fmt.Fprintln(&b, strings.NewReplacer("1", first, "2", second).Replace(pattern))
			}
		}
	}
	return b.String()
}

// labelling is what label prints.
type labelling struct {
	Labelled int
	Intents  map[string]int
	Unsure   []struct {
		Text  string
		Times int
	}
}

var _ = Describe("frames", func() {
	cities := []string{"Oslo", "Lima", "Cairo", "Perth", "San Marino", "New York", "Dubai", "Kyoto"}
	var logs, draft, output, unsure string
	label := func(more ...string) result {
		GinkgoHelper()
		return try(append([]string{"label", "--json", "--frames", draft, "--data", logs, "-o", output}, more...)...)
	}
	// rename names the intent that has a word, or with no name deletes it.
	rename := func(word, name string) {
		GinkgoHelper()
		editSchema(draft, func(f *schema.File) {
			at := slices.IndexFunc(f.Intents, func(g nlu.Group) bool { return slices.Contains(g.Words, word) })
			Expect(at).NotTo(Equal(-1), "no intent has the word %s", word)
			f.Intents[at].Name = name
			if name == "" {
				f.Intents = slices.Delete(f.Intents, at, at+1)
			}
		})
	}
	BeforeEach(func() {
		logs = write("logs.txt", templated(cities,
			"book a train from 1 to 2 please", "cheap bus tickets from 1 to 2 today",
			"is the weather in 1 warmer than in 2 now"))
		dir := GinkgoT().TempDir()
		draft = filepath.Join(dir, "frames.yaml")
		output, unsure = filepath.Join(dir, "nlu.yml"), filepath.Join(dir, "nlu.unsure.csv")
		Expect(discover("--data", logs, "--frames", draft).Groups).To(HaveLen(3))
	})

	It("applies renames, merges and deletions", func() {
		rename("train", "travel")
		rename("bus", "travel")
		rename("weather", "")
		editSchema(draft, func(f *schema.File) {
			Expect(f.Classes).To(ConsistOf(HaveField("Values", ContainElements("oslo", "san marino"))))
			f.Classes[0].Slots = slices.DeleteFunc(f.Classes[0].Slots, func(s nlu.SlotRule) bool { return s.After != "from" })
			f.Classes[0].Slots[0].Name = "city:from"
		})
		got := decode[labelling](label().ok().stdout)
		Expect(got.Intents).To(Equal(map[string]int{"travel": 128}))
		Expect(got.Unsure).
			To(And(HaveLen(64), HaveEach(HaveField("Text", ContainSubstring("weather")))))
		Expect(read(output)).To(And(HavePrefix("# Machine-labelled"), ContainSubstring("labelled_by: machine"),
			ContainSubstring(`from [San Marino]{"entity": "city", "role": "from"} to Oslo please`)))
		Expect(discover("--data", unsure).Groups).NotTo(BeEmpty())

		By("leaving out the guesses until they are accepted")
		Expect(os.Remove(draft)).To(Succeed())
		Expect(try("data", "convert", unsure, "--to", "csv").stderr).To(ContainSubstring("nobody has accepted"))
		Expect(rowsOf(filepath.Dir(output), "all")).To(HaveLen(128))
		Expect(os.WriteFile(unsure, []byte(strings.Replace(read(unsure), ",\n", ",yes\n", 2)), 0o644)).To(Succeed())
		Expect(rowsOf(unsure, "all")).To(HaveLen(2))
		Expect(rowsOf(filepath.Dir(output), "all")).To(HaveLen(130))
	})

	It("keeps out what is renamed to the fallback", func() {
		rename("bus", nlu.Fallback)
		Expect(decode[labelling](label().ok().stdout).Unsure).
			To(And(HaveLen(64), HaveEach(HaveField("Text", ContainSubstring("bus")))))
	})

	It("lists first the doubts that come most, and then others than their like", func() {
		logs = write("more.txt", read(logs)+"xylophone\n"+templated(cities[:3], "refund my order 1 2")+
			templated(cities[:2], "lost password 1 2")+strings.Repeat("human agent\n", 50))
		var texts []string
		for _, doubt := range decode[labelling](label().ok().stdout).Unsure {
			texts = append(texts, doubt.Text)
		}
		Expect(texts[:3]).To(HaveExactElements("human agent", HavePrefix("refund"), HavePrefix("lost")))
		Expect(texts).To(ContainElement("xylophone"))
	})

	It("replaces nobody's edits unasked", func() {
		rename("train", "travel")
		edited := read(draft)
		refused := try("discover", "--data", logs, "--frames", draft)
		Expect(refused.status).To(Equal(1))
		Expect(refused.stderr).To(ContainSubstring("--force"))
		Expect(read(draft)).To(Equal(edited))

		label().ok()
		run("discover", "--data", logs, "--frames", draft, "--force")
		label().ok()
		Expect(read(output)).NotTo(ContainSubstring("intent: travel"))
		for _, path := range []string{output, unsure} {
			corrected := read(path) + "corrected\n"
			Expect(os.WriteFile(path, []byte(corrected), 0o644)).To(Succeed())
			Expect(label().stderr).To(ContainSubstring(path + " has been edited"))
			Expect(read(path)).To(Equal(corrected))
			label("--force").ok()
		}
	})

	It("gives the line of a mistake, and writes nothing", func() {
		const mistyped = "version: 1\nintents:\n  - name: travel\n    word: [train]\n"
		Expect(os.WriteFile(draft, []byte(mistyped), 0o644)).To(Succeed())
		got := label()
		Expect(got.status).To(Equal(1))
		Expect(got.stderr).To(ContainSubstring(draft + `:4: unknown key "word" in an intent; did you mean "words"?`))
		Expect(output).NotTo(BeAnExistingFile())
	})

	It("looks only at what a model misses", func() {
		rename("weather", "")
		model := train("-c", "builtin:frames", "--set", "taggers.frames.file="+draft)
		found := discover("--data", logs, "-m", model)
		Expect(found.Groups).To(ConsistOf(And(HaveField("Size", 64), HaveField("Words", ContainElement("weather")))))
		Expect(found.Assignments).To(Equal(slices.Concat(slices.Repeat([]int{nlu.NoGroup}, 128), make([]int, 64))))
		page := filepath.Join(GinkgoT().TempDir(), "missing.html")
		discover("--data", logs, "-m", model, "--report", page)
		Expect(read(page)).To(ContainSubstring("64 of 192 utterances: those that"))
		Expect(discover("--data", write("known.txt", "book a train\n"), "-m", model).Groups).To(BeEmpty())
	})

	It("drafts and labels Chinese", func() {
		logs = write("zh.txt", templated([]string{"北京", "上海", "成都", "广州", "哈尔滨", "西安", "南宁", "重庆"},
			"帮我订从1到2的火车票", "今天1和2哪里会下雨", "请问1离2有多少公里"))
		Expect(discover("--data", logs, "--frames", draft, "--force").Groups).To(HaveLen(3))
		Expect(decode[labelling](label().ok().stdout).Intents).To(And(HaveLen(3), HaveEach(64)))
		Expect(read(output)).To(MatchRegexp(`帮我订从\[哈尔滨\]\(从_\S+\)到\[北京\]\(到_\S+\)的火车票`))
	})

	It("shows the groups and slots in the report", func() {
		page := filepath.Join(GinkgoT().TempDir(), "patterns.html")
		found := discover("--data", logs, "--report", page)
		tab := browse(page)
		Expect(tab.texts("#groups h3")).To(ConsistOf(found.Groups[0].Name, found.Groups[1].Name, found.Groups[2].Name))
		Expect(tab.texts("#groups td")).To(ContainElements(found.Groups[0].Examples))
		Expect(tab.texts("#slots p bdi")).To(ContainElement("san marino"))
		Expect(tab.texts("#slots code")).To(ContainElements(HavePrefix("from_"), HavePrefix("to_")))
		Expect(tab.fits(360)).To(BeTrue())
	})
})

var _ = Describe("the page on frames", func() {
	It("leads from raw lines to a served model", func() {
		dir, answer := follow("frames.md", nil)
		Expect(read(filepath.Join(dir, "frames.yaml"))).NotTo(ContainSubstring("tbilisi"))
		Expect(answer.Intent.Name).To(Equal("book_flight"))
		Expect(answer.slots()).To(HaveExactElements(
			MatchRegexp("^city:from .* Oslo"), MatchRegexp("^city:to .* Tbilisi"), MatchRegexp("^date .* Friday")))

		By("reading the page's frames")
		yamlBlock := regexp.MustCompile("(?s)```yaml\r?\n(.*?)```")
		for _, block := range yamlBlock.FindAllStringSubmatch(read("../docs/frames.md"), -1) {
			Expect(schema.Parse("frames.md", []byte(block[1]))).Error().NotTo(HaveOccurred())
		}
	})
})
