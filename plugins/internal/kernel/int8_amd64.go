//go:build !noasm

package kernel

import "golang.org/x/sys/cpu"

func int8LevelFor(level string) *int8Level {
	switch {
	case level == "portable":
		return &portableInt8
	case level == "sse2":
		return &int8Level{width: 16, round: roundPortable, tiles: []int8Tile{int8Tile1SSE2, int8Tile2SSE2}}
	case level == "avx512" && cpu.X86.HasAVX512VNNI:
		return &int8Level{width: panel, zero: 128, round: round8AVX512, tiles: []int8Tile{
			int8Tile1AVX512, int8Tile2AVX512, int8Tile3AVX512, int8Tile4AVX512, int8Tile5AVX512, int8Tile6AVX512,
		}}
	}
	return &int8Level{width: 16, round: round8AVX2, tiles: []int8Tile{
		int8Tile1AVX2, int8Tile2AVX2, int8Tile3AVX2, int8Tile4AVX2,
	}}
}

func activationsFor(level string) *activationLevel {
	switch level {
	case "avx512":
		return &activationLevel{
			extremesAVX512, addMomentsAVX512, scaleShiftAVX512, expColumnsAVX512, reciprocalAVX512, geluAVX512,
			geluGradAVX512,
		}
	case "avx2":
		return &activationLevel{
			extremesAVX2, addMomentsAVX2, scaleShiftAVX2, expColumnsAVX2, reciprocalAVX2, geluAVX2, geluGradAVX2,
		}
	}
	return &portableActivations
}
