package hub

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"regexp"
	"strconv"
	"strings"
)

const (
	mostRedirects    = 10
	mostListingBytes = 16 << 20
)

var licencePattern = regexp.MustCompile(`^[\w.+-]{1,64}$`)

// client asks the hub about one model.
type client struct {
	environment
	repo        string
	http        *http.Client
	connections *http.Transport
}

func newClient(env environment, repo string) *client {
	connections := http.DefaultTransport.(*http.Transport).Clone()
	transport := authorizer{connections, env.endpoint, env.token}
	return &client{env, repo, &http.Client{Transport: transport, CheckRedirect: checkRedirect}, connections}
}

// authorizer adds the token to each request for the endpoint itself. Left to net/http, the header would follow
// redirects to subdomains, to other ports and from https to http.
type authorizer struct {
	next     http.RoundTripper
	endpoint *url.URL
	token    string
}

func (a authorizer) RoundTrip(request *http.Request) (*http.Response, error) {
	if a.token != "" && request.URL.Scheme == a.endpoint.Scheme && strings.EqualFold(request.URL.Host, a.endpoint.Host) {
		request = request.Clone(request.Context())
		request.Header.Set("Authorization", "Bearer "+a.token)
	}
	return a.next.RoundTrip(request)
}

func checkRedirect(next *http.Request, via []*http.Request) error {
	// The redirect to where a large file is stored already describes it.
	if next.Method == http.MethodHead && next.Response.Header.Get("X-Linked-Size") != "" {
		return http.ErrUseLastResponse
	}
	if len(via) >= mostRedirects {
		return errors.New("too many redirects")
	}
	return nil
}

// send asks for a path from an offset on. Any answer of 400 or above is a *statusError.
func (c *client) send(ctx context.Context, method, path string, offset int64) (*http.Response, error) {
	request, err := http.NewRequestWithContext(ctx, method, c.endpoint.String()+path, nil)
	if err != nil {
		return nil, c.networkError(err)
	}
	request.Header.Set("User-Agent", "nluhost")
	request.Header.Set("Accept-Encoding", "identity") // sizes and offsets are those of the file itself
	if offset > 0 {
		request.Header.Set("Range", fmt.Sprintf("bytes=%d-", offset))
	}
	response, err := c.http.Do(request)
	if err != nil {
		return nil, c.networkError(err)
	}
	if response.StatusCode >= http.StatusBadRequest {
		response.Body.Close()
		return nil, c.statusError(response)
	}
	return response, nil
}

func (c *client) filePath(revision, file string) string {
	return "/" + c.repo + "/resolve/" + url.PathEscape(revision) + (&url.URL{Path: "/" + file}).EscapedPath()
}

// remoteFile is a file as the hub describes it. Its size is negative if the hub gave none.
type remoteFile struct {
	name, commit, blob string
	size               int64
}

func (c *client) describe(ctx context.Context, revision, file string) (remoteFile, error) {
	ctx, cancel := context.WithTimeout(ctx, c.metadataTimeout)
	defer cancel()
	response, err := c.send(ctx, http.MethodHead, c.filePath(revision, file), 0)
	if err != nil {
		return remoteFile{}, err
	}
	response.Body.Close()
	etag := cmp.Or(header(response, "X-Linked-Etag"), response.Header.Get("ETag"))
	remote := remoteFile{name: file, commit: header(response, "X-Repo-Commit")}
	remote.blob = strings.Trim(strings.TrimPrefix(etag, "W/"), `"`)
	// Both become paths in the cache.
	if !commitPattern.MatchString(remote.commit) || !blobPattern.MatchString(remote.blob) {
		return remoteFile{}, fmt.Errorf("%s gave no valid commit and hash for %s, as a hub would; "+
			"check HF_ENDPOINT and any proxy", c.endpoint.Host, file)
	}
	if commitPattern.MatchString(revision) && remote.commit != revision {
		return remoteFile{}, fmt.Errorf("%s answered with commit %s, not %s", c.endpoint.Host, remote.commit, revision)
	}
	remote.size, err = strconv.ParseInt(header(response, "X-Linked-Size"), 10, 64)
	if err != nil {
		remote.size = response.ContentLength
	}
	return remote, nil
}

// header finds a header in a response or in the redirects that led to it.
func header(response *http.Response, name string) string {
	for ; response != nil; response = response.Request.Response {
		if value := response.Header.Get(name); value != "" {
			return value
		}
	}
	return ""
}

// listing is what the hub's API says of a revision.
type listing struct {
	Commit string `json:"sha"`
	Tags   []string
	Files  []struct {
		Name string `json:"rfilename"`
	} `json:"siblings"`
}

// list returns an empty listing if there is none to be had: some mirrors serve only files, and that is enough.
func (c *client) list(ctx context.Context, revision string) listing {
	ctx, cancel := context.WithTimeout(ctx, min(c.metadataTimeout, defaultTimeout))
	defer cancel()
	response, err := c.send(ctx, http.MethodGet, "/api/models/"+c.repo+"/revision/"+url.PathEscape(revision), 0)
	if err != nil {
		return listing{}
	}
	defer response.Body.Close()
	var l listing
	if json.NewDecoder(io.LimitReader(response.Body, mostListingBytes)).Decode(&l) != nil {
		return listing{}
	}
	return l
}

func (l listing) has(file string) bool {
	for _, listed := range l.Files {
		if listed.Name == file {
			return true
		}
	}
	return false
}

func (l listing) licence() string {
	for _, tag := range l.Tags {
		if licence, ok := strings.CutPrefix(tag, "license:"); ok && licencePattern.MatchString(licence) {
			return licence
		}
	}
	return "licence unknown"
}
