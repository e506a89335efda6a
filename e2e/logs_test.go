package e2e

import (
	"encoding/csv"
	"fmt"
	"path/filepath"
	"strings"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"github.com/nluhost/nluhost/framework/nlu"
)

var _ = Describe("real logs", func() {
	const frames = "version: 1\nintents:\n- {name: lost, words: [lost, stolen]}\n- {name: balance, words: [balance]}\n"
	var dir string
	in := func(name string) string { return filepath.Join(dir, name) }
	BeforeEach(func() { dir = GinkgoT().TempDir() })

	It("gives only the user's turns, and none of their personal data", func() {
		private := []string{"jane.roe", "4111", "555-0187", "agent.smith"}
		log := "chat,speaker,body,owner\n0,user," + strings.Repeat("x", 20_000) + ",\n"
		for i := range 40 {
			log += fmt.Sprintf("%d,bot,How can I help you?,\n%[1]d,user,lost card 4111 1111 1111 1111 on day %[1]d,\n"+
				"%[1]d,user,send balance %[1]d to jane.roe@example.com,\n", i)
		}
		log += strings.Repeat("=1+1,user,ring +1 650-555-0187,agent.smith@example.com\n", 2)
		data := []string{"--data", write("log.csv", log), "--text-column", "body"}
		Expect(try("discover", data[0], data[1]).stderr).To(ContainSubstring("--text-column"))

		discover := append([]string{"discover", "--json", "--force", "--frames", in("f.yaml"), "--report", in("r.html"),
			"--picture", in("p.svg")}, data...)
		label := append([]string{"label", "--frames", write("mine.yaml", frames), "-o", in("nlu.yml")}, data...)
		everything := func(flags ...string) (all string) {
			for _, r := range []result{run(append(discover, flags...)...), run(append(label, flags...)...)} {
				all += r.stdout + r.stderr
			}
			for _, name := range []string{"f.yaml", "r.html", "p.svg", "nlu.yml", "nlu.unsure.csv"} {
				all += read(in(name))
			}
			return all
		}
		written := everything()
		Expect(written).To(And(ContainSubstring("log.csv:2: skipped 1 bad row"), ContainSubstring("took 82 turns"),
			ContainSubstring("too few to group"), Not(ContainSubstring("How can I help"))))
		for _, secret := range private {
			Expect(written).NotTo(ContainSubstring(secret))
		}
		Expect(read(in("nlu.yml"))).To(MatchRegexp(`lost card 4\d{3} \d{4} \d{4} \d{4} on day 7`))
		Expect(everything()).To(Equal(written), "a second run")

		rows, err := csv.NewReader(strings.NewReader(read(in("nlu.unsure.csv")))).ReadAll()
		Expect(err).NotTo(HaveOccurred())
		Expect(rows).To(HaveExactElements(
			Equal([]string{"text", "intent", "confidence", "count", "chat", "speaker", "owner", "accepted"}),
			HaveExactElements(HavePrefix("ring +1"), "", "", "2", "'=1+1", "user", ContainSubstring("@"), "")))

		kept := everything("--keep-personal-data")
		for _, secret := range private {
			Expect(kept).To(ContainSubstring(secret))
		}
	})

	It("labels one line by a person's word, and trains the frames on it", func() {
		file, log := write("frames.yaml", frames), write("log.txt", "I lost my card\n")
		r := run("label", "--json", "--frames", file, "--data", log, "-o", in("nlu.yml"))
		Expect(decode[labelling](r.stdout).Intents).To(Equal(map[string]int{"lost": 1}))
		Expect(r.stderr).To(ContainSubstring("1 of the 2 intents"))
		model := train("-c", "builtin:frames", "--set", "taggers.frames.file="+file, "--data", log)
		Expect(parse(model, "it was stolen")[0].Intent.Name).To(Equal("lost"))
	})

	It("is sure of little in the draft of a small log", func() {
		data := []string{"--data", "examples/travel/tests/nlu.yml", "--frames", in("f.yaml")}
		run(append([]string{"discover"}, data...)...)
		got := decode[labelling](run(append([]string{"label", "--json", "-o", in("nlu.yml")}, data...)...).stdout)
		Expect(got.Labelled).To(BeNumerically("<", 10))
		Expect(len(got.Unsure)).To(BeNumerically(">", 50))
	})

	It("leaves a class of mere nouns off until it is turned on", func() {
		log := write("log.txt", templated([]string{"card", "account", "statement", "loan", "wallet", "cheque", "bill"},
			"please check my 1 now", "what is wrong with my 1 now", "can you close my 1 now", "someone has my 1 now"))
		Expect(discover("--data", log, "--frames", in("f.yaml")).Classes).To(ConsistOf(HaveField("Off", true)))
		label := []string{"label", "--frames", in("f.yaml"), "--data", log, "-o", in("nlu.yml"), "--threshold", "0"}
		run(label...)
		Expect(read(in("nlu.yml"))).To(ContainSubstring("check my card now"))
		writeIn(dir, "f.yaml", strings.Replace(read(in("f.yaml")), "  enabled: false", "  enabled: true", 1))
		run(label...)
		Expect(read(in("nlu.yml"))).To(ContainSubstring("check my [card]("))
	})

	DescribeTable("are grouped and labelled by an encoder's vectors, with", func(config string) {
		lines := templated([]string{"Oslo", "Lima", "Cairo", "Perth", "Dubai", "Kyoto", "Rome", "Paris"},
			"book a flight from 1 to 2", "is the weather in 1 warmer than in 2 now")
		data := append(withTinyEncoder(config), "--data", write("log.txt", lines+lines))
		r := finish(offline(append([]string{"discover", "--json", "--groups", "2", "--dims", "3", "--frames", in("f.yaml")},
			data...)...)).ok()
		found := decode[nlu.Discovery](r.stdout)
		Expect(found.Groups).To(HaveExactElements(HaveField("Size", 128), HaveField("Size", 128)))
		Expect(found.Assignments[128:]).To(Equal(found.Assignments[:128]))
		Expect(topWords(found.Polytopes[0])).To(And(HaveLen(4), ContainElement(ContainElement("weather"))))
		byWords := discover("--data", data[len(data)-1], "--groups", "2")
		Expect(found.Groups[0].Tightness).NotTo(Equal(byWords.Groups[0].Tightness))

		r = finish(offline(append([]string{"label", "--json", "--frames", in("f.yaml"), "-o", in("nlu.yml")}, data...)...))
		Expect(decode[labelling](r.ok().stdout).Intents).To(And(HaveLen(2), HaveEach(BeNumerically(">", 50))))
	},
		Entry("builtin:frozen", "frozen"), Entry("builtin:pretrained", "pretrained"))

	It("takes builtin:pretrained's encoder from either key, and trains without the frozen one", func() {
		tiny := ".encoder.model=" + tinyEncoder()
		for _, sets := range [][]string{
			{"--set", "featurizers" + tiny},
			{"--set", "taggers" + tiny, "--set", "featurizers.encoder.model=nobody/nothing"},
		} {
			finish(offline(append([]string{"train", "-c", "builtin:pretrained", "--data", bot(threeIntents), "-o", in("m.nlu")},
				sets...)...)).ok()
			Expect(run("inspect", in("m.nlu")).stdout).
				To(And(ContainSubstring("tagger-encoder"), Not(ContainSubstring("featurizer-encoder"))))
		}
		r := finish(offline("embed", "--json", "-c", "builtin:pretrained", "--set", "taggers"+tiny, "hello"))
		Expect(decode[embedding](r.ok().stdout).Vector).To(HaveLen(32))
	})

	It("refuses two stages that both group", func() {
		r := try("discover", "--data", "examples/travel", "--set", "discovery.groups.plugin=discovery-groups")
		Expect(r.stderr).To(ContainSubstring(`"patterns" gives groups, and so does another stage`))
	})
})
