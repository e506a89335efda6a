package bulk

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/nluhost/nluhost/framework/host"
	"github.com/nluhost/nluhost/framework/internal/requestjson"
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
	given := requestjson.Request{Request: *r}
	if len(r.Text) >= bufferBytes {
		return host.BadRequest(fmt.Sprintf("a request must be one line of under %d KiB", bufferBytes>>10))
	}
	if err := requestjson.Object([]byte(r.Text), given.Field); err != nil {
		return err
	}
	if !given.HasText {
		return requestjson.ErrNoText
	}
	*r = given.Request
	return nil
}
