package server

import (
	"bytes"
	"crypto/sha256"
	"crypto/subtle"
	"embed"
	"errors"
	"fmt"
	"strings"
	"time"

	"github.com/valyala/fasthttp"
)

//go:embed openapi.yaml ui
var assets embed.FS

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
	const script = "text/javascript; charset=utf-8"
	table := map[string][]*route{}
	for _, r := range []*route{
		{method: get, path: "/", handle: hello},
		{method: get, path: "/version", handle: versions},
		{method: get, path: "/status", access: callers, handle: s.status},
		{method: get, path: "/models", access: callers, handle: s.list},
		{method: post, path: "/model/parse", access: callers, handle: s.parse},
		{method: post, path: "/model/parse/batch", access: callers, bodyBytes: batchBodyBytes, handle: s.parseBatch},
		{method: fasthttp.MethodPut, path: "/model", access: owners, handle: s.replace},
		{method: fasthttp.MethodDelete, path: "/model", access: owners, handle: s.unload},
		{method: fasthttp.MethodPut, path: "/model/fallback", access: owners, handle: s.setFallback},
		{method: post, path: "/model/train", access: owners, bodyBytes: dataBodyBytes, handle: s.job(s.train)},
		{method: post, path: "/model/test/intents", access: owners, bodyBytes: dataBodyBytes, handle: s.job(s.test)},
		{method: get, path: "/healthz", handle: healthy},
		{method: get, path: "/readyz", handle: s.ready},
		{method: get, path: "/metrics", access: callers, handle: s.metrics.serve},
		{method: get, path: "/openapi.yaml", handle: file("openapi.yaml", "application/yaml")},
		{method: get, path: "/ui", handle: file("ui/index.html", "text/html; charset=utf-8")},
		{method: get, path: "/ui/app.js", handle: file("ui/app.js", script)},
		{method: get, path: "/ui/answer.js", handle: file("ui/answer.js", script)},
		{method: get, path: "/ui/values.js", handle: file("ui/values.js", script)},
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

func (s *Server) handle(ctx *fasthttp.RequestCtx) {
	c := ctx.Conn().(*conn)
	c.arrived()
	r, others := s.find(ctx.Method(), ctx.Path())
	meter := s.metrics.unrouted
	if r != nil {
		meter = r.meter
	}
	err := s.checkPage(ctx)
	switch {
	case err != nil:
	case r != nil:
		err = s.call(r, ctx)
	default:
		err = unrouted(ctx, others)
	}
	if err != nil {
		writeError(ctx, err)
	}
	if unread(ctx) {
		c.refused.Store(true)
		ctx.SetConnectionClose()
	}
	if s.draining.Load() {
		ctx.SetConnectionClose()
	}
	slimQuery(ctx)
	meter.record(ctx.Response.StatusCode(), time.Since(ctx.Time()))
}

// unrouted answers a request whose method is not that of any route of its path.
func unrouted(ctx *fasthttp.RequestCtx, routes []*route) error {
	if routes == nil {
		return fail(fasthttp.StatusNotFound, "nluhost has no such route; /openapi.yaml lists those it has")
	}
	var methods []string
	for _, r := range routes {
		methods = append(methods, r.method)
	}
	if ctx.IsOptions() && len(ctx.Response.Header.Peek("Access-Control-Allow-Origin")) > 0 {
		preflight(ctx, methods)
		return nil
	}
	ctx.Response.Header.Set("Allow", strings.Join(methods, ", "))
	return fail(fasthttp.StatusMethodNotAllowed, "this route takes %s", strings.Join(methods, " or "))
}

func (s *Server) call(r *route, ctx *fasthttp.RequestCtx) (err error) {
	defer func() {
		if cause := recover(); cause != nil {
			s.Host.Report.Warn(fmt.Sprintf("%s %s failed: %v", r.method, r.path, cause))
			err = errors.New("nluhost failed; its log says more")
		}
	}()
	if err := s.authorize(r, ctx); err != nil {
		return err
	}
	if err := checkBody(ctx); err != nil {
		return err
	}
	return r.handle(ctx)
}

func (s *Server) authorize(r *route, ctx *fasthttp.RequestCtx) error {
	if r.access == owners && s.Token == "" {
		return fail(fasthttp.StatusForbidden,
			"this route is off; to turn it on, start the server with --token or NLUHOST_TOKEN")
	}
	if r.access == anyone || s.Token == "" {
		return nil
	}
	given, right := s.tokenOutside(&ctx.Request.Header, ctx.QueryArgs())
	if right || s.isToken(tokenIn(ctx.PostBody())) {
		return nil
	}
	// The token may be in a body that cannot be read.
	if err := checkBody(ctx); err != nil && (!given || string(ctx.Request.Header.Peek(unreadHeader)) == tooMany) {
		return err
	}
	ctx.Response.Header.Set("WWW-Authenticate", "Bearer")
	return fail(fasthttp.StatusUnauthorized,
		`the token is missing or wrong; send it as ?token=, as "token" in the JSON body, or as a bearer header`)
}

// tokenOutside reports whether the query or a header gives a token to a server that has one, and the right one.
func (s *Server) tokenOutside(header *fasthttp.RequestHeader, query *fasthttp.Args) (given, right bool) {
	if s.Token == "" {
		return false, false
	}
	inHeader, inQuery := bearer(header), query.Peek("token")
	return len(inHeader)+len(inQuery) > 0, s.isToken(inHeader) || s.isToken(inQuery)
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

func file(name, contentType string) func(*fasthttp.RequestCtx) error {
	return func(ctx *fasthttp.RequestCtx) error {
		// The page's links are relative, so that it works under a proxy's prefix.
		if path := ctx.Path(); bytes.HasSuffix(path, []byte("/ui/")) {
			ctx.Response.Header.Set("Location", "../ui")
			ctx.SetStatusCode(fasthttp.StatusFound)
			return nil
		}
		content, err := assets.ReadFile(name)
		ctx.SetContentType(contentType)
		ctx.Response.Header.Set("Content-Security-Policy", "default-src 'self'; img-src data:; frame-ancestors 'none'")
		ctx.Response.Header.Set("X-Content-Type-Options", "nosniff")
		ctx.SetBody(content)
		return err
	}
}
