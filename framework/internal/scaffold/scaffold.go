// Package scaffold writes the Go module of a new plugin.
package scaffold

import (
	"bytes"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"runtime"

	"golang.org/x/mod/modfile"

	"github.com/nluhost/nluhost/examples/starters"
	"github.com/nluhost/nluhost/framework/internal/files"
)

const sdkModule = "github.com/nluhost/nluhost"

// Module is a plugin to write.
type Module struct {
	Kind, Name string
	// Executable is the module's path, and so the name of what `go build` makes.
	Executable string
	// Checkout is a clone of nluhost. The SDK is not published, so the module builds against that.
	Checkout string
}

// Write puts the module in a folder that is new or empty. If it fails, it leaves no file.
func (m Module) Write(dir string) error {
	contents, err := m.files()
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

func (m Module) files() (map[string][]byte, error) {
	goMod, err := m.goMod()
	if err != nil {
		return nil, err
	}
	goSum, err := os.ReadFile(filepath.Join(m.Checkout, "go.sum"))
	if err != nil {
		return nil, err
	}
	contents := map[string][]byte{
		"go.mod": goMod, "go.sum": goSum, ".gitignore": fmt.Appendf(nil, "/%s\n/%[1]s.exe\n*.nlu\n", m.Executable),
	}
	entries, err := fs.ReadDir(starters.Files, m.Kind)
	for _, entry := range entries {
		content, err := starters.Files.ReadFile(m.Kind + "/" + entry.Name())
		if err != nil {
			return nil, err
		}
		contents[entry.Name()] = bytes.ReplaceAll(content, []byte("my-"+m.Kind), []byte(m.Name))
	}
	return contents, err
}

// goMod requires the checkout's own versions, so that the first build needs nothing that the
// checkout's did not.
func (m Module) goMod() ([]byte, error) {
	checkout, err := filepath.Abs(m.Checkout)
	if err != nil {
		return nil, err
	}
	sdk, err := readCheckout(checkout)
	if err != nil {
		return nil, err
	}
	requires := []*modfile.Require{{}}
	requires[0].Mod.Path, requires[0].Mod.Version = sdkModule, "v0.0.0"
	for _, r := range sdk.Require {
		requires = append(requires, &modfile.Require{Mod: r.Mod, Indirect: true})
	}
	file := &modfile.File{}
	if err := errors.Join(file.AddModuleStmt(m.Executable), file.AddGoStmt(sdk.Go.Version)); err != nil {
		return nil, err
	}
	file.SetRequireSeparateIndirect(requires)
	if err := file.AddReplace(sdkModule, "", filepath.ToSlash(checkout), ""); err != nil {
		return nil, err
	}
	file.Cleanup()
	return file.Format()
}

func readCheckout(dir string) (*modfile.File, error) {
	path := filepath.Join(dir, "go.mod")
	content, err := os.ReadFile(path)
	if err != nil || modfile.ModulePath(content) != sdkModule {
		return nil, fmt.Errorf("%s is not a clone of nluhost: it has no go.mod for %s", dir, sdkModule)
	}
	file, err := modfile.Parse(path, content, nil)
	if err == nil && file.Go == nil {
		err = fmt.Errorf("%s names no version of Go", path)
	}
	return file, err
}

// FindCheckout looks for a clone of nluhost around the working directory, around this program,
// and where this program was built. It returns "" if there is none.
func FindCheckout() string {
	working, _ := os.Getwd()
	program, _ := os.Executable()
	_, source, _, _ := runtime.Caller(0)
	for _, dir := range []string{working, program, source} {
		for ; filepath.IsAbs(dir) && dir != filepath.Dir(dir); dir = filepath.Dir(dir) {
			if _, err := readCheckout(dir); err == nil {
				return dir
			}
		}
	}
	return ""
}
