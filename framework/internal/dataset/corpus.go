package dataset

import (
	"cmp"
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"github.com/nluhost/nluhost/framework/internal/dataset/corpora"
	"github.com/nluhost/nluhost/framework/internal/dataset/split"
)

// corpus reads "corpus:NAME" or "corpus:NAME/SPLIT", fetching it if need be.
func (fi *finder) corpus(path string, opts Options) ([]*file, error) {
	name, given, _ := strings.Cut(strings.TrimPrefix(path, corpora.Prefix), "/")
	c, err := corpora.Named(name)
	if err != nil {
		return nil, err
	}
	part := split.OfRows(given)
	if given != "" && !slices.Contains(c.Splits, part) {
		var names []string
		for _, s := range c.Splits {
			names = append(names, string(s))
		}
		return nil, fmt.Errorf("corpus %s has no split %q; it has %s", c.Name, given, strings.Join(names, ", "))
	}
	dir, err := c.Fetch(fi.ctx, corpora.Reporter{Note: opts.Note, Progress: opts.Progress})
	if err != nil {
		return nil, err
	}
	var files []*file
	for _, relative := range c.Paths() {
		f := fi.newFile(filepath.Join(dir, relative))
		f.named.Split = split.MarkOf(relative).Split
		if !f.MayHoldData() || part != "" && cmp.Or(f.named.Split, part) != part {
			continue
		}
		f.Open()
		f.Data.Language = "en"
		if part != "" {
			f.keep(part)
		}
		files = append(files, f)
	}
	return files, nil
}
