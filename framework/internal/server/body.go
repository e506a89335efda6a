package server

import (
	"bytes"
	"context"
	"errors"
	"net"
	"slices"
	"time"

	"github.com/valyala/fasthttp"
)

// unreadHeader is how limits tells the handler that it has left a body unread, and why.
const (
	unreadHeader = "Nluhost-Unread"
	tooLarge     = "large"
	tooMany      = "many"
)

// limits allows a route its larger body. A body that is sure to be refused is left unread, and the request
// goes on without it, so that it gets the answer that it would have got first.
func (s *Server) limits(header *fasthttp.RequestHeader) fasthttp.RequestConfig {
	slimHeader(header)
	config := fasthttp.RequestConfig{MaxRequestBodySize: bodyBytes}
	length := header.ContentLength()
	if length != chunked && length <= smallHolderBytes {
		return config
	}
	var uri fasthttp.URI
	if uri.Parse(nil, header.RequestURI()) != nil {
		return config
	}
	r, _ := s.find(header.Method(), uri.Path())
	given, right := s.tokenOutside(header, uri.QueryArgs())
	switch {
	case r == nil || r.bodyBytes == 0:
	case r.access != owners:
		config.MaxRequestBodySize = r.bodyBytes
	case right: // Only an owner may make the server hold a dataset.
		config = fasthttp.RequestConfig{MaxRequestBodySize: r.bodyBytes, ReadTimeout: dataReadTimeout}
	}
	switch {
	// Only data needs the token outside the body. A parse may have a gateway's bearer header.
	case length > config.MaxRequestBodySize, given && !right && r != nil && r.bodyBytes == dataBodyBytes:
		leaveUnread(header, tooLarge)
	case length != chunked && config.MaxRequestBodySize != dataBodyBytes && !s.awaitIntake(length, right):
		leaveUnread(header, tooMany)
	}
	config.ReadTimeout = max(config.ReadTimeout, readTimeout) // counted from now
	return config
}

func leaveUnread(header *fasthttp.RequestHeader, why string) {
	header.Del(fasthttp.HeaderExpect)
	header.SetContentLength(0)
	header.Set(unreadHeader, why)
}

// awaitIntake waits until a large body may be read, and reports whether that was soon enough. Smaller bodies
// wait longer, so they still get in when larger ones do not. Callers who have shown the token queue apart.
func (s *Server) awaitIntake(length int, shownToken bool) bool {
	intake := s.intake
	if shownToken {
		intake = s.trustedIntake
	}
	patience := time.Second + time.Second*time.Duration(batchBodyBytes-length)/batchBodyBytes
	ctx, cancel := context.WithTimeout(s.life, patience)
	defer cancel()
	return intake.WaitN(ctx, length) == nil
}

// chunked is fasthttp's length for a body that comes in chunks.
const chunked = -1

func unread(ctx *fasthttp.RequestCtx) bool { return len(ctx.Request.Header.Peek(unreadHeader)) > 0 }

const gzipMagic = "\x1f\x8b"

var compressions = []string{"gzip", "x-gzip", "deflate", "br", "zstd", "compress"}

// checkBody refuses a body that no route can take.
func checkBody(ctx *fasthttp.RequestCtx) error {
	switch string(ctx.Request.Header.Peek(unreadHeader)) {
	case tooLarge:
		return errTooLarge()
	case tooMany:
		return fail(fasthttp.StatusTooManyRequests, "too many large bodies are arriving; try again shortly")
	}
	// Some clients name a character set in this header, so only compressions count.
	encoding := bytes.ToLower(ctx.Request.Header.ContentEncoding())
	if slices.Contains(compressions, string(encoding)) || bytes.HasPrefix(ctx.PostBody(), []byte(gzipMagic)) {
		ctx.Response.Header.Set("Accept-Encoding", "identity")
		return fail(fasthttp.StatusUnsupportedMediaType, "the body is compressed; send it as it is, with no Content-Encoding")
	}
	return nil
}

func errTooLarge() error {
	return fail(fasthttp.StatusRequestEntityTooLarge, "the body is over the limit: %d KiB, or %d MiB for a batch, "+
		"or %d MiB for data sent with the token in the query or a header",
		bodyBytes>>10, batchBodyBytes>>20, dataBodyBytes>>20)
}

// unreadable answers a request that never reached a route.
func (s *Server) unreadable(ctx *fasthttp.RequestCtx, err error) {
	c := ctx.Conn().(*conn)
	defer c.arrived()
	c.refused.Store(true)
	netErr, _ := errors.AsType[net.Error](err)
	_, longHeader := errors.AsType[*fasthttp.ErrSmallBuffer](err)
	switch {
	case errors.Is(err, fasthttp.ErrBodyTooLarge):
		err = errTooLarge()
	case errors.Is(err, errManyFields):
		err = errManyFields
	case longHeader:
		err = fail(fasthttp.StatusRequestHeaderFieldsTooLarge, "the headers are over the limit of %d KiB", headerBytes>>10)
	case netErr != nil && netErr.Timeout():
		ctx.Request.Header = fasthttp.RequestHeader{}
		c.outwait()
		err = fail(fasthttp.StatusRequestTimeout,
			"the request did not arrive within %s, or was the slowest of too many arriving at once", readTimeout)
	default:
		err = badRequest("the request is not valid HTTP/1.1")
	}
	writeError(ctx, err)
	s.metrics.unrouted.record(ctx.Response.StatusCode(), 0)
}
