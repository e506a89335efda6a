package server

import (
	"bytes"
	"crypto/sha256"
	"crypto/subtle"
	"embed"
	"errors"
	"fmt"
	"net"
	"strings"
	"time"

	"github.com/valyala/fasthttp"
)

//go:embed openapi.yaml ui
var files embed.FS

// access says who may call a route.
type access int

const (
	// anyone may call it.
	anyone access = iota
	// callers need the token, if one is set.
	callers
	// owners need the token, and with none set the route is off.
	owners
)

type route struct {
	method, path string
	access       access
	bodyBytes    int
	handle       func(*fasthttp.RequestCtx) error
	meter        meter
}

func (s *Server) routeTable() map[string][]*route {
	const get, post = fasthttp.MethodGet, fasthttp.MethodPost
	table := map[string][]*route{}
	for _, r := range []*route{
		{method: get, path: "/", handle: hello},
		{method: get, path: "/version", handle: versions},
		{method: get, path: "/status", access: callers, handle: s.status},
		{method: post, path: "/model/parse", access: callers, handle: s.parse},
		{method: post, path: "/model/parse/batch", access: callers, bodyBytes: batchBodyBytes, handle: s.parseBatch},
		{method: fasthttp.MethodPut, path: "/model", access: owners, handle: s.replace},
		{method: fasthttp.MethodDelete, path: "/model", access: owners, handle: s.unload},
		{method: post, path: "/model/train", access: owners, bodyBytes: dataBodyBytes, handle: s.job(s.train)},
		{method: post, path: "/model/test/intents", access: owners, bodyBytes: dataBodyBytes, handle: s.job(s.test)},
		{method: get, path: "/healthz", handle: healthy},
		{method: get, path: "/readyz", handle: s.ready},
		{method: get, path: "/metrics", access: callers, handle: s.metrics.serve},
		{method: get, path: "/openapi.yaml", handle: file("openapi.yaml", "application/yaml")},
		{method: get, path: "/ui", handle: file("ui/index.html", "text/html; charset=utf-8")},
		{method: get, path: "/ui/app.js", handle: file("ui/app.js", "text/javascript; charset=utf-8")},
		{method: get, path: "/ui/style.css", handle: file("ui/style.css", "text/css; charset=utf-8")},
	} {
		r.meter = s.metrics.meter(r.method + " " + r.path)
		table[r.path] = append(table[r.path], r)
	}
	return table
}

// find returns the route of a request, and every route of its path.
func (s *Server) find(method, path []byte) (*route, []*route) {
	if len(path) > 1 {
		path = bytes.TrimSuffix(path, []byte("/"))
	}
	routes := s.routes[string(path)]
	for _, r := range routes {
		if r.method == string(method) || r.method == fasthttp.MethodGet && string(method) == fasthttp.MethodHead {
			return r, routes
		}
	}
	return nil, routes
}

// limits allows a route its larger body. Only an owner may make the server hold a dataset.
func (s *Server) limits(header *fasthttp.RequestHeader) fasthttp.RequestConfig {
	usual := fasthttp.RequestConfig{MaxRequestBodySize: bodyBytes}
	if length := header.ContentLength(); length >= 0 && length <= bodyBytes {
		return usual
	}
	var uri fasthttp.URI
	if uri.Parse(nil, header.RequestURI()) != nil {
		return usual
	}
	switch r, _ := s.find(header.Method(), uri.Path()); {
	case r == nil || r.bodyBytes == 0:
		return usual
	case r.access != owners:
		return fasthttp.RequestConfig{MaxRequestBodySize: r.bodyBytes}
	case s.Token != "" && (s.isToken(bearer(header)) || s.isToken(uri.QueryArgs().Peek("token"))):
		return fasthttp.RequestConfig{MaxRequestBodySize: r.bodyBytes, ReadTimeout: dataReadTimeout}
	}
	return usual
}

func (s *Server) handle(ctx *fasthttp.RequestCtx) {
	r, others := s.find(ctx.Method(), ctx.Path())
	meter := s.metrics.unrouted
	var err error
	switch {
	case r != nil:
		meter, err = r.meter, s.call(r, ctx)
	case others == nil:
		err = fail(fasthttp.StatusNotFound, "nluhost has no such route; /openapi.yaml lists those it has")
	default:
		var methods []string
		for _, other := range others {
			methods = append(methods, other.method)
		}
		ctx.Response.Header.Set("Allow", strings.Join(methods, ", "))
		err = fail(fasthttp.StatusMethodNotAllowed, "this route takes %s", strings.Join(methods, " or "))
	}
	if err != nil {
		writeError(ctx, err)
	}
	if s.draining.Load() {
		ctx.SetConnectionClose()
	}
	meter.record(ctx.Response.StatusCode(), time.Since(ctx.Time()))
}

func (s *Server) call(r *route, ctx *fasthttp.RequestCtx) (err error) {
	defer func() {
		if cause := recover(); cause != nil {
			s.Host.Report.Warn(fmt.Sprintf("%s %s failed: %v", r.method, r.path, cause))
			err = errors.New("nluhost failed; its log says more")
		}
	}()
	switch {
	case r.access == owners && s.Token == "":
		return fail(fasthttp.StatusForbidden, "this route is off; to turn it on, start the server with --token or NLUHOST_TOKEN")
	case r.access != anyone && s.Token != "" && !s.hasToken(ctx):
		ctx.Response.Header.Set("WWW-Authenticate", "Bearer")
		return fail(fasthttp.StatusUnauthorized, "the token is missing or wrong; send it as ?token=, as \"token\" in the JSON body, or as a bearer header")
	}
	return r.handle(ctx)
}

func (s *Server) hasToken(ctx *fasthttp.RequestCtx) bool {
	return s.isToken(bearer(&ctx.Request.Header)) || s.isToken(ctx.QueryArgs().Peek("token")) || s.isToken(tokenIn(ctx.PostBody()))
}

func bearer(header *fasthttp.RequestHeader) []byte {
	scheme, token, _ := bytes.Cut(header.Peek(fasthttp.HeaderAuthorization), []byte(" "))
	if !bytes.EqualFold(scheme, []byte("Bearer")) {
		return nil
	}
	return token
}

// isToken compares hashes, so that the time taken does not even tell the token's length.
func (s *Server) isToken(given []byte) bool {
	if len(given) == 0 {
		return false
	}
	got, want := sha256.Sum256(given), sha256.Sum256([]byte(s.Token))
	return subtle.ConstantTimeCompare(got[:], want[:]) == 1
}

// unreadable answers a request that never reached a route.
func (s *Server) unreadable(ctx *fasthttp.RequestCtx, err error) {
	netErr, _ := errors.AsType[net.Error](err)
	_, longHeader := errors.AsType[*fasthttp.ErrSmallBuffer](err)
	switch {
	case errors.Is(err, fasthttp.ErrBodyTooLarge):
		err = fail(fasthttp.StatusRequestEntityTooLarge,
			"the body is over the limit: %d KiB, or %d MiB for a batch, or %d MiB for data sent with the token in the query or a header",
			bodyBytes>>10, batchBodyBytes>>20, dataBodyBytes>>20)
	case longHeader:
		err = fail(fasthttp.StatusRequestHeaderFieldsTooLarge, "the headers are over the limit of %d KiB", headerBytes>>10)
	case netErr != nil && netErr.Timeout():
		err = fail(fasthttp.StatusRequestTimeout, "the request did not arrive within %s", readTimeout)
	default:
		err = badRequest("the request is not valid HTTP/1.1")
	}
	writeError(ctx, err)
	s.metrics.unrouted.record(ctx.Response.StatusCode(), 0)
}

func file(name, contentType string) func(*fasthttp.RequestCtx) error {
	return func(ctx *fasthttp.RequestCtx) error {
		// The page's links are relative, so that it works under a proxy's prefix.
		if path := ctx.Path(); bytes.HasSuffix(path, []byte("/ui/")) {
			ctx.Response.Header.Set("Location", "../ui")
			ctx.SetStatusCode(fasthttp.StatusFound)
			return nil
		}
		content, err := files.ReadFile(name)
		ctx.SetContentType(contentType)
		ctx.Response.Header.Set("Content-Security-Policy", "default-src 'self'; img-src data:; frame-ancestors 'none'")
		ctx.Response.Header.Set("X-Content-Type-Options", "nosniff")
		ctx.SetBody(content)
		return err
	}
}
