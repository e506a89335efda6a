package server

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"strings"

	"github.com/valyala/fasthttp"

	"github.com/nluhost/nluhost/framework/host"
	"github.com/nluhost/nluhost/framework/internal/supervisor"
)

const jsonType = "application/json"

// failure is an error with the status and the reason that Rasa would give it.
type failure struct {
	status          int
	reason, message string
}

func (f *failure) Error() string { return f.message }

func fail(status int, format string, args ...any) *failure {
	reason := strings.ReplaceAll(fasthttp.StatusMessage(status), " ", "")
	switch status {
	case fasthttp.StatusUnauthorized:
		reason = "NotAuthenticated"
	case fasthttp.StatusForbidden:
		reason = "NotAuthorized"
	}
	return &failure{status, reason, fmt.Sprintf(format, args...)}
}

func badRequest(format string, args ...any) error {
	return fail(fasthttp.StatusBadRequest, format, args...)
}

// blame gives an error of the model's the status that it deserves; reason is for those that are ours.
func blame(reason string, err error) error {
	if _, known := errors.AsType[*failure](err); known || err == nil {
		return err
	}
	if _, bad := errors.AsType[host.BadRequest](err); bad {
		return badRequest("%v", err)
	}
	if errors.Is(err, context.DeadlineExceeded) {
		return fail(fasthttp.StatusServiceUnavailable, "the model did not answer within %s", parseTimeout)
	}
	return &failure{fasthttp.StatusInternalServerError, reason, supervisor.WithoutOutput(err)}
}

func writeError(ctx *fasthttp.RequestCtx, err error) {
	f, _ := errors.AsType[*failure](blame("ServerError", err))
	if f.status == fasthttp.StatusTooManyRequests || f.status == fasthttp.StatusServiceUnavailable {
		ctx.Response.Header.Set("Retry-After", "1")
	}
	ctx.SetStatusCode(f.status)
	ctx.ResetBody()
	_ = writeJSON(ctx, map[string]any{ // plain values always encode
		"version": rasaVersion, "status": "failure", "message": f.message, "reason": f.reason,
		"details": struct{}{}, "help": nil, "code": f.status,
	})
}

func writeJSON(ctx *fasthttp.RequestCtx, value any) error {
	ctx.SetContentType(jsonType)
	return json.NewEncoder(ctx).Encode(value)
}
