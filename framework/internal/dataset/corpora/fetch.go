package corpora

import (
	"cmp"
	"context"
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"time"

	"github.com/nluhost/nluhost/framework/internal/files"
	"github.com/nluhost/nluhost/framework/internal/suggest"
)

const (
	// folderVariable names the folder of corpora, and mirrorVariable a server to fetch them from.
	folderVariable = "NLUHOST_DATA"
	mirrorVariable = "NLUHOST_DATA_MIRROR"
	upstream       = "https://raw.githubusercontent.com"
	fetchTimeout   = 5 * time.Minute
)

// Named finds a corpus. The error suggests a name.
func Named(name string) (Corpus, error) {
	var names []string
	for _, c := range All() {
		if strings.EqualFold(c.Name, name) {
			return c, nil
		}
		names = append(names, c.Name)
	}
	return Corpus{}, fmt.Errorf("unknown corpus %q; %s", name, suggest.Hint(name, names))
}

// Reporter is told what a download does. Either function may be nil.
type Reporter struct {
	Note func(string)
	// Progress counts bytes.
	Progress func(task string, done, total int)
}

// Paths lists the corpus's files, from its folder.
func (c Corpus) Paths() []string {
	var paths []string
	for _, file := range c.files {
		paths = append(paths, file.path)
	}
	return paths
}

// Fetch downloads whichever of the corpus's files are missing, checks all, and returns their folder.
func (c Corpus) Fetch(ctx context.Context, report Reporter) (string, error) {
	root := os.Getenv(folderVariable)
	if root == "" {
		cache, err := os.UserCacheDir()
		if err != nil {
			return "", fmt.Errorf("no folder to keep corpora in: %w; set %s", err, folderVariable)
		}
		root = filepath.Join(cache, "nluhost", "data")
	}
	dir := filepath.Join(root, c.Name)
	var missing []corpusFile
	total := 0
	for _, file := range c.files {
		path := filepath.Join(dir, file.path)
		switch content, err := os.ReadFile(path); {
		case errors.Is(err, fs.ErrNotExist):
			missing, total = append(missing, file), total+file.size
		case err != nil:
			return "", err
		case !file.matches(content):
			// It may be somebody's edit, so it is not overwritten.
			return "", fmt.Errorf(
				"%s differs from the published file (wrong sha256); delete it to fetch it again, or use it by its path", path)
		}
	}
	if len(missing) > 0 && report.Note != nil {
		report.Note(fmt.Sprintf("fetching %s from github.com/%s into %s (licence: %s; credit: %s)",
			c.Name, c.repository, dir, c.Licence, c.Credit))
	}
	done, server := 0, strings.TrimRight(cmp.Or(os.Getenv(mirrorVariable), upstream), "/")
	for _, file := range missing {
		url := strings.Join([]string{server, c.repository, c.commit, file.upstream}, "/")
		content, err := file.download(ctx, url, func(n int) {
			done += n
			if report.Progress != nil {
				report.Progress("fetching "+c.Name, min(done, total), total)
			}
		})
		if err != nil {
			return "", fmt.Errorf("cannot fetch %s: %w; without a network, save %s as %s",
				c.Name, err, url, filepath.Join(dir, file.path))
		}
		if err := files.Write(filepath.Join(dir, file.path), files.Bytes(content)); err != nil {
			return "", err
		}
	}
	return dir, nil
}

func (file corpusFile) matches(content []byte) bool {
	sum := sha256.Sum256(content)
	return hex.EncodeToString(sum[:]) == file.sha256
}

// counter is a writer that only reports sizes.
type counter func(n int)

func (c counter) Write(p []byte) (int, error) {
	c(len(p))
	return len(p), nil
}

func (file corpusFile) download(ctx context.Context, url string, arrived counter) ([]byte, error) {
	ctx, cancel := context.WithTimeout(ctx, fetchTimeout)
	defer cancel()
	request, err := http.NewRequestWithContext(ctx, http.MethodGet, url, nil)
	if err != nil {
		return nil, err
	}
	response, err := http.DefaultClient.Do(request)
	if err != nil {
		return nil, cmp.Or(errors.Unwrap(err), err) // The caller names the URL.
	}
	defer response.Body.Close()
	if response.StatusCode != http.StatusOK {
		return nil, fmt.Errorf("the server answered %s", response.Status)
	}
	content, err := io.ReadAll(io.TeeReader(io.LimitReader(response.Body, int64(file.size)+1), arrived))
	if err == nil && !file.matches(content) {
		err = errors.New("the download differs from the published file (wrong sha256)")
	}
	return content, err
}
