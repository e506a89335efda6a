package files

import (
	"bytes"
	"errors"
	"io"
	"io/fs"
	"os"
	"syscall"
)

var (
	// ErrTooLarge is the error of a file, a pipe or a device that holds more than Read may take.
	ErrTooLarge = errors.New("it is too large")
	// errNotRegular is OpenRegular's error for a folder, a pipe or a device.
	errNotRegular = errors.New("it is not a file")
)

// Read returns the content of a file or a pipe of up to limit bytes. Its errors leave the path out.
func Read(path string, limit int64) ([]byte, error) {
	file, err := os.Open(path)
	if err != nil {
		return nil, Cause(err)
	}
	defer file.Close()
	info, err := file.Stat()
	if err != nil {
		return nil, Cause(err)
	}
	if info.Mode().IsRegular() {
		Protect(path)
	}
	if info.Size() > limit {
		return nil, ErrTooLarge
	}
	content := bytes.NewBuffer(make([]byte, 0, info.Size()+bytes.MinRead))
	if _, err := content.ReadFrom(io.LimitReader(file, limit+1)); err != nil {
		return nil, Cause(err)
	}
	if int64(content.Len()) > limit {
		return nil, ErrTooLarge
	}
	return content.Bytes(), nil
}

// OpenRegular opens a file that will be read out of order. It never waits, as opening a named pipe
// would. Its errors leave the path out.
func OpenRegular(path string) (*os.File, error) {
	file, err := os.OpenFile(path, os.O_RDONLY|syscall.O_NONBLOCK, 0)
	if err != nil {
		return nil, Cause(err)
	}
	if info, err := file.Stat(); err != nil || !info.Mode().IsRegular() {
		file.Close()
		return nil, errNotRegular
	}
	Protect(path)
	return file, nil
}

// Cause takes the operation and the paths off an error, for a message that names the file itself.
func Cause(err error) error {
	if pathErr, ok := errors.AsType[*fs.PathError](err); ok {
		return pathErr.Err
	}
	if linkErr, ok := errors.AsType[*os.LinkError](err); ok {
		return linkErr.Err
	}
	return err
}
