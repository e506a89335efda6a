package reviewpage

import (
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/http"
	"strconv"
	"strings"

	"github.com/nluhost/nluhost/framework/labelling/review"
)

const (
	bodyBytes = 4 << 20
	// A request gets usualLines unless it asks for another count, of up to mostLines.
	usualLines, mostLines = 10, 500
)

// The shapes of the answers.
type (
	failure struct {
		Error string `json:"error"`
	}
	groupList struct {
		Groups []review.Group `json:"groups"`
	}
	lineList struct {
		Group *review.Group `json:"group,omitempty"`
		Lines []review.Line `json:"lines"`
		// Total counts all that a search found.
		Total *int `json:"total,omitempty"`
	}
)

type api struct{ review *review.Review }

func (a api) route(mux *http.ServeMux) {
	for pattern, answer := range map[string]func(*http.Request, int) (any, error){
		"GET /api/status":      func(*http.Request, int) (any, error) { return a.review.Status(), nil },
		"GET /api/groups":      func(*http.Request, int) (any, error) { return groupList{a.review.Groups()}, nil },
		"GET /api/groups/{id}": a.group,
		"GET /api/queue":       a.queue,
		"GET /api/sample":      a.sample,
		"GET /api/doubts":      a.doubts,
		"GET /api/search":      a.search,
		"POST /api/decisions":  a.decide,
	} {
		mux.HandleFunc(pattern, func(w http.ResponseWriter, request *http.Request) {
			request.Body = http.MaxBytesReader(w, request.Body, bodyBytes)
			var result any
			count, err := a.prepare(request)
			if err == nil {
				result, err = answer(request, count)
			}
			if err != nil {
				reply(w, statusOf(err), failure{err.Error()})
				return
			}
			reply(w, http.StatusOK, result)
		})
	}
}

// prepare reads the parameters that every route takes, and waits if it is asked to.
func (a api) prepare(request *http.Request) (count int, err error) {
	query := request.URL.Query()
	count = usualLines
	if query.Has("count") {
		count, err = strconv.Atoi(query.Get("count"))
		if err != nil || count < 1 || count > mostLines {
			return 0, review.Refusal(fmt.Sprintf("count must be a number from 1 to %d", mostLines))
		}
	}
	if query.Has("wait") {
		err = a.review.Wait(request.Context())
	}
	return count, err
}

func (a api) group(request *http.Request, count int) (any, error) {
	group, lines, err := a.review.Group(request.Context(), request.PathValue("id"), count)
	return lineList{Group: &group, Lines: lines}, err
}

func (a api) queue(request *http.Request, count int) (any, error) {
	lines, err := a.review.Queue(request.Context(), count)
	return lineList{Lines: lines}, err
}

func (a api) sample(request *http.Request, count int) (any, error) {
	return lineList{Lines: a.review.Sample(request.Context(), count)}, nil
}

func (a api) doubts(request *http.Request, count int) (any, error) {
	return lineList{Lines: a.review.Doubts(request.Context(), count)}, nil
}

func (a api) search(request *http.Request, count int) (any, error) {
	lines, total := a.review.Search(request.Context(), request.URL.Query().Get("q"), count)
	return lineList{Lines: lines, Total: &total}, nil
}

func (a api) decide(request *http.Request, _ int) (any, error) {
	body, err := io.ReadAll(request.Body)
	if err != nil {
		return nil, err
	}
	d, err := readDecision(string(body))
	if err != nil {
		return nil, err
	}
	if err := a.review.Decide(d); err != nil {
		return nil, err
	}
	return a.review.Status(), nil
}

func readDecision(body string) (d review.Decision, err error) {
	if !json.Valid([]byte(body)) {
		return d, review.Refusal("the body is not one valid JSON object")
	}
	decoder := json.NewDecoder(strings.NewReader(body))
	decoder.DisallowUnknownFields()
	err = decoder.Decode(&d)
	if wrong, ok := errors.AsType[*json.UnmarshalTypeError](err); ok && wrong.Field != "" {
		return d, review.Refusal(fmt.Sprintf("%q cannot be this %s", wrong.Field, wrong.Value))
	} else if ok {
		return d, review.Refusal("the body must be a JSON object")
	} else if err != nil {
		return d, review.Refusal(strings.TrimPrefix(err.Error(), "json: "))
	}
	return d, nil
}

func statusOf(err error) int {
	if _, refused := errors.AsType[review.Refusal](err); refused {
		return http.StatusBadRequest
	}
	if _, large := errors.AsType[*http.MaxBytesError](err); large {
		return http.StatusRequestEntityTooLarge
	}
	return http.StatusInternalServerError
}

func reply(w http.ResponseWriter, status int, value any) {
	w.Header().Set("Content-Type", "application/json")
	w.WriteHeader(status)
	_ = json.NewEncoder(w).Encode(value) // it fails only if the caller has gone
}
