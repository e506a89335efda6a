package e2e

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
)

const pythonExample = "examples/python-tagger"

// pythonInterpreter also makes Python import the checkout's package, whichever copy its environment has.
func pythonInterpreter() string {
	GinkgoHelper()
	path := os.Getenv("NLUHOST_PYTHON")
	if path == "" {
		unavailable("needs NLUHOST_PYTHON: the interpreter of %s/environment.yml", pythonExample)
	}
	GinkgoT().Setenv("PYTHONPATH", filepath.Join(root, "sdk", "python", "src"))
	return path
}

// pythonScript returns the flag that makes a script the plugin of the example's config.
func pythonScript(path string) string {
	GinkgoHelper()
	return fmt.Sprintf("--plugin=python-tagger='%s' '%s'", pythonInterpreter(), path)
}

// pytest runs the tests in a folder, with the built binary.
func pytest(dir string) {
	GinkgoHelper()
	python := pythonInterpreter()
	if exec.Command(python, "-c", "import grpc_tools, pytest").Run() != nil {
		unavailable("needs pytest and grpcio-tools: make NLUHOST_PYTHON anew from %s/environment.yml", pythonExample)
	}
	cmd := exec.Command(python, "-m", "pytest", "-q", "-p", "no:cacheprovider")
	cmd.Dir, cmd.Env = dir, append(os.Environ(), "NLUHOST_BINARY="+binary)
	finish(cmd).ok()
}

// ownTagger writes a tagger whose train function has this body, and returns the flags that train it.
// It imports the package by the first release's name.
func ownTagger(body string) []string {
	GinkgoHelper()
	script := write("tagger.py", `import ctypes, dataclasses, os, time
from nluhost_plugin import Plugin, serve

@dataclasses.dataclass
class Options: pass

def train(data, options):
    `+body+`
    return b"state"

if __name__ == "__main__":
    serve(Plugin("own", "1", "Only trains.", Options, train, bytes))
`)
	return []string{
		pythonScript(script), "-c", write("own.yaml", "taggers: {own: {plugin: python-tagger}}"),
		"--data", write("tea.yml", teaBot),
	}
}

var _ = It("The Python package passes its own tests", func() { pytest(filepath.Join(root, "sdk", "python")) })

var _ = Describe("The Python tagger", func() {
	It("passes plugin check", func() {
		expectConformance(pythonInterpreter(), pythonExample+"/tagger.py", "--set", "iterations=20")
	})

	It("trains, scores and serves beside Go stages", func() {
		plugin := pythonScript(pythonExample + "/tagger.py")
		model := train(plugin, "-c", pythonExample+"/config.yaml", "--data", "examples/travel",
			"--set", "taggers.values={plugin: tagger-values, kinds: email}")
		scored := eval(model, plugin, "--data", "examples/travel")
		Expect(scored.Intents.Accuracy).To(BeNumerically(">", 0.9))
		Expect(scored.Slots.F1).To(BeNumerically(">", 0.85))

		f := serve("-m", model, plugin).parse(`{"text": "🎁 book a flight from Boston to Denver and tell ann@example.com"}`)
		Expect(f.Intent.Name).To(Equal("book_flight"))
		Expect(f.slots()).To(ContainElements("city:from 21-27 Boston", "city:to 31-37 Denver"))
		Expect(f.Entities).To(ContainElements(HaveField("Extractor", "python-tagger"),
			HaveField("Extractor", "tagger-values")))
	})

	It("learns from slots alone, and from one intent alone", func() {
		flags := []string{pythonScript(pythonExample + "/tagger.py"), "-c", pythonExample + "/config.yaml"}
		slots := train(append(flags, "--data", write("slots.conll", "to O\nOslo B-city\n\nto O\nRome B-city\n"))...)
		Expect(parse(slots, flags[0], "to Oslo")[0].slots()).To(Equal([]string{"city 3-7 Oslo"}))
		intents := train(append(flags, "--data", write("one.csv", "text,intent\nhello,greet\nhi,greet\n"))...)
		Expect(parse(intents, flags[0], "hi")[0].Intent).To(Equal(intent{"greet", 1}))
	})

	It("is not taken for frozen while native code holds the interpreter's lock", func() {
		train(append(ownTagger("ctypes.PyDLL(None).sleep(5)"), "--plugin-timeout", "3s")...)
	})

	DescribeTable("says why training failed", func(body, message string) {
		Expect(tryTrain(ownTagger(body)...).failure()).To(ContainSubstring("plugin python-tagger: " + message))
	},
		Entry("an exception", "{}['city']", "KeyError: 'city' (--verbose shows where)"),
		Entry("a crash", "os._exit(3)", "the training process ended with status 3"),
	)

	It("imports nothing from the working directory", func() {
		cmd := command(append([]string{"train", "-o", "model.nlu"}, ownTagger("pass")...)...)
		cmd.Dir = filepath.Dir(write("multiprocessing.py", "raise SystemExit(9)"))
		finish(cmd).ok()
	})
})
