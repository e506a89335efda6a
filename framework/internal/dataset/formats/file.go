package formats

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/nluhost/nluhost/framework/internal/dataset/diag"
	"github.com/nluhost/nluhost/framework/internal/dataset/split"
	"github.com/nluhost/nluhost/framework/internal/files"
	"github.com/nluhost/nluhost/framework/nlu"
)

// File is one file being read, and what it has said so far. Every format's reader fills one.
type File struct {
	Name string
	// InFolder marks a file that was found rather than named, and so may not be data at all.
	InFolder bool
	// Log is set if the file is to be read as a log.
	Log *LogOptions
	// Language is the one to take from an export that has several, or that of one that names none.
	Language string

	Data nlu.Dataset
	// Splits has an entry for each example: what its row says, or "".
	Splits []split.Name
	// Used lists the other files that this one took in.
	Used []string
	Rasa RasaTraits

	Problems []diag.Problem
	Fatal    diag.Unreadable
	// Notes tells of choices that were made for the user.
	Notes []string

	ctx context.Context
	raw bool
	// member is the file being read, within a folder or an archive that is read as a whole.
	member string
	// onDisk allows the file to name others, such as a lookup's list.
	onDisk bool
	// While skipping is set, a mistake is a log's bad row. othersTurns counts the rows that are not the user's.
	skipping    bool
	bad         badRows
	othersTurns int
	// pending holds the utterances of Snips YAML until FillSnips.
	pending []snipsUtterance
	// fillers holds what a Snips entity lists, without the variants, to fill bare slots with.
	fillers map[string][]string
}

// NewFile reads nothing yet. Raw means that labels are not needed, so plain lines of text are accepted.
func NewFile(ctx context.Context, name string, raw bool) *File {
	return &File{ctx: ctx, Name: name, raw: raw}
}

// HasExamples counts those that wait for FillSnips too.
func (f *File) HasExamples() bool { return len(f.Splits)+len(f.pending) > 0 }

// HoldsData is true of a file that gave labels or values, or that could not be read.
func (f *File) HoldsData() bool { return f.HasExamples() || len(f.Data.Lookups)+len(f.Fatal) > 0 }

// Skip forgets what the file said, and warns of that.
func (f *File) Skip(why string) {
	*f = File{ctx: f.ctx, Name: f.Name, InFolder: true}
	f.foreign(0, why)
}

// maxFatal stops the reading of a file that is not what it seemed.
const maxFatal = 10_000

func (f *File) at(line int) nlu.Source { return nlu.Source{File: cmp.Or(f.member, f.Name), Line: line} }

// Warn records a doubt.
func (f *File) Warn(line int, format string, args ...any) {
	f.Problems = append(f.Problems, diag.At(f.at(line), diag.Warning, format, args...))
}

// flag records a mistake that training can live with.
func (f *File) flag(line int, format string, args ...any) {
	f.Problems = append(f.Problems, diag.At(f.at(line), diag.Error, format, args...))
}

// Fail records something that could not be read.
func (f *File) Fail(line int, format string, args ...any) {
	if problem := diag.At(f.at(line), diag.Error, format, args...); !f.skipRow(problem) && len(f.Fatal) < maxFatal {
		f.Fatal = append(f.Fatal, problem)
	}
}

// stopped tells a reader's loop to end early.
func (f *File) stopped() bool { return len(f.Fatal) >= maxFatal || f.ctx.Err() != nil }

// foreign reports that the file is in no known format, which in a folder is no reason to stop.
func (f *File) foreign(line int, why string) {
	if f.InFolder {
		f.Warn(line, "skipped this file: %s", why)
	} else {
		f.Fail(line, "%s", why)
	}
}

// add keeps an example, if it is sound. Every format's examples come through here.
func (f *File) add(line int, example nlu.Example, part split.Name) {
	length := utf8.RuneCountInString(example.Text)
	switch {
	case length > nlu.MaxTextLength:
		f.Fail(line, "the text has %d characters, and the limit is %d; cut it into utterances", length, nlu.MaxTextLength)
		return
	case blank(example.Text) && f.skipping: // Logs are full of events without words.
		return
	case blank(example.Text):
		f.Warn(line, "skipped an example that has no text")
		return
	}
	for i := range example.Spans {
		span := &example.Spans[i]
		span.Label = nlu.Label{
			Entity: strings.TrimSpace(span.Entity), Role: strings.TrimSpace(span.Role), Group: strings.TrimSpace(span.Group),
		}
		if value, ok := span.Value.(string); ok && value == nlu.Slice(example.Text, span.Start, span.End) {
			span.Value = nil
		}
	}
	slices.SortStableFunc(example.Spans, byStart)
	example.Intent = strings.TrimSpace(example.Intent)
	example.Source = f.at(line)
	f.Data.Examples = append(f.Data.Examples, example)
	f.Splits = append(f.Splits, part)
}

func byStart(a, b nlu.Span) int { return a.Start - b.Start }

// decode is files.Text with the error recorded.
func (f *File) decode(name string, content []byte) (string, bool) {
	text, err := files.Text(name, content)
	if bad, ok := errors.AsType[files.TextError](err); ok {
		f.Fatal = append(f.Fatal, diag.At(nlu.Source{File: name, Line: bad.Line}, diag.Error, "%s", files.NotText))
	}
	return text, err == nil
}
