// Package starters embeds the plugins that `nluhost plugin new` copies. Each is a real package
// with tests, so none can go stale.
package starters

import "embed"

// Files has a folder for each kind of plugin. The plugin in the folder KIND is named my-KIND.
//
//go:embed featurizer tagger discovery
var Files embed.FS
