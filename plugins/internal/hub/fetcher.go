package hub

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"slices"
	"sync"
	"syscall"
	"time"

	"github.com/nluhost/nluhost/framework/sdk"
)

// patience is how long the hub has to answer when the cache could serve instead. Tests shorten it.
var patience = 3 * time.Second

// fetcher serves one request from the cache and the hub.
type fetcher struct {
	Request
	repo    string
	report  sdk.Reporter
	offline bool
	cache   cache
	client  *client
}

// holding is what the cache has of a request at one commit.
type holding struct {
	commit  string
	missing []string // needed, and not there or damaged
	unknown []string // optional and not there, with no record of whether the model has them
	damage  error
}

func (h holding) wanted() []string { return slices.Concat(h.missing, h.unknown) }

func (f *fetcher) inspect(commit string) (holding, error) {
	if commit == "" {
		return holding{missing: f.Required, unknown: f.Optional}, nil
	}
	h := holding{commit: commit}
	for _, file := range f.files() {
		err := f.check(file, f.cache.path(commit, file))
		switch {
		case err == nil:
		case errors.Is(err, errWrongHash):
			h.missing, h.damage = append(h.missing, file), err
		case errors.Is(err, fs.ErrNotExist):
			published, known := f.cache.published(commit, file)
			if published || slices.Contains(f.Required, file) {
				h.missing = append(h.missing, file)
			} else if !known {
				h.unknown = append(h.unknown, file)
			}
		default:
			return h, err
		}
	}
	return h, nil
}

func (f *fetcher) fetch(ctx context.Context, revision string) (string, error) {
	held, err := f.inspect(f.cache.commit(revision))
	if err != nil {
		return "", err
	}
	if held.commit == revision && len(held.wanted()) == 0 {
		return f.cache.snapshot(revision), nil
	}
	if f.offline {
		return f.fromCache(held, errors.New("HF_HUB_OFFLINE is set"))
	}
	usable := len(held.missing) == 0
	commit, err := f.resolve(ctx, revision, usable)
	if err != nil {
		if ctx.Err() != nil || !usable && !errors.Is(err, errUnavailable) {
			return "", err
		}
		return f.fromCache(held, err)
	}
	err = f.complete(ctx, held, commit)
	if err == nil {
		err = f.cache.setCommit(revision, commit)
	}
	if usable && errors.Is(err, errUnavailable) && ctx.Err() == nil {
		return f.fromCache(held, err)
	}
	if errors.Is(err, fs.ErrPermission) || errors.Is(err, syscall.EROFS) {
		return f.fromCache(held, fmt.Errorf("the cache that HF_HOME or HF_HUB_CACHE names is read-only (%w)", err))
	}
	return f.cache.snapshot(commit), err
}

// fromCache makes do with the cache, for the reason given.
func (f *fetcher) fromCache(held holding, reason error) (string, error) {
	if len(held.missing) > 0 {
		return "", f.notCached(held, reason)
	}
	dir := f.cache.snapshot(held.commit)
	if !f.offline {
		f.report.Warn(fmt.Sprintf("model %q: using the cached commit %.7s, since %v", f.Name, held.commit, reason))
	}
	if len(held.unknown) > 0 {
		f.report.Warn(fmt.Sprintf("model %q: going on without %s, which the cache lacks; "+
			"if the model has any of them, put them in %s", f.Name, list(held.unknown), dir))
	}
	return dir, nil
}

func (f *fetcher) notCached(held holding, reason error) error {
	later := slices.DeleteFunc(slices.Clone(f.Later), func(file string) bool {
		return held.commit != "" && exists(f.cache.path(held.commit, file))
	})
	files := list(slices.Concat(held.missing, later))
	if len(held.unknown) > 0 {
		files += " (and, if the model has them, " + list(held.unknown) + ")"
	}
	if held.commit == "" {
		return fmt.Errorf("it is not in the cache, and %w. Copy %s from a machine that has it, or put %s "+
			"from %s in a folder and name that folder", reason, f.cache.dir, files, f.client.page())
	}
	lack := "the cache lacks files"
	if held.damage != nil {
		lack = "in the cache " + held.damage.Error()
	}
	hint := weightsHint(held.missing, func(file string) bool { return exists(f.cache.path(held.commit, file)) })
	return fmt.Errorf("%s, and %w. Put %s from %s/tree/%s in %s%s",
		lack, reason, files, f.client.page(), held.commit, f.cache.snapshot(held.commit), hint)
}

// resolve asks the hub for a revision's commit. In a hurry it asks once and does not wait long.
func (f *fetcher) resolve(ctx context.Context, revision string, hurry bool) (string, error) {
	if hurry {
		var cancel context.CancelFunc
		ctx, cancel = context.WithTimeout(ctx, patience)
		defer cancel()
	}
	try := func() (string, error) {
		remote, err := f.client.describe(ctx, revision, f.Required[0])
		refusal, ok := noSuchFile(err)
		if !ok {
			return remote.commit, err
		}
		if refusal.commit != "" {
			return refusal.commit, nil
		}
		if f.Beside != "" { // so the model exists
			return revision, nil
		}
		if commit := f.client.list(ctx, revision).Commit; commitPattern.MatchString(commit) {
			return commit, nil
		}
		return "", err
	}
	if hurry {
		return try()
	}
	return retry(ctx, try)
}

// complete brings into the cache what it lacks of a commit.
func (f *fetcher) complete(ctx context.Context, held holding, commit string) (err error) {
	if held.commit != commit {
		held, err = f.inspect(commit)
		if err != nil {
			return err
		}
	}
	listed := sync.OnceValue(func() listing { return f.client.list(ctx, commit) })
	remotes, err := f.plan(ctx, held, listed)
	if err != nil {
		return err
	}
	progress := &meter{report: f.report}
	for _, remote := range remotes {
		progress.total += max(remote.size, 0)
	}
	progress.task = sync.OnceValue(func() string {
		return fmt.Sprintf("downloading %s (%s, %s)", f.repo, bytesText(progress.total), listed().licence())
	})
	for _, remote := range remotes {
		if err := f.store(ctx, remote, progress); err != nil {
			return fmt.Errorf("downloading %s: %w", remote.name, err)
		}
		progress.finishFile(remote.size)
	}
	return nil
}

// plan describes the files to download, so that what can be refused is refused before any of them is.
func (f *fetcher) plan(ctx context.Context, held holding, listed func() listing) ([]remoteFile, error) {
	var remotes []remoteFile
	var lacking []string
	for _, file := range held.wanted() {
		remote, err := retry(ctx, func() (remoteFile, error) { return f.client.describe(ctx, held.commit, file) })
		if refusal, ok := noSuchFile(err); ok {
			if slices.Contains(f.Required, file) {
				lacking = append(lacking, file)
			} else if err := f.noteAbsence(held.commit, file, refusal, listed); err != nil {
				return nil, err
			}
			continue
		}
		if err == nil {
			err = f.checkSize(file, remote.size)
		}
		if err == nil && isSHA256(remote.blob) {
			err = f.checkSHA256(file, remote.blob)
		}
		if err != nil {
			return nil, err
		}
		remotes = append(remotes, remote)
	}
	if len(lacking) > 0 {
		return nil, fmt.Errorf("%s has no %s%s", f.client.page(), list(lacking), weightsHint(lacking, listed().has))
	}
	return remotes, nil
}

// noteAbsence records that a commit lacks an optional file. The record is for good and Python trusts it too, so a
// bare 404, which may be a mirror's gap, is recorded only if the listing agrees.
func (f *fetcher) noteAbsence(commit, file string, refusal *statusError, listed func() listing) error {
	if refusal.code == "" && listed().has(file) {
		return fmt.Errorf("it has %s, which %s does not serve; check HF_ENDPOINT", file, f.client.endpoint.Host)
	}
	if refusal.code != "" || len(listed().Files) > 0 {
		_ = f.cache.markAbsent(commit, file) // without the mark, the hub is only asked again
	}
	return nil
}
