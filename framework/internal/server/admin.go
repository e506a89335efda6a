package server

import (
	"errors"
	"fmt"
	"strconv"
	"strings"
	"time"

	"github.com/go-faster/jx"
	"github.com/valyala/fasthttp"

	"github.com/nluhost/nluhost/framework/host"
	"github.com/nluhost/nluhost/framework/internal/dataset/split"
	"github.com/nluhost/nluhost/framework/internal/rasareport"
	"github.com/nluhost/nluhost/framework/internal/requestjson"
	"github.com/nluhost/nluhost/framework/nlu"
)

func (s *Server) replace(ctx *fasthttp.RequestCtx) error {
	var name, model string
	err := readObject(ctx.PostBody(), func(d *jx.Decoder, key string) (err error) {
		switch key {
		case "model_file":
			name, err = requestjson.String(d, key)
			return err
		case "model":
			model, err = requestjson.String(d, key)
			return err
		case "model_server", "remote_storage":
			return badRequest("%s is not supported: the server fetches nothing; "+
				"put the file in its models folder and send model_file", key)
		}
		return d.Skip()
	})
	if err != nil {
		return err
	}
	if name == "" {
		return badRequest(`there is no "model_file"; send the name of a file in the server's models folder`)
	}
	m, err := s.models.toChange(ctx, model)
	if err != nil {
		return err
	}
	ctx.SetStatusCode(fasthttp.StatusNoContent)
	return blame("LoadingError", m.put(s.life, name))
}

func (s *Server) unload(ctx *fasthttp.RequestCtx) error {
	m, err := s.models.toChange(ctx, "")
	if err != nil {
		return err
	}
	m.unload()
	ctx.SetStatusCode(fasthttp.StatusNoContent)
	return nil
}

// job lets one training or test run at a time, so that parsing keeps its share of the cores.
func (s *Server) job(handle func(*fasthttp.RequestCtx) error) func(*fasthttp.RequestCtx) error {
	return func(ctx *fasthttp.RequestCtx) error {
		if ctx.QueryArgs().Has("callback_url") {
			return badRequest("callback_url is not supported: the server calls no URL; leave it out and wait for the answer")
		}
		if !s.jobs.CompareAndSwap(0, 1) {
			return fail(fasthttp.StatusTooManyRequests, "another training or test is running; try again when it has ended")
		}
		s.limitHeap()
		defer s.limitHeap()
		defer s.jobs.Store(0)
		return handle(ctx)
	}
}

// trainer is the host without its reporter, since warnings about data quote its utterances.
func (s *Server) trainer() (*host.Host, *host.Config, error) {
	h := *s.Host
	h.Report = nil
	c, err := h.LoadConfig(s.life, s.Config)
	return &h, c, err
}

func (s *Server) train(ctx *fasthttp.RequestCtx) error {
	m, err := s.models.asked(ctx, "")
	if err != nil {
		return err
	}
	data, err := readData(ctx.PostBody(), split.Train)
	if err != nil {
		return err
	}
	h, c, err := s.trainer()
	if err != nil {
		return blame("TrainingError", err)
	}
	trained, err := h.Train(s.life, c, data)
	if err != nil {
		return blame("TrainingError", err)
	}
	name := fmt.Sprintf("nlu-%s-%.8s%s", time.Now().UTC().Format("20060102-150405"), trained.ID(), modelSuffix)
	if save := ctx.QueryArgs().Peek("save_to_default_model_directory"); !strings.EqualFold(string(save), "false") {
		if err := m.keep(trained, name); err != nil {
			return blame("TrainingError", err)
		}
	}
	ctx.SetContentType("application/octet-stream")
	ctx.Response.Header.Set("filename", name)
	ctx.Response.Header.Set("Content-Disposition", `attachment; filename="`+name+`"`)
	return trained.Write(ctx)
}

func (s *Server) test(ctx *fasthttp.RequestCtx) error {
	data, err := readData(ctx.PostBody(), split.Test)
	if err != nil {
		return err
	}
	result, err := s.evaluate(data, ctx.QueryArgs())
	if errors.Is(err, host.ErrTrainingData) {
		return badRequest("%v; send other texts, or add ?cross_validation_folds=5", err)
	}
	if err != nil {
		return blame("TestingError", err)
	}
	ctx.Response.Header.Set("Nluhost-Left-Out", strconv.Itoa(result.LeftOut))
	if ctx.QueryArgs().Has("cross_validation_folds") {
		return writeJSON(ctx, rasareport.HTTPFolds(result.Scored()))
	}
	return writeJSON(ctx, rasareport.HTTPResult(result.Scored()))
}

func (s *Server) evaluate(data *nlu.Dataset, query *fasthttp.Args) (result *host.Evaluation, err error) {
	if query.Has("cross_validation_folds") {
		folds, err := strconv.Atoi(string(query.Peek("cross_validation_folds")))
		if err != nil || folds < 2 || folds > min(mostFolds, len(data.Examples)) {
			return nil, badRequest("cross_validation_folds must be from 2 to %d, and no more than the examples", mostFolds)
		}
		h, c, err := s.trainer()
		if err != nil {
			return nil, err
		}
		return h.CrossValidate(s.life, c, data, folds)
	}
	evaluate := func(model *running) error {
		result, err = model.Evaluate(s.life, data.Examples)
		return err
	}
	name := string(query.Peek("model"))
	for _, m := range s.models {
		if name == "" || name == m.name {
			err = m.use(evaluate)
			return result, err
		}
	}
	other, err := s.models.start(s.life, name)
	if err != nil {
		return nil, err
	}
	defer other.Close()
	err = evaluate(other)
	return result, err
}
