package formats

import (
	"bytes"
	"encoding/json"
	"errors"
	"io/fs"
	"maps"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/nluhost/nluhost/framework/internal/files"
	"github.com/nluhost/nluhost/framework/internal/jsontext"
)

// bundle is the JSON files of an export that has several, in a folder or in a zip archive.
type bundle struct {
	// root is the path of the folder or the archive.
	root string
	// open holds what reads each file, by its path from root, with slashes.
	open map[string]func() ([]byte, error)
}

// folderBundle takes the files at or under some paths in a folder, and counts them all as used by f.
func folderBundle(f *File, dir string, within ...string) bundle {
	b := bundle{dir, map[string]func() ([]byte, error){}}
	for _, start := range within {
		_ = fs.WalkDir(os.DirFS(dir), start, func(name string, _ fs.DirEntry, err error) error {
			whole := filepath.Join(dir, filepath.FromSlash(name))
			switch {
			case err != nil && !errors.Is(err, fs.ErrNotExist):
				f.Fail(0, "cannot read %s: %v", whole, files.Cause(err))
			case err == nil && isBundled(name) && isFile(whole):
				b.open[name] = func() ([]byte, error) { return readFile(whole) }
				f.use(whole)
			}
			return nil
		})
	}
	return b
}

// use marks a file as part of this one, so that it is neither read by itself nor written over.
func (f *File) use(name string) {
	f.Used = append(f.Used, name)
	files.Protect(name)
}

func isFile(name string) bool {
	info, err := os.Stat(name)
	return err == nil && info.Mode().IsRegular()
}

// isBundled leaves out hidden files and folders, such as all that macOS adds under __MACOSX.
func isBundled(name string) bool {
	return strings.EqualFold(path.Ext(name), ".json") && !strings.Contains("/"+name, "/.")
}

// ending gives, in order, the paths whose last parts match a pattern such as "Slots/*/Slot.json".
func (b bundle) ending(pattern string) []string {
	depth := strings.Count(pattern, "/") + 1
	return slices.DeleteFunc(slices.Sorted(maps.Keys(b.open)), func(name string) bool {
		parts := strings.Split(name, "/")
		matched, _ := path.Match(pattern, path.Join(parts[max(len(parts)-depth, 0):]...))
		return !matched
	})
}

// under gives the part of the bundle in one folder.
func (b bundle) under(dir string) bundle {
	if dir == "." {
		return b
	}
	part := bundle{b.pathOf(dir), map[string]func() ([]byte, error){}}
	for name, open := range b.open {
		if rest, ok := strings.CutPrefix(name, dir+"/"); ok {
			part.open[rest] = open
		}
	}
	return part
}

func (b bundle) pathOf(name string) string { return filepath.Join(b.root, filepath.FromSlash(name)) }

// document reads a file, to which f's lines then refer. If it is absent or cannot be read, the document is empty.
func (b bundle) document(f *File, name string) jsonDocument {
	none := jsonDocument{jsonText: &jsonText{}}
	if b.open[name] == nil || f.stopped() {
		return none
	}
	f.member = b.pathOf(name)
	content, err := b.open[name]()
	if err != nil {
		f.Fail(0, "%v", err)
		return none
	}
	text, ok := f.decode(f.member, content)
	if !ok {
		return none
	}
	t := &jsonText{content: jsontext.ReplaceLoneSurrogates([]byte(text))}
	if !json.Valid(t.content) {
		jsonError(f, t, t.content)
		return none
	}
	return newJSONDocument(t, bytes.TrimSpace(t.content))
}
