// Package scaffold writes the folder of a new plugin. No SDK is published, so the folder gets a copy of one,
// and works wherever it is moved.
package scaffold

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"strings"

	"golang.org/x/mod/modfile"

	"github.com/nluhost/nluhost"
	"github.com/nluhost/nluhost/examples"
	"github.com/nluhost/nluhost/examples/starters"
	"github.com/nluhost/nluhost/framework/internal/files"
)

// The languages that a plugin can be written in.
const (
	Go     = "go"
	Python = "python"
)

const (
	// SampleData is the folder that a new plugin can be tried on.
	SampleData = "travel"
	sdkFolder  = "third_party/nluhost"
	sdkModule  = "github.com/nluhost/nluhost"
)

// Plugin is a plugin to write.
type Plugin struct {
	Kind, Name, Language string
	// Executable is a Go module's path, and so the name of what `go build` makes.
	Executable string
	// Checkout, if set, is a clone of nluhost whose SDK is copied in place of this program's.
	Checkout string
}

// Write puts the plugin in a folder that is new or empty. If it fails, it leaves no file.
func (p Plugin) Write(dir string) error {
	contents, err := p.files()
	if err != nil {
		return err
	}
	if entries, _ := os.ReadDir(dir); len(entries) > 0 {
		return fmt.Errorf("%s is not empty; choose another name, or remove it", dir)
	}
	var outputs []files.Output
	for name, content := range contents {
		outputs = append(outputs, files.Output{Path: filepath.Join(dir, name), Fill: files.Bytes(content)})
	}
	return files.WriteAll(outputs...)
}

func (p Plugin) files() (tree, error) {
	source, err := p.source()
	if err != nil {
		return nil, err
	}
	starter, addSDK := p.Kind, p.addGoSDK
	if p.Language == Python {
		starter, addSDK = path.Join(Python, p.Kind), addPythonSDK
	}
	t := tree{}
	if err := t.copy(".", starters.Files, starter); err != nil {
		return nil, err
	}
	for name, content := range t {
		t[name] = bytes.ReplaceAll(content, []byte("my-"+p.Kind), []byte(p.Name))
	}
	if err := addSDK(t, source); err != nil {
		return nil, fmt.Errorf("cannot copy the SDK from %s: %w", cmp.Or(p.Checkout, "this program"), err)
	}
	return t, errors.Join(t.copy(sdkFolder+"/LICENSE", source, "LICENSE"), t.copy(SampleData, examples.Travel, "travel"))
}

func (p Plugin) source() (fs.FS, error) {
	if p.Checkout == "" {
		return nluhost.SDKs, nil
	}
	clone := os.DirFS(p.Checkout)
	if content, _ := fs.ReadFile(clone, "go.mod"); modfile.ModulePath(content) != sdkModule {
		return nil, fmt.Errorf("%s is not a clone of nluhost: it has no go.mod for %s", p.Checkout, sdkModule)
	}
	return clone, nil
}

func addPythonSDK(t tree, source fs.FS) error {
	t[".gitignore"] = []byte("/.venv/\n__pycache__/\n*.nlu\n")
	t["requirements.txt"] = []byte("./" + sdkFolder + "\npytest\n")
	for _, name := range []string{"pyproject.toml", "README.md", "src"} {
		if err := t.copy(path.Join(sdkFolder, name), source, "sdk/python/"+name); err != nil {
			return err
		}
	}
	return nil
}

// tree holds files by their paths, written with slashes.
type tree map[string][]byte

// copy adds a file, or a folder with all below it that is source: no hidden files, and none that Python compiled.
func (t tree) copy(to string, source fs.FS, from string) error {
	return fs.WalkDir(source, from, func(name string, entry fs.DirEntry, err error) error {
		if err != nil || entry.IsDir() || strings.Contains(name, "/.") || strings.Contains(name, "/__pycache__/") {
			return err
		}
		t[path.Join(to, strings.TrimPrefix(name, from))], err = fs.ReadFile(source, name)
		return err
	})
}
