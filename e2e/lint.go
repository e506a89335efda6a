//go:build ruleguard

package e2e

// The linter's rules import this, and `go mod tidy` does not look in .ci.
import _ "github.com/quasilyte/go-ruleguard/dsl"
