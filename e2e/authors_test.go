package e2e

import (
	"os"
	"os/exec"
	"path/filepath"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"github.com/nluhost/nluhost/framework/nlu"
)

// checked is what plugin check prints.
type checked struct {
	Passed bool
	Checks []struct{ Kind, Check, Status, Detail, Fix string }
}

// expectConformance runs plugin check, and expects every check to run and pass.
func expectConformance(args ...string) {
	GinkgoHelper()
	report := decode[checked](run(append([]string{"plugin", "check", "--json"}, args...)...).stdout)
	Expect(report.Passed).To(BeTrue())
	Expect(report.Checks).To(HaveEach(HaveField("Status", "passed")))
	Expect(report.Checks).To(ContainElement(HaveField("Check", "stops when cancelled")))
}

var _ = Describe("A plugin's author", func() {
	// scaffold writes a plugin outside the checkout, and then moves it, as if to a colleague's machine.
	scaffold := func(flags ...string) string {
		GinkgoHelper()
		written, moved := filepath.Join(GinkgoT().TempDir(), "acme"), filepath.Join(GinkgoT().TempDir(), "my plugins")
		run(append([]string{"plugin", "new", written}, flags...)...)
		Expect(os.Rename(written, moved)).To(Succeed())
		return moved
	}

	// These two start a plugin of a kind, test it offline, and return its config.
	inGo := func(kind string) string {
		GinkgoHelper()
		dir := scaffold("--kind", kind)
		Expect(read(filepath.Join(dir, "go.mod"))).To(ContainSubstring("=> ./third_party/nluhost\n"))
		for _, step := range []string{"test", "build"} {
			cmd := exec.Command("go", step)
			cmd.Dir, cmd.Env = dir, append(os.Environ(), "GOPROXY=off")
			Expect(finish(cmd).ok().stdout).NotTo(ContainSubstring("no test files"))
		}
		expectConformance("acme", "--plugin-dir", dir)
		return filepath.Join(dir, "config.yaml")
	}
	inPython := func(kind string) string {
		GinkgoHelper()
		dir := scaffold("--kind", kind, "--language", "python")
		pytest(dir)
		// This stands for installing the folder's own copy of the package, and activating the environment.
		GinkgoT().Setenv("PATH", filepath.Dir(pythonInterpreter())+string(os.PathListSeparator)+os.Getenv("PATH"))
		GinkgoT().Setenv("PYTHONPATH", filepath.Join(dir, "third_party", "nluhost", "src"))
		expectConformance("python", filepath.Join(dir, "main.py"))
		return filepath.Join(dir, "config.yaml")
	}

	DescribeTableSubtree("in", func(start func(kind string) string) {
		It("starts a tagger, and parses with it", func() {
			config := start("tagger")
			model := train("-c", config, "--data", filepath.Join(filepath.Dir(config), "travel"))
			f := parse(model, "-c", config, "book a flight to Denver")[0]
			Expect(f.Intent.Name).To(Equal("book_flight"))
			Expect(f.Entities).To(ContainElement(And(HaveField("Value", "Denver"), HaveField("Extractor", "acme"))))

			Expect(run("plugin", "describe", "acme", "-c", config).stdout).
				To(MatchRegexp(`share +number +0.5 .* From 0.5 to 1.`))
			Expect(run("plugin", "schema", "-c", config).stdout).
				To(And(ContainSubstring(`"const": "acme"`), ContainSubstring(`"share"`)))
		})

		It("starts a featurizer, and trains the default taggers on its rows", func() {
			config := start("featurizer")
			model := train("-c", config, "--data", write("tea.yml", teaBot))
			Expect(parse(model, "-c", config, "one cup of oolong")[0].slots()).To(ContainElement("tea 11-17 oolong"))
			Expect(try("parse", "-m", model, "yes").failure()).To(ContainSubstring(`there is no plugin "acme"`))
		})

		It("starts a discovery plugin, and finds groups with it", func() {
			log := write("log.txt", "how far is it\nHow far now\nhello there\n")
			found := discover("-c", start("discovery"), "--data", log)
			Expect(found.Groups).To(HaveExactElements(HaveField("Name", "how far"), HaveField("Name", "hello there")))
			Expect(found.Assignments).NotTo(ContainElement(nlu.NoGroup))
		})
	}, Entry("Go", inGo), Entry("Python", inPython))

	It("is given steps that name the program by its path, unless it is on the PATH", func() {
		steps := func() string {
			return run("plugin", "new", "--kind=tagger", filepath.Join(GinkgoT().TempDir(), "a")).stdout
		}
		Expect(steps()).To(MatchRegexp(`/nluhost\S* plugin check ./nluhost-plugin-a\n`))
		GinkgoT().Setenv("PATH", filepath.Dir(binary))
		Expect(steps()).To(ContainSubstring("  nluhost plugin check ./nluhost-plugin-a\n"))
	})

	DescribeTable("is told why no plugin was written", func(status int, message, name string, flags ...string) {
		cmd := command(append([]string{"plugin", "new", "--kind=tagger", "--sdk", root, name}, flags...)...)
		cmd.Dir = GinkgoT().TempDir()
		kept := writeIn(cmd.Dir, "taken/main.go", "my work")
		r := finish(cmd)
		Expect(r.stderr).To(ContainSubstring(message))
		Expect(r.status).To(Equal(status))
		Expect(os.ReadDir(cmd.Dir)).To(HaveLen(1))
		Expect(read(kept)).To(Equal("my work"))
	},
		Entry("a folder in use", 1, "taken is not empty", "taken"),
		Entry("no clone", 1, "is not a clone of nluhost", "acme", "--sdk", "."),
		Entry("a mistyped kind", 2, `did you mean "tagger"`, "acme", "--kind", "taggr"),
		Entry("a mistyped language", 2, `did you mean "python"`, "acme", "--language", "pyton"),
		Entry("a name that is not a word", 2, "cannot name a plugin", `a"b`),
		Entry("a built-in's name", 2, "is a built-in plugin", "tagger-rules"),
	)

	DescribeTable("is told what to fix", func(flaw string, lines ...string) {
		r := try("plugin", "check", brokenExecutable(), flaw)
		r.failure()
		for _, line := range lines {
			Expect(r.stdout).To(ContainSubstring(line))
		}
	},
		Entry("state in a global", "forgetful", "FAIL  tagger: keeps all it learned in its state", "fix: Keep nothing",
			" 1 failed"),
		Entry("a crash on a damaged state", "brittle", "FAIL  tagger: refuses a damaged state", "exit status 3",
			"ok    tagger: stops when"),
		Entry("outliving the host", "clingy", "FAIL  plugin: exits with the host", "fix: Read standard input", " 1 failed"),
		Entry("groups that do not add up", "miscounting", "FAIL  discovery: learns from the data",
			"77 assignments for 78 utterances"),
	)

	It("checks a built-in on data and options of their own", func() {
		expectConformance("featurizer-external-lib", "--data", "examples/travel", "--set", "mask_digits=false")
		Expect(try("plugin", "check", "featurizer-external-lib", "--set", "prest=atis").failure()).
			To(ContainSubstring(`did you mean "preset"`))
	})

	It("gets the schema that the checkout ships", func() {
		Expect(run("plugin", "schema").stdout).To(MatchJSON(read(filepath.Join(root, "configs", "schema.json"))),
			"run: go generate ./framework/internal/reference")
	})
})
