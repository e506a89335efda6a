package formats

import (
	"path/filepath"
	"slices"
	"testing"

	"github.com/nluhost/nluhost/framework/nlu"
)

// probe is a format that one clue points to, at one path.
type probe struct {
	by   clue
	path string
}

func (p probe) matches(in input, by clue) bool { return by == p.by && filepath.Base(in.path) == p.path }

func (p probe) read(f *File, _ input) { f.add(1, nlu.Example{Text: p.path}, "") }

func TestANewReaderIsFoundByEachClue(t *testing.T) {
	known := readers
	t.Cleanup(func() { readers = known })
	for _, c := range []struct {
		probe
		content string
	}{
		{probe{byFolder, "agent"}, ""},
		{probe{byPath, "missing"}, ""},
		{probe{byBytes, "agent.gz"}, "\x1f\x8b\x00\xff"},
		{probe{bySignature, "export.json"}, `{"text": "which JSON would take", "intent": "i"}`},
		{probe{byName, "app.bot"}, "text,intent\nwhich looks like a table,i\n"},
		{probe{byLikeness, "notes"}, "like nothing else"},
	} {
		readers = append(slices.Clone(known), c.probe)
		f := NewFile(t.Context(), filepath.Join(t.TempDir(), c.path), false)
		switch c.by {
		case byFolder:
			f.OpenFolder()
		case byPath:
			f.Open()
		default:
			f.Read([]byte(c.content))
		}
		if len(f.Fatal) > 0 || len(f.Data.Examples) != 1 || f.Data.Examples[0].Text != c.path {
			t.Errorf("%s: got %v, %v", c.path, f.Data.Examples, f.Fatal)
		}
	}
}
