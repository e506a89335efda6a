// The my-tagger plugin lets each word vote for the intents that it was seen with, and gives each
// word the slot that it usually had. Replace the three methods with your own.
package main

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"maps"
	"math"
	"slices"

	"github.com/nluhost/nluhost/framework/nlu"
	"github.com/nluhost/nluhost/framework/sdk"
)

var plugin = sdk.Plugin{
	Name:    "my-tagger",
	Version: "0.1.0",
	Summary: "Answers with the intents and slots that each word was seen with.",
	New:     func() any { return &tagger{Share: 0.5} },
}

func main() { sdk.Serve(plugin) }

type tagger struct {
	// A field with a help tag is an option that configs can set.
	Share float64 `json:"share" help:"A word is a slot if one tag has over this share of its uses." min:"0.5" max:"1"`

	state state
}

// state goes into the model file. Load is given no options, so it holds all that Tag needs.
type state struct {
	Version int
	// Intents counts the intents that each word was seen with.
	Intents map[string]map[string]uint
	Tags    map[string]nlu.Tag
}

const stateVersion = 1

// Train learns from the labelled utterances. Any random choice must come from data.Seed.
func (t *tagger) Train(ctx context.Context, data *sdk.Training) (sdk.Trained, error) {
	learned := state{Version: stateVersion, Intents: map[string]map[string]uint{}, Tags: map[string]nlu.Tag{}}
	type use struct {
		word string
		tag  nlu.Tag
	}
	words, uses := map[string]float64{}, map[use]float64{}
	for _, u := range data.Utterances {
		if ctx.Err() != nil {
			return sdk.Trained{}, ctx.Err()
		}
		for i, tag := range nlu.Tags(u.Tokens, u.Spans) {
			word := nlu.Fold(u.Tokens[i].Text)
			words[word]++
			if words[word] == 1 {
				learned.Intents[word] = map[string]uint{}
			}
			if u.Intent != "" {
				learned.Intents[word][u.Intent]++
			}
			uses[use{word, tag}]++
		}
	}
	for use, count := range uses {
		if use.tag.Entity != "" && count > t.Share*words[use.word] {
			learned.Tags[use.word] = use.tag
		}
	}
	saved, err := json.Marshal(learned)
	return sdk.Trained{State: saved}, err
}

// Load restores what Train returned, usually in another process.
func (t *tagger) Load(saved []byte) error {
	if json.Unmarshal(saved, &t.state) != nil || t.state.Version != stateVersion {
		return errors.New("the state is damaged, or from another version of this tagger; train the model again")
	}
	return nil
}

// Tag answers every utterance. It is called from many goroutines at once.
func (t *tagger) Tag(_ context.Context, batch *sdk.Batch) ([]sdk.Answer, error) {
	answers := make([]sdk.Answer, len(batch.Utterances))
	for i, u := range batch.Utterances {
		tags := make([]nlu.Tag, len(u.Tokens))
		for j, token := range u.Tokens {
			tags[j] = t.state.Tags[nlu.Fold(token.Text)]
		}
		answers[i] = sdk.Answer{Spans: nlu.Spans(u.Tokens, tags), Intents: t.rank(u)}
		for j := range answers[i].Spans {
			answers[i].Spans[j].Confidence = 1
		}
		if len(answers[i].Intents) == 0 {
			answers[i].None = 1
		}
	}
	return answers, nil
}

// rank gives each word one vote, to divide among the intents that the request allows.
func (t *tagger) rank(u sdk.Utterance) []nlu.Intent {
	votes := map[string]float64{}
	for _, token := range u.Tokens {
		counts, seen := t.state.Intents[nlu.Fold(token.Text)], uint(0)
		for _, count := range counts {
			seen += count
		}
		for name, count := range counts {
			if len(u.Context.Intents) == 0 || slices.Contains(u.Context.Intents, name) {
				votes[name] += float64(count) / float64(seen)
			}
		}
	}
	var ranking []nlu.Intent
	total := 0.0
	for _, name := range slices.Sorted(maps.Keys(votes)) {
		// Common words spread their votes thinly, so a power is needed for the leader to stand out.
		weight := math.Pow(votes[name], 4)
		ranking, total = append(ranking, nlu.Intent{Name: name, Confidence: weight}), total+weight
	}
	for i := range ranking {
		ranking[i].Confidence /= total
	}
	slices.SortFunc(ranking, func(a, b nlu.Intent) int {
		return cmp.Or(cmp.Compare(b.Confidence, a.Confidence), cmp.Compare(a.Name, b.Name))
	})
	return ranking[:min(len(ranking), nlu.MaxRanking)]
}
