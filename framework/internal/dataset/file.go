package dataset

import (
	"context"
	"errors"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/nluhost/nluhost/framework/internal/files"
	"github.com/nluhost/nluhost/framework/nlu"
)

// file is one file being read, and what it has said so far. Each format is a method on it.
type file struct {
	ctx  context.Context
	name string
	// realPath is the same for every path that leads to the file.
	realPath string
	raw      bool
	// onDisk allows the file to name others, such as a lookup's list.
	onDisk bool
	// inFolder marks a file that was found rather than named, and so may not be data at all.
	inFolder bool

	data nlu.Dataset
	// splits has an entry for each example: what its row says, or "".
	splits []Split
	// named is the split that the file's name marks.
	named nameMark
	// markedAs is the path to take that mark from, where Rasa trains on a file whatever its name.
	markedAs string
	rasa     rasaTraits
	// pending holds the utterances of Snips YAML until fillSnips.
	pending []snipsUtterance
	// fillers holds what a Snips entity lists, without the variants, to fill bare slots with.
	fillers map[string][]string
	// used lists the other files that this one took in.
	used []string
	// guesses is set where every row is a prediction, though it does not say so.
	guesses bool
	// unaccepted and unannotated count the rows and the tasks that were left out.
	unaccepted, unannotated use
	// hasRows is set once a JSON row has had a text, and textless holds those that had none.
	hasRows  bool
	textless []Problem
	// unread holds the fields of rows that gave the examples nothing.
	unread      map[string]*unreadField
	unreadOrder []*unreadField

	problems []Problem
	fatal    Unreadable
}

// mostFatal stops the reading of a file that is not what it seemed.
const mostFatal = 10_000

func (f *file) at(line int) nlu.Source { return nlu.Source{File: f.name, Line: line} }

// warn records a doubt.
func (f *file) warn(line int, format string, args ...any) {
	f.problems = append(f.problems, problemAt(f.at(line), Warning, format, args...))
}

// flag records a mistake that training can live with.
func (f *file) flag(line int, format string, args ...any) {
	f.problems = append(f.problems, problemAt(f.at(line), Error, format, args...))
}

// fail records something that could not be read.
func (f *file) fail(line int, format string, args ...any) {
	if len(f.fatal) < mostFatal {
		f.fatal = append(f.fatal, problemAt(f.at(line), Error, format, args...))
	}
}

// stopped tells a reader's loop to end early.
func (f *file) stopped() bool { return len(f.fatal) >= mostFatal || f.ctx.Err() != nil }

// foreign reports that the file is in no known format, which in a folder is no reason to stop.
func (f *file) foreign(line int, why string) {
	if f.inFolder {
		f.warn(line, "skipped this file: %s", why)
	} else {
		f.fail(line, "%s", why)
	}
}

// add keeps an example, if it is sound. Every format's examples come through here.
func (f *file) add(line int, example nlu.Example, split Split) {
	length := utf8.RuneCountInString(example.Text)
	switch {
	case length > nlu.MaxTextLength:
		f.fail(line, "the text has %d characters, and the limit is %d; cut it into utterances", length, nlu.MaxTextLength)
		return
	case blank(example.Text):
		f.warn(line, "skipped an example that has no text")
		return
	}
	for i := range example.Spans {
		span := &example.Spans[i]
		span.Label = nlu.Label{Entity: strings.TrimSpace(span.Entity), Role: strings.TrimSpace(span.Role), Group: strings.TrimSpace(span.Group)}
		if value, ok := span.Value.(string); ok && value == nlu.Slice(example.Text, span.Start, span.End) {
			span.Value = nil
		}
	}
	slices.SortStableFunc(example.Spans, func(a, b nlu.Span) int { return a.Start - b.Start })
	example.Intent = strings.TrimSpace(example.Intent)
	example.Source = f.at(line)
	f.data.Examples = append(f.data.Examples, example)
	f.splits = append(f.splits, split)
}

// readLines takes each line as an unlabelled utterance.
func (f *file) readLines(text string) {
	for n, line := range numbered(text) {
		if f.stopped() {
			return
		}
		if !blank(line) {
			f.add(n, nlu.Example{Text: strings.TrimSpace(line)}, "")
		}
	}
}

// decode is files.Text with the error recorded.
func (f *file) decode(name string, content []byte) (string, bool) {
	text, err := files.Text(name, content)
	if bad, ok := errors.AsType[files.TextError](err); ok {
		f.fatal = append(f.fatal, problemAt(nlu.Source{File: name, Line: bad.Line}, Error, "%s", files.NotText))
	}
	return text, err == nil
}
