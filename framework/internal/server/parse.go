package server

import (
	"context"
	"errors"

	"github.com/valyala/fasthttp"

	"github.com/nluhost/nluhost/framework/host"
	"github.com/nluhost/nluhost/framework/nlu"
)

func (s *Server) parse(ctx *fasthttp.RequestCtx) error {
	if ctx.QueryArgs().Has("emulation_mode") {
		return badRequest("emulation_mode is not supported; leave it out to get Rasa's own answer")
	}
	request, err := readParse(ctx.PostBody())
	if err != nil {
		return err
	}
	return s.withModel(1, func(limited context.Context, model *host.Model) error {
		frame, err := model.ParseRequest(limited, request)
		if err == nil {
			ctx.SetContentType(jsonType)
			ctx.Response.SwapBody(s.appendAnswer(ctx.Response.SwapBody(nil)[:0], frame, nil))
		}
		return err
	})
}

// parseBatch answers 200 even if some texts fail: each of those has an "error" in its place.
func (s *Server) parseBatch(ctx *fasthttp.RequestCtx) error {
	requests, err := readBatch(ctx.PostBody())
	if err != nil {
		return err
	}
	return s.withModel(len(requests), func(limited context.Context, model *host.Model) error {
		frames, err := model.ParseBatch(limited, requests)
		var failures host.Failures
		if err != nil && !errors.As(err, &failures) {
			return err
		}
		body := append(ctx.Response.SwapBody(nil)[:0], `{"results":[`...)
		for i := range frames {
			if i > 0 {
				body = append(body, ',')
			}
			body = s.appendAnswer(body, &frames[i], blame("ParsingError", failures.Of(i)))
		}
		ctx.SetContentType(jsonType)
		ctx.Response.SwapBody(append(body, "]}"...))
		return nil
	})
}

func (s *Server) appendAnswer(dst []byte, frame *nlu.Frame, failure error) []byte {
	from := len(dst)
	dst = frame.AppendResult(dst, failure)
	s.metrics.utterances.Inc()
	if frame.Intent.Name == nlu.Fallback {
		s.metrics.fallbacks.Inc()
	}
	if s.Answered != nil {
		s.Answered(dst[from:])
	}
	return dst
}

// withModel admits utterances to the queue and calls use with the current model.
func (s *Server) withModel(utterances int, use func(context.Context, *host.Model) error) error {
	// A batch larger than the queue still runs when nothing else waits.
	n := int64(utterances)
	waiting := s.waiting.Add(n)
	defer s.waiting.Add(-n)
	if waiting > int64(s.Queue) && waiting > n {
		return fail(fasthttp.StatusTooManyRequests, "more than %d utterances are waiting; try again shortly", s.Queue)
	}
	limited, cancel := context.WithTimeout(s.life, parseTimeout)
	defer cancel()
	return blame("ParsingError", s.models.use(func(model *host.Model) error { return use(limited, model) }))
}
