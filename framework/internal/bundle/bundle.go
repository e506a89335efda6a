// Package bundle reads and writes model files: a zip of a manifest and each stage's state.
//
// Nothing in a model file is ever used as a path or a command.
package bundle

import (
	"archive/zip"
	"bytes"
	"crypto/sha256"
	"encoding/hex"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"
	"slices"
	"strings"

	"github.com/nluhost/nluhost/framework/internal/config"
	"github.com/nluhost/nluhost/framework/internal/files"
	"github.com/nluhost/nluhost/framework/nlu"
	"github.com/nluhost/nluhost/framework/pluginpb"
)

// Format is the version of the model file that this program writes.
const Format = 1

const (
	manifestName     = "manifest.json"
	fingerprintsName = "fingerprints"
	// mostStages bounds the processes that opening a model can start.
	mostStages = 32
)

// Bundle is a trained model at rest.
type Bundle struct {
	Format int `json:"format"`
	// ID is a hash of everything else in the file.
	ID               string          `json:"id"`
	Tokenizer        nlu.Tokenizer   `json:"tokenizer"`
	TokenizerVersion int             `json:"tokenizer_version"`
	Language         string          `json:"language,omitempty"`
	Seed             uint64          `json:"seed"`
	Fallback         config.Fallback `json:"fallback"`
	// TestCorpora are the corpus: names that the config gave as its test data.
	TestCorpora []string `json:"test_corpora,omitempty"`
	Stages      []Stage  `json:"stages"`
	Domain      Domain   `json:"domain"`
	// Fingerprints is nil in a file of the first release.
	Fingerprints Fingerprints `json:"-"`
}

// Stage is a trained use of a plugin.
type Stage struct {
	Kind   string `json:"kind"`
	Name   string `json:"name"`
	Plugin string `json:"plugin"`
	// DescribedAs and Version are what the plugin said of itself. Plugin is the name that the config gave it.
	DescribedAs string `json:"described_as,omitempty"`
	Version     string `json:"version"`
	// Options records what the config set, paths apart. It is for people; nothing reads it.
	Options map[string]any `json:"options,omitempty"`
	// Dimensions and PerWord are a featurizer's; Refines and Intents are a tagger's.
	Dimensions []string `json:"dimensions,omitempty"`
	PerWord    bool     `json:"per_word,omitempty"`
	Refines    bool     `json:"refines,omitempty"`
	Intents    []string `json:"intents,omitempty"`
	State      []byte   `json:"-"`
}

// Domain is what the host itself keeps of the training data.
type Domain struct {
	// Intents and Entities are those that the data shows or declares, sorted.
	Intents  []string `json:"intents,omitempty"`
	Entities []string `json:"entities,omitempty"`
	// Declared is set if the data lists its intents, so that a payload may name no other entities.
	Declared  bool                       `json:"declared,omitempty"`
	Retrieval []string                   `json:"retrieval,omitempty"`
	Responses map[string]json.RawMessage `json:"responses,omitempty"`
	// Synonyms maps an entity type ("" for all) and a folded text to a value.
	Synonyms map[string]map[string]any `json:"synonyms,omitempty"`
	// Closed holds, for each closed entity type, its folded texts that have no synonym.
	Closed map[string][]string `json:"closed,omitempty"`
}

// Seal sets the versions and the ID, once everything else is in place.
func (b *Bundle) Seal() error {
	b.Format, b.TokenizerVersion, b.ID = Format, nlu.TokenizerVersion, ""
	if err := b.check(); err != nil {
		return err
	}
	hash := sha256.New()
	if err := b.Write(hash); err != nil {
		return err
	}
	b.ID = hex.EncodeToString(hash.Sum(nil)[:16])
	return nil
}

func stateName(stage int) string { return fmt.Sprintf("state/%d", stage) }

// Write writes the file. Entries are stored, not compressed: weights hardly shrink, loading is
// quicker, and a file can never unpack to more than its size.
func (b *Bundle) Write(w io.Writer) error {
	manifest, err := json.MarshalIndent(b, "", " ")
	if err != nil {
		return err
	}
	archive := zip.NewWriter(w)
	add := func(name string, content []byte) error {
		entry, err := archive.CreateHeader(&zip.FileHeader{Name: name, Method: zip.Store})
		if err == nil {
			_, err = entry.Write(content)
		}
		return err
	}
	if err := add(manifestName, manifest); err != nil {
		return err
	}
	if b.Fingerprints != nil {
		if err := add(fingerprintsName, b.Fingerprints); err != nil {
			return err
		}
	}
	for i, stage := range b.Stages {
		if err := add(stateName(i), stage.State); err != nil {
			return err
		}
	}
	return archive.Close()
}

// Open reads the model file at path.
func Open(path string) (*Bundle, error) {
	file, err := files.OpenRegular(path)
	if err != nil {
		return nil, fmt.Errorf("cannot open the model %s: %w; `nluhost train -o FILE` makes one", path, err)
	}
	defer file.Close()
	return ReadFile(file, path)
}

// ReadFile reads an open model file, which messages call by the given name.
func ReadFile(file *os.File, name string) (*Bundle, error) {
	info, err := file.Stat()
	if err != nil {
		return nil, err
	}
	if !info.Mode().IsRegular() {
		return nil, fmt.Errorf("%s is not a file; name a model file that `nluhost train` wrote", name)
	}
	b, err := Read(file, info.Size())
	if err != nil && strings.HasSuffix(name, ".tar.gz") {
		return nil, fmt.Errorf("%s looks like a Rasa model, which nluhost cannot run; train on its data: nluhost train --data PROJECT -o bot.nlu", name)
	}
	if err != nil {
		return nil, fmt.Errorf("%s: %w", name, err)
	}
	return b, nil
}

// Read reads a model file of the given size.
func Read(r io.ReaderAt, size int64) (*Bundle, error) {
	archive, err := zip.NewReader(r, size)
	if err != nil {
		return nil, damaged(err)
	}
	left := uint64(size)
	read := func(name string) ([]byte, error) {
		for _, entry := range archive.File {
			if entry.Name != name {
				continue
			}
			if entry.Method != zip.Store || entry.UncompressedSize64 > min(left, pluginpb.MaxTransfer) {
				return nil, fmt.Errorf("%s is compressed or has a wrong size", name)
			}
			left -= entry.UncompressedSize64
			return readEntry(entry)
		}
		return nil, fmt.Errorf("it has no %s", name)
	}
	manifest, err := read(manifestName)
	if err != nil {
		return nil, damaged(err)
	}
	b, err := parseManifest(manifest)
	if err != nil {
		return nil, err
	}
	if slices.ContainsFunc(archive.File, func(entry *zip.File) bool { return entry.Name == fingerprintsName }) {
		if b.Fingerprints, err = read(fingerprintsName); err != nil {
			return nil, damaged(err)
		}
	}
	for i := range b.Stages {
		if b.Stages[i].State, err = read(stateName(i)); err != nil {
			return nil, damaged(err)
		}
	}
	return b, nil
}

func readEntry(entry *zip.File) ([]byte, error) {
	r, err := entry.Open()
	if err != nil {
		return nil, err
	}
	defer r.Close()
	// Reading on to the end is what checks the checksum.
	content := bytes.NewBuffer(make([]byte, 0, entry.UncompressedSize64+bytes.MinRead))
	_, err = content.ReadFrom(r)
	return content.Bytes(), err
}

func parseManifest(manifest []byte) (*Bundle, error) {
	b := &Bundle{}
	decoder := json.NewDecoder(bytes.NewReader(manifest))
	decoder.UseNumber()
	// A later format may give a key another type, so its number is looked at before the error.
	err := decoder.Decode(b)
	if b.Format > Format || b.TokenizerVersion > nlu.TokenizerVersion {
		return nil, fmt.Errorf("a newer nluhost wrote it (format %d, tokenizer %d; this one reads up to %d and %d); upgrade nluhost or train again",
			b.Format, b.TokenizerVersion, Format, nlu.TokenizerVersion)
	}
	if err == nil {
		err = b.check()
	}
	if err != nil {
		return nil, damaged(err)
	}
	return b, nil
}

func (b *Bundle) check() error {
	if b.Format < 1 {
		return errors.New("its manifest has no format version")
	}
	if len(b.Stages) > mostStages {
		return fmt.Errorf("a model may have at most %d stages", mostStages)
	}
	for _, stage := range b.Stages {
		featurizer := stage.Kind == pluginpb.Featurizer
		if !featurizer && stage.Kind != pluginpb.Tagger || featurizer && len(stage.Dimensions) == 0 {
			return fmt.Errorf("stage %q is neither a tagger nor a featurizer with dimensions", stage.Name)
		}
	}
	return b.Tokenizer.Validate()
}

func damaged(cause error) error {
	return fmt.Errorf("not a whole nluhost model (%w); copy it again, or make one with `nluhost train`", cause)
}
