// Package cnn is the sequential convolutional slot tagger that tagger-seqcnn and tagger-bisCNN share.
//
// A word is its embedding followed by its features. For the word at t:
//
//	local  = a linear map of the Context words centred on t
//	past   = filters of Width words, relu, max-pooled over the Context words that end at t
//	future = the same over the Context words that start at t; bidirectional only
//	scores = linear(relu(local + linear(past) + linear(future)))
package cnn

import (
	"errors"
	"fmt"
	"sync"

	"github.com/nluhost/nluhost/framework/sdk"
)

// Shape holds the options that size the network.
//
//nolint:lll // a struct tag cannot be wrapped
type Shape struct {
	Embedding int `json:"embedding" help:"Size of a word's embedding." min:"1" max:"2048"`
	Filters   int `json:"filters" help:"Number of filters in each direction." min:"1" max:"2048"`
	Width     int `json:"width" help:"Words that a filter sees." min:"1" max:"31"`
	Context   int `json:"context" help:"Words that the filters are pooled over, and the size of the window centred on a word. An odd number." min:"1" max:"31"`
	Hidden    int `json:"hidden" help:"Size of the hidden layer." min:"1" max:"2048"`
}

// Validate implements sdk.Validator.
func (s *Shape) Validate() error {
	var errs []error
	if s.Context%2 == 0 {
		message := fmt.Sprintf("%d words have no centre; give an odd number", s.Context)
		errs = append(errs, &sdk.OptionError{Option: "context", Message: message})
	}
	if s.Width > s.Context {
		message := fmt.Sprintf("a filter of %d words does not fit the context of %d; lower it or raise context",
			s.Width, s.Context)
		errs = append(errs, &sdk.OptionError{Option: "width", Message: message})
	}
	return errors.Join(errs...)
}

// Tagger implements sdk.Tagger. Its exported fields are the plugins' options.
//
//nolint:lll // a struct tag cannot be wrapped
type Tagger struct {
	Shape
	Unk            bool    `json:"unk" help:"Train words seen once as <unk>, whose embedding unseen words then use. Otherwise they get zeros."`
	MaskDigits     bool    `json:"mask_digits" help:"Treat all numbers of one length as one word."`
	Epochs         int     `json:"epochs" help:"Passes over the data. 0 means 25, or more if the data is small." min:"0" max:"10000"`
	Batch          int     `json:"batch" help:"Utterances in a training step." min:"1" max:"4096"`
	Rate           float64 `json:"rate" help:"Adam's peak learning rate." min:"0.000001" max:"1"`
	Decay          float64 `json:"decay" help:"Weight decay, for each unit of learning rate." min:"0" max:"1"`
	Dropout        float64 `json:"dropout" help:"Share of the pooled and hidden values that training drops." min:"0" max:"0.9"`
	InputDropout   float64 `json:"input_dropout" help:"Share of an embedding's values that training drops." min:"0" max:"0.9"`
	WordDropout    float64 `json:"word_dropout" help:"Chance that training reads a word as unseen." min:"0" max:"0.9"`
	FeatureDropout float64 `json:"feature_dropout" help:"Chance that a word read as unseen loses its features too." min:"0" max:"1"`
	Swap           float64 `json:"swap" help:"Chance that training replaces a slot's words with another value of its kind." min:"0" max:"1"`
	RoleSwap       float64 `json:"role_swap" help:"Chance that training replaces a slot with one of any kind in the same role, as a fromloc.city with a fromloc.airport." min:"0" max:"1"`
	FeatureScale   float64 `json:"feature_scale" help:"What the featurizers' values are multiplied by." min:"0" max:"100"`

	future bool
	model  *model
	mu     sync.Mutex
	idle   []*worker
}

// New returns a tagger with its default options. It reads the past, and the future if asked to.
func New(future bool) *Tagger {
	return &Tagger{
		Shape: Shape{Embedding: 100, Filters: 100, Width: 5, Context: 7, Hidden: 100},
		Unk:   true, MaskDigits: true, Batch: 32, Rate: 0.004, Decay: 0.1, FeatureScale: 5,
		Dropout: 0.3, InputDropout: 0.4, WordDropout: 0.04, FeatureDropout: 0.05, Swap: 0.2, RoleSwap: 0.05,
		future: future,
	}
}
