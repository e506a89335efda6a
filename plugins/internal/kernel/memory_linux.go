package kernel

import "golang.org/x/sys/unix"

// adviseHuge is only advice: where it is refused, the memory works as it is.
func adviseHuge(memory []byte) { _ = unix.Madvise(memory, unix.MADV_HUGEPAGE) }
