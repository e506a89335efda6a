// Package requestjson reads requests in JSON, for the server and for `parse --requests`.
// Its own errors are host.BadRequest.
package requestjson

import (
	"bytes"
	"errors"
	"fmt"
	"time"

	"github.com/go-faster/jx"

	"github.com/nluhost/nluhost/framework/host"
	"github.com/nluhost/nluhost/framework/internal/jsontext"
)

// ErrNoText is for a request that lacks its text.
const ErrNoText = host.BadRequest(`there is no "text"; send {"text": "..."}`)

// Request is a host.Request being read. The flags tell a key that is empty or false from one that is absent.
type Request struct {
	host.Request
	HasText, HasSlot, HasExpected, HasSegments, HasExplain bool
}

// Field reads the value of one key, or skips it.
func (r *Request) Field(d *jx.Decoder, key string) (err error) {
	switch key {
	case "text":
		if d.Next() != jx.Array {
			r.Text, err = String(d, key)
			r.HasText = true
			return err
		}
		// Rasa takes the first of a list.
		return d.Arr(func(d *jx.Decoder) error {
			if r.HasText {
				return d.Skip()
			}
			r.Text, err = String(d, key)
			r.HasText = true
			return err
		})
	case "allowed_intents":
		r.Intents, err = readNames(d, key)
		return err
	case "expected_intents":
		r.ExpectedIntents, err = readNames(d, key)
		r.HasExpected = true
		return err
	case "expected_slot":
		r.ExpectedSlot, err = String(d, key)
		r.HasSlot = true
		return err
	case "segments":
		r.Segments, err = readBool(d, key)
		r.HasSegments = true
		return err
	case "explain":
		r.Explain, err = readBool(d, key)
		r.HasExplain = true
		return err
	case "reference_time":
		text, err := String(d, key)
		if err != nil {
			return err
		}
		r.Now, err = time.Parse(time.RFC3339, text)
		if err != nil {
			return badRequest(`"reference_time" must be written like 2030-05-15T20:00:00Z`)
		}
		return nil
	case "timezone":
		r.Zone, err = String(d, key)
		return err
	}
	return d.Skip()
}

func badRequest(format string, args ...any) error {
	return host.BadRequest(fmt.Sprintf(format, args...))
}

// Object calls field for each key of a JSON body whose value is not null.
func Object(body []byte, field func(d *jx.Decoder, key string) error) error {
	body = bytes.TrimSpace(bytes.TrimPrefix(body, []byte("\uFEFF")))
	if len(body) == 0 {
		return badRequest("the request is empty; send a JSON object")
	}
	// The decoder's own message would quote the body, and with it perhaps the token.
	if body[0] != '{' || !jx.Valid(body) {
		return badRequest("the request is not one valid JSON object")
	}
	d := jx.GetDecoder()
	defer jx.PutDecoder(d)
	d.ResetBytes(jsontext.ReplaceLoneSurrogates(body))
	// The decoder wraps a callback's error in words of its own.
	err := Fields(d, field)
	if mistake, ok := errors.AsType[host.BadRequest](err); ok {
		return mistake
	}
	return err
}

// Fields is Object for a decoder that stands at one.
func Fields(d *jx.Decoder, field func(d *jx.Decoder, key string) error) error {
	return d.Obj(func(d *jx.Decoder, key string) error {
		if d.Next() == jx.Null {
			return d.Null()
		}
		return field(d, key)
	})
}

// String reads the value of a key, which errors name.
func String(d *jx.Decoder, key string) (string, error) {
	if d.Next() != jx.String {
		return "", badRequest("%q must be a string", key)
	}
	// Bad UTF-8 stays, to be refused by name.
	return d.Str()
}

// List calls item for each item of the value of a key.
func List(d *jx.Decoder, key string, item func(*jx.Decoder) error) error {
	if d.Next() != jx.Array {
		return badRequest("%q must be a list", key)
	}
	return d.Arr(item)
}

func readBool(d *jx.Decoder, key string) (bool, error) {
	if d.Next() != jx.Bool {
		return false, badRequest("%q must be true or false", key)
	}
	return d.Bool()
}

// readNames reads a list of strings, and keeps each once.
func readNames(d *jx.Decoder, key string) (names []string, err error) {
	seen := map[string]bool{}
	err = List(d, key, func(d *jx.Decoder) error {
		name, err := String(d, "each of "+key)
		if !seen[name] {
			seen[name], names = true, append(names, name)
		}
		return err
	})
	return names, err
}
