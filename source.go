// Package nluhost embeds the source of the SDKs, which `nluhost plugin new` copies. It lies at the top because a
// package can embed only what is below it.
package nluhost

import "embed"

// SDKs has the Python package, and the Go packages that sdk and plugintest need, at their paths in a clone.
//
//go:embed LICENSE go.mod go.sum configs
//go:embed framework/nlu/*.go framework/pluginpb/*.go framework/polytope/*.go
//go:embed framework/sdk/*.go framework/sdk/plugintest/*.go
//go:embed framework/internal/assets/*.go framework/internal/config/*.go framework/internal/conformance/*.go
//go:embed framework/internal/dataset/corpora/*.go framework/internal/dataset/diag/*.go
//go:embed framework/internal/dataset/split/*.go framework/internal/dataset/tally/*.go
//go:embed framework/internal/files/*.go framework/internal/suggest/*.go framework/internal/supervisor/*.go
//go:embed framework/internal/terminal/*.go framework/internal/wire/*.go framework/internal/yamlpos/*.go
//go:embed sdk/python/README.md sdk/python/pyproject.toml sdk/python/src/*/*.py sdk/python/src/*/py.typed
//go:embed sdk/python/src/nluhost/plugin/*.py sdk/python/src/nluhost/plugin/plugin.binpb
var SDKs embed.FS
