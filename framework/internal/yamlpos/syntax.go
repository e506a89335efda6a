package yamlpos

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"slices"
	"sort"
	"strings"

	"go.yaml.in/yaml/v3"
)

// maxSearched is the largest file, in bytes, that is parsed again and again to place an error.
const maxSearched = 8 << 20

const defaultAdvice = "check the indentation, the brackets and the quotes"

// syntaxError puts the library's error at its own line, with the likely cause.
func (p Parser) syntaxError(ctx context.Context, text string, err error) *Error {
	named := Complaint(err)
	if len(text) > maxSearched {
		return &Error{named.Line, "bad YAML at or after this line: " + named.Message}
	}
	lines := slices.Collect(strings.Lines(text))
	if len(lines) == 0 {
		return named
	}
	// The library names the line where the enclosing block began or, if that is the file's first, where it
	// gave up. The mistake is on the first line with which the start of the file fails in the same way.
	at := sort.Search(len(lines)-1, func(n int) bool {
		again := Complaint(firstError(ctx, strings.Join(lines[:n+1], "")))
		return again != nil && again.Message == named.Message && (again.Line == named.Line || again.Line > n)
	})
	return &Error{at + 1, p.cause(lines[:at+1], named.Message)}
}

// cause words the mistake on the last of the lines.
func (p Parser) cause(lines []string, complaint string) string {
	last := lines[len(lines)-1]
	indent := last[:len(last)-len(strings.TrimLeft(last, " \t"))]
	near := strings.Join(lines[max(len(lines)-2, 0):], "")
	switch {
	case strings.Contains(indent, "\t"):
		return "a tab is used to indent, which YAML forbids; use spaces"
	case strings.Contains(near, "\u00a0"):
		return "bad YAML: there is a no-break space on this line or the one above, as in text copied from a web page; " +
			"retype the spaces"
	case strings.Contains(complaint, "escape") || strings.Contains(complaint, "hexdecimal"):
		return "bad YAML: in double quotes a backslash starts an escape, and this is none, or half of a character; " +
			"double the backslash, or use single quotes"
	case strings.Contains(complaint, "incompatible YAML"):
		return "only YAML 1.1 and 1.2 are read; delete the %YAML line"
	}
	general := "bad YAML: " + complaint + "; " + cmp.Or(p.Advice, defaultAdvice)
	if p.Explain == nil {
		return general
	}
	return cmp.Or(p.Explain(lines), general)
}

// Complaint takes an error of the library apart, such as that of a node's Decode. It is nil for nil.
func Complaint(err error) *Error {
	if err == nil {
		return nil
	}
	message := strings.TrimPrefix(strings.TrimPrefix(err.Error(), "yaml: "), "unmarshal errors:\n  ")
	line := 1
	if _, err := fmt.Sscanf(message, "line %d:", &line); err == nil {
		_, message, _ = strings.Cut(message, ": ")
	}
	return &Error{line, message}
}

// Valid reports whether a short text has no syntax error.
func Valid(text string) bool { return firstError(context.Background(), text) == nil }

func firstError(ctx context.Context, text string) error {
	for decoder := newDecoder(ctx, text); ; {
		if err := decoder.Decode(new(yaml.Node)); errors.Is(err, io.EOF) {
			return nil
		} else if err != nil {
			return err
		}
	}
}
