package hub

import (
	"context"
	"crypto/rand"
	"encoding/json"
	"errors"
	"io"
	"os"
	"path/filepath"
	"strings"
	"time"

	"github.com/gofrs/flock"
)

// The umask narrows these, so that a group can share a cache.
const (
	folderMode = 0o777
	fileMode   = 0o666
)

const lockInterval = 100 * time.Millisecond

// cache is one model's part of huggingface_hub's cache:
//
//	models--OWNER--NAME/blobs/HASH             a file's content
//	models--OWNER--NAME/snapshots/COMMIT/FILE  a link to its blob or, without symbolic links, the content
//	models--OWNER--NAME/refs/BRANCH            the commit that the branch was last seen at
//	models--OWNER--NAME/.no_exist/COMMIT/FILE  empty: the commit has no such file
//	models--OWNER--NAME/trees/COMMIT.json      the commit's files, as Python's snapshot_download lists them
//	.locks/models--OWNER--NAME/HASH.lock       held while the blob is written
type cache struct {
	dir, locks string
	symlinks   bool
}

func newCache(env environment, repo string) cache {
	name := "models--" + strings.ReplaceAll(repo, "/", "--")
	return cache{filepath.Join(env.cache, name), filepath.Join(env.cache, ".locks", name), env.symlinks}
}

func (c cache) snapshot(commit string) string   { return filepath.Join(c.dir, "snapshots", commit) }
func (c cache) path(commit, file string) string { return filepath.Join(c.snapshot(commit), file) }
func (c cache) blob(hash string) string         { return filepath.Join(c.dir, "blobs", hash) }
func (c cache) ref(revision string) string      { return filepath.Join(c.dir, "refs", revision) }

func (c cache) absenceMark(commit, file string) string {
	return filepath.Join(c.dir, ".no_exist", commit, file)
}

// commit returns the commit that a revision was last seen at, or "".
func (c cache) commit(revision string) string {
	if commitPattern.MatchString(revision) {
		return revision
	}
	saved, _ := os.ReadFile(c.ref(revision))
	return commitPattern.FindString(strings.TrimSpace(string(saved)))
}

func (c cache) setCommit(revision, commit string) error {
	if c.commit(revision) == commit {
		return nil
	}
	return c.write(c.ref(revision), strings.NewReader(commit))
}

func (c cache) markAbsent(commit, file string) error {
	return c.write(c.absenceMark(commit, file), strings.NewReader(""))
}

// published reports whether the commit has the file on the hub, if the cache knows.
func (c cache) published(commit, file string) (published, known bool) {
	if exists(c.absenceMark(commit, file)) {
		return false, true
	}
	var tree struct{ Files map[string]struct{} }
	saved, err := os.ReadFile(filepath.Join(c.dir, "trees", commit+".json"))
	if err != nil || json.Unmarshal(saved, &tree) != nil {
		return false, false
	}
	_, published = tree.Files[file]
	return published, len(tree.Files) > 0
}

// lock keeps other processes, Python's too, from writing a blob. It calls waiting if one is doing so.
func (c cache) lock(ctx context.Context, blob string, waiting func()) (io.Closer, error) {
	for _, dir := range []string{c.locks, filepath.Dir(c.blob(blob))} {
		if err := os.MkdirAll(dir, folderMode); err != nil {
			return nil, err
		}
	}
	// NFS grants an exclusive lock only on a file that is open for writing.
	writable := flock.SetFlag(os.O_CREATE | os.O_RDWR)
	lock := flock.New(filepath.Join(c.locks, blob+".lock"), writable, flock.SetPermissions(fileMode))
	locked, err := lock.TryLock()
	if err == nil && !locked {
		waiting()
		_, err = lock.TryLockContext(ctx, lockInterval)
	}
	return lock, err
}

// link makes a blob appear as a file of a snapshot. Where there are no symbolic links, as on Windows without the
// privilege, a new blob is moved there, and an older one, to which other snapshots may link, is copied.
func (c cache) link(blob, path string, isNew bool) error {
	target, err := filepath.Rel(filepath.Dir(path), c.blob(blob))
	if err != nil {
		return err
	}
	if c.symlinks && c.replace(path, func(temporary string) error { return os.Symlink(target, temporary) }) == nil {
		return nil
	}
	if isNew {
		return c.replace(path, func(temporary string) error { return os.Rename(c.blob(blob), temporary) })
	}
	content, err := os.Open(c.blob(blob))
	if err != nil {
		return err
	}
	defer content.Close()
	return c.write(path, content)
}

func (c cache) write(path string, content io.Reader) error {
	return c.replace(path, func(temporary string) error {
		file, err := os.OpenFile(temporary, os.O_WRONLY|os.O_CREATE|os.O_EXCL, fileMode)
		if err != nil {
			return err
		}
		_, err = io.Copy(file, content)
		return errors.Join(err, file.Sync(), file.Close())
	})
}

// replace puts what create makes at path, whole or not at all.
func (c cache) replace(path string, create func(temporary string) error) error {
	if err := os.MkdirAll(filepath.Dir(path), folderMode); err != nil {
		return err
	}
	temporary := path + "." + rand.Text() + incompleteSuffix
	defer os.Remove(temporary)
	if err := create(temporary); err != nil {
		return err
	}
	return os.Rename(temporary, path)
}
