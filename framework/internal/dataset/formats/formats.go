// Package formats reads one file of training data into a File, and writes a dataset in a few formats.
// A new format is a file with a reader, or with a refusal, and a line in readers.
package formats

import (
	"path/filepath"
	"slices"
	"strings"

	"github.com/nluhost/nluhost/framework/internal/dataset/split"
)

// reader is a format that can be recognised and read.
type reader interface {
	// matches reports whether one kind of clue points to this format.
	matches(in input, by clue) bool
	// read records in f what the input says, and what is wrong with it.
	read(f *File, in input)
}

// readers holds every format. Of those that one clue points to, the first is taken.
var readers = slices.Concat(refusals, []reader{
	workbookReader{},
	doccanoZipReader{},
	luReader{},
	workbook,
	codeFence,
	seqReader{},
	zipReader{},
	dialogflowReader{},
	alexaReader{},
	lexReader{},
	jsonReader{},
	jointSLUReader{},
	conllReader{},
	yamlReader{},
	markdownReader{},
	tableReader{},
	plainReader{},
})

// clue is something that tells a format. Each is put to every reader before the next is.
type clue int

const (
	// byFolder is the only clue to a folder. One that matches is read as a whole, and not searched for files.
	byFolder clue = iota
	// byPath comes before the file is opened, for a format that opens its own files, or none.
	byPath
	// byBytes comes before the content is taken for text, for a binary format.
	byBytes
	// bySignature is text that no other format has, whatever the file is called.
	bySignature
	// byName is the extension, mostly. It also says which files of a folder are opened.
	byName
	// byLikeness is a guess from the text, where the name says nothing.
	byLikeness
)

// input is what a reader is given.
type input struct {
	path string
	// raw, inFolder and log are the File's.
	raw, inFolder bool
	log           *LogOptions
	// content is set from byBytes on, and text from bySignature on. In a folder's search, byName has neither.
	content []byte
	text    string
}

func (in input) hasExtension(extensions ...string) bool {
	return slices.Contains(extensions, strings.ToLower(filepath.Ext(in.path)))
}

func (f *File) input() input {
	return input{path: f.Name, raw: f.raw, inFolder: f.InFolder, log: f.Log}
}

// readBy reads with the first format that a clue points to, and reports whether there is one.
func readBy(f *File, in input, clues ...clue) bool {
	for _, by := range clues {
		for _, r := range readers {
			if r.matches(in, by) {
				r.read(f, in)
				return true
			}
		}
	}
	return false
}

// MayHoldData reports whether a file's name makes it worth opening when a folder is searched.
func (f *File) MayHoldData() bool {
	in := f.input()
	return mayHoldAnyFormat(in) || slices.ContainsFunc(readers, func(r reader) bool { return r.matches(in, byName) })
}

// mayHoldAnyFormat is true of names such as "data.txt", and of research corpora's "eng.train" and "test".
func mayHoldAnyFormat(in input) bool {
	base := filepath.Base(in.path)
	return in.hasExtension(".txt", ".text") || in.raw && in.hasExtension(".log") ||
		split.Named(base[strings.LastIndexByte(base, '.')+1:]) != ""
}

// OpenFolder reads a folder that is in a format as a whole, and reports whether it is.
func (f *File) OpenFolder() bool {
	f.onDisk = true
	return readBy(f, f.input(), byFolder)
}

// Open reads the file from the disk.
func (f *File) Open() {
	f.onDisk = true
	if readBy(f, f.input(), byPath) {
		return
	}
	content, err := readFile(f.Name)
	if err != nil {
		f.Fail(0, "%v", err)
		return
	}
	f.Read(content)
}

// Read takes the file's content from memory.
func (f *File) Read(content []byte) {
	in := f.input()
	in.content = content
	if readBy(f, in, byBytes) {
		return
	}
	defer f.reportBadRows()
	in.text, _ = f.decode(f.Name, f.withoutBadLines(in))
	if !blank(in.text) && !readBy(f, in, bySignature, byName, byLikeness) {
		f.foreign(0, "found no labelled examples in a known format (Rasa, Snips, CSV, JSON Lines, CoNLL, "+
			"or an export that docs/importing.md lists); for plain lines of text, see `nluhost discover`")
	}
}
