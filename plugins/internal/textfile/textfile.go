// Package textfile reads the line-based files that plugin options name.
package textfile

import (
	"bufio"
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

// maxLine is far above a name, or a word with thousands of numbers.
const maxLine = 1 << 20

// ErrStop is returned by the function given to Lines to end the reading without an error.
var ErrStop = errors.New("stop reading")

// Lines calls each with every line of r that is not blank, trimmed; the slice is reused.
// The text is UTF-8, or UTF-16 with its mark. Errors gain the name and the line number.
func Lines(ctx context.Context, r io.Reader, name string, each func(line []byte) error) error {
	lines := bufio.NewScanner(transform.NewReader(r, unicode.BOMOverride(transform.Nop)))
	lines.Buffer(make([]byte, 64<<10), maxLine)
	number := 1
	for ; lines.Scan(); number++ {
		if err := ctx.Err(); err != nil {
			return err
		}
		// A lone carriage return ends a line in files from old Macintosh programs.
		for line := range bytes.SplitSeq(lines.Bytes(), []byte{'\r'}) {
			line = bytes.TrimSpace(line)
			if len(line) == 0 {
				continue
			}
			if err := each(line); errors.Is(err, ErrStop) {
				return nil
			} else if err != nil {
				return fmt.Errorf("%s:%d: %w", name, number, err)
			}
		}
	}
	if errors.Is(lines.Err(), bufio.ErrTooLong) {
		return fmt.Errorf("%s:%d: the line is longer than 1 MiB; is this a text file with an entry a line?", name, number)
	}
	if err := lines.Err(); err != nil {
		return fmt.Errorf("%s: %w", name, err)
	}
	return nil
}
