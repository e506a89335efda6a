package bulk

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"time"
	"unicode/utf8"

	"github.com/nluhost/nluhost/framework/host"
	"github.com/nluhost/nluhost/framework/nlu"
)

// Parser answers a batch, as host.Model.ParseBatch does.
type Parser func(context.Context, []host.Request) ([]nlu.Frame, error)

// FromJSON makes a parser for requests whose text is a JSON object, with the keys of the server's /model/parse.
// Where an object lacks a key, its request keeps what it had.
func FromJSON(parse Parser) Parser {
	return func(ctx context.Context, requests []host.Request) ([]nlu.Frame, error) {
		var unread host.Failures
		for i := range requests {
			if err := decode(&requests[i]); err != nil {
				// A blank text holds its place, and cannot fail a second time.
				requests[i], unread = host.Request{}, append(unread, host.Failure{Index: i, Err: err})
			}
		}
		frames, err := parse(ctx, requests)
		failures, partly := errors.AsType[host.Failures](err)
		if unread == nil || err != nil && !partly {
			return frames, err
		}
		failures = append(failures, unread...)
		slices.SortFunc(failures, func(a, b host.Failure) int { return a.Index - b.Index })
		return frames, failures
	}
}

func decode(r *host.Request) error {
	// The decoder would replace bad bytes without a word.
	if !utf8.ValidString(r.Text) {
		return host.BadRequest("the request is not valid UTF-8; convert it to UTF-8")
	}
	// The lists are copied because the decoder writes into them, and other requests share them.
	given := struct {
		Text            *string  `json:"text"`
		Now             *string  `json:"reference_time"`
		Zone            string   `json:"timezone"`
		Intents         []string `json:"allowed_intents"`
		ExpectedIntents []string `json:"expected_intents"`
		ExpectedSlot    string   `json:"expected_slot"`
		Segments        bool     `json:"segments"`
		Explain         bool     `json:"explain"`
	}{nil, nil, r.Zone, slices.Clone(r.Intents), slices.Clone(r.ExpectedIntents), r.ExpectedSlot, r.Segments, r.Explain}
	err := json.Unmarshal([]byte(r.Text), &given)
	if mismatch, ok := errors.AsType[*json.UnmarshalTypeError](err); ok && mismatch.Field != "" {
		return host.BadRequest(fmt.Sprintf("%q cannot be a JSON %s", mismatch.Field, mismatch.Value))
	}
	if err != nil || given.Text == nil {
		return host.BadRequest(fmt.Sprintf(`a request must be one line of under %d KiB, like {"text": "..."}`,
			bufferBytes>>10))
	}
	if given.Now != nil {
		r.Now, err = time.Parse(time.RFC3339, *given.Now)
		if err != nil {
			return host.BadRequest(`"reference_time" must be written like 2030-05-15T20:00:00Z`)
		}
	}
	r.Text, r.Zone, r.Segments, r.Explain = *given.Text, given.Zone, given.Segments, given.Explain
	r.Intents, r.ExpectedIntents, r.ExpectedSlot = given.Intents, given.ExpectedIntents, given.ExpectedSlot
	return nil
}
