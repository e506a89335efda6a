//go:build !(amd64 || arm64) || noasm

package kernel

func accelerated() []*level { return nil }
