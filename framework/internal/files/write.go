package files

import (
	"bufio"
	"cmp"
	"crypto/rand"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
)

// ErrTwice is the refusal of two outputs that lead to one file.
var ErrTwice = errors.New("another output names the same file; give each its own name")

// Output is a file to write.
type Output struct {
	Path string
	// Fill writes the content. If it is nil, the file is removed.
	Fill func(io.Writer) error
	// Update allows a file that was read in order to be brought up to date, such as a baseline.
	Update bool
}

// Bytes is a Fill for content that is already in memory.
func Bytes(content []byte) func(io.Writer) error {
	return func(w io.Writer) error {
		_, err := w.Write(content)
		return err
	}
}

// Write is WriteAll for one file.
func Write(path string, fill func(io.Writer) error) error {
	return WriteAll(Output{Path: path, Fill: fill})
}

// WriteAll writes every output or none, making missing folders. Until all are on the disk, whatever
// was at their paths stays. A link is followed, and an old file's permissions are kept.
func WriteAll(outputs ...Output) error {
	var t transaction
	defer t.cleanUp()
	for _, output := range outputs {
		if err := t.stage(output); err != nil {
			return explain(output.Path, err)
		}
	}
	return t.commit()
}

// Check reports now what would stop a WriteAll of these outputs, so that long work is not lost to a
// typo. It ignores their Fill, and leaves nothing behind.
func Check(outputs ...Output) error {
	var t transaction
	defer t.cleanUp()
	for _, output := range outputs {
		output.Fill = Bytes(nil)
		if err := t.stage(output); err != nil {
			return explain(output.Path, err)
		}
	}
	return nil
}

// transaction holds outputs that are on the disk under temporary names.
type transaction struct {
	staged []*staged
	// streams are devices and pipes, such as /dev/stdout, which a rename would replace.
	streams []Output
	// folders are those that had to be made, innermost first.
	folders []string
}

type staged struct {
	Output
	// target is Path with no links. temp holds its new content and backup its old, where there is any.
	target, temp, backup string
	old                  fs.FileInfo
}

func (t *transaction) stage(output Output) error {
	if output.Path == "" {
		return errors.New("the file's name is empty")
	}
	if info, err := os.Stat(output.Path); err == nil && !info.Mode().IsRegular() && !info.IsDir() {
		if output.Fill != nil {
			t.streams = append(t.streams, output)
		}
		return nil
	}
	target, err := t.resolve(output.Path)
	if err != nil {
		return err
	}
	s := &staged{Output: output, target: target}
	s.old, _ = os.Stat(target)
	for _, other := range t.staged {
		if other.target == target || s.old != nil && other.old != nil && os.SameFile(other.old, s.old) {
			return ErrTwice
		}
	}
	switch {
	case s.old != nil && s.old.IsDir():
		return errors.New("it is a folder; name a file")
	case s.old != nil && !output.Update && isInput(target, s.old):
		return ErrInput
	case output.Fill == nil:
		s.target = output.Path // of a link, only the link is removed
	}
	t.staged = append(t.staged, s)
	return s.writeTemp()
}

// resolve makes a path's folder, and returns the absolute path with no links in it.
func (t *transaction) resolve(path string) (string, error) {
	// Split, unlike Dir, leaves ".." for the system to follow, which matters after a link.
	dir, name := filepath.Split(path)
	dir = cmp.Or(dir, ".")
	var missing []string
	for at := filepath.Clean(dir); at != filepath.Dir(at); at = filepath.Dir(at) {
		if _, err := os.Lstat(at); !errors.Is(err, fs.ErrNotExist) {
			break
		}
		missing = append(missing, at)
	}
	t.folders = append(missing, t.folders...)
	if err := os.MkdirAll(dir, 0o777); err != nil {
		return "", err
	}
	if target, err := realPath(path); err == nil {
		return target, nil
	}
	dir, err := realPath(dir)
	return filepath.Join(dir, name), err
}

func realPath(path string) (string, error) {
	if !filepath.IsAbs(path) && filepath.VolumeName(path) == "" && !os.IsPathSeparator(path[0]) {
		here, err := os.Getwd()
		if err != nil {
			return "", err
		}
		path = here + string(filepath.Separator) + path
	}
	return filepath.EvalSymlinks(path)
}

func (s *staged) sibling() string {
	return filepath.Join(filepath.Dir(s.target), ".nluhost-"+rand.Text()[:10]+".tmp")
}

func (s *staged) writeTemp() error {
	if s.Fill == nil {
		return nil
	}
	file, err := os.OpenFile(s.sibling(), os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o666)
	if err != nil {
		return err
	}
	defer file.Close()
	s.temp = file.Name()
	if s.old != nil {
		if err := file.Chmod(s.old.Mode().Perm()); err != nil {
			return err
		}
	}
	if err := buffered(file, s.Fill); err != nil {
		return err
	}
	return errors.Join(file.Sync(), file.Close())
}

func (t *transaction) commit() error {
	for _, stream := range t.streams {
		if err := writeStream(stream); err != nil {
			return explain(stream.Path, err)
		}
	}
	for i, s := range t.staged {
		if err := s.replace(i < len(t.staged)-1); err != nil {
			for _, done := range slices.Backward(t.staged[:i+1]) {
				done.undo(done != s)
			}
			return explain(s.Path, err)
		}
	}
	t.folders = nil
	return nil
}

// replace puts the new content in place. If a later file may yet fail, it keeps the old content.
func (s *staged) replace(keepOld bool) error {
	if s.old != nil && (keepOld || s.temp == "") {
		// A second link keeps the name in use throughout. Not every file system has those.
		backup := s.sibling()
		if s.temp == "" || os.Link(s.target, backup) != nil {
			if err := os.Rename(s.target, backup); err != nil {
				return err
			}
		}
		s.backup = backup
	}
	if s.temp == "" {
		return nil
	}
	return os.Rename(s.temp, s.target)
}

func (s *staged) undo(replaced bool) {
	switch {
	case s.backup != "" && os.Rename(s.backup, s.target) != nil:
		s.backup = "" // it is the only copy now, so it must not be cleaned up
	case s.old == nil && s.temp != "" && replaced:
		os.Remove(s.target)
	}
}

func (t *transaction) cleanUp() {
	for _, s := range t.staged {
		os.Remove(s.temp)
		os.Remove(s.backup)
	}
	for _, folder := range t.folders {
		os.Remove(folder)
	}
}

func writeStream(output Output) error {
	file, err := os.OpenFile(output.Path, os.O_WRONLY, 0)
	if err != nil {
		return err
	}
	return errors.Join(buffered(file, output.Fill), file.Close())
}

func buffered(file *os.File, fill func(io.Writer) error) error {
	w := bufio.NewWriterSize(file, 1<<16)
	if err := fill(w); err != nil {
		return err
	}
	return w.Flush()
}

// explain names the user's path in place of the temporary one.
func explain(path string, err error) error {
	return fmt.Errorf("cannot write %s: %w", path, Cause(err))
}
