// Package vectors is featurizer-vectors: pretrained word vectors from the text files of GloVe,
// word2vec and fastText.
package vectors

import (
	"context"
	"math"

	"github.com/nluhost/nluhost/framework/nlu"
	"github.com/nluhost/nluhost/framework/sdk"
	"github.com/nluhost/nluhost/plugins/internal/kernel"
	"github.com/nluhost/nluhost/plugins/internal/state"
	"github.com/nluhost/nluhost/plugins/internal/wordmap"
)

// Plugin describes the featurizer to the host.
func Plugin() sdk.Plugin {
	return sdk.Plugin{
		Name:    "featurizer-vectors",
		Version: "1.1.0",
		Summary: "Gives each word its pretrained vector from a GloVe, word2vec or fastText text file.",
		New:     func() any { return &featurizer{Words: 50_000} },
	}
}

//nolint:lll // a struct tag cannot be wrapped
type featurizer struct {
	File  string `json:"file" help:"A text file with a word and its numbers on each line, commonest words first. It may be gzipped (.gz)." path:"true"`
	Words int    `json:"words" help:"How many of the file's first words the model keeps, besides those that three or more training examples have. Each takes a byte a dimension." min:"0" max:"1000000"`

	sdk.Runtime
	header header
	words  wordmap.Map
	// values has a row of signed bytes for each word. Featurize scales a row to length 1.
	values []byte
}

const (
	// stateVersion 1 differs only in holding the assets itself.
	stateVersion            = 2
	wordsAsset, valuesAsset = "words", "vectors"
	maxDims                 = 4096
)

type header struct {
	Dims int `json:"dims"`
}

// Validate implements sdk.Validator.
func (f *featurizer) Validate() error {
	if f.File == "" {
		return &sdk.OptionError{Option: "file", Message: "name a text file of word vectors, such as glove.6B.100d.txt"}
	}
	return nil
}

func (f *featurizer) Load(data []byte) error {
	var words []byte
	err := state.UnpackAssets(data, stateVersion, &f.header, f.Assets,
		state.Asset{Name: wordsAsset, Data: &words}, state.Asset{Name: valuesAsset, Data: &f.values})
	if err != nil {
		return err
	}
	if dims := f.header.Dims; dims < 1 || dims > maxDims || len(f.values) == 0 || len(f.values)%dims != 0 {
		return state.ErrDamaged
	}
	f.words, err = wordmap.Open(words)
	return err
}

func (f *featurizer) Featurize(_ context.Context, batch *sdk.Batch) ([]float32, error) {
	dims := f.header.Dims
	rows := make([]float32, batch.Tokens()*dims)
	for _, u := range batch.Utterances {
		for i, token := range u.Tokens {
			word, ok := f.words.Get(nlu.Fold(token.Text))
			if !ok {
				continue
			}
			if word >= uint64(len(f.values)/dims) {
				return nil, state.ErrDamaged
			}
			row := rows[(u.First+i)*dims:][:dims]
			for j, value := range f.values[int(word)*dims:][:dims] {
				row[j] = float32(int8(value))
			}
			if squares := kernel.Dot(row, row); squares > 0 {
				kernel.Affine(row, row, 1/float32(math.Sqrt(float64(squares))), 0)
			}
		}
	}
	return rows, nil
}
