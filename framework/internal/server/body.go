package server

import (
	"bytes"
	"errors"
	"net"
	"slices"

	"github.com/valyala/fasthttp"
)

// unreadHeader is how limits tells the handler that it has left a body unread.
const unreadHeader = "Nluhost-Unread"

// limits allows a route its larger body. A body that is sure to be refused is left unread, and the request
// goes on without it, so that it gets the answer that it would have got first.
func (s *Server) limits(header *fasthttp.RequestHeader) fasthttp.RequestConfig {
	config := fasthttp.RequestConfig{MaxRequestBodySize: bodyBytes}
	length := header.ContentLength()
	if length != chunked && length <= bodyBytes {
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
	// A parse may have a gateway's bearer header, and the token in its body.
	if length > config.MaxRequestBodySize || given && !right && r != nil && r.bodyBytes == dataBodyBytes {
		header.Del(fasthttp.HeaderExpect)
		header.SetContentLength(0)
		header.Set(unreadHeader, "1")
	}
	return config
}

// chunked is fasthttp's length for a body that comes in chunks.
const chunked = -1

func unread(ctx *fasthttp.RequestCtx) bool { return len(ctx.Request.Header.Peek(unreadHeader)) > 0 }

const gzipMagic = "\x1f\x8b"

var compressions = []string{"gzip", "x-gzip", "deflate", "br", "zstd", "compress"}

// checkBody refuses a body that no route can take.
func checkBody(ctx *fasthttp.RequestCtx) error {
	if unread(ctx) {
		return errTooLarge()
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
		"or %d MiB for data sent with the token in the query or a header", bodyBytes>>10, batchBodyBytes>>20, dataBodyBytes>>20)
}

// unreadable answers a request that never reached a route.
func (s *Server) unreadable(ctx *fasthttp.RequestCtx, err error) {
	c := ctx.Conn().(*conn)
	c.arrived()
	c.refused.Store(true)
	netErr, _ := errors.AsType[net.Error](err)
	_, longHeader := errors.AsType[*fasthttp.ErrSmallBuffer](err)
	switch {
	case errors.Is(err, fasthttp.ErrBodyTooLarge):
		err = errTooLarge()
	case longHeader:
		err = fail(fasthttp.StatusRequestHeaderFieldsTooLarge, "the headers are over the limit of %d KiB", headerBytes>>10)
	case netErr != nil && netErr.Timeout():
		err = fail(fasthttp.StatusRequestTimeout,
			"the request did not arrive within %s, or was the slowest of too many arriving at once", readTimeout)
	default:
		err = badRequest("the request is not valid HTTP/1.1")
	}
	writeError(ctx, err)
	s.metrics.unrouted.record(ctx.Response.StatusCode(), 0)
}
