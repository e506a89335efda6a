package bundle

import (
	"archive/zip"
	"encoding/binary"
	"encoding/json"
	"hash/crc32"
	"io"

	"github.com/nluhost/nluhost/framework/internal/assets"
)

const (
	pageSize = 4096
	// headerBytes is the size of an entry's local header, less its name and extra fields.
	headerBytes = 30
	// paddingField is the extra field that zipalign pads with. It holds its tag, its size and the alignment.
	paddingField, paddingBytes = 0xd935, 6
)

// Write writes the file. Entries are stored, not compressed: weights hardly shrink, loading is
// quicker, and a file can never unpack to more than its size. A large one starts on a page.
func (b *Bundle) Write(w io.Writer) error {
	manifest, err := json.MarshalIndent(b.Manifest, "", " ")
	if err != nil {
		return err
	}
	counted := &counter{Writer: w}
	archive := zip.NewWriter(counted)
	if err := writeEntry(archive, counted, manifestName, assets.Of(manifest)); err != nil {
		return err
	}
	for _, name := range b.blobs() {
		if err := writeEntry(archive, counted, b.entryName(name), b.Blobs[name]); err != nil {
			return err
		}
	}
	return archive.Close()
}

func writeEntry(archive *zip.Writer, file *counter, name string, blob assets.Blob) error {
	checksum := crc32.NewIEEE()
	if _, err := blob.WriteTo(checksum); err != nil {
		return err
	}
	if err := archive.Flush(); err != nil {
		return err
	}
	const zipVersion = 20
	header := &zip.FileHeader{
		Name: name, Method: zip.Store, CRC32: checksum.Sum32(), CreatorVersion: zipVersion, ReaderVersion: zipVersion,
		CompressedSize64: uint64(blob.Size), UncompressedSize64: uint64(blob.Size),
	}
	if blob.Size >= pageSize {
		header.Extra = padding(file.written + headerBytes + len(name))
	}
	entry, err := archive.CreateRaw(header)
	if err == nil {
		_, err = blob.WriteTo(entry)
	}
	return err
}

// padding returns an extra field that reaches from an offset to the start of a page.
func padding(offset int) []byte {
	field := make([]byte, paddingBytes+(pageSize-(offset+paddingBytes)%pageSize)%pageSize)
	for i, value := range []int{paddingField, len(field) - 4, pageSize} {
		binary.LittleEndian.PutUint16(field[2*i:], uint16(value))
	}
	return field
}

type counter struct {
	io.Writer
	written int
}

func (c *counter) Write(p []byte) (int, error) {
	n, err := c.Writer.Write(p)
	c.written += n
	return n, err
}
