package e2e

import (
	"crypto/sha256"
	"fmt"
	"os"
	"path/filepath"
	"strings"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
)

func brokenExecutable() string {
	GinkgoHelper()
	return build("./e2e/testdata/broken", "nluhost-plugin-broken")
}

// brokenPlugin returns the flag that supplies the plugin in testdata/broken, with a flaw.
func brokenPlugin(flaw string) string {
	GinkgoHelper()
	return fmt.Sprintf("--plugin=broken='%s' %s", brokenExecutable(), flaw)
}

func hashOf(path string) string {
	GinkgoHelper()
	return fmt.Sprintf("%x", sha256.Sum256([]byte(read(path))))
}

// failure expects a command to have failed, and returns what it said.
func (r result) failure() string {
	GinkgoHelper()
	Expect(r.status).To(Equal(1), r.stdout+r.stderr)
	return r.stderr
}

var _ = Describe("The host's distrust of plugins", func() {
	const taggerOnly = "taggers: {only: {plugin: broken}}\n"
	trainOn := func(config string, flags ...string) result {
		GinkgoHelper()
		return tryTrain(append(flags, "-c", write("config.yaml", config), "--data", "examples/travel")...)
	}

	It("refuses a tagger's bad answers, and names it", func() {
		model := train(append(mockArgs(), "--data", "examples/travel")...)
		for text, message := range map[string]string{
			"short":   ": got 0 answers for 1 utterances",
			"nan":     ` gave a bad reply: the confidence of intent "mock" is NaN`,
			"outside": ` gave a bad reply: the "name" span 0-1007 is empty or outside a text of 7 code points`,
		} {
			r := try("parse", "-m", model, mockPlugin(), text)
			Expect(r.failure() + r.stdout).To(ContainSubstring("plugin mock" + message))
		}
	})

	DescribeTable("refuses a featurizer's bad rows, and writes no model", func(flaw, message string) {
		Expect(trainOn(taggerOnly+"featurizers: {rows: {plugin: broken}}", brokenPlugin(flaw)).failure()).
			To(MatchRegexp(`featurizer "rows": plugin broken gave a bad reply: ` + message))
	},
		Entry("too many", "wide", `got \d+ numbers for \d+ tokens of 1 dimensions`),
		Entry("not finite", "infinite", `number 0 of its rows is \+Inf`),
	)

	It("refuses groups that do not fit the utterances", func() {
		r := try("discover", brokenPlugin("miscounting"), "-c", write("config.yaml", "discovery: {only: {plugin: broken}}"),
			"--data", write("log.txt", "one\ntwo\nthree\n"))
		Expect(r.failure()).To(ContainSubstring("plugin broken gave a bad reply: there are 2 assignments for 3 utterances"))
	})

	DescribeTable("explains a failed handshake", func(flaw, message string) {
		Expect(trainOn(taggerOnly, brokenPlugin(flaw)).failure()).
			To(ContainSubstring("plugin broken did not start: " + message))
	},
		Entry("another protocol", "future", "it speaks protocol version 7 and this nluhost speaks version 1"),
		Entry("output before it", "chatty", `its first line of output must be the handshake, but was "Loading the model..."`),
	)

	Describe("a pinned hash", func() {
		pin := func(hash string, command ...string) string {
			return fmt.Sprintf("%splugins: {broken: {command: ['%s'], sha256: '%s'}}",
				taggerOnly, strings.Join(command, "', '"), hash)
		}

		It("covers the program, and not a file that it is given", func() {
			program, data := brokenExecutable(), write("weights.bin", "weights")
			trainOn(pin(strings.ToUpper(hashOf(program)), program, "none", data)).ok()
			Expect(trainOn(pin(hashOf(data), program, "none", data)).failure()).
				To(ContainSubstring("%s has sha256 %s, but the config pins %s", program, hashOf(program), hashOf(data)))
		})

		It("covers an interpreter's script, which does not run once it has changed", func() {
			shell, script := tool("sh"), write("plugin.sh", fmt.Sprintf("exec '%s'\n", brokenExecutable()))
			config, witness := pin(hashOf(script), shell, script), filepath.Join(filepath.Dir(script), "ran")
			trainOn(config).ok()
			writeIn(filepath.Dir(script), "plugin.sh", fmt.Sprintf("touch '%s'\n%s", witness, read(script)))
			Expect(trainOn(config).failure()).To(ContainSubstring("plugin.sh has sha256"))
			Expect(witness).NotTo(BeAnExistingFile())
		})

		It("holds for a command given on the command line", func() {
			Expect(trainOn(pin(strings.Repeat("a", 64), "elsewhere"), brokenPlugin("none")).failure()).
				To(ContainSubstring("the config pins"))
		})
	})

	It("never takes a plugin from the working directory", func() {
		program := brokenExecutable()
		from := func(args ...string) result {
			cmd := command(append([]string{"plugin", "describe"}, args...)...)
			cmd.Dir = filepath.Dir(program)
			separator := string(os.PathListSeparator)
			cmd.Env = append(cmd.Env, "PATH=."+separator+os.Getenv("PATH"), "NLUHOST_PLUGIN_DIR="+separator)
			return finish(cmd)
		}
		Expect(from("broken").failure()).To(ContainSubstring(`there is no plugin "broken"`))
		bare := write("config.yaml", "plugins: {broken: "+filepath.Base(program)+"}")
		Expect(from("broken", "-c", bare).failure()).To(ContainSubstring("relative to current directory"))
		Expect(from(filepath.Base(program)).stderr).To(ContainSubstring("write its path: ./nluhost-plugin-broken"))
		Expect(from("broken", "--plugin-dir", ".").ok().stdout).To(ContainSubstring("Has a flaw."))
	})

	It("passes on only the variables that the config names", func() {
		config := write("config.yaml", taggerOnly+"plugins: {broken: {env: [WANTED_KEY]}}")
		cmd := command("train", brokenPlugin("nosy"), "-c", config, "--data", "examples/travel", "-o", write("model.nlu", ""))
		cmd.Env = append(cmd.Env, "WANTED_KEY=shared", "CLOUD_KEY=private", "NLUHOST_TOKEN=private-token")
		seen := finish(cmd).ok().stderr
		Expect(seen).To(And(ContainSubstring(`"WANTED_KEY=shared"`), ContainSubstring(`"PATH=`)))
		Expect(seen).NotTo(ContainSubstring("=private"))
	})
})
