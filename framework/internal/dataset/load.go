// Package dataset reads users' files, whatever their format, into an nlu.Dataset. It also checks,
// splits and writes datasets, and fetches public corpora.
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

	"github.com/nluhost/nluhost/framework/nlu"
)

// Options says what to read. The zero value takes every labelled example, in silence.
type Options struct {
	// Split is the one to take where rows or names mark several.
	Split Split
	// Raw means that labels are not needed, so plain lines of text are accepted.
	Raw bool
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
func Load(ctx context.Context, paths []string, opts Options) (*nlu.Dataset, []Problem, error) {
	c, err := collect(ctx, paths, nil, opts)
	if err != nil {
		return nil, nil, err
	}
	return c.result()
}

// Parse is Load for one file in memory. The name's extension, if it has one, gives the format.
// It never opens a file that the content names.
func Parse(name string, content []byte, opts Options) (*nlu.Dataset, []Problem, error) {
	f := &file{ctx: context.Background(), name: name, raw: opts.Raw}
	f.read(content)
	fillSnips([]*file{f})
	c := newCollection()
	c.take(name, []*file{f}, opts, "")
	c.finish(name)
	return c.result()
}

// collection is several files' data joined. Its splits has an entry for each example.
type collection struct {
	data     nlu.Dataset
	splits   []Split
	problems []Problem
	fatal    Unreadable
	// taken holds the splits taken from each file, by its real path, since two paths may lead to one.
	taken  map[string][]Split
	merged map[string]bool
}

func newCollection() *collection {
	return &collection{taken: map[string][]Split{}, merged: map[string]bool{}}
}

// collect reads paths, and tests as test data whatever their names.
func collect(ctx context.Context, paths, tests []string, opts Options) (*collection, error) {
	if len(paths) == 0 {
		return nil, errors.New("no data was given; name a file or a folder with --data")
	}
	all := slices.Concat(paths, tests)
	found := make([][]*file, len(all))
	for i, path := range all {
		finder := finder{ctx: ctx, raw: opts.Raw, seen: map[string]bool{}}
		var err error
		if strings.HasPrefix(path, corpusPrefix) {
			found[i], err = finder.corpus(path, opts)
		} else {
			found[i] = finder.read(path)
		}
		if err := cmp.Or(ctx.Err(), err); err != nil {
			return nil, err
		}
	}
	dropSkipped(found)
	fillSnips(slices.Concat(found...))
	c := newCollection()
	for i, path := range paths {
		c.take(path, found[i], opts, "")
	}
	for i, path := range tests {
		c.take(path, found[len(paths)+i], Options{Split: Test, Note: opts.Note}, Test)
	}
	c.finish(strings.Join(paths, ", "))
	return c, ctx.Err()
}

// dropSkipped forgets that a folder gave nothing of a file, if the file is also named outright.
func dropSkipped(found [][]*file) {
	named := map[string]bool{}
	for _, f := range slices.Concat(found...) {
		named[f.realPath] = named[f.realPath] || !f.inFolder
	}
	for i := range found {
		found[i] = slices.DeleteFunc(found[i], func(f *file) bool {
			return f.inFolder && named[f.realPath] && len(f.splits)+len(f.pending) == 0
		})
	}
}

// merge adds all that a file says but its examples.
func (c *collection) merge(f *file) {
	if c.merged[f.realPath] {
		return
	}
	c.merged[f.realPath] = true
	d := &c.data
	d.Lookups = append(d.Lookups, f.data.Lookups...)
	d.Regexes = append(d.Regexes, f.data.Regexes...)
	d.Synonyms = append(d.Synonyms, f.data.Synonyms...)
	d.Entities = append(d.Entities, f.data.Entities...)
	d.Intents = append(d.Intents, f.data.Intents...)
	d.Retrieval = append(d.Retrieval, f.data.Retrieval...)
	d.Language = cmp.Or(d.Language, f.data.Language)
	if d.Responses == nil && len(f.data.Responses) > 0 {
		d.Responses = map[string]json.RawMessage{}
	}
	maps.Copy(d.Responses, f.data.Responses)
	c.problems = append(c.problems, f.problems...)
	c.fatal = append(c.fatal, f.fatal...)
}

// finish joins what several files declared under one name.
func (c *collection) finish(name string) {
	d := &c.data
	d.Intents, d.Retrieval = distinct(d.Intents), distinct(d.Retrieval)
	d.Entities = joinBy(d.Entities, func(e nlu.Entity) string { return e.Name },
		func(first *nlu.Entity, e nlu.Entity) { first.Closed = first.Closed || e.Closed })
	admitAnnotated(d)
	if len(d.Examples) == 0 && len(c.fatal) == 0 {
		c.fatal = Unreadable{problemAt(nlu.Source{File: name}, Error, "found no examples")}
	}
}

func (c *collection) result() (*nlu.Dataset, []Problem, error) {
	switch {
	case len(c.fatal) == 0:
		return &c.data, c.problems, nil
	case len(c.data.Examples) == 0:
		// With nothing read, a warning about a skipped file is likely the cause.
		return nil, nil, append(c.fatal, c.problems...)
	}
	return nil, c.problems, c.fatal
}

// joinBy keeps the first item of each key, and folds later ones into it.
func joinBy[T any](items []T, key func(T) string, join func(first *T, later T)) []T {
	var kept []T
	index := map[string]int{}
	for _, item := range items {
		if i, ok := index[key(item)]; ok {
			join(&kept[i], item)
		} else {
			index[key(item)] = len(kept)
			kept = append(kept, item)
		}
	}
	return slices.Clip(kept)
}

// distinct drops repeats and keeps the order.
func distinct(names []string) []string {
	return joinBy(names, func(s string) string { return s }, func(*string, string) {})
}
