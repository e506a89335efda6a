// Package externallib is featurizer-external-lib: the word feature vectors of Lin, "Combining Word
// Feature Vector Method with the Convolutional Neural Network for Slot Filling".
//
// A feature is a group of tags. A word has the feature if training gives it one of those tags or
// a library lists it, so a name that training never saw still looks like others of its kind.
package externallib

import (
	"context"
	"math"
	"slices"

	"github.com/nluhost/nluhost/framework/sdk"
	"github.com/nluhost/nluhost/plugins/internal/state"
	"github.com/nluhost/nluhost/plugins/internal/wordmap"
)

// Plugin describes the featurizer to the host.
func Plugin() sdk.Plugin {
	return sdk.Plugin{
		Name:    "featurizer-external-lib",
		Version: "1.1.0",
		Summary: "Gives each word a vector of the kinds of slot it can fill, " +
			"from the training labels and from lists of names.",
		New: func() any { return &featurizer{options: options{Preset: "none", MaskDigits: true}} },
	}
}

type featurizer struct {
	options
	sdk.Runtime
	header header
	words  wordmap.Map
}

// stateVersion 1 has no rare words, and holds the word map itself.
const stateVersion = 2

// wordsAsset is the word map, which gives each word the index of its vector.
const wordsAsset = "words"

type header struct {
	MaskDigits bool        `json:"mask_digits"`
	Width      int         `json:"width"`
	Vectors    [][]element `json:"vectors"`
	// Rare counts the words that are stored by their fingerprints.
	Rare int `json:"rare"`
}

// element is a dimension of a vector that is not zero.
type element struct {
	Feature int     `json:"j"`
	Beta    float32 `json:"beta"`
}

// maxFeatures is far above the two features for each entity type that any real data gives.
const maxFeatures = 4096

func (f *featurizer) Load(data []byte) error {
	var words []byte
	err := state.UnpackAssets(data, stateVersion, &f.header, f.Assets, state.Asset{Name: wordsAsset, Data: &words})
	if err != nil {
		return err
	}
	width := f.header.Width
	outside := func(e element) bool { return e.Feature < 0 || e.Feature >= width }
	if width < 1 || width > maxFeatures || f.header.Rare < 0 || f.header.Rare > math.MaxInt32 ||
		slices.ContainsFunc(slices.Concat(f.header.Vectors...), outside) {
		return state.ErrDamaged
	}
	f.words, err = wordmap.Open(words)
	return err
}

func (f *featurizer) Featurize(_ context.Context, batch *sdk.Batch) ([]float32, error) {
	width := f.header.Width
	rows := make([]float32, batch.Tokens()*width)
	for _, u := range batch.Utterances {
		for i, token := range u.Tokens {
			word := wordmap.Word(token.Text, f.header.MaskDigits)
			vector, ok := f.words.Get(word)
			if !ok && f.header.Rare > 0 {
				fingerprint := wordmap.Fingerprint(word, f.header.Rare)
				vector, ok = f.words.Get(string(fingerprint[:]))
			}
			if !ok {
				continue
			}
			if vector >= uint64(len(f.header.Vectors)) {
				return nil, state.ErrDamaged
			}
			for _, e := range f.header.Vectors[vector] {
				rows[(u.First+i)*width+e.Feature] = e.Beta
			}
		}
	}
	return rows, nil
}
