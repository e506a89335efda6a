package formats

import (
	"errors"
	"io/fs"
	"path/filepath"
	"strings"
	"unicode"

	"github.com/nluhost/nluhost/framework/internal/dataset/diag"
	"github.com/nluhost/nluhost/framework/nlu"
)

// seqReader reads words, tags and intents from three files. Of a folder, only the words are asked for.
type seqReader struct{}

func (seqReader) matches(in input, by clue) bool {
	searching := by == byName && in.content == nil // Content in memory has no files beside it.
	return by == byPath && isSeqFile(in.path) || searching && strings.EqualFold(filepath.Base(in.path), seqWords)
}

func (seqReader) read(f *File, _ input) { readSeq(f) }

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

// MainPath gives the path that stands for all the files of a format that has several, and else path itself.
func MainPath(path string) string {
	if isSeqFile(path) {
		return filepath.Join(filepath.Dir(path), seqWords)
	}
	return path
}

// readSeq reads the three files, whichever of them was named. Tags or intents may be missing.
func readSeq(f *File) {
	dir := filepath.Dir(f.Name)
	f.Name = filepath.Join(dir, seqWords)
	words := seqLines(f, f.Name)
	tags, intents := seqLines(f, filepath.Join(dir, seqTags)), seqLines(f, filepath.Join(dir, seqIntents))
	switch {
	case len(f.Fatal) > 0:
	case tags == nil && intents == nil && !f.raw:
		f.Fail(0, "found neither %s nor %s beside it", seqTags, seqIntents)
	case tags != nil && len(tags) != len(words):
		f.Fail(0, "it has %s, but %s has %d; they must match line for line",
			diag.Counted(len(words), "line"), seqTags, len(tags))
	case intents != nil && len(intents) != len(words):
		f.Fail(0, "it has %s, but %s has %d; they must match line for line",
			diag.Counted(len(words), "line"), seqIntents, len(intents))
	}
	if len(f.Fatal) > 0 {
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
			addTagged(f, i+1, "", intent, strings.Fields(line), strings.Fields(tags[i]))
		}
	}
}

func seqLines(f *File, path string) []string {
	content, err := readFile(path)
	if err != nil {
		if path == f.Name || !errors.Is(err, fs.ErrNotExist) {
			f.Fatal = append(f.Fatal, diag.At(nlu.Source{File: path}, diag.Error, "%v", err))
		}
		return nil
	}
	text, _ := f.decode(path, content)
	return strings.Split(strings.TrimRightFunc(text, unicode.IsSpace), "\n")
}
