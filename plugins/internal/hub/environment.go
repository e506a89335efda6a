package hub

import (
	"cmp"
	"errors"
	"fmt"
	"net/url"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"time"
)

const (
	defaultEndpoint = "https://huggingface.co"
	defaultTimeout  = 10 * time.Second
	longestTimeout  = 24 * time.Hour
)

// environment is what huggingface_hub's variables say.
type environment struct {
	cache             string
	endpoint          *url.URL
	token             string
	offline, symlinks bool
	// metadataTimeout bounds a question about a file, and downloadTimeout a silence while it is sent.
	metadataTimeout, downloadTimeout time.Duration
}

func readEnvironment() (environment, error) {
	env := environment{
		offline:  isTrue(firstSet("HF_HUB_OFFLINE", "TRANSFORMERS_OFFLINE")),
		symlinks: !isTrue(os.Getenv("HF_HUB_DISABLE_SYMLINKS")),
	}
	// Python uses ~/.cache on every system, which os.UserCacheDir does not.
	caches := cmp.Or(os.Getenv("XDG_CACHE_HOME"), "~/.cache")
	home := cmp.Or(os.Getenv("HF_HOME"), caches+"/huggingface")
	var err error
	env.cache, err = absolute(expandVariables(cmp.Or(firstSet("HF_HUB_CACHE", "HUGGINGFACE_HUB_CACHE"), home+"/hub")))
	if err != nil {
		return env, fmt.Errorf("no folder for the cache (%w); set HF_HOME", err)
	}
	env.endpoint, err = url.Parse(strings.TrimRight(cmp.Or(os.Getenv("HF_ENDPOINT"), defaultEndpoint), "/"))
	if err != nil || env.endpoint.Host == "" || (env.endpoint.Scheme != "https" && env.endpoint.Scheme != "http") {
		return env, errors.New("HF_ENDPOINT must be an address such as " + defaultEndpoint)
	}
	env.token = readToken(home)
	env.metadataTimeout, err = readTimeout("HF_HUB_ETAG_TIMEOUT")
	if err != nil {
		return env, err
	}
	env.downloadTimeout, err = readTimeout("HF_HUB_DOWNLOAD_TIMEOUT")
	return env, err
}

func readToken(home string) string {
	if isTrue(os.Getenv("HF_HUB_DISABLE_IMPLICIT_TOKEN")) {
		return ""
	}
	if token := strings.TrimSpace(firstSet("HF_TOKEN", "HUGGING_FACE_HUB_TOKEN")); token != "" {
		return token
	}
	path, err := absolute(expandVariables(cmp.Or(os.Getenv("HF_TOKEN_PATH"), home+"/token")))
	if err != nil {
		return ""
	}
	// In a shared HF_HOME the file may be someone else's, and public models need none.
	saved, _ := os.ReadFile(path)
	return strings.TrimSpace(strings.TrimPrefix(string(saved), "\ufeff"))
}

func readTimeout(variable string) (time.Duration, error) {
	value := cmp.Or(strings.TrimSpace(os.Getenv(variable)), "0")
	seconds, err := strconv.ParseFloat(value, 64)
	if err != nil || !(seconds >= 0) {
		return 0, fmt.Errorf("%s is %q, not a number of seconds", variable, value)
	}
	return cmp.Or(time.Duration(min(seconds, longestTimeout.Seconds())*float64(time.Second)), defaultTimeout), nil
}

func firstSet(variable, olderName string) string {
	return cmp.Or(os.Getenv(variable), os.Getenv(olderName))
}

func isTrue(value string) bool {
	return slices.Contains([]string{"1", "ON", "YES", "TRUE"}, strings.ToUpper(value))
}

// expandVariables leaves an unset variable's name in place, as Python does.
func expandVariables(path string) string {
	return os.Expand(path, func(name string) string { return cmp.Or(os.Getenv(name), "$"+name) })
}

// absolute resolves a path that may start at ~, the user's home.
func absolute(path string) (string, error) {
	if path == "~" || strings.HasPrefix(filepath.ToSlash(path), "~/") {
		home, err := os.UserHomeDir()
		return filepath.Join(home, path[1:]), err
	}
	return filepath.Abs(path)
}
