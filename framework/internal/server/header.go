package server

import (
	"bufio"
	"bytes"
	"fmt"
	"time"

	"github.com/valyala/fasthttp"
	"golang.org/x/time/rate"
)

// A header or a query of thousands of tiny fields is many times its size once parsed, and fasthttp would
// hand that memory on to later requests, which no budget charges for it.
const (
	usualFields = 100
	// queryGrowth is how much larger such a query is.
	queryGrowth = 32
	// fieldRate is how many fields of such headers are parsed in a second.
	fieldRate = 20_000
)

var errManyFields = fail(fasthttp.StatusTooManyRequests,
	"too many requests with very many header fields are arriving; try again shortly")

// headerMeter counts the fields of a header as it arrives.
type headerMeter struct {
	fields int
	ended  bool
}

// admit reports whether the next bytes of a request may be parsed.
func (m *headerMeter) admit(next []byte, pace *rate.Limiter) bool {
	if m.ended {
		return true
	}
	next, _, m.ended = bytes.Cut(next, []byte("\r\n\r\n"))
	fields := bytes.Count(next, []byte("\n"))
	m.fields += fields
	return m.fields <= usualFields || pace.AllowN(time.Now(), fields)
}

// fieldsRead lists every field of a request's header that fasthttp or the server reads.
var fieldsRead = []string{
	"Host", "Content-Length", "Transfer-Encoding", "Content-Encoding", "Connection", "Expect", "Authorization",
	"Origin", "Sec-Fetch-Site", "Access-Control-Request-Headers", ownPageHeader,
}

// slimHeader leaves an unusually large header only the fields that are read.
func slimHeader(header *fasthttp.RequestHeader) {
	if bytes.Count(header.RawHeaders(), []byte("\n")) <= usualFields {
		return
	}
	text := fmt.Appendf(nil, "%s %s %s\r\n", header.Method(), header.RequestURI(), header.Protocol())
	for _, name := range fieldsRead {
		if value := header.Peek(name); len(value) > 0 {
			text = fmt.Appendf(text, "%s: %s\r\n", name, value)
		}
	}
	text = append(text, "\r\n"...)
	*header = fasthttp.RequestHeader{}
	_ = header.Read(bufio.NewReaderSize(bytes.NewReader(text), len(text))) // every line has been read once
}

// slimQuery forgets an unusually large query that has been answered.
func slimQuery(ctx *fasthttp.RequestCtx) {
	if len(ctx.Request.Header.RequestURI()) > 2*usualFields {
		*ctx.QueryArgs() = fasthttp.Args{}
	}
}
