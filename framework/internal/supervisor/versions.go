package supervisor

import (
	"slices"
	"strings"

	"github.com/nluhost/nluhost/framework/pluginpb"
)

// Accepted lists the versions whose state a plugin can load: those it names, or else its own major one.
func Accepted(d *pluginpb.Description) []string {
	if len(d.Accepts) > 0 {
		return d.Accepts
	}
	major, _, _ := strings.Cut(bare(d.Version), ".")
	return []string{major}
}

// Accepts reports whether a plugin can load the state that a version of it wrote. "1" stands for
// every 1.x, and "1.2" for every 1.2.x.
func Accepts(d *pluginpb.Description, version string) bool {
	return version == d.Version || slices.ContainsFunc(Accepted(d), func(accepted string) bool {
		return strings.HasPrefix(bare(version)+".", bare(accepted)+".")
	})
}

// bare takes off a leading v, and a suffix such as -rc1 or +build.
func bare(version string) string {
	if end := strings.IndexAny(version, "-+"); end >= 0 {
		version = version[:end]
	}
	return strings.TrimPrefix(version, "v")
}
