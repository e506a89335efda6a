package assets

import (
	"bytes"
	"errors"
	"hash/crc32"
	"io"
	"os"
	"sync"
)

// mostOnHeap is as much as a plugin can be sent without a file.
const mostOnHeap = 1 << 30

// File is a nameless file that plugins inherit. It must not change once one has mapped it.
//
// Where the system allows no such file, or none so large, the content is kept on the heap and sent to them.
type File struct {
	// OS is nil if the content is on the heap.
	OS   *os.File
	heap []byte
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

// copying has the loads of one content take turns, or models that start together would each make a copy.
var copying [256]sync.Mutex

// NewFile returns an empty file to write to. Release it when no plugin needs it any more.
func NewFile() *File {
	file, err := create()
	if err != nil {
		return &File{users: 1}
	}
	return &File{OS: file, users: 1}
}

// Write appends to the file.
func (f *File) Write(p []byte) (int, error) {
	if f.OS != nil {
		if _, err := f.OS.Write(p); err == nil {
			f.size += int64(len(p))
			return len(p), nil
		}
	}
	if f.size+int64(len(p)) > mostOnHeap {
		return 0, errors.New("there is no room for a file to share with plugins; " +
			"check the limit on a file's size, and the free memory and temporary space")
	}
	if err := f.moveToHeap(); err != nil {
		return 0, err
	}
	f.heap, f.size = append(f.heap, p...), f.size+int64(len(p))
	return len(p), nil
}

// ReadAt reads back what has been written.
func (f *File) ReadAt(p []byte, offset int64) (int, error) {
	if f.OS == nil {
		return bytes.NewReader(f.heap).ReadAt(p, offset)
	}
	return f.OS.ReadAt(p, offset)
}

func (f *File) moveToHeap() (err error) {
	if f.OS != nil {
		f.heap, err = f.Blob().Bytes()
		remove(f.OS)
		f.OS = nil
	}
	return err
}

func (f *File) reader() io.Reader {
	if f.OS == nil {
		return bytes.NewReader(f.heap)
	}
	return io.NewSectionReader(f.OS, 0, f.size)
}

// Blob returns the content, once all of it has been written.
func (f *File) Blob() Blob {
	b := Stored("", f.size, func() (io.Reader, error) { return f.reader(), nil })
	if f.OS != nil {
		b.file = f
	}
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
	if f.OS != nil {
		remove(f.OS)
	}
}

// Share returns a file with the blob's content, which the caller must release.
func Share(b Blob) (*File, error) {
	turn := &copying[crc32.ChecksumIEEE([]byte(b.Hash))%uint32(len(copying))]
	turn.Lock()
	defer turn.Unlock()
	if f := borrow(b); f != nil {
		// Comparing is quicker than hashing, and a model that lies about a hash then harms no other.
		if _, err := b.WriteTo(&comparer{with: f.reader()}); err == nil {
			return f, nil
		}
		f.Release()
	}
	f := NewFile()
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
