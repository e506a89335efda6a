package terminal

import (
	"io"
	"unicode/utf8"
)

// Writer passes on a stream of text as Lines would show it.
type Writer struct {
	To io.Writer
	// partial is the start of a character that the last write cut.
	partial []byte
}

func (w *Writer) Write(p []byte) (int, error) {
	text := append(w.partial, p...)
	last := max(0, len(text)-1)
	for last > 0 && last > len(text)-utf8.UTFMax && !utf8.RuneStart(text[last]) {
		last--
	}
	if utf8.FullRune(text[last:]) {
		last = len(text)
	}
	_, err := io.WriteString(w.To, Lines(string(text[:last])))
	w.partial = append(text[:0], text[last:]...)
	return len(p), err
}
