package server

import (
	"bytes"
	"cmp"
	"errors"
	"strings"
	"time"

	"github.com/go-faster/jx"
	"github.com/valyala/fasthttp"

	"github.com/nluhost/nluhost/framework/host"
	"github.com/nluhost/nluhost/framework/internal/jsontext"
	"github.com/nluhost/nluhost/framework/nlu"
)

// readObject calls field for each key of a JSON body whose value is not null.
func readObject(body []byte, field func(d *jx.Decoder, key string) error) error {
	body = bytes.TrimSpace(bytes.TrimPrefix(body, []byte("\uFEFF")))
	if len(body) == 0 {
		return badRequest("the body is empty; send a JSON object")
	}
	// The decoder's own message would quote the body, and with it perhaps the token.
	if body[0] != '{' || !jx.Valid(body) {
		return badRequest("the body is not one valid JSON object")
	}
	d := jx.GetDecoder()
	defer jx.PutDecoder(d)
	d.ResetBytes(jsontext.ReplaceLoneSurrogates(body))
	err := readFields(d, field)
	if f, ok := errors.AsType[*failure](err); ok {
		return f
	}
	return err
}

func readFields(d *jx.Decoder, field func(d *jx.Decoder, key string) error) error {
	return d.Obj(func(d *jx.Decoder, key string) error {
		if d.Next() == jx.Null {
			return d.Null()
		}
		return field(d, key)
	})
}

func readString(d *jx.Decoder, key string) (string, error) {
	if d.Next() != jx.String {
		return "", badRequest("%q must be a string", key)
	}
	// Bad UTF-8 stays, to be refused by name.
	return d.Str()
}

func readList(d *jx.Decoder, key string, item func(*jx.Decoder) error) error {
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
	err = readList(d, key, func(d *jx.Decoder) error {
		name, err := readString(d, "each of "+key)
		if !seen[name] {
			seen[name], names = true, append(names, name)
		}
		return err
	})
	return names, err
}

// tokenIn returns the token of a JSON body, which is where Rasa Core puts it.
func tokenIn(body []byte) (token []byte) {
	// A broken body has no token.
	_ = readObject(body, func(d *jx.Decoder, key string) (err error) {
		if key != "token" {
			return d.Skip()
		}
		token, err = d.StrAppend(nil)
		return err
	})
	return token
}

// parseRequest is a host.Request being read.
type parseRequest struct {
	host.Request
	hasText, hasSlot, hasExpected, hasSegments, hasExplain bool

	model, messageID string
}

// parseJob is the body of a parse or of a batch.
type parseJob struct {
	requests []host.Request
	// model is the one that the body names, if any.
	model string
	// listBytes is the memory that lists take beyond their text.
	listBytes int
	// messageIDs has those of a batch's items, and sharedID that of the body as a whole.
	messageIDs []string
	sharedID   string

	// These are set once the body has been read.
	served         *served
	fromPlayground bool
}

func (j *parseJob) messageID(request int) string {
	if request < len(j.messageIDs) && j.messageIDs[request] != "" {
		return j.messageIDs[request]
	}
	return j.sharedID
}

// What a name and a request take in memory, beyond their text.
const (
	nameBytes    = 32
	requestBytes = 160
)

// include notes what one object of the body says beside its text.
func (j *parseJob) include(r *parseRequest) error {
	j.model = cmp.Or(j.model, r.model)
	if r.model != "" && r.model != j.model {
		return badRequest(`a batch may name only one "model"`)
	}
	j.listBytes += requestBytes + nameBytes*(len(r.Intents)+len(r.ExpectedIntents))
	return nil
}

func (r *parseRequest) field(d *jx.Decoder, key string) (err error) {
	switch key {
	case "text":
		if d.Next() != jx.Array {
			r.Text, err = readString(d, key)
			r.hasText = true
			return err
		}
		// Rasa takes the first of a list.
		return d.Arr(func(d *jx.Decoder) error {
			if r.hasText {
				return d.Skip()
			}
			r.Text, err = readString(d, key)
			r.hasText = true
			return err
		})
	case "allowed_intents":
		r.Intents, err = readNames(d, key)
		return err
	case "expected_intents":
		r.ExpectedIntents, err = readNames(d, key)
		r.hasExpected = true
		return err
	case "expected_slot":
		r.ExpectedSlot, err = readString(d, key)
		r.hasSlot = true
		return err
	case "segments":
		r.Segments, err = readBool(d, key)
		r.hasSegments = true
		return err
	case "explain":
		r.Explain, err = readBool(d, key)
		r.hasExplain = true
		return err
	case "reference_time":
		text, err := readString(d, key)
		if err != nil {
			return err
		}
		r.Now, err = time.Parse(time.RFC3339, text)
		if err != nil {
			return badRequest(`"reference_time" must be written like 2030-05-15T20:00:00Z`)
		}
		return nil
	case "model":
		r.model, err = readString(d, key)
		return err
	case "message_id":
		r.messageID, err = readID(d)
		return err
	case "timezone":
		r.Zone, err = readString(d, key)
		return err
	}
	return d.Skip()
}

// readID reads a string or a number. An id is only ever logged, so no other kind is a reason to refuse a text.
func readID(d *jx.Decoder) (id string, err error) {
	const longest = 256
	switch d.Next() {
	case jx.String:
		id, err = d.Str()
	case jx.Number:
		var number jx.Num
		number, err = d.Num()
		id = number.String()
	default:
		err = d.Skip()
	}
	return strings.Clone(nlu.Slice(id, 0, longest)), err
}

func errNoText() error { return badRequest(`there is no "text"; send {"text": "..."}`) }

func readParse(body []byte) (job parseJob, err error) {
	var r parseRequest
	if err := readObject(body, r.field); err != nil {
		return job, err
	}
	if !r.hasText {
		return job, errNoText()
	}
	job.requests, job.sharedID = []host.Request{r.Request}, r.messageID
	err = job.include(&r)
	return job, err
}

// readBatch reads {"texts": [...]}. An item is a string, or an object like the body of one parse;
// what an item does not say, the keys beside "texts" do.
func readBatch(body []byte) (job parseJob, err error) {
	var shared parseRequest
	var requests []parseRequest
	err = readObject(body, func(d *jx.Decoder, key string) error {
		if key != "texts" {
			return shared.field(d, key)
		}
		requests, job.messageIDs = []parseRequest{}, nil
		return readList(d, key, func(d *jx.Decoder) (err error) {
			if len(requests) == batchTexts {
				return fail(fasthttp.StatusRequestEntityTooLarge, "a batch may hold at most %d texts", batchTexts)
			}
			var item parseRequest
			if d.Next() != jx.Object {
				item.Text, err = readString(d, "each of texts")
			} else {
				err = readFields(d, item.field)
				if err == nil && !item.hasText {
					err = errNoText()
				}
			}
			requests, job.messageIDs = append(requests, item), append(job.messageIDs, item.messageID)
			return cmp.Or(err, job.include(&item))
		})
	})
	if err == nil && requests == nil {
		err = badRequest(`there is no "texts"; send {"texts": ["...", "..."]}`)
	}
	job.requests = make([]host.Request, len(requests))
	for i := range requests {
		r := &requests[i]
		if r.Intents == nil {
			r.Intents = shared.Intents
		}
		if r.Now.IsZero() {
			r.Now = shared.Now
		}
		if r.Zone == "" {
			r.Zone = shared.Zone
		}
		if !r.hasSlot {
			r.ExpectedSlot = shared.ExpectedSlot
		}
		if !r.hasExpected {
			r.ExpectedIntents = shared.ExpectedIntents
		}
		r.Segments = r.Segments || shared.Segments && !r.hasSegments
		r.Explain = r.Explain || shared.Explain && !r.hasExplain
		job.requests[i] = r.Request
	}
	job.sharedID = shared.messageID
	err = cmp.Or(err, job.include(&shared))
	return job, err
}
