package formats

import (
	"strings"

	"github.com/nluhost/nluhost/framework/nlu"
)

// plainReader takes each line as an unlabelled utterance.
type plainReader struct{}

func (plainReader) matches(in input, by clue) bool { return by == byLikeness && in.raw }

func (plainReader) read(f *File, in input) {
	f.skipBadRows(func() {
		for n, line := range numbered(in.text) {
			if f.stopped() {
				return
			}
			if !blank(line) {
				f.add(n, nlu.Example{Text: strings.TrimSpace(line)}, "")
			}
		}
	})
}
