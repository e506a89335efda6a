package dataset

import "go.yaml.in/yaml/v3"

func isSnipsDocument(root *yaml.Node) bool {
	kind := scalar(child(root, "type"))
	return kind == "intent" || kind == "entity"
}

func (f *file) readSnipsYAML(documents []*yaml.Node) {
	for _, document := range documents {
		f.fail(document.Line, "Snips YAML is not read yet")
	}
}
