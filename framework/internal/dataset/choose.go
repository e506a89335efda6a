package dataset

import (
	"cmp"
	"slices"
	"strings"

	"github.com/nluhost/nluhost/framework/internal/dataset/diag"
	"github.com/nluhost/nluhost/framework/internal/dataset/split"
	"github.com/nluhost/nluhost/framework/nlu"
)

// markTwins marks a name with no separators, such as "restauranttest.bio", by its training twin.
func markTwins(files []*file) {
	names := map[string]bool{}
	for _, f := range files {
		names[strings.ToLower(f.Name)] = true
	}
	for _, f := range files {
		name := strings.ToLower(f.Name)
		for _, word := range []string{"test", "valid", "dev"} {
			if at := strings.LastIndex(name, word); at >= 0 && f.named.Split == "" && f.markedAs == "" &&
				names[name[:at]+"train"+name[at+len(word):]] {
				f.named.Split = split.Named(word)
			}
		}
	}
}

// settle drops a doubtful mark from a file whose intents the training files mostly lack: it is no
// test of them.
func settle(files []*file) {
	if !slices.ContainsFunc(files, func(f *file) bool { return f.named.Doubtful }) {
		return
	}
	trained := map[string]bool{}
	for _, f := range files {
		if cmp.Or(f.named.Split, split.Train) == split.Train {
			for _, example := range f.Data.Examples {
				trained[example.Intent] = true
			}
		}
	}
	for _, f := range files {
		known := 0
		for _, example := range f.Data.Examples {
			if trained[example.Intent] {
				known++
			}
		}
		if f.named.Doubtful && len(trained) > 0 && 2*known < len(f.Data.Examples) {
			f.named = split.Mark{}
		}
	}
}

// splitOf gives the split of a file's example. What nothing marks is for training.
func (f *file) splitOf(i int) split.Name { return cmp.Or(f.Splits[i], f.named.Split, split.Train) }

// take adds the wanted split of the files that one path led to. If as is set, it goes by that name.
func (c *Collection) take(path string, files []*file, opts Options, as split.Name) {
	settle(files)
	sizes := map[split.Name]int{}
	for _, f := range files {
		for i := range f.Splits {
			sizes[f.splitOf(i)]++
		}
		if len(f.Fatal) > 0 && len(f.Splits) == 0 {
			sizes[cmp.Or(f.named.Split, split.Train)] += 0 // The split is there, though it cannot be read.
		}
	}
	want := c.choose(path, sizes, opts)
	var left []string
	for _, f := range files {
		// A file of another split gives nothing, not even its lookups.
		if c.takeExamples(f, want, as) || want == split.All || len(f.Splits) == 0 && cmp.Or(f.named.Split, want) == want {
			c.merge(f)
		} else if len(f.Splits) > 0 {
			left = append(left, f.Name)
		}
	}
	if want == split.All || sizes[want] == 0 {
		return
	}
	note := "using the " + string(want) + " split of " + path + " (" + diag.Counted(sizes[want], "example") + ")"
	if len(left) > 0 && want == split.Train {
		note += "; left out " + diag.Listed(left)
	}
	if n := sizes[split.OutOfScope+want]; n > 0 {
		note += "; left out " + diag.Counted(n, "out-of-scope row") + ", which corpus:clinc150/" + split.OutOfScope +
			string(want) + " gives"
	}
	opts.note("%s", note)
}

// takeExamples adds a file's examples of one split, and reports whether it has any.
func (c *Collection) takeExamples(f *file, want, as split.Name) bool {
	earlier := c.taken[f.realPath]
	taken := slices.Clone(earlier)
	if len(c.Splits) == 0 {
		c.Data.Examples = f.Data.Examples[:0] // Filtering the first file in place saves a copy.
	}
	found := false
	for i, example := range f.Data.Examples {
		if want != split.All && f.splitOf(i) != want {
			continue
		}
		found = true
		part := cmp.Or(as, f.splitOf(i))
		// Two paths may mark one file differently, and without row marks it is still the same examples.
		if slices.Contains(earlier, part) || as == "" && f.Splits[i] == "" && len(earlier) > 0 {
			continue
		}
		if !slices.Contains(taken, part) {
			taken = append(taken, part)
		}
		c.Data.Examples, c.Splits = append(c.Data.Examples, example), append(c.Splits, part)
	}
	c.taken[f.realPath] = taken
	return found
}

// choose returns the split to take, given the size of each that is there.
func (c *Collection) choose(path string, sizes map[split.Name]int, opts Options) split.Name {
	want := cmp.Or(opts.Split, split.All)
	has := func(s split.Name) bool { _, ok := sizes[s]; return ok }
	switch {
	case want == split.Train && len(sizes) == 1 && has(split.Test) && !opts.Raw:
		opts.note("using all of %s, although its name or its rows mark it as test data", path)
		return split.All
	case want == split.All || len(sizes) <= 1:
		return split.All
	case has(want):
		return want
	case want == split.Test && has(split.Dev):
		return split.Dev
	}
	c.Fatal = append(c.Fatal, diag.At(nlu.Source{File: path}, diag.Error,
		"it has several splits, but no %s split; name the file to use, or write one with `nluhost data convert --split`",
		want))
	return want
}

// keep drops the examples of every other split.
func (f *file) keep(part split.Name) {
	var examples []nlu.Example
	for i, example := range f.Data.Examples {
		if f.splitOf(i) == part {
			examples = append(examples, example)
		}
	}
	f.Data.Examples, f.Splits = examples, slices.Repeat([]split.Name{part}, len(examples))
}
