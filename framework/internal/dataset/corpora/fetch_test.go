package corpora

import (
	"crypto/sha256"
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/google/go-cmp/cmp"
)

const published = "a O\n"

// served starts a mirror with one answer, and returns a corpus that is fetched from it.
func served(t *testing.T, status int, body string) (Corpus, *atomic.Int32) {
	var requests atomic.Int32
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		requests.Add(1)
		equal(t, r.URL.Path, "/owner/repo/abc/data/t.txt")
		w.WriteHeader(status)
		fmt.Fprint(w, body)
	}))
	t.Cleanup(server.Close)
	t.Setenv(mirrorVariable, server.URL+"/")
	t.Setenv(folderVariable, t.TempDir())
	file := corpusFile{"train.txt", "data/t.txt", fmt.Sprintf("%x", sha256.Sum256([]byte(published))), len(published)}
	return Corpus{Name: "tiny", repository: "owner/repo", commit: "abc", files: []corpusFile{file}}, &requests
}

func TestFetchOnce(t *testing.T) {
	corpus, requests := served(t, http.StatusOK, published)
	var notes, arrived int
	opts := Reporter{Note: func(string) { notes++ }, Progress: func(_ string, done, _ int) { arrived = done }}
	var path string
	for range 2 {
		dir, err := corpus.Fetch(t.Context(), opts)
		if err != nil {
			t.Fatal(err)
		}
		path = filepath.Join(dir, "train.txt")
	}
	content, _ := os.ReadFile(path)
	equal(t, []any{string(content), requests.Load(), notes, arrived}, []any{published, int32(1), 1, len(published)})

	if err := os.WriteFile(path, []byte("edited"), 0o644); err != nil {
		t.Fatal(err)
	}
	_, err := corpus.Fetch(t.Context(), opts)
	content, _ = os.ReadFile(path)
	if err == nil || string(content) != "edited" {
		t.Errorf("an edited file gave %v, and is now %q", err, content)
	}
}

func TestFetchKeepsNothingWrong(t *testing.T) {
	for _, c := range []struct {
		status     int
		body, want string
	}{
		{http.StatusNotFound, published, "404"}, {http.StatusOK, "b O\n", "sha256"},
		{http.StatusOK, published + "more", "sha256"},
	} {
		corpus, _ := served(t, c.status, c.body)
		if _, err := corpus.Fetch(t.Context(), Reporter{}); err == nil || !strings.Contains(err.Error(), c.want) {
			t.Errorf("got %v, want %s", err, c.want)
		}
		if left, _ := os.ReadDir(os.Getenv(folderVariable)); len(left) > 0 {
			t.Errorf("left %v", left)
		}
	}
}

func equal(t *testing.T, got, want any) {
	t.Helper()
	if diff := cmp.Diff(want, got); diff != "" {
		t.Errorf("(-want +got):\n%s", diff)
	}
}
