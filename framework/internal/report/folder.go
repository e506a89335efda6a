package report

import (
	"encoding/json"
	"errors"
	"io"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"

	"github.com/nluhost/nluhost/framework/internal/atomicfile"
)

// Folder says how to write each file of a report. A nil entry is a file that this report lacks.
type Folder map[string]func(io.Writer) error

// Write puts the files in dir. It removes those that the report lacks, since an earlier report's
// would be taken for this one's, and leaves every other file alone.
func (f Folder) Write(dir string) error {
	for _, name := range slices.Sorted(maps.Keys(f)) {
		var err error
		if path := filepath.Join(dir, name); f[name] != nil {
			err = atomicfile.Write(path, f[name])
		} else if err = os.Remove(path); errors.Is(err, fs.ErrNotExist) {
			err = nil
		}
		if err != nil {
			return err
		}
	}
	return nil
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
