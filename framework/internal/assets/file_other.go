//go:build !linux

package assets

import (
	"os"
	"runtime"
)

// create makes a temporary file. Only on Windows, where plugins open it by name, does it keep one.
func create() (*os.File, error) {
	file, err := os.CreateTemp("", "nluhost-asset")
	if err == nil && runtime.GOOS != "windows" {
		err = os.Remove(file.Name())
	}
	return file, err
}

func remove(file *os.File) {
	file.Close()
	os.Remove(file.Name())
}
