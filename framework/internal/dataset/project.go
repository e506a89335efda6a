package dataset

import (
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/nluhost/nluhost/framework/internal/dataset/diag"
	"github.com/nluhost/nluhost/framework/internal/dataset/split"
	"github.com/nluhost/nluhost/framework/internal/files"
	"github.com/nluhost/nluhost/framework/nlu"
)

func isConfigName(path string) bool {
	name := strings.ToLower(filepath.Base(path))
	return name == "config.yml" || name == "config.yaml"
}

func isDomainName(name string) bool {
	return name == "domain" || name == "domain.yml" || name == "domain.yaml"
}

// isProject recognises a Rasa project: a data folder beside a domain or a config, or a config that imports.
func (fi *finder) isProject(dir string, entries []os.DirEntry) bool {
	var data, domain bool
	var config string
	for _, entry := range entries {
		name := strings.ToLower(entry.Name())
		data, domain = data || name == "data", domain || isDomainName(name)
		if isConfigName(name) {
			config = filepath.Join(dir, entry.Name())
		}
	}
	if data || config == "" {
		return data && (domain || config != "")
	}
	return slices.ContainsFunc(fi.visit(config), func(f *file) bool { return f.Rasa.MultiProject })
}

// project reads a project's domain, config and tests, and for training what Rasa would read.
func (fi *finder) project(dir string, entries []os.DirEntry) []*file {
	var all, training []*file
	isRasa := false
	for _, entry := range entries {
		name, path := strings.ToLower(entry.Name()), filepath.Join(dir, entry.Name())
		if name != "data" && name != "tests" && name != "test" && !isDomainName(name) && !isConfigName(name) {
			continue
		}
		found := fi.visit(path)
		all = append(all, found...)
		switch {
		case name == "data":
			training = append(training, found...)
		case isDomainName(name):
			isRasa = true
		case isConfigName(name):
			isRasa = isRasa || slices.ContainsFunc(found, func(f *file) bool { return f.Rasa.Config })
		}
	}
	for _, f := range all {
		switch {
		case filepath.Dir(f.Name) != filepath.Clean(dir) || len(f.Rasa.Imports) == 0:
		case f.Rasa.MultiProject:
			imported := fi.imports(f)
			all, training = append(all, imported...), append(training, imported...)
		default:
			f.Warn(f.Rasa.Imports[0].Line, `ignored the imports, as Rasa does without `+
				`"importers: [{name: MultiProjectImporter}]"; add that to have them read`)
		}
	}
	version3 := slices.ContainsFunc(all, func(f *file) bool { return f.Rasa.Version3 })
	rasaReads := func(f *file) bool {
		extension := strings.ToLower(filepath.Ext(f.Name))
		return f.Rasa.Readable && (extension == ".yml" || extension == ".yaml" || extension == ".json" ||
			extension == ".md" && !version3)
	}
	// With no examples that Rasa would read, the folder only looks like one of its projects.
	if !isRasa || !slices.ContainsFunc(training, func(f *file) bool { return rasaReads(f) && f.HoldsData() }) {
		return all
	}
	for _, f := range training {
		if !rasaReads(f) && f.HoldsData() {
			f.Skip("Rasa would not read it; to train on it, name it with a further --data")
		}
		relative, _ := filepath.Rel(dir, f.Name)
		if mark := split.MarkOf(relative); mark.Split == split.Test && !mark.Doubtful && len(f.Splits) > 0 {
			f.Warn(0, "this is training data, as it is for Rasa; to hold it out, move it to the project's tests folder")
		}
		f.markedAs = filepath.Join(dir, "data", "nlu.yml")
	}
	return all
}

// imports reads the folders and the configs that a config imports, and what those import in turn.
func (fi *finder) imports(config *file) []*file {
	var all []*file
	for _, imported := range config.Rasa.Imports {
		path := filepath.FromSlash(imported.Path)
		if !filepath.IsAbs(path) {
			path = filepath.Join(filepath.Dir(config.Name), path)
		}
		var found []*file
		switch info, err := os.Stat(path); {
		case err != nil:
			config.Warn(imported.Line, "skipped the import %s: %v", diag.Quote(imported.Path), files.Cause(err))
		case !info.IsDir() && !isConfigName(path):
			config.Warn(imported.Line, "skipped the import %s, as Rasa does: it is no folder or config.yml",
				diag.Quote(imported.Path))
		case info.IsDir():
			whole := *fi
			whole.imported = true
			found = whole.walk(path)
		default:
			found = fi.visit(path)
		}
		for _, f := range found {
			if !isConfigName(f.Name) {
				all = append(all, f)
			} else if !fi.seen[f.realPath] {
				// Of an imported config, only its own imports count.
				fi.seen[f.realPath], f.Data = true, nlu.Dataset{Examples: f.Data.Examples}
				all = append(append(all, f), fi.imports(f)...)
			}
		}
	}
	return all
}
