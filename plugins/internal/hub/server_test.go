package hub

import (
	"bytes"
	"crypto/sha1"
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"io/fs"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/nluhost/nluhost/framework/sdk"
)

const (
	model       = "acme/tiny"
	modelFolder = "models--acme--tiny"
	config      = "config.json"
	pooling     = "1_Pooling/config.json"
	weights     = weightsFile
)

var (
	oldCommit, newCommit = strings.Repeat("a", 40), strings.Repeat("b", 40)
	weightsContent       = strings.Repeat("0123456789", 100_000)
	contents             = map[string]map[string]string{
		oldCommit: {config: "old", weights: weightsContent},
		newCommit: {config: "new", weights: weightsContent, pooling: "mean"},
	}
)

func sha256Of(content string) string { return fmt.Sprintf("%x", sha256.Sum256([]byte(content))) }

func gitHashOf(content string) string {
	return fmt.Sprintf("%x", sha1.Sum(fmt.Appendf(nil, "blob %d\x00%s", len(content), content)))
}

// An override answers a request in the hub's place, or returns false.
type override func(w http.ResponseWriter, r *http.Request) bool

// fakeHub serves one model as the hub does: small files itself, and weights by a redirect to its storage.
type fakeHub struct {
	*httptest.Server
	storage *httptest.Server
	cache   string

	mutex    sync.Mutex
	main     string
	override override
	requests []*http.Request
}

// startHub points the environment at a new hub and an empty cache, and at nothing of the user's.
func startHub(t *testing.T) *fakeHub {
	t.Helper()
	h := &fakeHub{main: newCommit}
	h.Server, h.storage = h.serve(t, h.answer), h.serve(t, func(w http.ResponseWriter, r *http.Request) {
		http.ServeContent(w, r, "", time.Time{}, strings.NewReader(weightsContent))
	})
	for _, variable := range os.Environ() {
		name, _, _ := strings.Cut(variable, "=")
		if strings.HasPrefix(name, "HF_") || strings.HasPrefix(name, "HUGGING") || name == "TRANSFORMERS_OFFLINE" {
			t.Setenv(name, "")
		}
	}
	home := t.TempDir()
	h.cache = filepath.Join(home, "hub")
	t.Setenv("HF_HOME", home)
	t.Setenv("HF_ENDPOINT", h.URL)
	set(t, &firstWait, time.Millisecond)
	set(t, &patience, time.Minute)
	return h
}

func set[T any](t *testing.T, variable *T, value T) {
	old := *variable
	*variable = value
	t.Cleanup(func() { *variable = old })
}

func (h *fakeHub) serve(t *testing.T, handler http.HandlerFunc) *httptest.Server {
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		h.mutex.Lock()
		h.requests = append(h.requests, r)
		override := h.override
		h.mutex.Unlock()
		if override == nil || !override(w, r) {
			handler(w, r)
		}
	}))
	t.Cleanup(server.Close)
	return server
}

func (h *fakeHub) answer(w http.ResponseWriter, r *http.Request) {
	refuse := func(status int, code string) {
		w.Header().Set("X-Error-Code", code)
		w.WriteHeader(status)
	}
	rest, isFile := strings.CutPrefix(r.URL.EscapedPath(), "/"+model+"/resolve/")
	rest, isListing := strings.CutPrefix(rest, "/api/models/"+model+"/revision/")
	revision, file, _ := strings.Cut(rest, "/")
	h.mutex.Lock()
	commit := map[string]string{
		"main": h.main, "v1": oldCommit, "refs%2Fpr%2F1": oldCommit, oldCommit: oldCommit, newCommit: newCommit,
	}[revision]
	h.mutex.Unlock()
	w.Header().Set("X-Repo-Commit", commit)
	content, exists := contents[commit][file]
	switch {
	case !isFile && !isListing:
		refuse(http.StatusUnauthorized, "RepoNotFound")
	case commit == "":
		refuse(http.StatusNotFound, "RevisionNotFound")
	case isListing:
		var siblings []map[string]string
		for name := range contents[commit] {
			siblings = append(siblings, map[string]string{"rfilename": name})
		}
		_ = json.NewEncoder(w).Encode(map[string]any{
			"sha": commit, "tags": []string{"bert", "license:apache-2.0"}, "siblings": siblings,
		})
	case !exists:
		refuse(http.StatusNotFound, "EntryNotFound")
	case file == weights:
		w.Header().Set("X-Linked-Etag", strconv.Quote(sha256Of(content)))
		w.Header().Set("X-Linked-Size", strconv.Itoa(len(content)))
		http.Redirect(w, r, h.storage.URL+"/stored?signature=hidden", http.StatusFound)
	default:
		w.Header().Set("ETag", strconv.Quote(gitHashOf(content)))
		http.ServeContent(w, r, "", time.Time{}, strings.NewReader(content))
	}
}

func (h *fakeHub) moveMain(commit string) {
	h.mutex.Lock()
	defer h.mutex.Unlock()
	h.main = commit
}

func (h *fakeHub) intercept(o override) {
	h.mutex.Lock()
	defer h.mutex.Unlock()
	h.override = o
}

// interceptWeights overrides the storage alone.
func (h *fakeHub) interceptWeights(o override) {
	h.intercept(func(w http.ResponseWriter, r *http.Request) bool { return isStorage(r) && o(w, r) })
}

func (h *fakeHub) refuseAll(status int, code string) {
	h.intercept(func(w http.ResponseWriter, _ *http.Request) bool {
		w.Header().Set("X-Error-Code", code)
		w.WriteHeader(status)
		return true
	})
}

func anyRequest(*http.Request) bool  { return true }
func isStorage(r *http.Request) bool { return r.URL.Path == "/stored" }

func isDownload(r *http.Request) bool {
	return r.Method == http.MethodGet && strings.Contains(r.URL.Path, "/resolve/")
}

// take returns the matching requests since it was last called.
func (h *fakeHub) take(matches func(*http.Request) bool) []*http.Request {
	h.mutex.Lock()
	defer h.mutex.Unlock()
	requests := h.requests
	h.requests = nil
	return slices.DeleteFunc(requests, func(r *http.Request) bool { return !matches(r) })
}

func (h *fakeHub) expect(t *testing.T, count int, matches func(*http.Request) bool) {
	t.Helper()
	if requests := h.take(matches); len(requests) != count {
		t.Errorf("got %d such requests, want %d", len(requests), count)
	}
}

func (h *fakeHub) path(parts ...string) string {
	return filepath.Join(h.cache, modelFolder, filepath.Join(parts...))
}

// files lists the model's part of the cache.
func (h *fakeHub) files() (files []string) {
	_ = fs.WalkDir(os.DirFS(h.path()), ".", func(path string, entry fs.DirEntry, err error) error {
		if err == nil && !entry.IsDir() {
			files = append(files, path)
		}
		return nil
	})
	return files
}

func (h *fakeHub) expectNoWeights(t *testing.T) {
	t.Helper()
	for _, file := range h.files() {
		if strings.Contains(file, weights) || strings.Contains(file, sha256Of(weightsContent)) || file == "refs/main" {
			t.Errorf("the cache has %s", file)
		}
	}
}

// sendPart announces the rest of the weights, and sends at most count bytes of it.
func sendPart(w http.ResponseWriter, r *http.Request, count int) {
	offset, size := 0, len(weightsContent)
	_, _ = fmt.Sscanf(r.Header.Get("Range"), "bytes=%d-", &offset)
	w.Header().Set("Content-Length", strconv.Itoa(size-offset))
	w.Header().Set("Content-Range", fmt.Sprintf("bytes %d-%d/%d", offset, size-1, size))
	w.WriteHeader(http.StatusPartialContent)
	fmt.Fprint(w, weightsContent[offset:min(offset+count, size)])
	w.(http.Flusher).Flush()
}

func request(name string) Request {
	return Request{Name: name, Required: []string{config, weights}, Optional: []string{pooling, "modules.json"}}
}

// fetch expects a folder that has just what the commit has, and returns it with what was reported.
func fetch(t *testing.T, r Request, commit string) (dir string, events []sdk.Event) {
	t.Helper()
	dir, err := Fetch(t.Context(), r, func(e sdk.Event) { events = append(events, e) })
	if err != nil {
		t.Fatal(err)
	}
	for _, file := range r.files() {
		if got, _ := os.ReadFile(filepath.Join(dir, file)); !bytes.Equal(got, []byte(contents[commit][file])) {
			t.Errorf("%s has %.20q, want %.20q", file, got, contents[commit][file])
		}
	}
	return dir, events
}

func refused(t *testing.T, r Request, phrases ...string) string {
	t.Helper()
	dir, err := Fetch(t.Context(), r, nil)
	if err == nil {
		t.Fatalf("got %s, want an error", dir)
	}
	mentions(t, err.Error(), phrases...)
	return err.Error()
}

func mentions(t *testing.T, message string, phrases ...string) {
	t.Helper()
	for _, phrase := range phrases {
		if !strings.Contains(message, phrase) {
			t.Errorf("%q lacks %q", message, phrase)
		}
	}
}

func warnings(events []sdk.Event) (all string) {
	for _, e := range events {
		all += e.Warning
	}
	return all
}

func write(t *testing.T, path, content string) {
	t.Helper()
	if err := os.MkdirAll(filepath.Dir(path), 0o700); err != nil {
		t.Fatal(err)
	}
	if err := os.WriteFile(path, []byte(content), 0o600); err != nil {
		t.Fatal(err)
	}
}
