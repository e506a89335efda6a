package dataset

import (
	"errors"
	"fmt"
	"io"
	"slices"
	"sort"
	"strings"

	"go.yaml.in/yaml/v3"
)

// mostSearched is the largest file, in bytes, that is parsed again and again to place an error.
const mostSearched = 8 << 20

// yamlError reports a syntax error at its own line, with the likely cause.
func (f *file) yamlError(text string, err error) {
	line, message := yamlComplaint(err)
	if len(text) > mostSearched {
		f.fail(line, "bad YAML at or after this line: %s", message)
		return
	}
	lines := slices.Collect(strings.Lines(text))
	// The library names the line where the enclosing block began, which may be the file's first.
	// The mistake is on the first line with which the start of the file fails in the same way.
	at := sort.Search(len(lines)-1, func(n int) bool {
		_, again := yamlComplaint(f.yamlSyntax(strings.Join(lines[:n+1], "")))
		return again == message
	})
	indent := func(s string) string { return s[:len(s)-len(strings.TrimLeft(s, " \t"))] }
	near := strings.Join(lines[max(at-1, 0):at+1], "")
	switch {
	case strings.Contains(indent(lines[at]), "\t"):
		f.fail(at+1, "a tab is used to indent, which YAML forbids; use spaces")
	case strings.Contains(near, "\u00a0"):
		f.fail(at+1, "bad YAML: there is a no-break space on this line or the one above, as in text copied from a web page; retype the spaces")
	case strings.Contains(message, "escape") || strings.Contains(message, "hexdecimal"):
		f.fail(at+1, `bad YAML: in double quotes a backslash starts an escape, and this is none, or half of a character; `+
			`double the backslash, or use single quotes`)
	case strings.Contains(message, "incompatible YAML"):
		f.fail(at+1, "only YAML 1.1 and 1.2 are read; delete the %%YAML line")
	case inBareList(lines[:at+1]) && f.yamlSyntax(lines[at]) != nil:
		f.fail(at+1, `this example is not valid YAML; in Rasa's format put "|" after "examples:", and in Snips's put the example in quotes`)
	default:
		f.fail(at+1, "bad YAML: %s; check that this line and the one above are indented like their neighbours, and that a space follows each key's colon", message)
	}
}

// yamlComplaint takes the library's error apart.
func yamlComplaint(err error) (line int, message string) {
	if err == nil {
		return 0, ""
	}
	line, message = 1, strings.TrimPrefix(err.Error(), "yaml: ")
	if _, err := fmt.Sscanf(message, "line %d:", &line); err == nil {
		_, message, _ = strings.Cut(message, ": ")
	}
	return line, message
}

func (f *file) yamlSyntax(text string) error {
	for decoder := f.yamlDecoder(text); ; {
		if err := decoder.Decode(new(yaml.Node)); errors.Is(err, io.EOF) {
			return nil
		} else if err != nil {
			return err
		}
	}
}

// inBareList reports whether the last line is an item of examples that have no "|" before them.
func inBareList(lines []string) bool {
	for _, line := range slices.Backward(lines) {
		if line = strings.TrimSpace(line); line != "" && line[0] != '-' && line[0] != '#' {
			return line == "examples:" || line == "utterances:"
		}
	}
	return false
}
