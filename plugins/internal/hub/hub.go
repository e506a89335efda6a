// Package hub finds a model's files on the Hugging Face hub or in a folder. It shares the cache and the environment
// variables of Python's huggingface_hub, so neither downloads what the other has.
//
// It speaks to the hub itself because the Go clients (gomlx/go-huggingface, maruel/huggingface) do not document all
// that a shared cache needs here: resumed downloads, files checked against their hashes, and a record of the files
// that a model lacks, without which a pinned model could not be used without the network.
package hub

import (
	"context"
	"errors"
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"github.com/nluhost/nluhost/framework/sdk"
)

// Request names a model and the files wanted of it. Files are named as on the hub, with forward slashes.
type Request struct {
	// Name is owner/name or a bare name, either with an optional @revision, or a folder.
	Name     string
	Required []string
	Optional []string
	// Later names files that a later request will require, so that one error can list all that is needed.
	Later []string
	// SHA256 has known hashes by file. They are checked wherever the file comes from.
	SHA256 map[string]string
	// MostBytes limits the size of any one file. Zero sets no limit.
	MostBytes int64
	// Beside is the folder that an earlier Fetch of the same Name returned, if any. The files then come from the
	// same commit, even if the branch has moved since.
	Beside string
}

func (r Request) files() []string { return slices.Concat(r.Required, r.Optional) }

// Fetch returns a folder that has every required file, and the optional ones that the model has.
func Fetch(ctx context.Context, r Request, report sdk.Reporter) (dir string, err error) {
	dir, err = find(ctx, r, report)
	if err != nil {
		return "", fmt.Errorf("model %q: %w", r.Name, err)
	}
	return dir, nil
}

func find(ctx context.Context, r Request, report sdk.Reporter) (string, error) {
	if len(r.Required) == 0 {
		return "", errors.New("no file is required of it")
	}
	for _, file := range r.files() {
		if !staysInside(file) {
			return "", fmt.Errorf("%q is not a file inside the model", file)
		}
	}
	if isFolder(r.Name) {
		return fromFolder(r)
	}
	repo, revision, err := parseName(r.Name)
	if err != nil {
		return "", err
	}
	env, err := readEnvironment()
	if err != nil {
		return "", err
	}
	f := &fetcher{Request: r, repo: repo, report: report, offline: env.offline}
	f.cache = newCache(env, repo)
	f.client = newClient(env, repo)
	defer f.client.connections.CloseIdleConnections()
	if r.Beside != "" {
		revision = filepath.Base(r.Beside)
		if !commitPattern.MatchString(revision) || r.Beside != f.cache.snapshot(revision) {
			return "", fmt.Errorf("%s is not one of its snapshots", r.Beside)
		}
	}
	dir, err := f.fetch(ctx, revision)
	if err != nil && ctx.Err() != nil {
		return "", ctx.Err()
	}
	return dir, err
}

func list(files []string) string { return strings.Join(files, ", ") }
