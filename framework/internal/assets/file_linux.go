package assets

import (
	"os"

	"golang.org/x/sys/unix"
)

// create makes a file in memory, which needs no writable disk and is gone however the host ends.
func create() (*os.File, error) {
	const name = "nluhost-asset"
	descriptor, err := unix.MemfdCreate(name, unix.MFD_CLOEXEC)
	if err != nil {
		return nil, err
	}
	return os.NewFile(uintptr(descriptor), name), nil
}

func remove(file *os.File) { file.Close() }
