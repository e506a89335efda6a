package dataset

import (
	"cmp"
	"path/filepath"
	"slices"
	"strings"
	"unicode"

	"github.com/nluhost/nluhost/framework/nlu"
)

// Split names a part of a corpus.
type Split string

// The splits that can be asked for. The zero Split acts as All.
const (
	Train Split = "train"
	Dev   Split = "dev"
	Test  Split = "test"
	All   Split = "all"
)

// outOfScope is put before the split of CLINC's rows that no intent covers.
const outOfScope = "oos_"

// splitNamed returns the split that a word stands for, or "".
func splitNamed(word string) Split {
	switch strings.TrimSuffix(strings.TrimSuffix(nlu.Fold(strings.TrimSpace(word)), "set"), "data") {
	case "train", "training":
		return Train
	case "dev", "devel", "development", "val", "valid", "validation":
		return Dev
	case "test", "tests", "testing", "testa", "testb", "eval", "evaluation", "holdout", "heldout":
		return Test
	}
	return ""
}

// nameMark is the split that a path's names mark.
type nameMark struct {
	split Split
	// doubtful is set where the word may be a topic, as in "covid_test.yml".
	doubtful bool
}

// markOf reads a path below the folder that the user named. The outermost sure mark counts.
func markOf(relative string) nameMark {
	var found nameMark
	if splitNamed(strings.TrimPrefix(filepath.Ext(relative), ".")) == "" {
		relative = stem(relative)
	}
	for name := range strings.SplitSeq(filepath.ToSlash(relative), "/") {
		var mark nameMark
		for _, word := range nameWords(name) {
			switch split := splitNamed(word); {
			case split == "":
				mark.doubtful = mark.doubtful || !slices.Contains([]string{"data", "dataset", "set", "nlu", "examples", "split"}, word)
			case mark.split == "":
				mark.split = split
			case mark.split == Train: // as in "train_booking_test.yml"
				mark = nameMark{split, true}
			default:
				mark.doubtful = true
			}
		}
		if mark.split == "" {
			continue
		}
		if !mark.doubtful {
			return mark
		}
		found = mark
	}
	return found
}

// markOfFile reads the name of a file that was given outright. Such a file is used whole, so the
// mark only tells `data check` which files to compare.
func markOfFile(path string) nameMark {
	mark := markOf(filepath.Base(path))
	if folder := splitNamed(filepath.Base(filepath.Dir(path))); mark.split == "" {
		mark.split = folder
	}
	return mark
}

// nameWords cuts a name at everything but letters, and inside camelCase.
func nameWords(name string) []string {
	var spaced strings.Builder
	var last rune
	for _, r := range name {
		if !unicode.IsLetter(r) || unicode.IsUpper(r) && unicode.IsLower(last) {
			spaced.WriteByte(' ')
		}
		if last = r; unicode.IsLetter(r) {
			spaced.WriteRune(unicode.ToLower(r))
		}
	}
	return strings.Fields(spaced.String())
}

// markTwins marks a name with no separators, such as "restauranttest.bio", by its training twin.
func markTwins(files []*file) {
	names := map[string]bool{}
	for _, f := range files {
		names[strings.ToLower(f.name)] = true
	}
	for _, f := range files {
		name := strings.ToLower(f.name)
		for _, word := range []string{"test", "valid", "dev"} {
			if at := strings.LastIndex(name, word); at >= 0 && f.named.split == "" && f.markedAs == "" &&
				names[name[:at]+"train"+name[at+len(word):]] {
				f.named.split = splitNamed(word)
			}
		}
	}
}

// settle drops a doubtful mark from a file whose intents the training files mostly lack: it is no
// test of them.
func settle(files []*file) {
	if !slices.ContainsFunc(files, func(f *file) bool { return f.named.doubtful }) {
		return
	}
	trained := map[string]bool{}
	for _, f := range files {
		if cmp.Or(f.named.split, Train) == Train {
			for _, example := range f.data.Examples {
				trained[example.Intent] = true
			}
		}
	}
	for _, f := range files {
		known := 0
		for _, example := range f.data.Examples {
			if trained[example.Intent] {
				known++
			}
		}
		if f.named.doubtful && len(trained) > 0 && 2*known < len(f.data.Examples) {
			f.named = nameMark{}
		}
	}
}

// splitOf gives the split of a file's example. What nothing marks is for training.
func (f *file) splitOf(i int) Split { return cmp.Or(f.splits[i], f.named.split, Train) }

// take adds the wanted split of the files that one path led to. If as is set, it goes by that name.
func (c *collection) take(path string, files []*file, opts Options, as Split) {
	settle(files)
	sizes := map[Split]int{}
	for _, f := range files {
		for i := range f.splits {
			sizes[f.splitOf(i)]++
		}
		if len(f.fatal) > 0 && len(f.splits) == 0 {
			sizes[cmp.Or(f.named.split, Train)] += 0 // The split is there, though it cannot be read.
		}
	}
	want := c.choose(path, sizes, opts)
	var left []string
	for _, f := range files {
		// A file of another split gives nothing, not even its lookups.
		if c.takeExamples(f, want, as) || want == All || len(f.splits) == 0 && cmp.Or(f.named.split, want) == want {
			c.merge(f)
		} else if len(f.splits) > 0 {
			left = append(left, f.name)
		}
	}
	if want == All || sizes[want] == 0 {
		return
	}
	note := "using the " + string(want) + " split of " + path + " (" + counted(sizes[want], "example") + ")"
	if len(left) > 0 && want == Train {
		note += "; left out " + listed(left)
	}
	if n := sizes[outOfScope+want]; n > 0 {
		note += "; left out " + counted(n, "out-of-scope row") + ", which corpus:clinc150/" + outOfScope + string(want) + " gives"
	}
	opts.note("%s", note)
}

// takeExamples adds a file's examples of one split, and reports whether it has any.
func (c *collection) takeExamples(f *file, want, as Split) bool {
	earlier := c.taken[f.realPath]
	taken := slices.Clone(earlier)
	if len(c.splits) == 0 {
		c.data.Examples = f.data.Examples[:0] // Filtering the first file in place saves a copy.
	}
	found := false
	for i, example := range f.data.Examples {
		if want != All && f.splitOf(i) != want {
			continue
		}
		found = true
		split := cmp.Or(as, f.splitOf(i))
		// Two paths may mark one file differently, and without row marks it is still the same examples.
		if slices.Contains(earlier, split) || as == "" && f.splits[i] == "" && len(earlier) > 0 {
			continue
		}
		if !slices.Contains(taken, split) {
			taken = append(taken, split)
		}
		c.data.Examples, c.splits = append(c.data.Examples, example), append(c.splits, split)
	}
	c.taken[f.realPath] = taken
	return found
}

// choose returns the split to take, given the size of each that is there.
func (c *collection) choose(path string, sizes map[Split]int, opts Options) Split {
	want := cmp.Or(opts.Split, All)
	has := func(s Split) bool { _, ok := sizes[s]; return ok }
	switch {
	case want == Train && len(sizes) == 1 && has(Test) && !opts.Raw:
		opts.note("using all of %s, although its name or its rows mark it as test data", path)
		return All
	case want == All || len(sizes) <= 1:
		return All
	case has(want):
		return want
	case want == Test && has(Dev):
		return Dev
	}
	c.fatal = append(c.fatal, problemAt(nlu.Source{File: path}, Error,
		"it has several splits, but no %s split; name the file to use, or write one with `nluhost data convert --split`", want))
	return want
}

// rowSplit is splitNamed for CLINC's names too, such as "oos_val".
func rowSplit(name string) Split {
	inScope := strings.TrimPrefix(name, outOfScope)
	if split := splitNamed(inScope); split != "" {
		return Split(strings.TrimSuffix(name, inScope)) + split
	}
	return ""
}

// keep drops the examples of every other split.
func (f *file) keep(split Split) {
	var examples []nlu.Example
	for i, example := range f.data.Examples {
		if f.splitOf(i) == split {
			examples = append(examples, example)
		}
	}
	f.data.Examples, f.splits = examples, slices.Repeat([]Split{split}, len(examples))
}
