package atomicfile

import (
	"errors"
	"io"
	"os"
	"path/filepath"
	"strings"
	"testing"
)

func TestAFailedWriteChangesNothing(t *testing.T) {
	path := filepath.Join(t.TempDir(), "new", "file")
	if err := WriteBytes(path, []byte("old")); err != nil {
		t.Fatal(err)
	}
	err := Write(path, func(w io.Writer) error {
		_, _ = w.Write(make([]byte, 1<<20))
		return errors.New("the disk is full")
	})
	if err == nil || !strings.Contains(err.Error(), path+": the disk is full") {
		t.Errorf("got %v", err)
	}
	if err := Check(path); err != nil {
		t.Error(err)
	}
	content, _ := os.ReadFile(path)
	if entries, _ := os.ReadDir(filepath.Dir(path)); string(content) != "old" || len(entries) != 1 {
		t.Errorf("the folder has %v, and the file %.10q", entries, content)
	}
	if err := Check(filepath.Dir(path)); err == nil {
		t.Error("a folder passed for a file")
	}
}

func TestLinksAndPermissionsAreKept(t *testing.T) {
	dir := t.TempDir()
	target, link := filepath.Join(dir, "target"), filepath.Join(dir, "link")
	if err := errors.Join(os.WriteFile(target, nil, 0o600), os.Symlink(target, link)); err != nil {
		t.Skip("cannot make a link:", err)
	}
	before, _ := os.Stat(target)
	if err := WriteBytes(link, []byte("new")); err != nil {
		t.Fatal(err)
	}
	if after, _ := os.Stat(target); after.Size() != 3 || after.Mode() != before.Mode() {
		t.Errorf("the target has size %d and mode %v", after.Size(), after.Mode())
	}
}
