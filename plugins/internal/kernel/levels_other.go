//go:build !amd64 || noasm

package kernel

func accelerated() []*level { return nil }
