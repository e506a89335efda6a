// Package diag holds diagnostics: the problems found in users' data, and the helpers that word them.
package diag

import (
	"fmt"
	"strings"

	"github.com/nluhost/nluhost/framework/nlu"
)

// Severity says whether a problem fails a check.
type Severity string

// An Error fails `data check`; a Warning does not.
const (
	Warning Severity = "warning"
	Error   Severity = "error"
)

// Problem is something wrong at a place in a user's file. Line is 0 where it is the whole file's.
type Problem struct {
	File     string   `json:"file"`
	Line     int      `json:"line"`
	Message  string   `json:"message"`
	Severity Severity `json:"severity"`
}

// String gives "file:line: message".
func (p Problem) String() string {
	if p.File == "" {
		return p.Message
	}
	return nlu.Source{File: p.File, Line: p.Line}.String() + ": " + p.Message
}

// At makes a problem at a place.
func At(at nlu.Source, severity Severity, format string, args ...any) Problem {
	return Problem{at.File, at.Line, fmt.Sprintf(format, args...), severity}
}

// Unreadable is the error for data that could not be read. It holds every reason.
type Unreadable []Problem

// maxInError keeps the message for a wholly broken file to a screen.
const maxInError = 25

// Error gives a problem a line.
func (u Unreadable) Error() string {
	var lines []string
	for _, p := range u[:min(len(u), maxInError)] {
		lines = append(lines, p.String())
	}
	if len(u) > maxInError {
		lines = append(lines, fmt.Sprintf("and %d more; `nluhost data check` lists them all", len(u)-maxInError))
	}
	return strings.Join(lines, "\n")
}

// Quote shows a user's text in a message, cut to a readable length.
func Quote(s string) string {
	const most = 60
	if short := nlu.Slice(s, 0, most); len(short) < len(s) {
		s = short + "..."
	}
	return fmt.Sprintf("%q", s)
}

// Counted gives "1 example" or "2 examples".
func Counted(n int, noun string) string {
	if n == 1 {
		return "1 " + noun
	}
	return fmt.Sprintf("%d %ss", n, noun)
}

// Listed joins the first few of names.
func Listed(names []string) string {
	const most = 5
	if len(names) > most {
		return fmt.Sprintf("%s and %d more", strings.Join(names[:most], ", "), len(names)-most)
	}
	return strings.Join(names, ", ")
}
