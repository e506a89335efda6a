package server

import (
	"context"
	"io/fs"
	"os"
	"path/filepath"
	"slices"

	"github.com/nluhost/nluhost/framework/host"
	"github.com/nluhost/nluhost/framework/internal/files"
)

// heldSuffix names the file that stands beside a model trained by a request, until PUT /model loads it.
// It is on the disk so that restarts and other replicas pass the model over too.
const heldSuffix = ".held"

// candidate is a file that may be served. Its info is nil if it cannot be found.
type candidate struct {
	path string
	info fs.FileInfo
}

// candidates returns the source, or if that is a folder its models that are not held back, newest first.
func (m *served) candidates() (all []candidate) {
	if !isDir(m.source) {
		info, _ := os.Stat(m.source)
		return []candidate{{m.source, info}}
	}
	entries, _ := os.ReadDir(m.source)
	for _, entry := range slices.Backward(entries) {
		path := filepath.Join(m.source, entry.Name())
		if filepath.Ext(path) != modelSuffix {
			continue
		}
		_, notHeld := os.Lstat(path + heldSuffix)
		if info, err := os.Stat(path); err == nil && notHeld != nil {
			all = append(all, candidate{path, info})
		}
	}
	slices.SortStableFunc(all, func(a, b candidate) int { return b.info.ModTime().Compare(a.info.ModTime()) })
	return all
}

func (m *served) newest() candidate { return first(m.candidates()) }

func first(candidates []candidate) candidate {
	if len(candidates) == 0 {
		return candidate{}
	}
	return candidates[0]
}

// keep saves a model that a request has trained, held back from being served.
func (m *served) keep(trained *host.Trained, name string) error {
	path := filepath.Join(m.folder, name)
	note := "nluhost serve passes over " + name + " until PUT /model loads it, or this file is removed.\n"
	// The note goes first, so that no watcher ever sees the model without it.
	if err := files.Write(path+heldSuffix, files.Bytes([]byte(note))); err != nil {
		return err
	}
	err := trained.Save(path)
	if err != nil {
		_ = os.Remove(path + heldSuffix)
	}
	return err
}

// put serves a model that a request names, and no longer holds it back.
func (m *served) put(ctx context.Context, name string) error {
	return m.swap(func() (*running, error) {
		next, err := m.start(ctx, name)
		if err == nil && os.Remove(next.file+heldSuffix) == nil {
			m.tried = m.newest().info // or the watcher would take it for a change
		}
		return next, err
	})
}
