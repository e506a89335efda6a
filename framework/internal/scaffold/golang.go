package scaffold

import (
	"errors"
	"fmt"
	"go/parser"
	"go/token"
	"io/fs"
	"path"
	"strings"

	"golang.org/x/mod/modfile"
	"golang.org/x/mod/module"
)

func (p Plugin) addGoSDK(t tree, source fs.FS) (err error) {
	t[".gitignore"] = fmt.Appendf(nil, "/%s\n/%[1]s.exe\n*.nlu\n", p.Executable)
	err = errors.Join(
		t.copy("go.sum", source, "go.sum"),
		t.copy(sdkFolder+"/go.mod", source, "go.mod"),
		t.copyPackage(source, "framework/sdk/plugintest", map[string]bool{}))
	if err == nil {
		t["go.mod"], err = p.goMod(t[sdkFolder+"/go.mod"])
	}
	return err
}

// copyPackage adds a package for every system, without its tests, and those of the module that it imports.
func (t tree) copyPackage(source fs.FS, dir string, seen map[string]bool) error {
	if seen[dir] {
		return nil
	}
	seen[dir] = true
	names, _ := fs.Glob(source, dir+"/*.go")
	if len(names) == 0 {
		return fmt.Errorf("the package %s is missing", dir)
	}
	for _, name := range names {
		if strings.HasSuffix(name, "_test.go") {
			continue
		}
		needs, err := t.copyGoFile(source, name)
		for i := 0; err == nil && i < len(needs); i++ {
			err = t.copyPackage(source, needs[i], seen)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

// copyGoFile adds a file and what it embeds, and returns the folders of the module that it imports.
func (t tree) copyGoFile(source fs.FS, name string) (needs []string, err error) {
	copied := path.Join(sdkFolder, name)
	if err := t.copy(copied, source, name); err != nil {
		return nil, err
	}
	for line := range strings.Lines(string(t[copied])) {
		if patterns, ok := strings.CutPrefix(line, "//go:embed "); ok {
			for pattern := range strings.FieldsSeq(patterns) {
				embedded, _ := fs.Glob(source, path.Join(path.Dir(name), pattern))
				for _, each := range embedded {
					err = errors.Join(err, t.copy(path.Join(sdkFolder, each), source, each))
				}
			}
		}
	}
	file, parseErr := parser.ParseFile(token.NewFileSet(), name, t[copied], parser.ImportsOnly)
	for _, spec := range file.Imports {
		if dir, own := strings.CutPrefix(strings.Trim(spec.Path.Value, `"`), sdkModule+"/"); own {
			needs = append(needs, dir)
		}
	}
	return needs, errors.Join(err, parseErr)
}

// goMod requires the SDK's own versions, so that the first build needs nothing that nluhost's did not.
func (p Plugin) goMod(sdkGoMod []byte) ([]byte, error) {
	sdk, err := modfile.Parse("go.mod", sdkGoMod, nil)
	if err != nil {
		return nil, err
	}
	if sdk.Go == nil {
		return nil, errors.New("its go.mod names no version of Go")
	}
	requires := []*modfile.Require{{Mod: module.Version{Path: sdkModule, Version: "v0.0.0"}}}
	for _, r := range sdk.Require {
		requires = append(requires, &modfile.Require{Mod: r.Mod, Indirect: true})
	}
	file := &modfile.File{}
	if err := errors.Join(file.AddModuleStmt(p.Executable), file.AddGoStmt(sdk.Go.Version)); err != nil {
		return nil, err
	}
	file.SetRequireSeparateIndirect(requires)
	if err := file.AddReplace(sdkModule, "", "./"+sdkFolder, ""); err != nil {
		return nil, err
	}
	file.Cleanup()
	return file.Format()
}
