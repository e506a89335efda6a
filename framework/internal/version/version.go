// Package version says which build of nluhost this is.
package version

// release is set by the release script, through the linker.
var release = "0.2.0-dev"

// String returns the version, without a leading v.
func String() string { return release }
