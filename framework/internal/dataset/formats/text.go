package formats

import (
	"errors"
	"fmt"
	"iter"
	"strings"

	"github.com/nluhost/nluhost/framework/internal/files"
)

// MaxFileSize is the largest file, in bytes, that is read.
const MaxFileSize = 512 << 20

// numbered yields each line, without its end, and its number from 1.
func numbered(text string) iter.Seq2[int, string] {
	return func(yield func(int, string) bool) {
		n := 0
		for line := range strings.Lines(text) {
			n++
			if !yield(n, strings.TrimSuffix(line, "\n")) {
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

// opening returns the first lines of text that are not blank: enough to tell a format by.
func opening(text string) []string {
	const enough = 200
	var lines []string
	for _, line := range numbered(text) {
		if !blank(line) {
			lines = append(lines, line)
			if len(lines) == enough {
				break
			}
		}
	}
	return lines
}
