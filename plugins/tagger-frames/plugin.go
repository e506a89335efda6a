// Package framestagger is the plugin tagger-frames, which parses with the intents and slots of a
// frames file.
package framestagger

import (
	"context"
	"slices"

	"github.com/nluhost/nluhost/framework/nlu"
	"github.com/nluhost/nluhost/framework/nlu/schema"
	"github.com/nluhost/nluhost/framework/sdk"
	"github.com/nluhost/nluhost/plugins/internal/mixture"
)

// Plugin describes tagger-frames.
func Plugin() sdk.Plugin {
	return sdk.Plugin{
		Name: "tagger-frames", Version: "1.2.0",
		Summary:      "Parses with a frames file, and learns more of its intents from any utterances, labelled or not.",
		Ignores:      sdk.NamedRows | sdk.UnnamedRows,
		Unsupervised: true,
		New:          func() any { return &tagger{} },
	}
}

type tagger struct {
	File string `json:"file" help:"The frames file, as drafted by discover --frames and then edited." path:"true"`

	intents *intents
	slots   *slots
}

// Train implements sdk.Tagger. The labels of the data are not read.
func (t *tagger) Train(ctx context.Context, data *sdk.Training) (sdk.Trained, error) {
	if t.File == "" {
		const message = "name a frames file; `nluhost discover --frames FILE` drafts one"
		return sdk.Trained{}, &sdk.OptionError{Option: "file", Message: message}
	}
	file, err := schema.Load(t.File)
	if err != nil {
		return sdk.Trained{}, err
	}
	classes := slices.DeleteFunc(slices.Clone(file.Classes), func(c nlu.WordClass) bool { return c.Off })
	s := &stored{Classes: spellClasses(classes, data.Tokenizer)}
	if err := s.learnIntents(ctx, file, data); err != nil {
		return sdk.Trained{}, err
	}
	s.learnContexts(data.Utterances)
	state, err := s.pack()
	named := slices.DeleteFunc(slices.Clone(s.Groups), func(name string) bool { return name == "" })
	return sdk.Trained{State: state, Intents: named}, err
}

// Load implements sdk.Tagger.
func (t *tagger) Load(state []byte) error {
	s, err := unpack(state)
	if err == nil {
		t.intents, t.slots = newIntents(s), newSlots(s.Classes)
	}
	return err
}

// Tag implements sdk.Tagger.
func (t *tagger) Tag(ctx context.Context, batch *sdk.Batch) ([]sdk.Answer, error) {
	answers := make([]sdk.Answer, len(batch.Utterances))
	vectors := mixture.VectorsOf(batch)
	var vector []float32
	for i := range answers {
		if err := ctx.Err(); err != nil {
			return nil, err
		}
		u := &batch.Utterances[i]
		if vectors.Width == len(t.intents.mean) {
			vector = vectors.Centred(vector, i, t.intents.mean)
		}
		answers[i].Intents, answers[i].None = t.intents.rank(u, vector)
		answers[i].Spans = t.slots.find(u.Tokens, t.intents.isRare)
	}
	return answers, nil
}
