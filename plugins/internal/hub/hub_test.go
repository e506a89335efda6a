package hub

import (
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"pgregory.net/rapid"
)

func TestRevisions(t *testing.T) {
	h := startHub(t)
	for _, revision := range []string{"v1", "refs/pr/1", oldCommit} {
		fetch(t, request(model+"@"+revision), oldCommit)
	}
	h.expect(t, len(contents[oldCommit]), isDownload)
	t.Setenv("HF_HUB_OFFLINE", "true")
	fetch(t, request(model+"@refs/pr/1"), oldCommit)
	refused(t, request(model), "not in the cache")
}

func TestFollowsAMovedBranch(t *testing.T) {
	h := startHub(t)
	h.moveMain(oldCommit)
	old, _ := fetch(t, Request{Name: model, Required: []string{weights}}, oldCommit)
	h.moveMain(newCommit)
	fetch(t, Request{Name: model, Required: []string{config}, Beside: old}, oldCommit)
	refused(t, Request{Name: model, Required: []string{config}, Beside: t.TempDir()}, "not one of its snapshots")
	fetch(t, request(model), newCommit)
	h.expect(t, 1, isStorage) // the two commits share their weights
}

func TestOffline(t *testing.T) {
	h := startHub(t)
	t.Setenv("HF_HUB_OFFLINE", "1")
	message := refused(t, request(model), "HF_HUB_OFFLINE", config+", "+weights, pooling, h.path(), h.URL+"/"+model)
	if strings.Contains(message, "the weights") {
		t.Errorf("%q asks for the weights twice", message)
	}
	refused(t, Request{Name: model, Required: []string{config}, Later: []string{weights}}, config+", "+weights)
	h.expect(t, 0, anyRequest)

	t.Setenv("HF_HUB_OFFLINE", "")
	dir, _ := fetch(t, Request{Name: model, Required: []string{config}}, newCommit)
	h.take(anyRequest)
	t.Setenv("HF_HUB_OFFLINE", "1")
	refused(t, request(model), "Put "+weights, "/tree/"+newCommit+" in "+dir)

	write(t, filepath.Join(dir, weights), weightsContent) // as the error says
	write(t, filepath.Join(dir, pooling), "mean")
	_, events := fetch(t, request(model), newCommit)
	mentions(t, warnings(events), "going on without modules.json")
	h.expect(t, 0, anyRequest)
}

func TestCacheServesWhenTheHubDoesNot(t *testing.T) {
	h := startHub(t)
	fetch(t, request(model), newCommit)
	h.take(anyRequest)
	h.refuseAll(http.StatusServiceUnavailable, "")
	_, events := fetch(t, request(model), newCommit)
	mentions(t, warnings(events), "using the cached commit bbbbbbb", "503")
	h.expect(t, 1, anyRequest)

	set(t, &patience, time.Millisecond)
	h.intercept(func(_ http.ResponseWriter, r *http.Request) bool {
		<-r.Context().Done()
		return true
	})
	_, events = fetch(t, request(model), newCommit)
	mentions(t, warnings(events), "no answer in time")
}

func TestCacheServesWhenANewCommitDoesNotArrive(t *testing.T) {
	h := startHub(t)
	h.moveMain(oldCommit)
	fetch(t, request(model), oldCommit)
	h.moveMain(newCommit)
	h.intercept(func(w http.ResponseWriter, r *http.Request) bool {
		if isDownload(r) {
			w.WriteHeader(http.StatusBadGateway)
		}
		return isDownload(r)
	})
	_, events := fetch(t, request(model), oldCommit)
	mentions(t, warnings(events), "using the cached commit aaaaaaa", "502")
}

func TestFolder(t *testing.T) {
	h := startHub(t)
	t.Chdir(t.TempDir())
	dir, _ := filepath.Abs(model)
	refused(t, request("./"+model), "there is no folder "+dir, config, weights)
	write(t, filepath.Join(dir, config), "old")
	refused(t, request(filepath.Join(dir, config)), "it is a file")
	refused(t, request(dir), "put "+weights+" in "+dir)
	write(t, filepath.Join(dir, "pytorch_model.bin"), "")
	refused(t, request(dir), "pickle", "save_pretrained")
	write(t, filepath.Join(dir, "model.safetensors.index.json"), "")
	refused(t, request(dir), "sharded")
	write(t, filepath.Join(dir, weights), "version https://git-lfs.github.com/spec/v1\n")
	refused(t, request(dir), "git lfs pull")

	write(t, filepath.Join(dir, weights), weightsContent)
	if got, _ := fetch(t, request(model), oldCommit); got != dir { // a folder outranks the hub's model of that name
		t.Errorf("got %s", got)
	}
	r := request(dir)
	r.SHA256 = map[string]string{weights: sha256Of("other")}
	refused(t, r, "wrong hash")
	r.MostBytes = 10
	refused(t, r, "larger than the limit")
	if err := os.MkdirAll(filepath.Join(dir, pooling), 0o700); err != nil {
		t.Fatal(err)
	}
	refused(t, request(dir), "not a regular file")
	h.expect(t, 0, anyRequest)
}

func TestBadRequestsAndVariables(t *testing.T) {
	h := startHub(t)
	for _, name := range []string{"", "a/b/c", "a--b", "a/b c", "a/b?c", "https://hub.example/a/b"} {
		refused(t, request(name), "owner/name")
	}
	for _, revision := range []string{"", "../x", "/x", `a\b`} {
		refused(t, request(model+"@"+revision), "not a branch")
	}
	refused(t, Request{Name: model}, "no file is required")
	refused(t, Request{Name: model, Required: []string{"../x"}}, "not a file inside")
	for _, variable := range []string{"HF_HUB_DOWNLOAD_TIMEOUT", "HF_HUB_ETAG_TIMEOUT", "HF_ENDPOINT"} {
		t.Setenv(variable, "soon")
		refused(t, request(model), variable)
	}
	h.expect(t, 0, anyRequest)
}

func checkName(t rapid.TB, name string) {
	repo, revision, err := parseName(name)
	if err != nil {
		return
	}
	c := newCache(environment{cache: "cache"}, repo)
	refs := filepath.Join(c.dir, "refs") + string(filepath.Separator)
	if filepath.Dir(c.dir) != "cache" || !strings.HasPrefix(c.ref(revision), refs) {
		t.Fatalf("%q leads to %s", name, c.ref(revision))
	}
}

func TestNamesStayInTheCache(t *testing.T) {
	names := rapid.StringMatching(`a(a|/|\.\.|-){0,3}@(a|/|\.|\.\.|\\){0,6}`)
	rapid.Check(t, func(t *rapid.T) { checkName(t, names.Draw(t, "name")) })
}

func FuzzName(f *testing.F) {
	f.Add(model + "@refs/pr/1")
	f.Fuzz(func(t *testing.T, name string) { checkName(t, name) })
}
