package bundle

import (
	"archive/zip"
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/nluhost/nluhost/framework/internal/assets"
	"github.com/nluhost/nluhost/framework/internal/files"
	"github.com/nluhost/nluhost/framework/nlu"
)

// ErrDamaged marks the errors of a file that is not what any release wrote.
var ErrDamaged = errors.New("not a whole nluhost model")

// ErrNewer marks the error of a file that only a later release can read.
var ErrNewer = errors.New("a newer nluhost wrote it")

// mostManifest is room for a closed list of some millions of entries.
const mostManifest = 1 << 30

// Use reads the model file at path, whose blobs can be read until use returns.
func Use(path string, use func(*Bundle) error) error {
	file, err := files.OpenRegular(path)
	if err != nil {
		return fmt.Errorf("cannot open the model %s: %w; `nluhost train -o FILE` makes one", path, err)
	}
	defer file.Close()
	info, err := file.Stat()
	if err != nil {
		return err
	}
	b, err := Read(file, info.Size())
	if err != nil && strings.HasSuffix(path, ".tar.gz") {
		return fmt.Errorf("%s looks like a Rasa model, which nluhost cannot run; train on its data: "+
			"nluhost train --data PROJECT -o bot.nlu", path)
	}
	if err == nil {
		err = use(b)
	}
	if err != nil {
		return fmt.Errorf("%s: %w", path, err)
	}
	return nil
}

// Read reads the manifest of a model file of the given size. Its blobs are read from r, and checked,
// only when they are used.
func Read(r io.ReaderAt, size int64) (*Bundle, error) {
	archive, err := zip.NewReader(r, size)
	if err != nil {
		return nil, damaged(err)
	}
	entries := entries{files: archive.File, left: uint64(size)}
	manifest, err := entries.take(manifestName, "")
	if err != nil {
		return nil, err
	}
	if manifest.Size > mostManifest {
		return nil, damaged(errors.New("its manifest is too large"))
	}
	text, err := manifest.Bytes()
	if err != nil {
		return nil, err
	}
	b := &Bundle{Blobs: map[string]assets.Blob{}}
	if err := b.parse(text); err != nil {
		return nil, err
	}
	for _, name := range b.blobs() {
		hash := name
		if b.Format == 1 {
			hash = ""
		}
		b.Blobs[name], err = entries.take(b.entryName(name), hash)
		if err != nil {
			return nil, err
		}
	}
	return b, nil
}

// Detach reads every blob into memory, so that the bundle outlasts its file.
func (b *Bundle) Detach() error {
	for name, blob := range b.Blobs {
		kept, err := blob.InMemory()
		if err != nil {
			return err
		}
		b.Blobs[name] = kept
	}
	return nil
}

// entries hands out a zip's files, and no more bytes of them than the zip has.
type entries struct {
	files []*zip.File
	left  uint64
}

func (e *entries) take(name, hash string) (assets.Blob, error) {
	i := slices.IndexFunc(e.files, func(f *zip.File) bool { return f.Name == name })
	if i < 0 {
		return assets.Blob{}, damaged(fmt.Errorf("it has no %.80s", name))
	}
	entry := e.files[i]
	if entry.Method != zip.Store || entry.UncompressedSize64 > e.left {
		return assets.Blob{}, damaged(fmt.Errorf("%s is compressed or has a wrong size", name))
	}
	e.left -= entry.UncompressedSize64
	return assets.Stored(hash, int64(entry.UncompressedSize64), func() (io.Reader, error) {
		r, err := entry.Open()
		if err != nil {
			return nil, damaged(err)
		}
		return entryReader{r}, nil
	}), nil
}

// entryReader names what a failed read means. At its end, the zip's reader checks the checksum.
type entryReader struct{ io.Reader }

func (r entryReader) Read(p []byte) (int, error) {
	n, err := r.Reader.Read(p)
	if err != nil && !errors.Is(err, io.EOF) {
		err = damaged(err)
	}
	return n, err
}

func (m *Manifest) parse(text []byte) error {
	decoder := json.NewDecoder(bytes.NewReader(text))
	decoder.UseNumber()
	// A later format may give a key another type, so its number is looked at before the error.
	err := decoder.Decode(m)
	if m.Format > Format || m.TokenizerVersion > nlu.TokenizerVersion {
		return fmt.Errorf("%w (format %d, tokenizer %d; this one reads up to %d and %d); "+
			"upgrade nluhost or train again", ErrNewer, m.Format, m.TokenizerVersion, Format, nlu.TokenizerVersion)
	}
	if err == nil {
		err = m.check()
	}
	if err != nil {
		return damaged(err)
	}
	if m.Format == 1 {
		for i := range m.Stages {
			m.Stages[i].State = fmt.Sprint("state/", i)
		}
	}
	m.Domain.Compact()
	return nil
}

func damaged(cause error) error {
	return fmt.Errorf("%w (%w); copy it again, or make one with `nluhost train`", ErrDamaged, cause)
}
