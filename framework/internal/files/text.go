package files

import (
	"bytes"
	"fmt"
	"unicode/utf8"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

// NotText is what a TextError says of its line.
const NotText = `this is not UTF-8 text, or it holds a null character; ` +
	`save the file as UTF-8 (in a spreadsheet, as "CSV UTF-8")`

// TextError gives the first line of a file that is not text.
type TextError struct {
	Name string
	Line int
}

func (e TextError) Error() string { return fmt.Sprintf("%s:%d: %s", e.Name, e.Line, NotText) }

// Text returns a file's content as UTF-8 with "\n" line ends. It reads UTF-8, and UTF-16 that has
// its byte order mark. The error is a TextError.
func Text(name string, content []byte) (string, error) {
	content, _, err := transform.Bytes(unicode.BOMOverride(transform.Nop), content)
	if err != nil {
		return "", TextError{name, 1}
	}
	if bytes.IndexByte(content, '\r') >= 0 {
		content = bytes.ReplaceAll(content, []byte("\r\n"), []byte("\n"))
		content = bytes.ReplaceAll(content, []byte("\r"), []byte("\n"))
	}
	if IsText(content) {
		return string(content), nil
	}
	number := 1
	for line := range bytes.Lines(content) {
		if !IsText(line) {
			break
		}
		number++
	}
	return "", TextError{name, number}
}

// IsText reports whether content is UTF-8 without a null character.
func IsText(content []byte) bool { return utf8.Valid(content) && bytes.IndexByte(content, 0) < 0 }
