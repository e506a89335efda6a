// Package e2e drives the built binary as its users do.
package e2e

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"runtime/debug"
	"slices"
	"strings"
	"testing"
	"time"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
)

var (
	// binary is the built nluhost, and root is the checkout.
	binary, root string
	// scratch holds what several specs share; it is removed when the suite ends.
	scratch string
)

func TestEndToEnd(t *testing.T) {
	RegisterFailHandler(Fail)
	RunSpecs(t, "nluhost")
}

var _ = BeforeSuite(func() {
	var err error
	root, err = filepath.Abs("..")
	Expect(err).NotTo(HaveOccurred())
	scratch = GinkgoT().TempDir()
	binary = build("./cmd/nluhost", "nluhost")
})

// deadline is how long one command may take. The race detector slows everything several times over.
func deadline() time.Duration {
	info, _ := debug.ReadBuildInfo()
	if slices.Contains(info.Settings, debug.BuildSetting{Key: "-race", Value: "true"}) {
		return 30 * time.Minute
	}
	return 5 * time.Minute
}

// Ginkgo can time out only those specs that take a context, so a hang in any other ends the suite.
var _ = BeforeEach(func() {
	name := CurrentSpecReport().FullText()
	hung := time.AfterFunc(2*deadline(), func() { panic("this spec hangs: " + name) })
	DeferCleanup(func() { hung.Stop() })
})

// build compiles a main package of the checkout into scratch, once, and returns the executable.
func build(pkg, name string) string {
	GinkgoHelper()
	path := filepath.Join(scratch, name)
	if runtime.GOOS == "windows" {
		path += ".exe"
	}
	if _, err := os.Stat(path); err != nil {
		cmd := exec.Command("go", "build", "-o", path, pkg)
		cmd.Dir = root
		output, err := cmd.CombinedOutput()
		Expect(err).NotTo(HaveOccurred(), string(output))
	}
	return path
}

// result is what a command printed, and how it ended.
type result struct {
	stdout, stderr string
	status         int
}

// command prepares a run of the binary in the checkout, for a spec that sets its input, folder or
// environment.
func command(args ...string) *exec.Cmd {
	cmd := exec.Command(binary, args...)
	cmd.Dir, cmd.Env = root, os.Environ()
	return cmd
}

// finish runs a command to its end, whatever its exit status.
func finish(cmd *exec.Cmd) result {
	GinkgoHelper()
	var stdout, stderr bytes.Buffer
	cmd.Stdout, cmd.Stderr = &stdout, &stderr
	// A child of the command may hold its output open.
	cmd.WaitDelay = time.Minute
	Expect(cmd.Start()).To(Succeed())
	overdue := time.AfterFunc(deadline(), func() { _ = cmd.Process.Kill() })
	err := cmd.Wait()
	Expect(overdue.Stop()).To(BeTrue(), "%s was still running after %s:\n%s", cmd, deadline(), &stderr)
	if !errors.As(err, new(*exec.ExitError)) {
		Expect(err).NotTo(HaveOccurred())
	}
	Expect(stderr.String()).NotTo(ContainSubstring("DATA RACE"))
	return result{stdout.String(), stderr.String(), cmd.ProcessState.ExitCode()}
}

// try runs the binary, whatever its exit status.
func try(args ...string) result {
	GinkgoHelper()
	return finish(command(args...))
}

// run runs the binary and expects it to succeed.
func run(args ...string) result {
	GinkgoHelper()
	return try(args...).ok()
}

func (r result) ok() result {
	GinkgoHelper()
	Expect(r.status).To(BeZero(), "the command failed:\n%s%s", r.stdout, r.stderr)
	return r
}

// decode reads JSON that a command printed.
func decode[T any](text string) T {
	GinkgoHelper()
	var value T
	Expect(json.Unmarshal([]byte(text), &value)).To(Succeed(), "%.2000s", text)
	return value
}

// write puts a file in a folder of the spec's own, and returns its path.
func write(name, content string) string {
	GinkgoHelper()
	return writeIn(GinkgoT().TempDir(), name, content)
}

func writeIn(dir, name, content string) string {
	GinkgoHelper()
	path := filepath.Join(dir, name)
	Expect(os.MkdirAll(filepath.Dir(path), 0o755)).To(Succeed())
	Expect(os.WriteFile(path, []byte(content), 0o644)).To(Succeed())
	return path
}

func read(path string) string {
	GinkgoHelper()
	content, err := os.ReadFile(path)
	Expect(err).NotTo(HaveOccurred())
	return string(content)
}

// unavailable fails a spec in CI, and skips it on a user's machine.
func unavailable(format string, args ...any) {
	GinkgoHelper()
	if os.Getenv("CI") != "" {
		Fail(fmt.Sprintf(format, args...))
	}
	Skip(fmt.Sprintf(format, args...))
}

// corpus returns the path of a file or folder among the public corpora. A spec that uses a
// corpus: name calls it first, so that no test downloads anything.
func corpus(name string) string {
	GinkgoHelper()
	dir := os.Getenv("NLUHOST_DATA")
	path := filepath.Join(dir, name)
	if _, err := os.Stat(path); dir == "" || err != nil {
		unavailable("needs %s: set NLUHOST_DATA to a folder, and fill it with .ci/fetch-data", name)
	}
	return path
}

// tool returns the path of a program that a spec needs.
func tool(name string) string {
	GinkgoHelper()
	path, err := exec.LookPath(name)
	if err != nil {
		unavailable("needs %s on the PATH", name)
	}
	return path
}

// frame is what parse prints.
type frame struct {
	Text     string
	Intent   intent
	Entities []entity
	Ranking  []intent `json:"intent_ranking"`
	Error    string
}

type intent struct {
	Name       string
	Confidence float64
}

type entity struct {
	Entity, Role, Group string
	Start, End          int
	Value               any
	Extractor           string
	Info                map[string]any `json:"additional_info"`
}

// slots gives a frame's entities as "entity:role start-end value", for short expectations.
func (f frame) slots() []string {
	slots := []string{}
	for _, e := range f.Entities {
		slots = append(slots, fmt.Sprintf("%s %d-%d %v",
			strings.TrimSuffix(e.Entity+":"+e.Role, ":"), e.Start, e.End, e.Value))
	}
	return slots
}

// scores is what eval prints.
type scores struct {
	Examples         int
	TrainedOn        int     `json:"trained_on"`
	LeftOut          int     `json:"left_out"`
	SentenceAccuracy float64 `json:"sentence_accuracy"`
	Slots            struct {
		Precision, Recall, F1 float64
		TokenAccuracy         float64 `json:"token_accuracy"`
	}
	Intents struct {
		Accuracy      float64
		FallbackRate  float64 `json:"fallback_rate"`
		AfterFallback float64 `json:"accuracy_after_fallback"`
	}
}

// train runs the train command with these arguments, and returns the model's path.
func train(args ...string) string {
	GinkgoHelper()
	model := filepath.Join(GinkgoT().TempDir(), "model.nlu")
	run(append([]string{"train", "-o", model}, args...)...)
	return model
}

// parse runs the parse command with these texts and flags.
func parse(model string, args ...string) []frame {
	GinkgoHelper()
	return framesOf(run(append([]string{"parse", "--json", "-m", model}, args...)...).stdout)
}

func framesOf(output string) []frame {
	GinkgoHelper()
	var frames []frame
	for line := range strings.Lines(output) {
		frames = append(frames, decode[frame](line))
	}
	return frames
}

// eval runs the eval command with these flags.
func eval(model string, args ...string) scores {
	GinkgoHelper()
	return decode[scores](run(append([]string{"eval", "--json", "-m", model}, args...)...).stdout)
}
