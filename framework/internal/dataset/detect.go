package dataset

import (
	"path/filepath"
	"strings"
)

// readerFor returns the reader that a file's extension calls for, or nil.
func (f *file) readerFor(name string) func(string) {
	switch strings.ToLower(filepath.Ext(name)) {
	case ".yml", ".yaml":
		return f.readYAML
	case ".json", ".jsonl", ".ndjson":
		return f.readJSON
	case ".conll", ".conllu", ".bio", ".iob", ".iob2", ".bioes", ".bmes":
		return f.readTagged
	case ".md", ".markdown":
		return f.readMarkdown
	case ".csv", ".tsv", ".tab":
		return f.readTable
	case ".txt", ".text":
		return f.readUnknown
	case ".log":
		if f.raw {
			return f.readUnknown
		}
	}
	// Research corpora have files such as "eng.train" and "test".
	if base := filepath.Base(name); splitNamed(base[strings.LastIndexByte(base, '.')+1:]) != "" {
		return f.readUnknown
	}
	return nil
}

// open reads the file from the disk.
func (f *file) open() {
	f.onDisk = true
	if isSeqFile(f.name) {
		f.readSeq()
	} else if content, err := readFile(f.name); err != nil {
		f.fail(0, "%v", err)
	} else {
		f.read(content)
	}
}

// read chooses a format by the file's extension, or else by its content.
func (f *file) read(content []byte) {
	text, ok := f.decode(f.name, content)
	if !ok || blank(text) {
		return
	}
	f.guesses = isUnsure(f.name) && !f.reviewedWhole(content)
	if strings.HasPrefix(text, "```") && !looksMarkdown(text) {
		f.foreign(1, "it starts with a Markdown code fence (```); delete that line and the one that closes it")
	} else if reader := f.readerFor(f.name); reader != nil {
		reader(text)
	} else {
		f.readUnknown(text)
	}
	f.reportUnaccepted()
	f.reportUnread()
	if left := f.unannotated; left.count > 0 {
		f.warn(left.at.Line, "left out %s that nobody has annotated, from this one on", counted(left.count, "task"))
	}
}

// readTagged reads either layout of words and tags.
func (f *file) readTagged(text string) {
	if looksJointSLU(text) {
		f.readJointSLU(text)
	} else {
		f.readCoNLL(text)
	}
}

func (f *file) readUnknown(text string) {
	switch {
	case looksJSON(text):
		f.readJSON(text)
	case looksJointSLU(text), looksCoNLL(text):
		f.readTagged(text)
	// In a long log, any line may turn up.
	case f.raw && looksYAML(strings.Join(opening(text), "\n")), !f.raw && looksYAML(text):
		f.readYAML(text)
	case looksMarkdown(text):
		f.readMarkdown(text)
	case looksTable(text):
		f.readTable(text)
	case f.raw:
		f.readLines(text)
	default:
		if _, ok := guessColumns(text); ok {
			f.readTable(text)
			return
		}
		f.foreign(0, "found no labelled examples in a known format (Rasa, Snips, CSV, JSON Lines, CoNLL); "+
			"for plain lines of text, see `nluhost discover`")
	}
}

// opening returns the first lines of text that are not blank: enough to tell a format by.
func opening(text string) []string {
	var lines []string
	for _, line := range numbered(text) {
		if !blank(line) {
			if lines = append(lines, line); len(lines) == 200 {
				break
			}
		}
	}
	return lines
}
