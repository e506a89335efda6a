package server

import (
	"context"
	"unicode/utf8"

	"github.com/valyala/fasthttp"

	"github.com/nluhost/nluhost/framework/host"
	"github.com/nluhost/nluhost/framework/nlu"
)

const (
	// quickBodyBytes is the largest body that is decoded without waiting for a turn.
	quickBodyBytes = 16 << 10
	// decodeSpeedup is about how many bytes are decoded in the time that one is parsed.
	decodeSpeedup = 256
	// longTexts is how many long texts may be in the plugins at once, where each takes tens of megabytes.
	longTexts = 2
)

func (s *Server) parse(ctx *fasthttp.RequestCtx) error {
	if ctx.QueryArgs().Has("emulation_mode") {
		return badRequest("emulation_mode is not supported; leave it out to get Rasa's own answer")
	}
	job, needs, err := s.decode(ctx, &s.long, readParse)
	if err != nil {
		return err
	}
	request, gate := job.requests[0], &job.served.shares.short
	if request.Size() > host.ShortRequest || needs.bytes > smallHolderBytes {
		gate = &job.served.shares.long
	}
	if err := gate.enter(needs); err != nil {
		return err
	}
	defer gate.leave(needs)
	// A middling text is batched with its like, unless long work has half the cores already. Then it shares those.
	inTurn := request.Size() > host.LongRequest || request.Size() > host.ShortRequest && s.longWork.Load() > 0
	if request.Size() > host.LongRequest {
		s.longWork.Add(1)
		defer s.longWork.Add(-1)
	}
	return s.withModel(job, inTurn, func(limited context.Context, model *running) error {
		frame, err := model.ParseRequest(limited, request)
		if err == nil {
			ctx.SetContentType(jsonType)
			answer := answered{frame: frame, by: model, messageID: job.messageID(0)}
			ctx.Response.SwapBody(s.appendAnswer(ctx.Response.SwapBody(nil)[:0], &job, answer))
		}
		return err
	})
}

// decode reads a request's body, finds its model, and says what it will hold. A large body waits in the gate.
func (s *Server) decode(
	ctx *fasthttp.RequestCtx, gate *gate, read func([]byte) (parseJob, error),
) (job parseJob, needs demand, err error) {
	body, header := ctx.PostBody(), &ctx.Request.Header
	needs.bytes = len(body) + headerCopies*len(header.RawHeaders()) + queryGrowth*len(header.RequestURI())
	if len(body) <= quickBodyBytes {
		job, err = read(body)
	} else {
		job, err = s.decodeInTurn(body, gate, needs, read)
		ctx.Request.ReleaseBody(0)
	}
	if err == nil {
		job.model, job.fromPlayground = nameIn(ctx, job.model), header.Peek(ownPageHeader) != nil
		job.served, err = s.models.named(job.model)
	}
	return job, demand{len(job.requests), needs.bytes + job.listBytes}, err
}

func (s *Server) decodeInTurn(
	body []byte, gate *gate, needs demand, read func([]byte) (parseJob, error),
) (job parseJob, err error) {
	if err := gate.enter(needs); err != nil {
		return job, err
	}
	defer gate.leave(needs)
	limited, cancel := context.WithTimeout(s.life, parseTimeout)
	defer cancel()
	err = s.turns.take(limited, len(body)/decodeSpeedup, func() error {
		job, err = read(body)
		return err
	})
	return job, err
}

// withModel calls use with the job's model, at once or else when it is the job's turn.
func (s *Server) withModel(job parseJob, inTurn bool, use func(context.Context, *running) error) error {
	limited, cancel := context.WithTimeout(s.life, parseTimeout)
	defer cancel()
	work := func() error {
		return job.served.use(func(current *running) error {
			// A file's name or an id may have been swapped out while the job waited.
			if job.model != "" && job.model != job.served.label && !current.goesBy(job.model) {
				return s.models.errUnknown(job.model)
			}
			return use(limited, current)
		})
	}
	if !inTurn {
		return blame("ParsingError", work())
	}
	size, longest := 0, 0
	for _, request := range job.requests {
		size, longest = size+request.Size(), max(longest, len(request.Text))
	}
	// What is larger than any legal request is refused at once, and so need not wait longer.
	return blame("ParsingError", s.turns.take(limited, min(size, utf8.UTFMax*nlu.MaxTextLength), func() error {
		if longest > host.LongRequest {
			return s.longTurns.take(limited, longest, work)
		}
		return work()
	}))
}
