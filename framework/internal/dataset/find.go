package dataset

import (
	"cmp"
	"context"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/nluhost/nluhost/framework/internal/dataset/formats"
	"github.com/nluhost/nluhost/framework/internal/dataset/split"
	"github.com/nluhost/nluhost/framework/internal/files"
)

// file is a file that was read, and how it was come by.
type file struct {
	*formats.File
	// realPath is the same for every path that leads to the file.
	realPath string
	// named is the split that the file's name marks.
	named split.Mark
	// markedAs is the path to take that mark from, where Rasa trains on a file whatever its name.
	markedAs string
}

// finder turns a path that a user gave into files.
type finder struct {
	ctx      context.Context
	raw      bool
	log      *formats.LogOptions
	language string
	seen     map[string]bool
	// imported is set below what a project imports, where Rasa reads every folder.
	imported bool
}

func (fi *finder) newFile(path string) *file {
	f := &file{File: formats.NewFile(fi.ctx, path, fi.raw), realPath: realPath(path)}
	f.Log, f.Language = fi.log, fi.language
	return f
}

func (fi *finder) failed(path string, err error) []*file {
	f := fi.newFile(path)
	f.Fail(0, "%v", files.Cause(err))
	return []*file{f}
}

func realPath(path string) string {
	path = formats.MainPath(path)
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
	if at := strings.LastIndexByte(path, '@'); err != nil && at > 0 && formats.BaseLanguage(path[at+1:]) != "" {
		return fi.readIn(path[:at], path[at+1:])
	}
	if err != nil {
		return fi.failed(path, err)
	}
	if !info.IsDir() {
		f := fi.newFile(path)
		f.named = split.MarkOfFile(path)
		f.Open()
		return []*file{f}
	}
	files := fi.walk(path)
	used := map[string]bool{}
	for _, f := range files {
		relative, _ := filepath.Rel(path, cmp.Or(f.markedAs, f.Name))
		f.named = split.MarkOf(relative)
		for _, name := range f.Used {
			used[name] = true
		}
	}
	markTwins(files)
	return slices.DeleteFunc(files, func(f *file) bool { return used[f.Name] })
}

// readIn reads "PATH@LANGUAGE": one language of an export that has several.
func (fi *finder) readIn(path, language string) []*file {
	fi.language = language
	files, found := fi.read(path), false
	for _, f := range files {
		f.realPath += "@" + f.Data.Language // Another language of the file is other data.
		found = found || len(f.Fatal) > 0 || formats.BaseLanguage(f.Data.Language) == formats.BaseLanguage(language)
	}
	if !found {
		return append(files, fi.failed(path, fmt.Errorf("it has no export in the language %s; "+
			"name one that it has, or leave out the @%[1]s", language))...)
	}
	return files
}

// walk reads a folder in the order of its names, following links.
func (fi *finder) walk(dir string) []*file {
	if fi.seen[realPath(dir)] {
		return nil
	}
	fi.seen[realPath(dir)] = true
	if whole := fi.newFile(dir); whole.OpenFolder() {
		return []*file{whole}
	}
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
	f.InFolder = true
	wanted := f.MayHoldData()
	switch info, err := os.Stat(path); {
	case err != nil && wanted:
		return fi.failed(path, err)
	case err != nil:
	case info.IsDir():
		return fi.walk(path)
	case wanted && info.Mode().IsRegular():
		f.Open()
		return []*file{f}
	}
	return nil
}

// isClutter is true of what lies beside data and never holds any.
func isClutter(name string) bool {
	stem := strings.TrimSuffix(name, filepath.Ext(name))
	return strings.HasPrefix(name, ".") || strings.HasPrefix(name, "~$") ||
		slices.Contains([]string{"node_modules", "venv", "__pycache__", "__macosx", "requirements.txt"}, name) ||
		slices.Contains([]string{"", ".md", ".txt"}, filepath.Ext(name)) &&
			slices.Contains([]string{"readme", "license", "licence", "notice", "changelog", "contributing"}, stem)
}
