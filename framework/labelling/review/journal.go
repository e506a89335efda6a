package review

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"

	"github.com/gofrs/flock"

	"github.com/nluhost/nluhost/framework/internal/files"
	"github.com/nluhost/nluhost/framework/sdk"
)

const (
	journalFormat = "nluhost review journal"
	// journalVersion rises when a release writes what an earlier one would misread. Every version stays readable.
	journalVersion = 1
)

// JournalPath returns where the decisions are kept that make the training data at path.
func JournalPath(path string) string { return path + ".journal" }

type journalHeader struct {
	Format  string `json:"format"`
	Version int    `json:"version"`
}

// journal is a file of JSON Lines that only grows: a header, then every decision in order.
type journal struct {
	// path is empty if nothing is to be kept.
	path string
	lock *flock.Flock
	// size is the length of the file's whole lines.
	size int64
	// entries counts the decisions and the undos, and decisions holds those that stand.
	entries   int
	decisions []Decision
	closed    bool
}

// openJournal reads the journal of an output, if it has one, and keeps other reviews from both.
func openJournal(output string, simulated bool, report sdk.Reporter) (*journal, error) {
	path := JournalPath(output)
	if err := files.Check(files.Output{Path: output}, files.Output{Path: path}); err != nil {
		return nil, err
	}
	dir, name := filepath.Split(output)
	if err := os.MkdirAll(filepath.Dir(output), 0o777); err != nil {
		return nil, err
	}
	j := &journal{path: path, lock: flock.New(dir + "." + name + ".lock")}
	if locked, err := j.lock.TryLock(); err != nil {
		return nil, fmt.Errorf("cannot lock %s: %w", output, files.Cause(err))
	} else if !locked {
		return nil, fmt.Errorf("another review is writing %s; stop it, or name another file", output)
	}
	err := j.load(report)
	if err == nil && simulated && j.entries > 0 {
		err = fmt.Errorf("%s is a person's review, which a simulation must not replace; name another file", output)
	}
	if err != nil {
		j.close()
		return nil, err
	}
	if simulated {
		j.path = ""
	}
	return j, nil
}

func (j *journal) load(report sdk.Reporter) error {
	content, err := readOwn(j.path)
	if err != nil {
		return err
	}
	if err := j.parse(content); err != nil {
		return err
	}
	if j.size < int64(len(content)) {
		report.Warn(j.path + " ends in a decision that was cut off as it was written, which is left out")
	}
	return nil
}

// readOwn reads a file that the review itself writes, and takes a missing one for empty.
func readOwn(path string) ([]byte, error) {
	if info, err := os.Stat(path); err == nil && !info.Mode().IsRegular() {
		return nil, fmt.Errorf("%s is not a regular file; name another", path)
	}
	content, err := os.ReadFile(path)
	if errors.Is(err, fs.ErrNotExist) {
		return nil, nil
	}
	return content, err
}

func (j *journal) parse(content []byte) error {
	number := 0
	for line := range bytes.Lines(content) {
		number++
		var err error
		switch {
		case number == 1:
			err = checkHeader(line)
		case !bytes.HasSuffix(line, []byte("\n")) && !json.Valid(line):
			// A kill in mid-write leaves this, and the page was never told that the decision was made.
			return nil
		case len(bytes.TrimSpace(line)) > 0:
			err = j.replay(line)
		}
		if err != nil {
			return fmt.Errorf("%s:%d: %w", j.path, number, err)
		}
		j.size += int64(len(line))
	}
	return nil
}

func checkHeader(line []byte) error {
	var header journalHeader
	if json.Unmarshal(line, &header) != nil || header.Format != journalFormat || header.Version < 1 {
		return errors.New("this is not the journal of a review; move it away, or name another output")
	}
	if header.Version > journalVersion {
		return fmt.Errorf("the journal is of version %d, and this nluhost reads up to %d; use a newer one",
			header.Version, journalVersion)
	}
	return nil
}

func (j *journal) replay(line []byte) error {
	var d Decision
	if json.Unmarshal(line, &d) != nil {
		return errors.New("this line is not a decision in JSON; mend or delete it")
	}
	if err := d.check(); err != nil {
		return fmt.Errorf("%w; mend or delete this line", err)
	}
	j.note(d)
	return nil
}

func (j *journal) note(d Decision) {
	j.entries++
	if d.Kind == Undo {
		j.decisions = j.decisions[:max(0, len(j.decisions)-1)]
	} else {
		j.decisions = append(j.decisions, d)
	}
}

// add returns once a decision is on the disk. If it fails, the decision was not made.
func (j *journal) add(d Decision) error {
	if j.path != "" {
		if err := j.write(d); err != nil {
			return fmt.Errorf("the decision was not made, as %s cannot be written: %w", j.path, files.Cause(err))
		}
	}
	j.note(d)
	return nil
}

func (j *journal) write(d Decision) error {
	if j.size == 0 {
		header, _ := json.Marshal(journalHeader{journalFormat, journalVersion})
		if err := files.Write(j.path, files.Bytes(append(header, '\n'))); err != nil {
			return err
		}
		j.size = int64(len(header)) + 1
	}
	file, err := os.OpenFile(j.path, os.O_RDWR, 0)
	if err != nil {
		return err
	}
	defer file.Close()
	var last [1]byte
	if _, err := file.ReadAt(last[:], j.size-1); err != nil {
		return errors.New("something else has changed it; start the review again")
	}
	var line bytes.Buffer
	if last[0] != '\n' {
		line.WriteByte('\n')
	}
	encoder := json.NewEncoder(&line)
	encoder.SetEscapeHTML(false)
	if err := encoder.Encode(d); err != nil {
		return err
	}
	end := j.size + int64(line.Len())
	_, err = file.WriteAt(line.Bytes(), j.size)
	if err := errors.Join(err, file.Truncate(end), file.Sync()); err != nil {
		_ = file.Truncate(j.size) // what stays is cut off by the next write, or skipped by the next read
		return err
	}
	j.size = end
	return nil
}

func (j *journal) close() {
	_ = j.lock.Close()
	_ = os.Remove(j.lock.Path())
}
