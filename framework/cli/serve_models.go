package cli

import (
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/nluhost/nluhost/framework/internal/server"
)

var modelName = regexp.MustCompile(`^[\pL\pN][\pL\pM\pN_.-]*$`)

// longestModelName is not in the pattern, which would then take milliseconds to compile at every start.
const longestModelName = 64

// readSources reads the values of serve's -m and --threshold.
func readSources(options *server.Options, models, thresholds []string) (err error) {
	for _, entry := range models {
		source, err := readSource(entry, len(models) > 1)
		if err != nil {
			return err
		}
		if slices.ContainsFunc(options.Models, func(other server.Source) bool { return other.Name == source.Name }) {
			return usageError(fmt.Sprintf("two models are named %q; give each its own name, as -m NAME=MODEL", source.Name))
		}
		options.Models = append(options.Models, source)
	}
	for i := range options.Models {
		var own []string
		thresholds = slices.DeleteFunc(slices.Clone(thresholds), func(entry string) bool {
			rest, isOwn := strings.CutPrefix(entry, options.Models[i].Name+":")
			if isOwn {
				own = append(own, rest)
			}
			return isOwn
		})
		options.Models[i].Fallback, err = readThresholds(own)
		if err != nil {
			return err
		}
	}
	for _, entry := range thresholds {
		// An intent's own name may hold a colon, but a number cannot.
		if name, _, scoped := strings.Cut(entry, ":"); scoped && !strings.Contains(entry, "=") {
			return usageError(fmt.Sprintf("--threshold %s: no model is named %q; name one with -m NAME=MODEL", entry, name))
		}
	}
	options.Fallback, err = readThresholds(thresholds)
	return err
}

// readSource reads NAME=MODEL or MODEL. One of several that has no name takes its file's.
func readSource(entry string, several bool) (server.Source, error) {
	name, path, named := strings.Cut(entry, "=")
	// A file's own name may hold an equals sign.
	if _, err := os.Stat(entry); err == nil || !named || strings.ContainsAny(name, `/\`) {
		if !several {
			return server.Source{Path: entry}, nil
		}
		name, path = strings.TrimSuffix(filepath.Base(entry), ".nlu"), entry
	}
	if !modelName.MatchString(name) || utf8.RuneCountInString(name) > longestModelName || path == "" {
		return server.Source{}, usageError(fmt.Sprintf(
			"-m %s: write NAME=MODEL, with a name of up to 64 letters, digits, dots, hyphens and underscores", entry))
	}
	return server.Source{Name: name, Path: path}, nil
}
