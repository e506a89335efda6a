// Package starters embeds the plugins that `nluhost plugin new` copies. Each is a real program
// with tests, so none can go stale.
package starters

import "embed"

// Files has a folder for each kind of plugin: KIND in Go, and python/KIND. The plugin in it is named my-KIND.
//
//go:embed featurizer tagger discovery python/*/*.py python/*/config.yaml
var Files embed.FS
