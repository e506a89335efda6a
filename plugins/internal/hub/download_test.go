package hub

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/nluhost/nluhost/framework/sdk"
)

func TestProgressHasSizeAndLicence(t *testing.T) {
	startHub(t)
	_, events := fetch(t, request(model), newCommit)
	done := -1
	for _, e := range events {
		if e.Task != "downloading acme/tiny (1.0 MB, apache-2.0)" || e.Done <= done {
			t.Fatalf("got %+v after step %d", e, done)
		}
		done = e.Done
	}
	if len(events) < 4 || done != events[0].Total {
		t.Errorf("got %v", events)
	}
}

func TestRetriesEachRequest(t *testing.T) {
	h := startHub(t)
	var count atomic.Int32
	h.intercept(func(w http.ResponseWriter, r *http.Request) bool {
		if isStorage(r) {
			return false
		}
		switch count.Add(1) % 4 {
		case 1:
			w.WriteHeader(http.StatusServiceUnavailable)
		case 2:
			w.WriteHeader(http.StatusTooManyRequests)
		case 3:
			panic(http.ErrAbortHandler)
		default:
			return false
		}
		return true
	})
	fetch(t, request(model), newCommit)
}

func TestResumesForAsLongAsItGains(t *testing.T) {
	h := startHub(t)
	const parts = 4 * mostTries
	h.interceptWeights(func(w http.ResponseWriter, r *http.Request) bool {
		sendPart(w, r, len(weightsContent)/parts)
		return true
	})
	fetch(t, request(model), newCommit)
	h.expect(t, parts, isStorage)
}

func TestResumesAfterSilence(t *testing.T) {
	h := startHub(t)
	t.Setenv("HF_HUB_DOWNLOAD_TIMEOUT", "0.3")
	stallHalfWay(h)
	fetch(t, request(model), newCommit)
}

func TestStartsAgainWhenItCannotResume(t *testing.T) {
	for name, c := range map[string]struct {
		left         string
		ignoresRange bool
	}{
		"the server ignores ranges": {weightsContent[:999], true},
		"the first part is wrong":   {"wrong", false},
		"the part is too long":      {weightsContent + "more", false},
	} {
		t.Run(name, func(t *testing.T) {
			h := startHub(t)
			write(t, h.path("blobs", sha256Of(weightsContent)+".incomplete"), c.left)
			h.interceptWeights(func(w http.ResponseWriter, _ *http.Request) bool {
				if c.ignoresRange {
					fmt.Fprint(w, weightsContent)
				}
				return c.ignoresRange
			})
			fetch(t, request(model), newCommit)
		})
	}
}

func TestKeepsNoBadDownload(t *testing.T) {
	for want, sent := range map[string]string{
		"wrong hash":                  "X" + weightsContent[1:],
		"more than the 1000000 bytes": weightsContent + "X",
		"unavailable":                 weightsContent[:999],
	} {
		t.Run(want, func(t *testing.T) {
			h := startHub(t)
			h.interceptWeights(func(w http.ResponseWriter, _ *http.Request) bool {
				fmt.Fprint(w, sent)
				return true
			})
			refused(t, request(model), "downloading "+weights, want)
			h.expectNoWeights(t)
		})
	}
}

func TestChecksSmallFilesToo(t *testing.T) {
	h := startHub(t)
	h.intercept(func(w http.ResponseWriter, r *http.Request) bool {
		if isDownload(r) {
			fmt.Fprint(w, "bad")
		}
		return isDownload(r)
	})
	refused(t, request(model), config, "wrong hash")
	if files := h.files(); len(files) != 1 || !strings.HasPrefix(files[0], ".no_exist") {
		t.Errorf("the cache has %v", files)
	}
}

func TestCancellingLeavesNothingHalfWritten(t *testing.T) {
	h := startHub(t)
	stallHalfWay(h)
	ctx, cancel := context.WithCancel(t.Context())
	defer cancel()
	_, err := Fetch(ctx, request(model), func(e sdk.Event) {
		if e.Done > 0 {
			cancel()
		}
	})
	if !errors.Is(err, context.Canceled) {
		t.Errorf("got %v", err)
	}
	h.expectNoWeights(t)
}

func TestKnownHashes(t *testing.T) {
	h := startHub(t)
	r := request(model)
	r.SHA256 = map[string]string{weights: sha256Of("other")}
	refused(t, r, weights, sha256Of(weightsContent), sha256Of("other"))
	h.expect(t, 0, isDownload)

	r.SHA256 = map[string]string{config: sha256Of("other")}
	refused(t, r, config, "wrong hash")
	if exists(h.path("blobs", gitHashOf("new"))) {
		t.Error("the refused file is in the cache")
	}

	r.SHA256 = map[string]string{weights: sha256Of(weightsContent)}
	dir, _ := fetch(t, r, newCommit)
	write(t, h.path("snapshots", newCommit, weights), "damaged")
	t.Setenv("HF_HUB_OFFLINE", "1")
	refused(t, r, "wrong hash", "Put "+weights, dir)
	t.Setenv("HF_HUB_OFFLINE", "0")
	fetch(t, r, newCommit)
}

func TestSizeLimit(t *testing.T) {
	h := startHub(t)
	r := request(model)
	r.MostBytes = 1000
	refused(t, r, weights+" is larger than the limit of 1.0 kB")
	h.expect(t, 0, isDownload)

	h.intercept(func(w http.ResponseWriter, r *http.Request) bool { // announces no size
		w.Header().Set("X-Repo-Commit", newCommit)
		w.Header().Set("ETag", sha256Of(weightsContent))
		if r.Method == http.MethodGet {
			fmt.Fprint(w, weightsContent)
		}
		return true
	})
	r.Required, r.Optional = []string{weights}, nil
	refused(t, r, "downloading "+weights, "larger than the limit")
	h.expectNoWeights(t)

	r.MostBytes = int64(len(weightsContent))
	fetch(t, r, newCommit)
	r.MostBytes--
	refused(t, r, "larger than the limit")
}
