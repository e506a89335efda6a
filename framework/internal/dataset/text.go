package dataset

import (
	"bytes"
	"errors"
	"fmt"
	"iter"
	"strings"
	"unicode/utf8"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"github.com/nluhost/nluhost/framework/internal/files"
	"github.com/nluhost/nluhost/framework/nlu"
)

// MaxFileSize is the largest file, in bytes, that is read.
const MaxFileSize = 512 << 20

// Text returns a file's content as UTF-8 with "\n" line ends. It reads UTF-8, and UTF-16 that has
// its byte order mark. The error, an Unreadable, gives the first line that is neither.
func Text(name string, content []byte) (string, error) {
	content, _, err := transform.Bytes(unicode.BOMOverride(transform.Nop), content)
	if err != nil {
		return "", Unreadable{problemAt(nlu.Source{File: name}, Error, "%v", err)}
	}
	if bytes.IndexByte(content, '\r') >= 0 {
		content = bytes.ReplaceAll(bytes.ReplaceAll(content, []byte("\r\n"), []byte("\n")), []byte("\r"), []byte("\n"))
	}
	text := string(content)
	if utf8.ValidString(text) && !strings.Contains(text, "\x00") {
		return text, nil
	}
	at := nlu.Source{File: name}
	for n, line := range numbered(text) {
		if at.Line = n; !utf8.ValidString(line) || strings.Contains(line, "\x00") {
			break
		}
	}
	return "", Unreadable{problemAt(at, Error, `this is not UTF-8 text, or it holds a null character; save the file as UTF-8 (in a spreadsheet, as "CSV UTF-8")`)}
}

// numbered yields each line, without its end, and its number from 1.
func numbered(text string) iter.Seq2[int, string] {
	return func(yield func(int, string) bool) {
		n := 0
		for line := range strings.Lines(text) {
			if n++; !yield(n, strings.TrimSuffix(line, "\n")) {
				return
			}
		}
	}
}

func blank(s string) bool { return strings.TrimSpace(s) == "" }

// readFile reads a file or a pipe of up to MaxFileSize bytes. Its errors leave the path out.
func readFile(path string) ([]byte, error) {
	content, err := files.Read(path, MaxFileSize)
	if errors.Is(err, files.ErrTooLarge) {
		err = fmt.Errorf("the file is over the limit of %d MiB; cut it into several", MaxFileSize>>20)
	}
	return content, err
}
