//go:build unix

package server

import (
	"os"
	"path/filepath"
	"syscall"
	"testing"
)

func TestALineIsWrittenWholeOrNotAtAll(t *testing.T) {
	const killed, line = `{"text":"ha`, `{"text":"whole"}` + "\n"
	path := filepath.Join(t.TempDir(), "unsure.jsonl")
	if err := os.WriteFile(path, []byte(killed), 0o600); err != nil {
		t.Fatal(err)
	}
	f, err := openLines(path)
	if err != nil {
		t.Fatal(err)
	}
	defer f.close()
	// A limit on a file's size cuts a write short as a full disk does.
	var usual syscall.Rlimit
	if err := syscall.Getrlimit(syscall.RLIMIT_FSIZE, &usual); err != nil {
		t.Fatal(err)
	}
	if err := syscall.Setrlimit(syscall.RLIMIT_FSIZE, &syscall.Rlimit{Cur: 20, Max: usual.Max}); err != nil {
		t.Fatal(err)
	}
	full := f.append([]byte(line))
	if err := syscall.Setrlimit(syscall.RLIMIT_FSIZE, &usual); err != nil {
		t.Fatal(err)
	}
	err = f.append([]byte(line))
	if got, _ := os.ReadFile(path); full == nil || err != nil || string(got) != killed+"\n"+line {
		t.Errorf("got %q, after %v and %v", got, full, err)
	}
}
