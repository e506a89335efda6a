// The my-featurizer plugin gives each word three numbers: whether it starts with a capital, holds
// a digit, or was rare in the training data. Replace the three methods with your own.
package main

import (
	"context"
	"encoding/json"
	"errors"
	"strings"
	"unicode"

	"github.com/nluhost/nluhost/framework/nlu"
	"github.com/nluhost/nluhost/framework/sdk"
)

var plugin = sdk.Plugin{
	Name:    "my-featurizer",
	Version: "0.1.0",
	Summary: "Marks words that are capitalised, hold a digit or are rare.",
	New:     func() any { return &featurizer{Rare: 1} },
}

func main() { sdk.Serve(plugin) }

type featurizer struct {
	// A field with a help tag is an option that configs can set.
	Rare int `json:"rare" help:"A word seen at most this many times is rare." min:"0"`

	state state
}

// state goes into the model file. Load is given no options, so it holds those that Featurize needs.
type state struct {
	Version int
	Rare    int
	Counts  map[string]int
}

const stateVersion = 1

// Fit learns from the training data, and names the dimensions of a row.
func (f *featurizer) Fit(ctx context.Context, data *sdk.Training) (sdk.Fitted, error) {
	learned := state{Version: stateVersion, Rare: f.Rare, Counts: map[string]int{}}
	for _, u := range data.Utterances {
		if ctx.Err() != nil {
			return sdk.Fitted{}, ctx.Err()
		}
		for _, token := range u.Tokens {
			learned.Counts[nlu.Fold(token.Text)]++
		}
	}
	saved, err := json.Marshal(learned)
	// PerWord lets the host remember each word's row. Drop it if a row comes to depend on its neighbours.
	return sdk.Fitted{State: saved, Names: []string{"capital", "digit", "rare"}, PerWord: true}, err
}

// Load restores what Fit returned, usually in another process.
func (f *featurizer) Load(saved []byte) error {
	if json.Unmarshal(saved, &f.state) != nil || f.state.Version != stateVersion {
		return errors.New("the state is damaged, or from another version of this featurizer; train the model again")
	}
	return nil
}

// Featurize returns a row for every token, end to end. It is called from many goroutines at once.
func (f *featurizer) Featurize(_ context.Context, batch *sdk.Batch) ([]float32, error) {
	rows := make([]float32, 0, 3*batch.Tokens())
	for _, u := range batch.Utterances {
		for _, token := range u.Tokens {
			rows = append(rows,
				oneIf(strings.IndexFunc(token.Text, unicode.IsUpper) == 0),
				oneIf(strings.ContainsFunc(token.Text, unicode.IsDigit)),
				oneIf(f.state.Counts[nlu.Fold(token.Text)] <= f.state.Rare))
		}
	}
	return rows, nil
}

func oneIf(condition bool) float32 {
	if condition {
		return 1
	}
	return 0
}
