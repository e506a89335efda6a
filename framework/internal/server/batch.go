package server

import (
	"context"
	"errors"
	"io"
	"net"
	"strings"
	"time"

	"github.com/valyala/fasthttp"

	"github.com/nluhost/nluhost/framework/host"
	"github.com/nluhost/nluhost/framework/nlu"
)

const (
	// partBytes is how much of a batch's answer is gathered before any is sent.
	partBytes = 1 << 20
	// pieceSize is how much of a batch is parsed in one turn, in the units of host.Request.Size.
	pieceSize = 8 << 10
	// leastSize keeps a piece of tiny texts to one batch of the host's, and so to one core.
	leastSize = pieceSize / 256
)

// parseBatch answers 200 even if some texts fail: each of those has an "error" in its place.
func (s *Server) parseBatch(ctx *fasthttp.RequestCtx) error {
	job, needs, err := s.decode(ctx, &s.batches, readBatch)
	if err != nil {
		return err
	}
	if err := job.served.shares.batches.enter(needs); err != nil {
		return err
	}
	answer := &batchAnswer{server: s, conn: ctx.Conn().(*conn), job: job, needs: needs, part: []byte(`{"results":[`)}
	if err := answer.fill(); err != nil {
		return err
	}
	ctx.SetContentType(jsonType)
	switch {
	case answer.whole:
		ctx.Response.SetBodyRaw(answer.part)
	case ctx.Request.Header.IsHTTP11():
		ctx.SetBodyStream(answer, chunked)
	default:
		sendUntilClose(ctx, answer)
	}
	return nil
}

// sendUntilClose sends a body of unknown length in HTTP/1.0, which proxies still speak and which has no
// chunks. fasthttp would send chunks all the same.
func sendUntilClose(ctx *fasthttp.RequestCtx, body io.WriterTo) {
	ctx.SetConnectionClose()
	_ = ctx.Conn().SetWriteDeadline(time.Now().Add(writeTimeout))
	if _, err := ctx.Response.Header.WriteTo(ctx.Conn()); err == nil {
		_, _ = body.WriteTo(ctx.Conn())
	}
	ctx.HijackSetNoResponse(true)
	ctx.Hijack(func(net.Conn) {})
}

// batchAnswer makes the answer to a batch a part at a time, since the whole may take hundreds of megabytes.
type batchAnswer struct {
	server *Server
	conn   *conn
	job    parseJob
	needs  demand
	// part is what has not been sent yet of the first done results. If whole is set, it is the last.
	part  []byte
	done  int
	whole bool
}

// fill parses pieces of the batch until there is a part to send, and then leaves the gate.
func (a *batchAnswer) fill() error {
	defer a.job.served.shares.batches.leave(a.needs)
	a.server.longWork.Add(1)
	defer a.server.longWork.Add(-1)
	for !a.whole && len(a.part) < partBytes {
		piece := a.job
		piece.requests = firstPiece(a.job.requests[a.done:])
		err := a.server.withModel(piece, true, func(limited context.Context, model *running) error {
			frames, err := model.ParseBatch(limited, piece.requests)
			failures, partly := errors.AsType[host.Failures](err)
			if err != nil && !partly {
				return err
			}
			for i := range frames {
				a.add(model, &frames[i], blame("ParsingError", failures.Of(i)))
			}
			return nil
		})
		if err != nil {
			return err
		}
		a.finish()
	}
	return nil
}

func firstPiece(requests []host.Request) []host.Request {
	size := 0
	for i, request := range requests {
		size += max(request.Size(), leastSize)
		if size >= pieceSize {
			return requests[:i+1]
		}
	}
	return requests
}

func (a *batchAnswer) add(by *running, frame *nlu.Frame, failure error) {
	if a.done > 0 {
		a.part = append(a.part, ',')
	}
	a.part = a.server.appendAnswer(a.part, &a.job, answered{frame, failure, by, a.job.messageID(a.done)})
	a.done++
}

func (a *batchAnswer) finish() {
	a.whole = a.done == len(a.job.requests)
	if a.whole {
		a.part = append(a.part, "]}"...)
	}
}

// WriteTo sends the parts. While it waits for the client, the batch counts against the stalled
// connections instead of the gate, so that slow readers cannot keep other batches out.
func (a *batchAnswer) WriteTo(w io.Writer) (sent int64, err error) {
	a.conn.besides = a.needs.bytes
	defer func() { a.conn.besides = 0 }()
	for {
		if err := a.conn.SetWriteDeadline(time.Now().Add(writeTimeout)); err != nil {
			return sent, err
		}
		n, err := w.Write(a.part)
		sent += int64(n)
		if err != nil || a.whole {
			return sent, err
		}
		a.next()
	}
}

// next makes a later part. The status has gone by now, so an error fails the texts that are left.
func (a *batchAnswer) next() {
	a.job.served.shares.batches.resume(a.needs)
	a.part = nil
	if err := a.fill(); err != nil {
		for _, request := range a.job.requests[a.done:] {
			a.add(nil, &nlu.Frame{Text: strings.ToValidUTF8(request.Text, "\uFFFD")}, err)
		}
		a.finish()
	}
}

// SupportsBodyWriteTo has fasthttp call WriteTo, on the connection's own goroutine.
func (*batchAnswer) SupportsBodyWriteTo() bool { return true }

// Read makes the answer a body stream. It is never called.
func (*batchAnswer) Read([]byte) (int, error) { return 0, errors.ErrUnsupported }
