// Package reference runs Hugging Face's own libraries, for the tests that hold our encoders to them.
// Those tests download models, so they have the build tag "encoders".
package reference

import (
	"bytes"
	"embed"
	"encoding/json"
	"os"
	"os/exec"
	"path/filepath"
	"testing"
)

// Models are the published encoders that the tests compare.
var Models = []string{
	"sentence-transformers/all-MiniLM-L6-v2",
	"sentence-transformers/all-MiniLM-L12-v2",
	"intfloat/e5-small-v2",
	"sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2",
	"sentence-transformers/all-mpnet-base-v2",
	"distilbert/distilbert-base-uncased",
}

// The scripts are embedded so that a change to one voids Go's cached test results.
//
//go:embed *.py
var scripts embed.FS

// Need returns an environment variable. If it is not set, the test fails in CI and is skipped elsewhere.
func Need(t testing.TB, variable, what string) string {
	t.Helper()
	value := os.Getenv(variable)
	if value == "" {
		unavailable := t.Skipf
		if os.Getenv("CI") != "" {
			unavailable = t.Fatalf
		}
		unavailable("set %s to %s", variable, what)
	}
	return value
}

// Python returns the interpreter that runs the scripts. A test calls it before it downloads anything.
func Python(t testing.TB) string {
	t.Helper()
	return Need(t, "NLUHOST_ENCODER_PYTHON", "a Python that has the packages in e2e/reference/environment.yml")
}

// Run gives a script the texts, a line of JSON each, and returns its answers, which come in the same way.
func Run[Answer any](t testing.TB, texts []string, script string, args ...string) []Answer {
	t.Helper()
	python, dir := Python(t), t.TempDir()
	if err := os.CopyFS(dir, scripts); err != nil {
		t.Fatal(err)
	}
	var input, complaints bytes.Buffer
	for _, text := range texts {
		if err := json.NewEncoder(&input).Encode(text); err != nil {
			t.Fatal(err)
		}
	}
	command := exec.CommandContext(t.Context(), python, append([]string{filepath.Join(dir, script)}, args...)...)
	command.Stdin, command.Stderr = &input, &complaints
	output, err := command.Output()
	if err != nil {
		t.Fatalf("%s: %v\n%s", script, err, &complaints)
	}
	answers, decoder := make([]Answer, len(texts)), json.NewDecoder(bytes.NewReader(output))
	for i := range answers {
		if err := decoder.Decode(&answers[i]); err != nil {
			t.Fatalf("%s: answer %d of %d: %v", script, i+1, len(texts), err)
		}
	}
	return answers
}
