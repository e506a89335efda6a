package hub

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"strconv"
	"strings"
	"time"

	"github.com/cenkalti/backoff/v5"
)

const (
	mostTries   = 5
	longestWait = time.Minute
)

// firstWait is a variable so that tests need not wait.
var firstWait = 500 * time.Millisecond

// errUnavailable marks the failures that another try may mend.
var errUnavailable = errors.New("the hub is unavailable")

// networkError keeps only the cause's text, less the token and the address, which may be a signed one.
func (c *client) networkError(err error) error {
	if failed, ok := errors.AsType[*url.Error](err); ok {
		err = failed.Err
	}
	cause := err.Error()
	if errors.Is(err, context.DeadlineExceeded) {
		cause = "no answer in time"
	}
	if c.token != "" {
		cause = strings.ReplaceAll(cause, c.token, "[token]")
	}
	return fmt.Errorf("%w (%s: %s)", errUnavailable, c.endpoint.Host, cause)
}

// statusError is a refusal by the hub, in our own words: the server's could hold anything, the token included.
type statusError struct {
	error
	status     int
	code       string // X-Error-Code
	commit     string
	retryAfter time.Duration
}

func (e *statusError) Unwrap() error { return e.error }

func (c *client) statusError(response *http.Response) *statusError {
	e := &statusError{status: response.StatusCode, code: response.Header.Get("X-Error-Code")}
	e.commit = commitPattern.FindString(header(response, "X-Repo-Commit"))
	if seconds, err := strconv.ParseUint(response.Header.Get("Retry-After"), 10, 31); err == nil {
		e.retryAfter = min(time.Duration(seconds)*time.Second, longestWait)
	}
	answer := fmt.Sprintf("%s answered %d %s", c.endpoint.Host, e.status, http.StatusText(e.status))
	access := "set HF_TOKEN to a token that may read it"
	if c.token != "" {
		access = "check that your token (HF_TOKEN, or the one that `hf auth login` saved) is valid and may read it"
	}
	switch {
	case e.status >= http.StatusInternalServerError, e.status == http.StatusTooManyRequests,
		e.status == http.StatusRequestTimeout:
		e.error = fmt.Errorf("%w (%s)", errUnavailable, answer)
	case e.code == "GatedRepo":
		e.error = fmt.Errorf("it is gated; accept its terms at %s, and %s", c.page(), access)
	case e.code == "RevisionNotFound":
		e.error = fmt.Errorf("it has no such branch, tag or commit; see %s", c.page())
	case e.status == http.StatusUnauthorized, e.status == http.StatusForbidden, e.status == http.StatusNotFound:
		// The hub does not tell a private model from an unknown one.
		e.error = fmt.Errorf("it is neither a folder nor a model that the hub offers (%s); "+
			"check the name and revision or, if it is private, %s", answer, access)
	default:
		e.error = errors.New(answer)
	}
	return e
}

// page is the model's address for people, without any password that the endpoint has.
func (c *client) page() string {
	page := c.endpoint.JoinPath(c.repo)
	page.User = nil
	return page.String()
}

// noSuchFile returns the refusal if it may mean that the model lacks a file. Mirrors often send no code.
func noSuchFile(err error) (*statusError, bool) {
	e, ok := errors.AsType[*statusError](err)
	return e, ok && e.status == http.StatusNotFound && (e.code == "EntryNotFound" || e.code == "")
}

// retry repeats try, with exponential backoff, while the hub is unavailable.
func retry[T any](ctx context.Context, try func() (T, error)) (T, error) {
	waits := backoff.NewExponentialBackOff()
	waits.InitialInterval, waits.Multiplier = firstWait, 2
	var last error
	result, err := backoff.Retry(ctx, func() (result T, _ error) {
		result, last = try()
		if last != nil && !errors.Is(last, errUnavailable) {
			return result, backoff.Permanent(last)
		}
		if e, ok := errors.AsType[*statusError](last); ok && e.retryAfter > 0 {
			return result, &backoff.RetryAfterError{Duration: e.retryAfter}
		}
		return result, last
	}, backoff.WithBackOff(waits), backoff.WithMaxTries(mostTries), backoff.WithMaxElapsedTime(0))
	if err != nil {
		return result, last
	}
	return result, nil
}
