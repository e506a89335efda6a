package server

import (
	"fmt"
	"io"
	"io/fs"
	"os"
)

// lineFile appends whole lines of JSON to whichever file has its path, so that it may be rotated or removed.
type lineFile struct {
	path string
	file *os.File
	info fs.FileInfo
}

// openLines refuses a file that holds something else.
func openLines(path string) (*lineFile, error) {
	f := &lineFile{path: path}
	return f, f.open()
}

func (f *lineFile) open() (err error) {
	f.close()
	// Opened for reading too, a named pipe does not wait for a reader.
	f.file, err = os.OpenFile(f.path, os.O_RDWR|os.O_APPEND|os.O_CREATE, 0o600)
	if err != nil {
		return err
	}
	f.info, err = f.file.Stat()
	if err == nil && f.info.Mode().IsRegular() && f.info.Size() > 0 {
		err = f.resume()
	}
	if err != nil {
		f.close()
	}
	return err
}

// resume ends a line that a killed server left half written.
func (f *lineFile) resume() error {
	const opening = `{"text":"`
	start, last := make([]byte, min(int64(len(opening)), f.info.Size())), []byte{0}
	if _, err := f.file.ReadAt(start, 0); err != nil {
		return err
	}
	if string(start) != opening[:len(start)] && start[0] != '\n' {
		return fmt.Errorf("%s holds something other than logged answers; name another file", f.path)
	}
	if _, err := f.file.ReadAt(last, f.info.Size()-1); err != nil || last[0] == '\n' {
		return err
	}
	_, err := f.file.WriteString("\n")
	return err
}

// append writes a line, or none of it.
func (f *lineFile) append(line []byte) error {
	if now, err := os.Stat(f.path); err != nil || f.file == nil || !os.SameFile(now, f.info) {
		if err := f.open(); err != nil {
			return err
		}
	}
	written, err := f.file.Write(line)
	if err != nil && written > 0 {
		f.takeBack(int64(written))
	}
	return err
}

// takeBack removes the part of a line that a full disk had room for, unless another server has written since.
func (f *lineFile) takeBack(written int64) {
	end, _ := f.file.Seek(0, io.SeekCurrent)
	if now, err := f.file.Stat(); err != nil || now.Size() != end || f.file.Truncate(end-written) != nil {
		f.close() // opening it again ends the line
	}
}

func (f *lineFile) close() {
	if f.file != nil {
		f.file.Close()
		f.file = nil
	}
}
