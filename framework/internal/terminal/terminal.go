// Package terminal keeps users' text from steering the terminal that shows it.
package terminal

import (
	"bytes"
	"fmt"
	"strings"
	"unicode"
	"unicode/utf8"
)

// steers is true of what moves the cursor, breaks a line, or reorders the text that follows it. The
// marks U+200E and U+200F, which right-to-left text needs, act only as a letter would.
func steers(r rune) bool {
	const firstSeparator, lastOverride, firstIsolate, lastIsolate = '\u2028', '\u202e', '\u2066', '\u2069'
	return unicode.IsControl(r) || firstSeparator <= r && r <= lastOverride || firstIsolate <= r && r <= lastIsolate
}

// Line shows text on one line, with a space for each control.
func Line(text string) string {
	return strings.Map(func(r rune) rune {
		if steers(r) {
			return ' '
		}
		return r
	}, text)
}

// Lines is Line for a message whose line breaks are its own.
func Lines(text string) string {
	lines := strings.Split(text, "\n")
	for i, line := range lines {
		lines[i] = Line(line)
	}
	return strings.Join(lines, "\n")
}

// EscapeJSON escapes, in buffer[from:], the controls that JSON allows in a string as they are.
func EscapeJSON(buffer []byte, from int) []byte {
	// Each of them starts with one of these bytes, and IndexByte is far quicker than a loop.
	const deleteByte, latin1Lead, punctuationLead = 0x7f, 0xc2, 0xe2
	if text := buffer[from:]; bytes.IndexByte(text, deleteByte) < 0 && bytes.IndexByte(text, latin1Lead) < 0 &&
		bytes.IndexByte(text, punctuationLead) < 0 {
		return buffer
	}
	escaped := buffer[:from]
	for _, r := range string(buffer[from:]) {
		if r >= deleteByte && steers(r) {
			escaped = fmt.Appendf(escaped, `\u%04x`, r)
		} else {
			escaped = utf8.AppendRune(escaped, r)
		}
	}
	return escaped
}
