package dataset

import (
	"context"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/nluhost/nluhost/framework/internal/files"
)

// finder turns a path that a user gave into files.
type finder struct {
	ctx  context.Context
	raw  bool
	seen map[string]bool
}

func (fi *finder) newFile(path string) *file {
	return &file{ctx: fi.ctx, name: path, realPath: realPath(path), raw: fi.raw}
}

func (fi *finder) failed(path string, err error) []*file {
	f := fi.newFile(path)
	f.fail(0, "%v", files.Cause(err))
	return []*file{f}
}

func realPath(path string) string {
	if isSeqFile(path) {
		path = filepath.Join(filepath.Dir(path), seqWords)
	}
	if absolute, err := filepath.Abs(path); err == nil {
		path = absolute
	}
	if target, err := filepath.EvalSymlinks(path); err == nil {
		path = target
	}
	return path
}

// read reads the file at path, or the data files under it.
func (fi *finder) read(path string) []*file {
	info, err := os.Stat(path)
	if err != nil {
		return fi.failed(path, err)
	}
	if !info.IsDir() {
		f := fi.newFile(path)
		f.named = markOfFile(path)
		f.open()
		return []*file{f}
	}
	files := fi.walk(path)
	used := map[string]bool{}
	for _, f := range files {
		relative, _ := filepath.Rel(path, f.name)
		f.named = markOf(relative)
		for _, name := range f.used {
			used[name] = true
		}
	}
	markTwins(files)
	return slices.DeleteFunc(files, func(f *file) bool { return used[f.name] })
}

// walk reads a folder in the order of its names, following links.
func (fi *finder) walk(dir string) []*file {
	if fi.seen[realPath(dir)] {
		return nil
	}
	fi.seen[realPath(dir)] = true
	entries, err := os.ReadDir(dir)
	if err != nil {
		return fi.failed(dir, err)
	}
	project := isProject(entries)
	var files []*file
	for _, entry := range entries {
		name, path := strings.ToLower(entry.Name()), filepath.Join(dir, entry.Name())
		if fi.ctx.Err() != nil || isClutter(name) || project && !isProjectPart(name) {
			continue
		}
		f := fi.newFile(path)
		wanted := name == seqWords || f.readerFor(name) != nil
		switch info, err := os.Stat(path); {
		case err != nil && wanted:
			files = append(files, fi.failed(path, err)...)
		case err != nil:
		case info.IsDir():
			files = append(files, fi.walk(path)...)
		case wanted && info.Mode().IsRegular():
			f.inFolder = true
			f.open()
			files = append(files, f)
		case isWorkbook(name):
			f.warn(0, "skipped this file: save the sheet as CSV to have it read")
			files = append(files, f)
		}
	}
	return files
}

func stem(name string) string { return strings.TrimSuffix(name, filepath.Ext(name)) }

// isProject recognises a Rasa project: a data folder beside a domain or a config.
func isProject(entries []os.DirEntry) bool {
	has := func(names ...string) bool {
		return slices.ContainsFunc(entries, func(e os.DirEntry) bool { return slices.Contains(names, strings.ToLower(e.Name())) })
	}
	return has("data") && has("domain.yml", "domain.yaml", "domain", "config.yml", "config.yaml")
}

func isProjectPart(name string) bool {
	return slices.Contains([]string{"data", "tests", "test", "domain", "domain.yml", "domain.yaml", "config.yml", "config.yaml"}, name)
}

// UnsureSuffix ends the name of a file of guesses that await review. It is read only if it is named.
const UnsureSuffix = ".unsure.csv"

// isClutter is true of what lies beside data and never holds any.
func isClutter(name string) bool {
	return strings.HasPrefix(name, ".") || strings.HasPrefix(name, "~$") || strings.HasSuffix(name, UnsureSuffix) ||
		slices.Contains([]string{"node_modules", "venv", "__pycache__", "__macosx", "requirements.txt"}, name) ||
		slices.Contains([]string{"", ".md", ".txt"}, filepath.Ext(name)) &&
			slices.Contains([]string{"readme", "license", "licence", "notice", "changelog", "contributing"}, stem(name))
}

func isWorkbook(name string) bool {
	return slices.Contains([]string{".xlsx", ".xls", ".ods", ".numbers"}, filepath.Ext(name))
}
