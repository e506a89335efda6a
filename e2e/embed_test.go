package e2e

import (
	"os/exec"
	"path/filepath"
	"strings"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
)

var _ = Describe("A Go program in a module of its own", func() {
	It("parses with the built-in plugins, its own copy or an nluhost executable's", func() {
		dir := GinkgoT().TempDir()
		copyFile(filepath.Join(root, "e2e/testdata/embedder/main.go"), filepath.Join(dir, "main.go"))
		// These are the steps of docs/go.md.
		for _, step := range [][]string{
			{"mod", "init", "example.org/embedder"}, {"work", "init", ".", root}, {"build", "-o", "embedder.exe", "."},
		} {
			cmd := exec.Command("go", step...)
			cmd.Dir = dir
			finish(cmd).ok()
		}
		for _, args := range [][]string{{travelModel()}, {travelModel(), binary}} {
			Expect(finish(exec.Command(filepath.Join(dir, "embedder.exe"), args...)).ok().stdout).
				To(Equal(strings.Repeat("book_flight Denver\n", 50)))
		}
	})
})

var _ = Describe("The demo", func() {
	It("trains, scores, parses and discovers", func() {
		result := decode[struct {
			Scores    scores
			Frames    []frame
			Discovery struct{ Groups []any }
		}](run("demo", "--json").stdout)
		Expect(result.Scores.Intents.Accuracy).To(BeNumerically(">", 0.85))
		Expect(result.Scores.Slots.F1).To(BeNumerically(">", 0.8))
		Expect(result.Frames[0].slots()).To(Equal([]string{"city:from 30-36 Tacoma", "city:to 40-47 Orlando"}))
		Expect(result.Frames).To(HaveExactElements(
			HaveField("Intent.Name", "ask_fare"), HaveField("Intent.Name", "book_flight"),
			HaveField("Intent.Name", "book_hotel"), HaveField("Intent.Name", "nlu_fallback")))
		Expect(len(result.Discovery.Groups)).To(BeNumerically(">", 2))
	})

	It("copies its corpus, and never over a user's changes", func() {
		dir := GinkgoT().TempDir()
		r := run("demo", "--copy", dir)
		Expect(r.stdout).To(And(ContainSubstring("slot F1"), MatchRegexp(`top words.*\n(V\d+ .*%.*\n){6}`)))
		Expect(r.stderr).NotTo(ContainSubstring("warning"))
		changed := writeIn(dir, "travel/data/nlu.yml", teaBot)
		Expect(try("demo", "--copy", dir).status).To(Equal(1))
		Expect(read(changed)).To(Equal(teaBot))
	})
})
