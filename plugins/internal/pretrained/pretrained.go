// Package pretrained chooses a published encoder and fetches it, for the plugins that use one.
package pretrained

import (
	"context"
	"fmt"
	"regexp"

	"github.com/nluhost/nluhost/framework/sdk"
	"github.com/nluhost/nluhost/plugins/internal/hub"
	"github.com/nluhost/nluhost/plugins/internal/nn"
	"github.com/nluhost/nluhost/plugins/internal/phrasebook"
	"github.com/nluhost/nluhost/plugins/internal/transformer"
)

// The default encoders.
const (
	English      = "sentence-transformers/all-MiniLM-L6-v2"
	Multilingual = "sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2"
)

// pins keep a default from changing under its users, and let it be used with no network once it is cached.
var pins = map[string]struct{ commit, weightsSHA256 string }{
	English: {
		"1110a243fdf4706b3f48f1d95db1a4f5529b4d41", "53aa51172d142c89d9012cce15ae4d6cc0ca6895895114379cacb4fab128d9db",
	},
	Multilingual: {
		"e8f8c211226b894fcb81acc59f3b34ba3efd5f42", "eaa086f0ffee582aeb45b36e34cdd1fe2d6de2bef61f8a559a1bbc9bd955917b",
	},
}

// Options are those of every plugin that starts from a published encoder.
//
//nolint:lll // a struct tag cannot be wrapped
type Options struct {
	Model     string  `json:"model" shared:"true" path:"or-name" help:"A name on the Hugging Face hub, perhaps with @revision, or a folder; empty chooses by the data's language."`
	Precision string  `json:"precision" choices:"int8,float32" help:"How the large matrices are stored and multiplied."`
	Prefix    *string `json:"prefix" shared:"true" help:"Text to put before every utterance; by default, what the model asks for."`
}

// Defaults returns the options' defaults.
func Defaults() Options { return Options{Precision: string(nn.Int8)} }

// e5 matches the names of a family that was trained with a prefix, and says so in none of its files.
var e5 = regexp.MustCompile(`(?i)(^|[^a-z0-9])e5[-_](small|base|large)`)

// Open fetches the encoder that the options, or else the data, call for. Close the checkpoint when done.
func (o *Options) Open(ctx context.Context, data *sdk.Training) (*transformer.Checkpoint, *transformer.Encoder, error) {
	name := o.Model
	if name == "" {
		name = Multilingual
		if phrasebook.IsEnglish(data.Language, data.Utterances) {
			name = English
		}
	}
	description, dir, err := fetch(ctx, name, data.Reporter)
	if err != nil {
		return nil, nil, err
	}
	description.Precision = nn.Precision(o.Precision)
	if o.Prefix != nil {
		description.Prefix = *o.Prefix
	} else if description.Prefix == "" && e5.MatchString(name) {
		description.Prefix = "query: "
	}
	checkpoint, err := description.Open(dir)
	if err != nil {
		return nil, nil, fmt.Errorf("model %q: %w", name, err)
	}
	encoder, err := checkpoint.Encoder()
	if err != nil {
		checkpoint.Close()
		return nil, nil, fmt.Errorf("model %q: %w", name, err)
	}
	return checkpoint, encoder, nil
}

// fetch gets the small files first, so that a model that cannot run is refused before its weights are downloaded.
func fetch(ctx context.Context, name string, report sdk.Reporter) (*transformer.Description, string, error) {
	request := hub.Request{
		Name: name, MostBytes: transformer.MaxWeightsBytes,
		Required: []string{transformer.ConfigFile}, Optional: transformer.OptionalFiles,
		Later: []string{transformer.TokenizerFile, transformer.WeightsFile},
	}
	if pin, pinned := pins[name]; pinned {
		request.Name += "@" + pin.commit
		request.SHA256 = map[string]string{transformer.WeightsFile: pin.weightsSHA256}
	}
	dir, err := hub.Fetch(ctx, request, report)
	if err != nil {
		return nil, "", err
	}
	description, err := transformer.Describe(dir)
	if err != nil {
		return nil, "", fmt.Errorf("model %q: %w", name, err)
	}
	request.Required, request.Optional, request.Later, request.Beside = request.Later, nil, nil, dir
	dir, err = hub.Fetch(ctx, request, report)
	return description, dir, err
}
