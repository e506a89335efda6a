// Package dataset reads users' files, whatever their format, into an nlu.Dataset. It finds the files that a
// path leads to, has package formats read each, takes the wanted split and joins what they say.
package dataset

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/nluhost/nluhost/framework/internal/dataset/corpora"
	"github.com/nluhost/nluhost/framework/internal/dataset/diag"
	"github.com/nluhost/nluhost/framework/internal/dataset/formats"
	"github.com/nluhost/nluhost/framework/internal/dataset/split"
	"github.com/nluhost/nluhost/framework/internal/dataset/tally"
	"github.com/nluhost/nluhost/framework/nlu"
)

// Options says what to read. The zero value takes every labelled example, in silence.
type Options struct {
	// Split is the one to take where rows or names mark several.
	Split split.Name
	// Raw means that labels are not needed, so plain lines of text are accepted.
	Raw bool
	// Log, with Raw, reads the files as logs of real traffic.
	Log *formats.LogOptions
	// Note, if set, is told of choices made for the user, such as which split was taken.
	Note func(string)
	// Progress, if set, is told how far a download has come, in bytes.
	Progress func(task string, done, total int)
}

func (o Options) note(format string, args ...any) {
	if o.Note != nil {
		o.Note(fmt.Sprintf(format, args...))
	}
}

// Load reads files, folders, Rasa projects and public corpora ("corpus:NAME/SPLIT"). Examples keep
// their order and their duplicates. The problems are those that training can live with. If anything
// could not be read, or there is no example, the error is an Unreadable that lists every reason.
func Load(ctx context.Context, paths []string, opts Options) (*nlu.Dataset, []diag.Problem, error) {
	c, err := Collect(ctx, paths, nil, opts)
	if err != nil {
		return nil, nil, err
	}
	return c.result()
}

// Parse is Load for one file in memory. The name's extension, if it has one, gives the format.
// It never opens a file that the content names.
func Parse(name string, content []byte, opts Options) (*nlu.Dataset, []diag.Problem, error) {
	f := &file{File: formats.NewFile(context.Background(), name, opts.Raw)}
	f.Log = opts.Log
	f.Read(content)
	fillSnips([]*file{f})
	c := newCollection()
	c.take(name, []*file{f}, opts, "")
	c.finish(name)
	return c.result()
}

// Collection is several files' data joined, with whatever went wrong on the way.
type Collection struct {
	Data nlu.Dataset
	// Splits has an entry for each example.
	Splits   []split.Name
	Problems []diag.Problem
	Fatal    diag.Unreadable
	// taken holds the splits taken from each file, by its real path, since two paths may lead to one.
	taken  map[string][]split.Name
	merged map[string]bool
}

func newCollection() *Collection {
	return &Collection{taken: map[string][]split.Name{}, merged: map[string]bool{}}
}

// Collect reads paths, and tests as test data whatever their names.
func Collect(ctx context.Context, paths, tests []string, opts Options) (*Collection, error) {
	if len(paths) == 0 {
		return nil, errors.New("no data was given; name a file or a folder with --data")
	}
	all := slices.Concat(paths, tests)
	found := make([][]*file, len(all))
	for i, path := range all {
		finder := finder{ctx: ctx, raw: opts.Raw, log: opts.Log, seen: map[string]bool{}}
		var err error
		if corpora.IsName(path) {
			found[i], err = finder.corpus(path, opts)
		} else {
			found[i] = finder.read(path)
		}
		if err := cmp.Or(ctx.Err(), err); err != nil {
			return nil, err
		}
	}
	dropSkipped(found)
	for _, f := range slices.Concat(found...) {
		for _, note := range f.Notes {
			opts.note("%s", note)
		}
	}
	fillSnips(slices.Concat(found...))
	c := newCollection()
	for i, path := range paths {
		c.take(path, found[i], opts, "")
	}
	for i, path := range tests {
		c.take(path, found[len(paths)+i], Options{Split: split.Test, Note: opts.Note}, split.Test)
	}
	c.finish(strings.Join(paths, ", "))
	return c, ctx.Err()
}

// fillSnips completes the utterances of Snips YAML, which may take values from any file for training.
func fillSnips(files []*file) {
	var all, training []*formats.File
	for _, f := range files {
		all = append(all, f.File)
		if cmp.Or(f.named.Split, split.Train) == split.Train {
			training = append(training, f.File)
		}
	}
	formats.FillSnips(all, training)
}

// dropSkipped forgets that a folder gave nothing of a file, if the file is also named outright.
func dropSkipped(found [][]*file) {
	named := map[string]bool{}
	for _, f := range slices.Concat(found...) {
		named[f.realPath] = named[f.realPath] || !f.InFolder
	}
	for i := range found {
		found[i] = slices.DeleteFunc(found[i], func(f *file) bool {
			return f.InFolder && named[f.realPath] && !f.HasExamples()
		})
	}
}

// merge adds all that a file says but its examples.
func (c *Collection) merge(f *file) {
	if c.merged[f.realPath] {
		return
	}
	c.merged[f.realPath] = true
	d := &c.Data
	d.Lookups = append(d.Lookups, f.Data.Lookups...)
	d.Regexes = append(d.Regexes, f.Data.Regexes...)
	d.Synonyms = append(d.Synonyms, f.Data.Synonyms...)
	d.Entities = append(d.Entities, f.Data.Entities...)
	d.Intents = append(d.Intents, f.Data.Intents...)
	d.Retrieval = append(d.Retrieval, f.Data.Retrieval...)
	d.Language = cmp.Or(d.Language, f.Data.Language)
	d.Locale, d.Zone = cmp.Or(d.Locale, f.Data.Locale), cmp.Or(d.Zone, f.Data.Zone)
	if d.Responses == nil && len(f.Data.Responses) > 0 {
		d.Responses = map[string]json.RawMessage{}
	}
	maps.Copy(d.Responses, f.Data.Responses)
	c.Problems = append(c.Problems, f.Problems...)
	c.Fatal = append(c.Fatal, f.Fatal...)
}

// finish joins what several files declared under one name.
func (c *Collection) finish(name string) {
	d := &c.Data
	d.Intents, d.Retrieval = distinct(d.Intents), distinct(d.Retrieval)
	d.Entities = tally.JoinBy(d.Entities, func(e nlu.Entity) string { return e.Name },
		func(first *nlu.Entity, e nlu.Entity) { first.Closed = first.Closed || e.Closed })
	tally.AdmitAnnotated(d)
	if len(d.Examples) == 0 && len(c.Fatal) == 0 {
		c.Fatal = diag.Unreadable{diag.At(nlu.Source{File: name}, diag.Error, "found no examples")}
	}
}

func (c *Collection) result() (*nlu.Dataset, []diag.Problem, error) {
	switch {
	case len(c.Fatal) == 0:
		return &c.Data, c.Problems, nil
	case len(c.Data.Examples) == 0:
		// With nothing read, a warning about a skipped file is likely the cause.
		return nil, nil, append(c.Fatal, c.Problems...)
	}
	return nil, c.Problems, c.Fatal
}

// distinct drops repeats and keeps the order.
func distinct(names []string) []string {
	return tally.JoinBy(names, func(s string) string { return s }, func(*string, string) {})
}
