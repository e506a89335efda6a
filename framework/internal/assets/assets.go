// Package assets holds the large read-only blobs of a model, and shares them with plugins as files
// that those map.
//
// A plugin never maps the user's model file, since a copy over that file would change the weights
// under it, or crash it. It maps a private copy, of which there is one for each content.
package assets

import (
	"bytes"
	"crypto/sha256"
	"encoding/hex"
	"io"
)

// Blob is content that can be read any number of times. The zero Blob is empty.
type Blob struct {
	// Hash is the sha256 that the content is stored under, in hex. In a stranger's model it may lie.
	// It is empty where nobody has worked it out.
	Hash string
	Size int64

	open func() (io.Reader, error)
	file *File
}

// Of makes a blob of data, which it keeps.
func Of(data []byte) Blob {
	sum := sha256.Sum256(data)
	return inMemory(hex.EncodeToString(sum[:]), data)
}

func inMemory(hash string, data []byte) Blob {
	return Stored(hash, int64(len(data)), func() (io.Reader, error) { return bytes.NewReader(data), nil })
}

// Stored makes a blob that is read only when it is needed. The reader may check it at its end.
func Stored(hash string, size int64, open func() (io.Reader, error)) Blob {
	return Blob{Hash: hash, Size: size, open: open}
}

// WriteTo writes the content to w.
func (b Blob) WriteTo(w io.Writer) (int64, error) {
	if b.open == nil {
		return 0, nil
	}
	r, err := b.open()
	if err != nil {
		return 0, err
	}
	// A piece of this size stays in the processor's cache between its checksum and its copy.
	// The wrappers hide the methods by which CopyBuffer would pass the buffer by.
	const piece = 256 << 10
	return io.CopyBuffer(struct{ io.Writer }{w}, struct{ io.Reader }{r}, make([]byte, min(piece, b.Size+1)))
}

// Bytes returns a copy of the content.
func (b Blob) Bytes() ([]byte, error) {
	content := bytes.NewBuffer(make([]byte, 0, b.Size))
	_, err := b.WriteTo(content)
	return content.Bytes(), err
}

// InMemory returns a blob that no longer needs its source.
func (b Blob) InMemory() (Blob, error) {
	data, err := b.Bytes()
	return inMemory(b.Hash, data), err
}

// File returns the file that holds the content, or nil if the blob is not shared.
func (b Blob) File() *File { return b.file }
