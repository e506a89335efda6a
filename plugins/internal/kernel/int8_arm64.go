//go:build !noasm

package kernel

import (
	"runtime"

	"golang.org/x/sys/cpu"
)

//go:noescape
func int8Tile1NEON(c, base, columns, scales *float32, a, w, ahead *byte, steps, lda, ldc, ldBase int)

//go:noescape
func int8Tile2NEON(c, base, columns, scales *float32, a, w, ahead *byte, steps, lda, ldc, ldBase int)

//go:noescape
func int8Tile3NEON(c, base, columns, scales *float32, a, w, ahead *byte, steps, lda, ldc, ldBase int)

//go:noescape
func int8Tile4NEON(c, base, columns, scales *float32, a, w, ahead *byte, steps, lda, ldc, ldBase int)

// These three take a positive multiple of neonBlock values.

//go:noescape
func round8NEON(dst []byte, x []float32, a, b float32)

//go:noescape
func geluNEON(dst, x []float32, terms *float32)

//go:noescape
func extremesNEON(x []float32) (low, high float32)

const neonBlock = 8

// int8LevelFor needs SDOT, which came with Armv8.2. Every Apple processor that runs macOS has it.
func int8LevelFor(level string) *int8Level {
	if level == "portable" || !cpu.ARM64.HasASIMDDP && runtime.GOOS != "darwin" {
		return &portableInt8
	}
	return &int8Level{
		width: 16, round: round8NEON, tiles: []int8Tile{int8Tile1NEON, int8Tile2NEON, int8Tile3NEON, int8Tile4NEON},
	}
}

func activationsFor(level string) *activationLevel {
	neon := portableActivations
	if level == "portable" {
		return &neon
	}
	neon.gelu = func(dst, x []float32, terms *float32) {
		whole := len(dst) &^ (neonBlock - 1)
		if whole > 0 {
			geluNEON(dst[:whole], x, terms)
		}
		portableActivations.gelu(dst[whole:], x[whole:], terms)
	}
	neon.extremes = func(x []float32) (low, high float32) {
		whole := len(x) &^ (neonBlock - 1)
		low, high = portableActivations.extremes(x[whole:])
		if whole > 0 {
			restLow, restHigh := extremesNEON(x[:whole])
			low, high = min(low, restLow), max(high, restHigh)
		}
		return low, high
	}
	return &neon
}
