package dataset

import (
	"cmp"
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
	// imported is set below what a project imports, where Rasa reads every folder.
	imported bool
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
		relative, _ := filepath.Rel(path, cmp.Or(f.markedAs, f.name))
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
	if !fi.imported && fi.isProject(dir, entries) {
		return fi.project(dir, entries)
	}
	var files []*file
	for _, entry := range entries {
		files = append(files, fi.visit(filepath.Join(dir, entry.Name()))...)
	}
	return files
}

// visit reads what was found in a folder, if it may hold data.
func (fi *finder) visit(path string) []*file {
	name := strings.ToLower(filepath.Base(path))
	if fi.ctx.Err() != nil || isClutter(name) {
		return nil
	}
	f := fi.newFile(path)
	wanted := name == seqWords || f.readerFor(name) != nil
	switch info, err := os.Stat(path); {
	case err != nil && wanted:
		return fi.failed(path, err)
	case err != nil:
	case info.IsDir():
		return fi.walk(path)
	case wanted && info.Mode().IsRegular():
		f.inFolder = true
		f.open()
		return []*file{f}
	case isWorkbook(name):
		f.warn(0, "skipped this file: save the sheet as CSV to have it read")
		return []*file{f}
	}
	return nil
}

func stem(name string) string { return strings.TrimSuffix(name, filepath.Ext(name)) }

// isClutter is true of what lies beside data and never holds any.
func isClutter(name string) bool {
	return strings.HasPrefix(name, ".") || strings.HasPrefix(name, "~$") ||
		slices.Contains([]string{"node_modules", "venv", "__pycache__", "__macosx", "requirements.txt"}, name) ||
		slices.Contains([]string{"", ".md", ".txt"}, filepath.Ext(name)) &&
			slices.Contains([]string{"readme", "license", "licence", "notice", "changelog", "contributing"}, stem(name))
}

func isWorkbook(name string) bool {
	return slices.Contains([]string{".xlsx", ".xls", ".ods", ".numbers"}, filepath.Ext(name))
}
