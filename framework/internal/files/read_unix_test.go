//go:build unix

package files

import (
	"errors"
	"path/filepath"
	"syscall"
	"testing"
)

func TestDevicesAndPipesNeitherFloodNorHang(t *testing.T) {
	if _, err := Read("/dev/zero", 1<<20); !errors.Is(err, ErrTooLarge) {
		t.Errorf("/dev/zero: got %v", err)
	}
	pipe := filepath.Join(t.TempDir(), "pipe")
	if err := syscall.Mkfifo(pipe, 0o600); err != nil {
		t.Fatal(err)
	}
	if _, err := OpenRegular(pipe); !errors.Is(err, errNotRegular) {
		t.Errorf("a named pipe: got %v", err)
	}
}
