// Package bundle reads and writes model files: a zip of a manifest and the blobs that it names.
//
// Nothing in a model file is ever used as a path or a command.
package bundle

import (
	"crypto/sha256"
	"encoding/hex"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"slices"

	"github.com/nluhost/nluhost/framework/internal/assets"
	"github.com/nluhost/nluhost/framework/internal/config"
	"github.com/nluhost/nluhost/framework/internal/domain"
	"github.com/nluhost/nluhost/framework/internal/wire"
	"github.com/nluhost/nluhost/framework/nlu"
)

// Format is the version of the model file that this program writes.
const Format = 2

const (
	manifestName = "manifest.json"
	blobFolder   = "blobs/"
	// mostStages and mostAssets bound the processes and the files that opening a model can take.
	mostStages = 32
	mostAssets = 16
	idBytes    = 16
)

// Bundle is a trained model at rest.
type Bundle struct {
	Manifest
	// Blobs has the content of everything that the manifest names.
	Blobs map[string]assets.Blob
}

// Manifest describes a model. It names each blob by its sha256.
type Manifest struct {
	Format int `json:"format"`
	// ID is a hash of everything else in the file.
	ID               string          `json:"id"`
	Tokenizer        nlu.Tokenizer   `json:"tokenizer"`
	TokenizerVersion int             `json:"tokenizer_version"`
	Language         string          `json:"language,omitempty"`
	Seed             uint64          `json:"seed"`
	Fallback         config.Fallback `json:"fallback"`
	// TestCorpora are the corpus: names that the config gave as its test data.
	TestCorpora []string      `json:"test_corpora,omitempty"`
	Stages      []Stage       `json:"stages"`
	Domain      domain.Domain `json:"domain"`
	// Fingerprints names those of the training texts. Format 1 has none.
	Fingerprints string `json:"fingerprints,omitempty"`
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
	// State and Assets name blobs.
	State  string            `json:"state"`
	Assets map[string]string `json:"assets,omitempty"`

	// These are a featurizer's.
	Dimensions  []string `json:"dimensions,omitempty"`
	Width       int      `json:"width,omitempty"`
	VectorWidth int      `json:"vector_width,omitempty"`
	PerWord     bool     `json:"per_word,omitempty"`
	// These are a tagger's.
	Refines bool     `json:"refines,omitempty"`
	Intents []string `json:"intents,omitempty"`
	// Weight is 0 where the config gave none, which counts as 1.
	Weight float64 `json:"weight,omitempty"`
	// Withheld is the parts of the featurizers' output that it was trained without, if it read the others.
	// It never gets them, even from a later build of its plugin that could take them.
	Withheld uint32 `json:"withheld,omitempty"`
}

// Shape is that of a featurizer's output.
func (s *Stage) Shape() wire.Shape {
	return wire.Shape{
		Names: s.Dimensions, Width: max(s.Width, len(s.Dimensions)), VectorWidth: s.VectorWidth, PerWord: s.PerWord,
	}
}

// Blobs names the stage's state, and then its assets.
func (s *Stage) Blobs() []string {
	return append([]string{s.State}, slices.Compact(slices.Sorted(maps.Values(s.Assets)))...)
}

// blobs names every blob once, in order.
func (m *Manifest) blobs() []string {
	var names []string
	if m.Fingerprints != "" {
		names = append(names, m.Fingerprints)
	}
	for i := range m.Stages {
		names = append(names, m.Stages[i].Blobs()...)
	}
	slices.Sort(names)
	return slices.Compact(names)
}

// Add stores a blob, and returns the name for the manifest.
func (b *Bundle) Add(blob assets.Blob) string {
	if b.Blobs == nil {
		b.Blobs = map[string]assets.Blob{}
	}
	b.Blobs[blob.Hash] = blob
	return blob.Hash
}

// Seal sets the versions and the ID, once everything else is in place.
func (b *Bundle) Seal() error {
	b.Format, b.TokenizerVersion, b.ID = Format, nlu.TokenizerVersion, ""
	if err := b.check(); err != nil {
		return err
	}
	manifest, err := json.Marshal(b.Manifest)
	sum := sha256.Sum256(manifest)
	b.ID = hex.EncodeToString(sum[:idBytes])
	return err
}

func (m *Manifest) check() error {
	if m.Format < 1 {
		return errors.New("its manifest has no format version")
	}
	if len(m.Stages) > mostStages {
		return fmt.Errorf("a model may have at most %d stages", mostStages)
	}
	for _, stage := range m.Stages {
		var err error
		switch {
		case len(stage.Assets) > mostAssets:
			err = fmt.Errorf("it may have at most %d assets", mostAssets)
		case stage.Weight < 0:
			err = errors.New("its weight is negative")
		case stage.Kind == wire.Featurizer:
			err = stage.Shape().Check()
		case stage.Kind != wire.Tagger:
			err = errors.New("it is neither a tagger nor a featurizer")
		}
		if err != nil {
			return fmt.Errorf("stage %q: %w", stage.Name, err)
		}
	}
	return m.Tokenizer.Validate()
}

// entryName is where the zip has a blob.
func (m *Manifest) entryName(blob string) string {
	if m.Format == 1 {
		return blob
	}
	return blobFolder + blob
}
