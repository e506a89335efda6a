package files

import (
	"errors"
	"io"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"strings"
	"testing"
)

func TestAFailedWriteChangesNothing(t *testing.T) {
	path := filepath.Join(t.TempDir(), "new", "file")
	if err := Write(path, Bytes([]byte("old"))); err != nil {
		t.Fatal(err)
	}
	err := Write(path, func(w io.Writer) error {
		_, _ = w.Write(make([]byte, 1<<20))
		return errors.New("the disk is full")
	})
	if err == nil || !strings.Contains(err.Error(), path+": the disk is full") {
		t.Errorf("got %v", err)
	}
	if err := Check(Output{Path: path}); err != nil {
		t.Error(err)
	}
	content, _ := os.ReadFile(path)
	if entries, _ := os.ReadDir(filepath.Dir(path)); string(content) != "old" || len(entries) != 1 {
		t.Errorf("the folder has %v, and the file %.10q", entries, content)
	}
	if err := Check(Output{Path: filepath.Dir(path)}); err == nil {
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
	if err := Write(link, Bytes([]byte("new"))); err != nil {
		t.Fatal(err)
	}
	if after, _ := os.Stat(target); after.Size() != 3 || after.Mode() != before.Mode() {
		t.Errorf("the target has size %d and mode %v", after.Size(), after.Mode())
	}
}

// tree returns the content of every file under dir, and "" for each folder.
func tree(t *testing.T, dir string) map[string]string {
	t.Helper()
	found := map[string]string{}
	err := fs.WalkDir(os.DirFS(dir), ".", func(name string, _ fs.DirEntry, err error) error {
		content, _ := os.ReadFile(filepath.Join(dir, name))
		found[name] = string(content)
		return err
	})
	if err != nil {
		t.Fatal(err)
	}
	return found
}

func TestSeveralOutputsAreWrittenAllOrNone(t *testing.T) {
	dir := t.TempDir()
	t.Chdir(dir)
	old, fresh := Bytes([]byte("old")), Bytes([]byte("new"))
	if err := WriteAll(Output{Path: "kept", Fill: old}, Output{Path: "stale", Fill: old}); err != nil {
		t.Fatal(err)
	}
	before := tree(t, dir)
	outputs := []Output{{Path: "kept", Fill: fresh}, {Path: "stale"}, {Path: "a/b/added", Fill: fresh}}
	failures := map[string]Output{
		"a full disk":    {Path: "last", Fill: func(io.Writer) error { return errors.New("the disk is full") }},
		"one file twice": {Path: "a/../kept", Fill: fresh},
		// A folder that appears meanwhile makes the last rename fail, after the others were made.
		"a failed rename": {Path: "last", Fill: func(io.Writer) error { return os.MkdirAll("last/inner", 0o777) }},
	}
	for name, last := range failures {
		if err := WriteAll(append(outputs, last)...); err == nil {
			t.Errorf("%s: no error", name)
		}
		if err := os.RemoveAll("last"); err != nil {
			t.Fatal(err)
		}
		if after := tree(t, dir); !maps.Equal(before, after) {
			t.Errorf("%s: the folder now has %v", name, after)
		}
	}
	if err := Check(outputs...); err != nil || !maps.Equal(before, tree(t, dir)) {
		t.Errorf("Check gave %v and left %v", err, tree(t, dir))
	}
	want := map[string]string{".": "", "kept": "new", "a": "", "a/b": "", "a/b/added": "new"}
	if err := WriteAll(outputs...); err != nil || !maps.Equal(tree(t, dir), want) {
		t.Errorf("got %v and %v", err, tree(t, dir))
	}
}

func TestWhatWasReadIsNotWrittenOverUnderAnyName(t *testing.T) {
	dir := t.TempDir()
	t.Chdir(dir)
	old := Bytes([]byte("old"))
	err := errors.Join(
		Write("bot/data/nlu.yml", old), Write("lists/city.txt", old), os.Symlink("bot/data", "shortcut"),
		os.Symlink("bot/data/nlu.yml", "soft"), os.Link("bot/data/nlu.yml", "hard"))
	if err != nil {
		t.Skip("cannot make a link:", err)
	}
	Guard()
	defer func() { inputs.paths = nil }()
	if _, err := Read("bot/data/nlu.yml", 3); err != nil {
		t.Fatal(err)
	}
	Protect("lists")
	for _, path := range []string{
		"bot/data/nlu.yml", filepath.Join(dir, "bot/data/nlu.yml"), "soft", "hard", "shortcut/nlu.yml",
		"shortcut/../data/nlu.yml", "missing/../bot/data/nlu.yml", "lists/city.txt",
	} {
		for _, fill := range []func(io.Writer) error{Bytes(nil), nil} {
			if err := WriteAll(Output{Path: path, Fill: fill}); !errors.Is(err, ErrInput) {
				t.Errorf("%s: got %v", path, err)
			}
		}
	}
	err = WriteAll(
		Output{Path: "bot/data/nlu.yml", Fill: old, Update: true},
		Output{Path: "bot/data/other.yml", Fill: old}, Output{Path: "lists/new.txt", Fill: old})
	if err != nil {
		t.Error(err)
	}
}
