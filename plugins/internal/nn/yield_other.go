//go:build !linux

package nn

import "runtime"

func yield() { runtime.Gosched() }
