package report

import (
	"encoding/json"
	"io"
	"maps"
	"path/filepath"
	"slices"

	"github.com/nluhost/nluhost/framework/internal/files"
)

// Folder says how to write each file of a report. A nil entry is a file that this report lacks.
type Folder map[string]func(io.Writer) error

// Write puts all the files in dir, or none. It removes those that the report lacks, since an earlier
// report's would be taken for this one's, and leaves every other file alone.
func (f Folder) Write(dir string) error {
	var outputs []files.Output
	for _, name := range slices.Sorted(maps.Keys(f)) {
		outputs = append(outputs, files.Output{Path: filepath.Join(dir, name), Fill: f[name]})
	}
	return files.WriteAll(outputs...)
}

// JSON writes a value as indented JSON.
func JSON(value any) func(io.Writer) error {
	return func(w io.Writer) error {
		encoder := json.NewEncoder(w)
		encoder.SetEscapeHTML(false)
		encoder.SetIndent("", "  ")
		return encoder.Encode(value)
	}
}
