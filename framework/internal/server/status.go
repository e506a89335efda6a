package server

import (
	"path/filepath"
	"slices"

	"github.com/valyala/fasthttp"

	"github.com/nluhost/nluhost/framework/internal/config"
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
	m, err := s.models.asked(ctx, "")
	if err != nil {
		return err
	}
	current := m.current.Load()
	if current == nil {
		return m.errUnloaded()
	}
	return writeJSON(ctx, map[string]any{
		"model_file": filepath.Base(current.file), "model_id": current.ID(), "num_active_training_jobs": s.jobs.Load(),
	})
}

// description is what GET /models says of a model. With none loaded it has only the name.
type description struct {
	Name     string           `json:"name"`
	File     string           `json:"model_file,omitempty"`
	ID       string           `json:"model_id,omitempty"`
	Fallback *config.Fallback `json:"fallback,omitempty"`
}

func (m *served) describe() description {
	current := m.current.Load()
	if current == nil {
		return description{Name: m.label}
	}
	return description{m.label, filepath.Base(current.file), current.ID(), new(config.Fallback(current.Fallback()))}
}

func (s *Server) list(ctx *fasthttp.RequestCtx) error {
	var all []description
	for _, m := range s.models {
		all = append(all, m.describe())
	}
	return writeJSON(ctx, map[string]any{"models": all})
}

func healthy(ctx *fasthttp.RequestCtx) error {
	ctx.SetBodyString("ok")
	return nil
}

// ready does not wait for every model, or unloading one would take the others out of service.
func (s *Server) ready(ctx *fasthttp.RequestCtx) error {
	switch loaded := s.models.running(); {
	case s.draining.Load():
		return fail(fasthttp.StatusServiceUnavailable, "the server is stopping")
	case len(loaded) == 0:
		return fail(fasthttp.StatusServiceUnavailable, "no model is loaded")
	case slices.ContainsFunc(loaded, func(model *running) bool { return model.Err() != nil }):
		return fail(fasthttp.StatusServiceUnavailable, "a plugin cannot be started; the log says why")
	}
	return healthy(ctx)
}
