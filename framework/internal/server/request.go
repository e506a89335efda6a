package server

import (
	"cmp"
	"errors"
	"strings"

	"github.com/go-faster/jx"
	"github.com/valyala/fasthttp"

	"github.com/nluhost/nluhost/framework/host"
	"github.com/nluhost/nluhost/framework/internal/requestjson"
	"github.com/nluhost/nluhost/framework/nlu"
)

// readObject is requestjson.Object, with errors that have a status.
func readObject(body []byte, field func(d *jx.Decoder, key string) error) error {
	err := requestjson.Object(body, field)
	if f, ok := errors.AsType[*failure](err); ok {
		return f
	}
	if mistake, ok := errors.AsType[host.BadRequest](err); ok {
		return badRequest("%v", mistake)
	}
	return err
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

// parseRequest adds the keys that only the server has.
type parseRequest struct {
	requestjson.Request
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
	case "model":
		r.model, err = requestjson.String(d, key)
		return err
	case "message_id":
		r.messageID, err = readID(d)
		return err
	}
	return r.Field(d, key)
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

func errNoText() error { return badRequest("%v", requestjson.ErrNoText) }

func readParse(body []byte) (job parseJob, err error) {
	var r parseRequest
	if err := readObject(body, r.field); err != nil {
		return job, err
	}
	if !r.HasText {
		return job, errNoText()
	}
	job.requests, job.sharedID = []host.Request{r.Request.Request}, r.messageID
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
		return requestjson.List(d, key, func(d *jx.Decoder) (err error) {
			if len(requests) == batchTexts {
				return fail(fasthttp.StatusRequestEntityTooLarge, "a batch may hold at most %d texts", batchTexts)
			}
			var item parseRequest
			if d.Next() != jx.Object {
				item.Text, err = requestjson.String(d, "each of texts")
			} else {
				err = requestjson.Fields(d, item.field)
				if err == nil && !item.HasText {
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
		if !r.HasSlot {
			r.ExpectedSlot = shared.ExpectedSlot
		}
		if !r.HasExpected {
			r.ExpectedIntents = shared.ExpectedIntents
		}
		r.Segments = r.Segments || shared.Segments && !r.HasSegments
		r.Explain = r.Explain || shared.Explain && !r.HasExplain
		job.requests[i] = r.Request.Request
	}
	job.sharedID = shared.messageID
	err = cmp.Or(err, job.include(&shared))
	return job, err
}
