// Package files reads users' files within limits, and writes them whole or not at all. In a command,
// it also keeps what was read from being written over.
package files

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"sync"
)

// ErrInput is the refusal to write over, or remove, something that the command reads.
var ErrInput = errors.New("it is also an input, and writing would destroy it; name another file")

// inputs belongs to the process, as a command does, so that no reader or writer can be left out.
var inputs struct {
	sync.Mutex
	// paths is nil until Guard is called.
	paths map[string]bool
}

// Guard makes every later write refuse what this process has read by then. A command calls it. A
// program that embeds the host does not, since it may well load a model, train it again and save it.
func Guard() {
	inputs.Lock()
	defer inputs.Unlock()
	inputs.paths = map[string]bool{}
}

// Protect counts paths as read, for those that a plugin opens. A folder stands for the files now in it.
func Protect(paths ...string) {
	inputs.Lock()
	defer inputs.Unlock()
	if inputs.paths == nil {
		return
	}
	for _, path := range paths {
		inputs.paths[path] = true
	}
}

// isInput reports whether an existing file, whose path has no links, was read under any name.
func isInput(path string, info fs.FileInfo) bool {
	candidates := []fs.FileInfo{info}
	for dir := filepath.Dir(path); dir != path; path, dir = dir, filepath.Dir(dir) {
		if info, err := os.Stat(dir); err == nil {
			candidates = append(candidates, info)
		}
	}
	inputs.Lock()
	defer inputs.Unlock()
	for name := range inputs.paths {
		input, err := os.Stat(name)
		if err != nil {
			continue
		}
		for _, candidate := range candidates {
			if os.SameFile(input, candidate) {
				return true
			}
		}
	}
	return false
}
