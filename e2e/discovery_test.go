package e2e

import (
	"fmt"
	"math/rand/v2"
	"path/filepath"
	"strings"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"github.com/nluhost/nluhost/framework/nlu"
	"github.com/nluhost/nluhost/framework/polytope"
)

// discover runs the discover command with these flags.
func discover(args ...string) nlu.Discovery {
	GinkgoHelper()
	return decode[nlu.Discovery](run(append([]string{"discover", "--json"}, args...)...).stdout)
}

// topWords gives the top words of each vertex.
func topWords(p polytope.Polytope) (words [][]string) {
	for _, v := range p.Vertices {
		words = append(words, v.TopWords)
	}
	return words
}

var _ = Describe("discover", func() {
	const logs = "play some jazz\nplay some rock\nwill it rain today\nwill it snow today\ncall my mother\ncall my bank\n"

	It("prints a table, and JSON under the documented names", func() {
		path := write("logs.txt", logs)
		Expect(run("discover", "--data", path, "--dims", "1-2").stdout).To(And(
			ContainSubstring("6 utterances"), ContainSubstring("2 patterns in 1-D"), MatchRegexp(`V\d +33\.3% +play some`)))

		found := decode[map[string]any](run("discover", "--data", path, "--dims", "2", "--groups", "3", "--json").stdout)
		Expect(found).To(HaveKeyWithValue("polytopes", ConsistOf(And(HaveKeyWithValue("dims", 2.0), HaveKey("log_volume"),
			HaveKeyWithValue("vertices", HaveEach(And(HaveKey("top_words"),
				HaveKeyWithValue("nearest", HaveEach(And(HaveKey("text"), HaveKey("distance")))))))))))
		Expect(found).To(HaveKeyWithValue("groups",
			And(HaveLen(3), HaveEach(And(HaveKey("name"), HaveKeyWithValue("size", 2.0))))))
		Expect(found).To(HaveKeyWithValue("assignments", HaveLen(6)))
	})

	It("ignores labels, empty lines, line ends and a byte order mark", func() {
		want := discover("--data", write("logs.txt", logs))
		fromWindows := "\ufeff" + strings.ReplaceAll(logs, "\n", "\r\n \r\n\r\n")
		Expect(discover("--data", write("logs.txt", fromWindows))).To(Equal(want))
		labelled := "nlu:\n- intent: any\n  examples: |\n" +
			strings.ReplaceAll("\n"+strings.TrimSpace(logs), "\n", "\n    - ")[1:]
		Expect(discover("--data", write("nlu.yml", strings.Replace(labelled, "jazz", "[jazz](genre)", 1)))).To(Equal(want))
	})

	It("counts duplicates, and lists them once", func() {
		found := discover("--data", write("logs.txt", logs+strings.Repeat("call my bank\n", 99_994)), "--dims", "2")
		Expect(found.Assignments).To(HaveLen(100_000))
		Expect(found.Polytopes[0].Vertices).To(ContainElement(And(
			HaveField("Share", BeNumerically(">", 0.999)),
			HaveField("Nearest", HaveExactElements(HaveField("Text", "call my bank"), HaveField("Text", "call my mother"),
				Not(BeZero()), Not(BeZero()), Not(BeZero()))))))
	})

	It("reads Chinese", func() {
		const chinese = "北京天气怎么样？\n上海天气怎么样\n明天天气好吗\n我想听音乐\n我想听京剧\n播放音乐。\n帮我订机票\n帮我订火车票\n"
		found := discover("--data", write("logs.txt", chinese), "--dims", "2")
		Expect(topWords(found.Polytopes[0])).To(ConsistOf(
			ContainElements("天", "气"), ContainElements("音", "乐"), ContainElements("订", "票")))
	})

	It("copes with a vocabulary of 100,000 words", func() {
		var text strings.Builder
		random, kinds := rand.New(rand.NewPCG(1, 2)), []string{"play some", "call my", "weather in", "order a"}
		for i := range 50_000 {
			fmt.Fprintf(&text, "%s a%d b%d\n", kinds[random.IntN(len(kinds))], i, i)
		}
		found := discover("--data", write("logs.txt", text.String()), "--dims", "3", "--set", "tokenizer=spaces")
		Expect(topWords(found.Polytopes[0])).To(ConsistOf(
			ContainElements("play", "some"), ContainElements("call", "my"),
			ContainElements("weather", "in"), ContainElements("order", "a")))
	})

	It("uses fewer dimensions for few utterances, and says so", func() {
		r := run("discover", "--json", "--data", write("logs.txt", logs), "--dims", "33")
		Expect(r.stderr).To(ContainSubstring("using 5 dimensions instead of 33"))
		Expect(decode[nlu.Discovery](r.stdout).Polytopes).To(ConsistOf(HaveField("Vertices", HaveLen(6))))
	})

	DescribeTable("refuses, and leaves the data as it was",
		func(content string, status int, message string, flags ...string) {
			path := write("logs.txt", content)
			cmd := command(append([]string{"discover", "--data", "logs.txt"}, flags...)...)
			cmd.Dir = filepath.Dir(path)
			r := finish(cmd)
			Expect(r.stderr).To(ContainSubstring(message))
			Expect(r.status).To(Equal(status))
			Expect(read(path)).To(Equal(content))
			Expect(filepath.Glob(filepath.Join(cmd.Dir, "*"))).To(HaveLen(1))
		},
		Entry("an empty file", "\n\n", 1, "logs.txt", "--report", "out.html"),
		Entry("one utterance", "hello\nHello!\n", 1, "the same words", "--report", "out.html"),
		Entry("no dimensions", logs, 2, "such as 9", "--dims", "0"),
		Entry("a falling range", logs, 2, "rising range", "--dims", "9-2"),
		Entry("too many dimensions", logs, 1, "from 1 to 200", "--dims", "500"),
		Entry("no groups", logs, 2, "at least 1", "--groups", "0"),
		Entry("another kind of picture", logs, 2, ".svg or .png", "--picture", "out.gif"),
		Entry("a report over the data", logs, 2, "also an input", "--report", "logs.txt"),
	)
})
