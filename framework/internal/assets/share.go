package assets

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"os"
	"sync"
)

// File is a nameless file that plugins inherit. It must not change once one has mapped it.
type File struct {
	*os.File
	size int64
	// hash and users are guarded by shared.
	hash  string
	users int
}

// shared finds the files in use by their content, so that stages and models with one encoder share its pages.
var shared = struct {
	sync.Mutex
	files map[string]*File
}{files: map[string]*File{}}

// NewFile returns an empty file to write to. Release it when no plugin needs it any more.
func NewFile() (*File, error) {
	file, err := create()
	if err != nil {
		return nil, fmt.Errorf("cannot make a file to share with plugins: %w", err)
	}
	return &File{File: file, users: 1}, nil
}

// Write appends to the file.
func (f *File) Write(p []byte) (int, error) {
	n, err := f.File.Write(p)
	f.size += int64(n)
	return n, err
}

// Blob returns what has been written so far.
func (f *File) Blob() Blob {
	size := f.size
	b := Stored("", size, func() (io.Reader, error) { return io.NewSectionReader(f.File, 0, size), nil })
	b.file = f
	return b
}

// Release gives up one use of the file. The last one removes it.
func (f *File) Release() {
	shared.Lock()
	defer shared.Unlock()
	f.users--
	if f.users > 0 {
		return
	}
	if shared.files[f.hash] == f {
		delete(shared.files, f.hash)
	}
	remove(f.File)
}

// Share returns a file with the blob's content, which the caller must release.
func Share(b Blob) (*File, error) {
	if f := borrow(b); f != nil {
		// Comparing is quicker than hashing, and a model that lies about a hash then harms no other.
		if _, err := b.WriteTo(&comparer{with: io.NewSectionReader(f.File, 0, f.size)}); err == nil {
			return f, nil
		}
		f.Release()
	}
	f, err := NewFile()
	if err != nil {
		return nil, err
	}
	if _, err := b.WriteTo(f); err != nil {
		f.Release()
		return nil, err
	}
	shared.Lock()
	defer shared.Unlock()
	if b.Hash != "" {
		f.hash, shared.files[b.Hash] = b.Hash, f
	}
	return f, nil
}

// borrow returns the file that claims to have the blob's content, or nil.
func borrow(b Blob) *File {
	shared.Lock()
	defer shared.Unlock()
	f := shared.files[b.Hash]
	if f == nil || f.size != b.Size {
		return nil
	}
	f.users++
	return f
}

var errDiffers = errors.New("the contents differ")

// comparer is a writer that fails at the first bytes that its reader does not also give.
type comparer struct {
	with   io.Reader
	buffer []byte
}

func (c *comparer) Write(p []byte) (int, error) {
	if len(c.buffer) < len(p) {
		c.buffer = make([]byte, len(p))
	}
	if _, err := io.ReadFull(c.with, c.buffer[:len(p)]); err != nil || !bytes.Equal(c.buffer[:len(p)], p) {
		return 0, errDiffers
	}
	return len(p), nil
}
