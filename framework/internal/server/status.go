package server

import (
	"path/filepath"

	"github.com/valyala/fasthttp"

	"github.com/nluhost/nluhost/framework/internal/version"
)

// rasaVersion is the release of Rasa whose API this is. Clients compare it with their own.
const rasaVersion = "3.6.0"

func hello(ctx *fasthttp.RequestCtx) error {
	ctx.SetBodyString("Hello from Rasa: " + rasaVersion)
	return nil
}

func versions(ctx *fasthttp.RequestCtx) error {
	return writeJSON(ctx, map[string]string{
		"version": rasaVersion, "minimum_compatible_version": "3.0.0", "nluhost_version": version.String(),
	})
}

func (s *Server) status(ctx *fasthttp.RequestCtx) error {
	current := s.models.current.Load()
	if current == nil {
		return errUnloaded()
	}
	return writeJSON(ctx, map[string]any{
		"model_file": filepath.Base(current.file), "model_id": current.ID(), "num_active_training_jobs": s.jobs.Load(),
	})
}

func healthy(ctx *fasthttp.RequestCtx) error {
	ctx.SetBodyString("ok")
	return nil
}

func (s *Server) ready(ctx *fasthttp.RequestCtx) error {
	switch current := s.models.current.Load(); {
	case s.draining.Load():
		return fail(fasthttp.StatusServiceUnavailable, "the server is stopping")
	case current == nil:
		return fail(fasthttp.StatusServiceUnavailable, "no model is loaded")
	case current.Err() != nil:
		return fail(fasthttp.StatusServiceUnavailable, "a plugin cannot be started; the log says why")
	}
	return healthy(ctx)
}
