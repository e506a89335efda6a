// Package sdk is what a plugin's author imports.
//
// A plugin is a struct that implements Featurizer, Tagger or Discovery, or several of them, and a
// main function that calls Serve. Each stage of a config gets a process and a struct of its own.
// Plugins hold no files: what they learn travels to the host as bytes and comes back through Load.
package sdk

import (
	"context"
	"errors"

	"github.com/nluhost/nluhost/framework/nlu"
)

// Plugin describes a plugin and makes instances of it.
type Plugin struct {
	Name, Version string
	// Accepts lists the versions whose state Load can read: "1" stands for every 1.x, and "1.2" for
	// every 1.2.x. With none, that is Version's major version. The host refuses any other model.
	Accepts []string
	// Summary says in a sentence what the plugin does.
	Summary string
	// Ignores names the parts of featurizers' output that a tagger or a discovery plugin never reads.
	// They are then not sent to it, and with AllFeatures it runs beside the featurizers, not after them.
	Ignores FeatureParts
	// Gives may name the parts that a featurizer can give. It is then left out, unfitted, where no stage reads any.
	Gives FeatureParts
	// Unsupervised marks a tagger that reads no labels. A config with only such taggers trains on raw logs too.
	Unsupervised bool
	// New returns a pointer to a struct with its options at their defaults. The interfaces that the
	// pointer implements are the plugin's kinds. Its options are the fields with a help tag, those
	// of embedded structs included:
	//
	//	Width int      `json:"width" help:"Words that a filter sees." min:"1" max:"15"`
	//	Mode  string   `json:"mode"  help:"How to match." choices:"exact,loose"`
	//	Lists []string `json:"lists" help:"Files of names." path:"true"`
	//
	// Every string in a path option is made absolute, counting from the config that gave it. With
	// path:"or-name", a string that neither starts with a dot nor names anything on disk is left alone.
	// A stage that sets none of its options tagged shared:"true" takes those of a stage with its name.
	// Options are set before Validate, Fit, Train and Discover, but not before Load: whatever a
	// loaded model needs belongs in its state.
	New func() any
}

// ErrIdle is returned by Fit or Train to say that the data gives the stage nothing to do.
// The stage is left out of the model and costs nothing.
var ErrIdle = errors.New("nothing to do for this data")

// Featurizer turns tokens into vectors.
type Featurizer interface {
	Fit(ctx context.Context, data *Training) (Fitted, error)
	// Load restores what Fit returned. The bytes may come from a stranger's model file.
	Load(state []byte) error
	// Featurize returns a row for every token of the batch, in order and end to end, and after
	// those a vector for every utterance, if Fitted has a VectorWidth.
	// It is called after Load, from many goroutines at once.
	Featurize(ctx context.Context, batch *Batch) ([]float32, error)
}

// Fitted is the result of fitting a featurizer.
type Fitted struct {
	State []byte
	// Assets are large read-only parts of the state, such as weights, by name. They come back in Runtime.
	// Stages and models that have the same asset share one copy of it.
	Assets map[string][]byte
	// Names names the dimensions of a token's row. Where they have no names, Width gives their number.
	Names []string
	Width int
	// VectorWidth is that of a vector for the whole utterance, or 0 if there is none.
	VectorWidth int
	// PerWord promises that a row depends on the token's text alone. The host then asks once for
	// each distinct word, as an utterance of that one token, and remembers the answer.
	PerWord bool
}

// Tagger finds spans, ranks intents, or does both.
type Tagger interface {
	Train(ctx context.Context, data *Training) (Trained, error)
	// Load restores what Train returned. The bytes may come from a stranger's model file.
	Load(state []byte) error
	// Tag returns an answer for every utterance, which must not depend on the rest of the batch.
	// It is called after Load, from many goroutines at once.
	Tag(ctx context.Context, batch *Batch) ([]Answer, error)
}

// Trained is the result of training a tagger.
type Trained struct {
	State []byte
	// Assets are as in Fitted.
	Assets map[string][]byte
	// Refines makes the tagger run after the others and see their merged spans in Utterance.Spans.
	// Where it answers with the bounds of such a span, that span keeps its label and gains the
	// Value and Info. Its other spans are added where they overlap nothing.
	Refines bool
	// Intents names those that it can answer, if the data does not show them, so that requests may too.
	Intents []string
}

// Answer is what a tagger says of one utterance.
type Answer struct {
	Spans []nlu.Span
	// Intents is best first. It holds at most nlu.MaxRanking intents, only allowed ones, with
	// confidences that assume the utterance is in scope.
	Intents []nlu.Intent
	// None is the probability that no intent fits. The host scales the confidences by 1 - None.
	None float64
}

// Discovery finds patterns in utterances that nobody has labelled.
type Discovery interface {
	Discover(ctx context.Context, corpus *Corpus) (*nlu.Discovery, error)
}

// Validator may be implemented too, to check options beyond what their tags say. An error may
// join several with errors.Join; an OptionError among them is shown with its line in the config.
type Validator interface {
	Validate() error
}

// OptionError is a mistake in one option.
type OptionError struct {
	Option, Message string
}

func (e *OptionError) Error() string { return e.Option + ": " + e.Message }
