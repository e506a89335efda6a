// Package joint is a model that ranks intents and finds slots together.
//
// An ensemble of small networks reads the words, their character n-grams ("grams"), a gazetteer of the slot values
// that training has seen, and any featurizer's vectors. Its intent logits are added to those of a linear SVM over
// TF-IDF n-grams, which learns more from few examples and can tell when no intent fits. A CRF then decodes the slots
// given the intent.
package joint

// Tagger implements sdk.Tagger. Its exported fields are the options.
//
//nolint:lll // a struct tag cannot be wrapped
type Tagger struct {
	Shape
	Epochs  int     `json:"epochs" help:"Passes over the data; 0 chooses from its size." min:"0" max:"10000"`
	Batch   int     `json:"batch" help:"Examples in a training step; 0 chooses from the data's size." min:"0" max:"4096"`
	Rate    float64 `json:"rate" help:"The peak learning rate." min:"0.00001" max:"0.1"`
	Dropout float64 `json:"dropout" help:"The share of values that training hides from each layer; twice that from the intents'." min:"0" max:"0.45"`
	Swap    float64 `json:"swap" help:"How often training puts another value of its type in a slot's place." min:"0" max:"1"`

	loaded *model
}

// Shape holds the sizes of the network.
type Shape struct {
	Embedding int `json:"embedding" help:"The size of a word's vector." min:"2" max:"1024"`
	Hidden    int `json:"hidden" help:"The size of a token's vector inside the network." min:"2" max:"1024"`
	Networks  int `json:"networks" help:"How many networks are trained and averaged." min:"1" max:"16"`
	Layers    int `json:"layers" help:"How many layers carry context along the utterance." min:"0" max:"8"`
}

// The options' own limits, to which a stored model is held too.
const maxNetworks, maxLayers, minWidth = 16, 8, 2

// New returns a Tagger with its default options.
func New() *Tagger {
	return &Tagger{Shape: Shape{Embedding: 48, Hidden: 96, Layers: 1, Networks: 2}, Rate: 0.006, Dropout: 0.15, Swap: 0.4}
}

// Load implements sdk.Tagger.
func (t *Tagger) Load(state []byte) (err error) {
	t.loaded, err = load(state, nil)
	return err
}
