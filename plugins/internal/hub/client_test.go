package hub

import (
	"net/http"
	"net/http/httptest"
	"net/url"
	"os"
	"path/filepath"
	"strings"
	"testing"
)

func TestTokenGoesOnlyToTheEndpoint(t *testing.T) {
	for name, c := range map[string]struct{ variable, value, want string }{
		"variable":  {"HF_TOKEN", "hf_given", "Bearer hf_given"},
		"saved":     {"HF_TOKEN", "", "Bearer hf_saved"},
		"forbidden": {"HF_HUB_DISABLE_IMPLICIT_TOKEN", "1", ""},
	} {
		t.Run(name, func(t *testing.T) {
			h := startHub(t)
			write(t, filepath.Join(os.Getenv("HF_HOME"), "token"), "hf_saved\n")
			t.Setenv(c.variable, c.value)
			fetch(t, request(model), newCommit)
			sent := map[bool]int{}
			for _, r := range h.take(anyRequest) {
				sent[isStorage(r)]++
				want := c.want
				if isStorage(r) { // the same address with another port, to which net/http would pass it on
					want = ""
				}
				if got := r.Header.Get("Authorization"); got != want {
					t.Errorf("%s got %q, want %q", r.URL, got, want)
				}
			}
			if len(sent) != 2 {
				t.Error("only one of the servers was asked")
			}
		})
	}
}

type recordingTransport struct{ authorization string }

func (r *recordingTransport) RoundTrip(request *http.Request) (*http.Response, error) {
	r.authorization = request.Header.Get("Authorization")
	return httptest.NewRecorder().Result(), nil
}

func TestTokenSkipsLookalikes(t *testing.T) {
	for address, want := range map[string]string{
		"https://HUB.example/a": "Bearer hf_x", "http://hub.example": "", "https://cdn.hub.example": "",
		"https://hub.example:8443": "", "https://hub.example.test": "",
	} {
		var next recordingTransport
		transport := authorizer{&next, &url.URL{Scheme: "https", Host: "hub.example"}, "hf_x"}
		_, err := transport.RoundTrip(httptest.NewRequest(http.MethodGet, address, nil))
		if err != nil || next.authorization != want {
			t.Errorf("%s got %q (%v), want %q", address, next.authorization, err, want)
		}
	}
}

func TestErrorsKeepSecrets(t *testing.T) {
	h := startHub(t)
	t.Setenv("HF_TOKEN", "hf_hidden")
	t.Setenv("HF_ENDPOINT", strings.Replace(h.URL, "//", "//me:hidden@", 1))
	h.interceptWeights(func(http.ResponseWriter, *http.Request) bool { panic(http.ErrAbortHandler) })
	messages := refused(t, request(model), "unavailable")
	h.refuseAll(http.StatusForbidden, "GatedRepo")
	messages += refused(t, request(model), "gated", h.URL+"/"+model, "check that your token")
	if strings.Contains(messages, "hidden") {
		t.Error(messages)
	}
}

func TestRefusalsSayWhatToDo(t *testing.T) {
	h := startHub(t)
	refused(t, request("acme/other"), `"acme/other"`, "check the name", "set HF_TOKEN")
	h.expect(t, 1, anyRequest)
	refused(t, request(model+"@v9"), "no such branch, tag or commit")
	refused(t, Request{Name: model, Required: []string{"vocab.txt", weights}}, "has no vocab.txt")
	h.expect(t, 0, isDownload)
	h.refuseAll(http.StatusBadGateway, "")
	refused(t, request(model), "502", config, weights, h.path())
	h.expect(t, mostTries, anyRequest)
}

func TestDistrustsWhatBecomesAPath(t *testing.T) {
	for name, c := range map[string]struct{ commit, etag, want string }{
		"login page":   {"", "", "check HF_ENDPOINT"},
		"commit":       {"../../outside", gitHashOf("new"), "no valid commit"},
		"hash":         {newCommit, "../../outside", "no valid commit"},
		"other commit": {oldCommit, gitHashOf("old"), "not " + newCommit},
	} {
		t.Run(name, func(t *testing.T) {
			h := startHub(t)
			h.intercept(func(w http.ResponseWriter, _ *http.Request) bool {
				w.Header().Set("X-Repo-Commit", c.commit)
				w.Header().Set("ETag", c.etag)
				return true
			})
			refused(t, request(model+"@"+newCommit), c.want)
			if exists(h.cache) {
				t.Error("something was written")
			}
		})
	}
}

func TestFollowsARenamedModel(t *testing.T) {
	h := startHub(t)
	h.intercept(func(w http.ResponseWriter, r *http.Request) bool {
		path := strings.Replace(r.URL.Path, "/formerly/", "/"+model+"/", 1)
		if path != r.URL.Path {
			http.Redirect(w, r, path, http.StatusTemporaryRedirect)
		}
		return path != r.URL.Path
	})
	fetch(t, request("formerly"), newCommit)
}

func TestMirrorsWithGaps(t *testing.T) {
	h := startHub(t)
	withhold := func(parts ...string) {
		h.intercept(func(w http.ResponseWriter, r *http.Request) bool {
			for _, part := range parts {
				if strings.Contains(r.URL.Path, part) {
					http.NotFound(w, r)
					return true
				}
			}
			return false
		})
	}
	withhold(pooling)
	refused(t, request(model), pooling, "does not serve")

	withhold("/api/", "modules.json")
	_, events := fetch(t, request(model), newCommit)
	mentions(t, events[0].Task, "licence unknown")
	if exists(h.path(".no_exist")) {
		t.Error("a bare 404 was recorded for good")
	}
}
