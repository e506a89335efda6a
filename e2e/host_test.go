package e2e

import (
	"bufio"
	"crypto/sha256"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"strings"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
)

func tryTrain(args ...string) result {
	GinkgoHelper()
	model := filepath.Join(GinkgoT().TempDir(), "model.nlu")
	r := try(append([]string{"train", "-o", model}, args...)...)
	if r.status != 0 {
		Expect(os.ReadDir(filepath.Dir(model))).To(BeEmpty())
	}
	return r
}

var _ = Describe("The host", func() {
	It("reports every mistake in a config at once, a plugin's options included", func() {
		config := write("bad.yaml", `sed: 3
taggers:
  a:
    plugin: mock
    confidnce: 1
    padding: 2.5
  b: {plugin: mok}
featurizers:
  c: {plugin: mock}
`)
		r := tryTrain(mockPlugin(), "-c", config, "--set", "fallback.threshold=2")
		Expect(r.status).To(Equal(1))
		for _, message := range []string{
			`bad.yaml:1: unknown key "sed"; did you mean "seed"?`,
			`bad.yaml:5: unknown key "taggers.a.confidnce"; did you mean "confidence"?`,
			`bad.yaml:6: taggers.a.padding: got 2.5, but need a whole number`,
			`bad.yaml:7: taggers.b.plugin: there is no plugin "mok"; did you mean "mock"?`,
			`bad.yaml:9: featurizers.c.plugin: mock is a tagger, not a featurizer`,
			`--set fallback.threshold: fallback.threshold: got 2, but need at most 1`,
		} {
			Expect(r.stderr).To(ContainSubstring(message))
		}
	})

	It("shows a crashed plugin's last words", func() {
		r := tryTrain(mockArgs("training=crash")...)
		Expect(r.status).To(Equal(1))
		Expect(r.stderr).To(MatchRegexp(`plugin mock crashed \(exit status 3\); its last words:\s+out of biscuits`))
		Expect(tryTrain(mockArgs("training=panic")...).stderr).To(ContainSubstring("plugin mock: panic: no biscuits"))
	})

	It("carries 20 MB of data to a plugin and 20 MB of state back and forth", func() {
		var rows strings.Builder
		hash := sha256.New()
		for i := range 20_000 {
			text := fmt.Sprint(i, " ", strings.Repeat("w", 1000))
			fmt.Fprintf(&rows, `{"text": %q, "intent": "a"}`+"\n", text)
			fmt.Fprintln(hash, text)
		}
		model := filepath.Join(GinkgoT().TempDir(), "model.nlu")
		r := run(append([]string{"train", "-o", model, "--data", write("big.jsonl", rows.String())},
			mockArgs("padding=20000000")...)...)
		Expect(r.stderr).To(ContainSubstring(fmt.Sprintf("texts %x", hash.Sum(nil))))
		Expect(parse(model, mockPlugin(), "a")[0].Intent.Name).To(Equal("mock"))
	})

	It("names the plugin and the limit when a state is too large", func() {
		r := tryTrain(mockArgs("padding=1073741824")...)
		Expect(r.stderr).To(ContainSubstring("plugin mock: more than the limit of 1024 MiB"))
	})

	It("says how to supply a plugin that a model needs", func() {
		r := try("parse", "-m", train(mockArgs()...), "a")
		Expect(r.status).To(Equal(1))
		Expect(r.stderr).To(And(ContainSubstring(`there is no plugin "mock"`), ContainSubstring("--plugin NAME=COMMAND")))
	})

	DescribeTable("exits 2 on a wrong call", func(message string, args ...string) {
		r := try(args...)
		Expect(r.status).To(Equal(2))
		Expect(r.stderr).To(ContainSubstring(message))
		Expect(r.stdout).To(BeEmpty())
	},
		Entry("a mistyped command", `did you mean "train"`, "trian"),
		Entry("a mistyped subcommand", `did you mean "list"`, "plugin", "lst"),
		Entry("an unknown flag", "unknown flag", "parse", "--mdl", "x"),
		Entry("no model", `"model" not set`, "parse"),
		Entry("neither a model nor folds", "--folds N", "eval"),
		Entry("no data", "--data", "train", "-o", "unwritten.nlu"),
		Entry("a shard out of range", "--shard", "parse", "-m", "x", "--shard", "3/3"),
	)

	It("has a version, completion, and an example for every command", func() {
		Expect(run("--version").stdout).To(MatchRegexp(`nluhost version \d+\.\d+`))
		Expect(run("completion", "bash").stdout).To(ContainSubstring("__start_nluhost"))
		for _, name := range []string{
			"demo", "train", "parse", "eval", "inspect", "compare", "test", "discover", "label", "serve", "data check",
			"plugin new",
		} {
			Expect(run(append(strings.Fields(name), "--help")...).stdout).To(ContainSubstring("Examples:\n"), name)
		}
	})

	It("shows all that a plugin prints under --verbose, without its controls", func() {
		Expect(run("parse", "--verbose", "-m", train(mockArgs()...), mockPlugin(), "mutter").stderr).
			To(Equal(" [2Jmuttered\n"))
	})

	Describe("parsing standard input", func() {
		var model string
		BeforeEach(func() { model = train(mockArgs()...) })
		pipe := func(input string) result {
			GinkgoHelper()
			cmd := command("parse", "--json", "-m", model, mockPlugin())
			cmd.Stdin = strings.NewReader(input)
			return finish(cmd)
		}

		It("answers every line in order, however the file was saved", func() {
			var lines []string
			for i := range 3000 {
				lines = append(lines, strings.Repeat(fmt.Sprint("Zoë ", i), i%4))
			}
			clean := pipe(strings.Join(lines, "\n") + "\n").ok().stdout
			for i, f := range framesOf(clean) {
				Expect(f.Text).To(Equal(lines[i]))
			}
			Expect(strings.Count(clean, "\n")).To(Equal(len(lines)))
			Expect(pipe("\uFEFF" + strings.Join(lines, "\r\n")).ok().stdout).To(Equal(clean))
			Expect(pipe("\xff\xfeZ\x00o\x00\xeb\x00\r\x00\n\x00").ok().stdout).To(Equal(pipe("Zoë").stdout))
		})

		It("marks the lines that it cannot parse, and goes on", func() {
			r := pipe("a\n\xff\n" + strings.Repeat("é", 1_000_000) + "\nrefuse\nb\n")
			Expect(r.status).To(Equal(1))
			Expect(framesOf(r.stdout)).To(HaveExactElements(
				HaveField("Error", ""), HaveField("Error", ContainSubstring("UTF-8")),
				HaveField("Error", ContainSubstring("10000 characters")),
				HaveField("Error", ContainSubstring("not a nice word")), HaveField("Text", "b")))
			Expect(r.stderr).To(And(ContainSubstring("line 2:"), ContainSubstring("line 3:"), ContainSubstring("line 4:")))
		})

		It("answers a line before the next is written", func(SpecContext) {
			cmd := command("parse", "--json", "-m", model, mockPlugin())
			in, err := cmd.StdinPipe()
			Expect(err).NotTo(HaveOccurred())
			out, err := cmd.StdoutPipe()
			Expect(err).NotTo(HaveOccurred())
			Expect(cmd.Start()).To(Succeed())
			defer in.Close()
			answers := bufio.NewReader(out)
			for _, text := range []string{"", "a", "to Oslo"} {
				Expect(io.WriteString(in, text+"\n")).To(Equal(len(text) + 1))
				line, err := answers.ReadString('\n')
				Expect(err).NotTo(HaveOccurred())
				Expect(decode[frame](line).Text).To(Equal(text))
			}
			Expect(in.Close()).To(Succeed())
			Expect(cmd.Wait()).To(Succeed())
		}, SpecTimeout(patience))
	})
})
