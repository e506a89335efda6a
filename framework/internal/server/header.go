package server

import (
	"bufio"
	"bytes"
	"fmt"

	"github.com/valyala/fasthttp"
)

// A header or a query of thousands of tiny fields is many times its size once parsed, and fasthttp would
// hand that memory on to later requests, which no budget charges for it.
const (
	usualFields = 64
	// queryGrowth is how much larger such a query is.
	queryGrowth = 32
)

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
	if len(ctx.Request.Header.RequestURI()) > 4*usualFields {
		*ctx.QueryArgs() = fasthttp.Args{}
	}
}
