package hub

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"sync"
	"unicode"
)

const defaultRevision = "main"

var (
	// This one takes a millisecond to compile, which no other plugin's start should pay.
	repoPattern = sync.OnceValue(func() *regexp.Regexp {
		return regexp.MustCompile(`^(\w[\w.-]{0,95}/)?\w[\w.-]{0,95}$`)
	})
	commitPattern = regexp.MustCompile(`^[0-9a-f]{40}$`)
	// A blob is named by git's SHA-1 or, if it is stored in LFS, by its SHA-256.
	blobPattern = regexp.MustCompile(`^([0-9a-f]{40}|[0-9a-f]{64})$`)
)

// isFolder tells a path from a name on the hub, which never starts with a dot or a tilde.
func isFolder(name string) bool {
	if filepath.IsAbs(name) || strings.HasPrefix(name, ".") || strings.HasPrefix(name, "~") {
		return true
	}
	info, err := os.Stat(name)
	return err == nil && info.IsDir()
}

func parseName(name string) (repo, revision string, err error) {
	repo, revision, pinned := strings.Cut(name, "@")
	// In the cache "--" stands for the slash, so a name that had one could pass for another model's.
	if !repoPattern().MatchString(repo) || strings.Contains(repo, "--") || strings.Contains(repo, "..") {
		return "", "", errors.New("there is no such folder, and a name on the hub is owner/name or owner/name@revision")
	}
	if !pinned {
		return repo, defaultRevision, nil
	}
	if !staysInside(revision) {
		return "", "", fmt.Errorf("%q is not a branch, a tag or a commit", revision)
	}
	return repo, revision, nil
}

// staysInside reports whether a slash-separated path names something below a folder on every system.
func staysInside(path string) bool {
	return path != "." && fs.ValidPath(path) && filepath.IsLocal(path) &&
		!strings.ContainsAny(path, `\:`) && !strings.ContainsFunc(path, unicode.IsControl)
}
