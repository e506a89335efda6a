// Package datatest holds what the tests of dataset and its parts share.
package datatest

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/nluhost/nluhost/framework/internal/dataset"
	"github.com/nluhost/nluhost/framework/internal/dataset/diag"
	"github.com/nluhost/nluhost/framework/nlu"
)

// Show gives each example as "intent|text|label start-end=value|...".
func Show(examples []nlu.Example) []string {
	var shown []string
	for _, e := range examples {
		s := e.Intent + "|" + e.Text
		for _, span := range e.Spans {
			s += fmt.Sprintf("|%s %d-%d", span.Label, span.Start, span.End)
			if span.Value != nil {
				s += fmt.Sprintf("=%#v", span.Value)
			}
		}
		shown = append(shown, s)
	}
	return shown
}

// Equal shows a difference.
func Equal(t *testing.T, got, want any) {
	t.Helper()
	if diff := cmp.Diff(want, got); diff != "" {
		t.Errorf("(-want +got):\n%s", diff)
	}
}

// MustParse reads a file that has to be readable.
func MustParse(t *testing.T, name, content string) (*nlu.Dataset, []diag.Problem) {
	t.Helper()
	data, problems, err := dataset.Parse(name, []byte(content), dataset.Options{})
	if err != nil {
		t.Fatal(err)
	}
	return data, problems
}

// ExpectProblems checks each problem against a pattern, in which "*" stands for any text.
func ExpectProblems(t *testing.T, problems []diag.Problem, patterns ...string) {
	t.Helper()
	if len(problems) != len(patterns) {
		t.Fatalf("got %d problems, want %d:\n%v", len(problems), len(patterns), diag.Unreadable(problems))
	}
	for i, pattern := range patterns {
		rest := filepath.ToSlash(string(problems[i].Severity) + " " + problems[i].String())
		for part := range strings.SplitSeq(pattern, "*") {
			var found bool
			_, rest, found = strings.Cut(rest, part)
			if !found {
				t.Errorf("%s %v\ndoes not match %s", problems[i].Severity, problems[i], pattern)
				break
			}
		}
	}
}

// ExpectUnreadable is ExpectProblems for those in an error.
func ExpectUnreadable(t *testing.T, err error, patterns ...string) {
	t.Helper()
	problems, ok := errors.AsType[diag.Unreadable](err)
	if !ok {
		t.Fatalf("got error %v, want an Unreadable", err)
	}
	ExpectProblems(t, problems, patterns...)
}

// InFolder writes files into a new folder, and makes it the working one.
func InFolder(t *testing.T, files map[string]string) {
	t.Helper()
	t.Chdir(t.TempDir())
	for name, content := range files {
		if err := os.MkdirAll(filepath.Dir(name), 0o755); err != nil {
			t.Fatal(err)
		}
		if err := os.WriteFile(name, []byte(content), 0o644); err != nil {
			t.Fatal(err)
		}
	}
}

// Rasa makes a YAML file of one intent, whose first example is on line 4.
func Rasa(intent string, examples ...string) string {
	return "nlu:\n- intent: " + intent + "\n  examples: |\n    - " + strings.Join(examples, "\n    - ") + "\n"
}
