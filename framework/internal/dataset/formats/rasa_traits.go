package formats

import (
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/nluhost/nluhost/framework/internal/dataset/diag"
	"github.com/nluhost/nluhost/framework/internal/yamlpos"
)

// RasaTraits is what a file shows of belonging to a Rasa project.
type RasaTraits struct {
	// Readable is set if some version of Rasa would take labels or a domain from the file.
	Readable bool
	// Config and Version3 are set by a config's keys, and by `version: "3.1"`.
	Config, Version3 bool
	// MultiProject is set if the importers include the one that follows imports.
	MultiProject bool
	Imports      []Import
}

// Import is a path that a config imports.
type Import struct {
	Path string
	Line int
}

// noteRasaYAML looks at a file's top-level keys line by line, as Rasa does before it parses one.
func (r *RasaTraits) noteRasaYAML(text string) {
	for line := range strings.Lines(text) {
		if line[0] == ' ' {
			continue
		}
		switch key, value, _ := strings.Cut(line, ":"); strings.ToLower(strings.Trim(key, `"' `)) {
		case "nlu", "responses", "intents", "entities":
			r.Readable = true
		case "pipeline", "policies", "recipe", "imports", "importers":
			r.Config = true
		case "version":
			r.Version3 = strings.HasPrefix(strings.TrimLeft(value, `"' `), "3")
		}
	}
}

func readImporters(f *File, list *yaml.Node) {
	for _, importer := range yamlpos.Elements(list) {
		switch name := yamlpos.Scalar(yamlpos.Child(importer, "name")); name[strings.LastIndexByte(name, '.')+1:] {
		case "MultiProjectImporter":
			f.Rasa.MultiProject = true
		case "RasaFileImporter":
		default:
			f.Warn(importer.Line, "the importer %s is not run; name with --data any files that it adds", diag.Quote(name))
		}
	}
}
