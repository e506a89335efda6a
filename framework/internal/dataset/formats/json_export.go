package formats

import (
	"maps"
	"slices"
)

// jsonExport is a tool's format that is one JSON document, and is known by its keys.
type jsonExport struct {
	matches func(d jsonDocument) bool
	read    func(f *File, d jsonDocument)
}

// jsonExports are tried in order, before a document is taken for Rasa's or for rows.
var jsonExports = slices.Concat([]jsonExport{
	{isSnipsJSON, readSnipsJSON},
}, moreExports)

// jsonDocument is a whole file's value, an object or not. Its line method places any value within it.
type jsonDocument struct {
	*jsonText
	root jsonValue
	// members spares each format a pass over the file.
	members map[string]jsonValue
}

func newJSONDocument(t *jsonText, root jsonValue) jsonDocument {
	return jsonDocument{t, root, maps.Collect(root.fields())}
}

// get gives a member of the root, or nil.
func (d jsonDocument) get(key string) jsonValue { return d.members[key] }

// has reports whether the root has all of the keys.
func (d jsonDocument) has(keys ...string) bool {
	return !slices.ContainsFunc(keys, func(key string) bool { return d.members[key] == nil })
}

// readExport reports whether the document is one of the jsonExports.
func readExport(f *File, d jsonDocument) bool {
	for _, format := range jsonExports {
		if format.matches(d) {
			format.read(f, d)
			return true
		}
	}
	return false
}
