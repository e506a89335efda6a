package dataset

import (
	"errors"
	"io/fs"
	"path/filepath"
	"strings"
	"unicode"

	"github.com/nluhost/nluhost/framework/nlu"
)

// The files of a folder that holds words, tags and intents apart, matched by line.
const (
	seqWords   = "seq.in"
	seqTags    = "seq.out"
	seqIntents = "label"
)

func isSeqFile(path string) bool {
	name := filepath.Base(path)
	return name == seqWords || name == seqTags || name == seqIntents
}

// readSeq reads the three files, whichever of them was named. Tags or intents may be missing.
func (f *file) readSeq() {
	dir := filepath.Dir(f.name)
	f.name = filepath.Join(dir, seqWords)
	words, tags, intents := f.seqLines(f.name), f.seqLines(filepath.Join(dir, seqTags)), f.seqLines(filepath.Join(dir, seqIntents))
	switch {
	case len(f.fatal) > 0:
	case tags == nil && intents == nil && !f.raw:
		f.fail(0, "found neither %s nor %s beside it", seqTags, seqIntents)
	case tags != nil && len(tags) != len(words):
		f.fail(0, "it has %s, but %s has %d; they must match line for line", counted(len(words), "line"), seqTags, len(tags))
	case intents != nil && len(intents) != len(words):
		f.fail(0, "it has %s, but %s has %d; they must match line for line", counted(len(words), "line"), seqIntents, len(intents))
	}
	if len(f.fatal) > 0 {
		return
	}
	for i, line := range words {
		var intent string
		if intents != nil {
			intent = intents[i]
		}
		switch {
		case f.stopped():
			return
		case blank(line) && blank(intent):
		case tags == nil:
			f.add(i+1, nlu.Example{Text: strings.Join(strings.Fields(line), " "), Intent: intent}, "")
		default:
			f.addTagged(i+1, "", intent, strings.Fields(line), strings.Fields(tags[i]))
		}
	}
}

func (f *file) seqLines(path string) []string {
	content, err := readFile(path)
	if err != nil {
		if path == f.name || !errors.Is(err, fs.ErrNotExist) {
			f.fatal = append(f.fatal, problemAt(nlu.Source{File: path}, Error, "%v", err))
		}
		return nil
	}
	text, _ := f.decode(path, content)
	return strings.Split(strings.TrimRightFunc(text, unicode.IsSpace), "\n")
}
