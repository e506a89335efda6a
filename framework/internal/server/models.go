package server

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"

	"github.com/valyala/fasthttp"

	"github.com/nluhost/nluhost/framework/internal/config"
)

// Source is a model to serve.
type Source struct {
	// Name is what requests call it. A server's only model need not have one.
	Name string
	// Path is its file, or a folder whose newest model is served.
	Path string
	// Fallback is laid over the model's own limits, and over those of Options.
	Fallback config.FallbackChange
}

// models is all that the server serves. The first answers the requests that name none.
type models []*served

// named returns the model that a request means by a name, a file's name or an id.
func (all models) named(name string) (*served, error) {
	if name == "" {
		return all[0], nil
	}
	for _, m := range all {
		if m.label == name {
			return m, nil
		}
	}
	for _, m := range all {
		if current := m.current.Load(); current != nil && current.goesBy(name) {
			return m, nil
		}
	}
	if only := all[0]; only.name == "" && only.current.Load() == nil {
		return nil, only.errUnloaded()
	}
	return nil, all.errUnknown(name)
}

func (all models) errUnknown(name string) error {
	which := "one of those"
	if len(all) == 1 {
		which = "that"
	}
	var names []string
	for _, m := range all {
		names = append(names, fmt.Sprintf("%q", m.title(m.current.Load())))
	}
	return badRequest(`the model %.100q is not loaded; this server has %s, so name %s or leave "model" out`,
		name, strings.Join(names, ", "), which)
}

// asked is named for a request, which may give the name in its body or in its query.
func (all models) asked(ctx *fasthttp.RequestCtx, inBody string) (*served, error) {
	return all.named(nameIn(ctx, inBody))
}

// toChange is asked for a request that changes a model, where a forgotten name must not mean the first.
func (all models) toChange(ctx *fasthttp.RequestCtx, inBody string) (*served, error) {
	if len(all) > 1 && nameIn(ctx, inBody) == "" {
		return nil, badRequest("the server has several models; say which one with ?model=NAME")
	}
	return all.asked(ctx, inBody)
}

func nameIn(ctx *fasthttp.RequestCtx, inBody string) string {
	return cmp.Or(inBody, string(ctx.QueryArgs().Peek("model")))
}

// open loads every model. An empty folder will do if a model can arrive later.
func (all models) open(ctx context.Context, mayWait bool) error {
	for _, m := range all {
		if err := m.open(ctx); err != nil && (!errors.Is(err, errNoModels) || !mayWait) {
			return err
		}
	}
	return nil
}

// checkApart refuses a folder whose newest model could turn out to be another name's.
func (all models) checkApart() error {
	for _, m := range all {
		for _, other := range all {
			if isDir(m.source) && !sameFile(m.source, other.source) &&
				(sameFile(m.source, other.folder) || !isDir(other.source) && sameFile(m.source, filepath.Dir(other.source))) {
				return fmt.Errorf("%q is the newest model in %s, but the files of %q go there too; give each its own folder",
					m.name, m.source, other.name)
			}
		}
	}
	return nil
}

func sameFile(a, b string) bool {
	first, errFirst := os.Stat(a)
	second, errSecond := os.Stat(b)
	return errFirst == nil && errSecond == nil && os.SameFile(first, second)
}

// start runs a file from the first of the models' folders that has it.
func (all models) start(ctx context.Context, file string) (*running, error) {
	for _, m := range all {
		if started, err := m.start(ctx, file); !errors.Is(err, errNoFile) {
			return started, err
		}
	}
	return nil, noFile(file)
}

// running returns the models that are loaded.
func (all models) running() (loaded []*running) {
	for _, m := range all {
		if current := m.current.Load(); current != nil {
			loaded = append(loaded, current)
		}
	}
	return loaded
}
