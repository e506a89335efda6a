package dataset

import (
	"os"
	"path/filepath"
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/nluhost/nluhost/framework/internal/files"
	"github.com/nluhost/nluhost/framework/internal/yamlpos"
	"github.com/nluhost/nluhost/framework/nlu"
)

// rasaTraits is what a file shows of belonging to a Rasa project.
type rasaTraits struct {
	// readable is set if some version of Rasa would take labels or a domain from the file.
	readable bool
	// config and version3 are set by a config's keys, and by `version: "3.1"`.
	config, version3 bool
	// multiProject is set if the importers include the one that follows imports.
	multiProject bool
	imports      []item
}

// noteRasaYAML looks at a file's top-level keys line by line, as Rasa does before it parses one.
func (r *rasaTraits) noteRasaYAML(text string) {
	for line := range strings.Lines(text) {
		if line[0] == ' ' {
			continue
		}
		switch key, value, _ := strings.Cut(line, ":"); strings.ToLower(strings.Trim(key, `"' `)) {
		case "nlu", "responses", "intents", "entities":
			r.readable = true
		case "pipeline", "policies", "recipe", "imports", "importers":
			r.config = true
		case "version":
			r.version3 = strings.HasPrefix(strings.TrimLeft(value, `"' `), "3")
		}
	}
}

func (f *file) readImporters(list *yaml.Node) {
	for _, importer := range yamlpos.Elements(list) {
		switch name := yamlpos.Scalar(yamlpos.Child(importer, "name")); name[strings.LastIndexByte(name, '.')+1:] {
		case "MultiProjectImporter":
			f.rasa.multiProject = true
		case "RasaFileImporter":
		default:
			f.warn(importer.Line, "the importer %s is not run; name with --data any files that it adds", quote(name))
		}
	}
}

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
		if data, domain = data || name == "data", domain || isDomainName(name); isConfigName(name) {
			config = filepath.Join(dir, entry.Name())
		}
	}
	if data || config == "" {
		return data && (domain || config != "")
	}
	return slices.ContainsFunc(fi.visit(config), func(f *file) bool { return f.rasa.multiProject })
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
		switch all = append(all, found...); {
		case name == "data":
			training = append(training, found...)
		case isDomainName(name):
			isRasa = true
		case isConfigName(name):
			isRasa = isRasa || slices.ContainsFunc(found, func(f *file) bool { return f.rasa.config })
		}
	}
	for _, f := range all {
		switch {
		case filepath.Dir(f.name) != filepath.Clean(dir) || len(f.rasa.imports) == 0:
		case f.rasa.multiProject:
			imported := fi.imports(f)
			all, training = append(all, imported...), append(training, imported...)
		default:
			f.warn(f.rasa.imports[0].line, `ignored the imports, as Rasa does without `+
				`"importers: [{name: MultiProjectImporter}]"; add that to have them read`)
		}
	}
	version3 := slices.ContainsFunc(all, func(f *file) bool { return f.rasa.version3 })
	rasaReads := func(f *file) bool {
		extension := strings.ToLower(filepath.Ext(f.name))
		return f.rasa.readable && (extension == ".yml" || extension == ".yaml" || extension == ".json" ||
			extension == ".md" && !version3)
	}
	// With no examples that Rasa would read, the folder only looks like one of its projects.
	if !isRasa || !slices.ContainsFunc(training, func(f *file) bool { return rasaReads(f) && f.holdsData() }) {
		return all
	}
	for _, f := range training {
		if !rasaReads(f) && f.holdsData() {
			f.skip("Rasa would not read it; to train on it, name it with a further --data")
		}
		relative, _ := filepath.Rel(dir, f.name)
		if mark := markOf(relative); mark.split == Test && !mark.doubtful && len(f.splits) > 0 {
			f.warn(0, "this is training data, as it is for Rasa; to hold it out, move it to the project's tests folder")
		}
		f.markedAs = filepath.Join(dir, "data", "nlu.yml")
	}
	return all
}

// imports reads the folders and the configs that a config imports, and what those import in turn.
func (fi *finder) imports(config *file) []*file {
	var all []*file
	for _, imported := range config.rasa.imports {
		path := filepath.FromSlash(imported.text)
		if !filepath.IsAbs(path) {
			path = filepath.Join(filepath.Dir(config.name), path)
		}
		var found []*file
		switch info, err := os.Stat(path); {
		case err != nil:
			config.warn(imported.line, "skipped the import %s: %v", quote(imported.text), files.Cause(err))
		case !info.IsDir() && !isConfigName(path):
			config.warn(imported.line, "skipped the import %s, as Rasa does: it is no folder or config.yml",
				quote(imported.text))
		case info.IsDir():
			whole := *fi
			whole.imported = true
			found = whole.walk(path)
		default:
			found = fi.visit(path)
		}
		for _, f := range found {
			if !isConfigName(f.name) {
				all = append(all, f)
			} else if !fi.seen[f.realPath] {
				// Of an imported config, only its own imports count.
				fi.seen[f.realPath], f.data = true, nlu.Dataset{Examples: f.data.Examples}
				all = append(append(all, f), fi.imports(f)...)
			}
		}
	}
	return all
}

// holdsData is true of a file that gave labels or values, or that could not be read.
func (f *file) holdsData() bool {
	return len(f.splits)+len(f.pending)+len(f.data.Lookups)+len(f.fatal) > 0
}

// skip forgets what the file said.
func (f *file) skip(why string) {
	*f = file{ctx: f.ctx, name: f.name, realPath: f.realPath, inFolder: true}
	f.foreign(0, why)
}
