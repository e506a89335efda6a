// Package joint is tagger-joint, the default model: it ranks intents and finds slots together.
//
// Two small networks, whose scores are averaged, read the words, their spelling, the slot values that training has seen and any
// featurizer's vectors. Their intent scores are joined with those of a linear model over n-grams, which
// learns more from few examples and can tell when no intent fits. The slots are then decoded given
// the intent.
package joint

import "github.com/nluhost/nluhost/framework/sdk"

// Plugin describes the tagger to the host.
func Plugin() sdk.Plugin {
	return sdk.Plugin{
		Name:    "tagger-joint",
		Version: "1.1.0",
		Summary: "Ranks intents, finds slots with their roles and groups, and says when no intent fits.",
		New: func() any {
			return &tagger{shape: shape{Embedding: 48, Hidden: 96, Layers: 1, Networks: 2}, Rate: 0.006, Dropout: 0.15, Swap: 0.4}
		},
	}
}

type tagger struct {
	shape
	Epochs  int     `json:"epochs" help:"Passes over the data; 0 chooses from its size." min:"0" max:"10000"`
	Batch   int     `json:"batch" help:"Examples in a training step; 0 chooses from the data's size." min:"0" max:"4096"`
	Rate    float64 `json:"rate" help:"The peak learning rate." min:"0.00001" max:"0.1"`
	Dropout float64 `json:"dropout" help:"The share of values that training hides from each layer; twice that from the intents'." min:"0" max:"0.45"`
	Swap    float64 `json:"swap" help:"How often training puts another value of its type in a slot's place." min:"0" max:"1"`

	loaded *model
}

// shape holds the sizes of the network.
type shape struct {
	Embedding int `json:"embedding" help:"The size of a word's vector." min:"2" max:"1024"`
	Hidden    int `json:"hidden" help:"The size of a token's vector inside the network." min:"2" max:"1024"`
	Networks  int `json:"networks" help:"How many networks are trained and averaged." min:"1" max:"16"`
	Layers    int `json:"layers" help:"How many layers carry context along the utterance." min:"0" max:"8"`
}

func (t *tagger) Load(state []byte) (err error) {
	t.loaded, err = load(state)
	return err
}
