package hub

import (
	"context"
	"errors"
	"fmt"
	"io"
	"net/http"
	"os"
	"strings"
	"time"

	"github.com/nluhost/nluhost/framework/sdk"
)

const (
	incompleteSuffix = ".incomplete"
	chunkBytes       = 256 << 10
	progressSteps    = 100
)

// store puts a file in its snapshot, and downloads it unless the cache has its blob.
func (f *fetcher) store(ctx context.Context, remote remoteFile, progress *meter) error {
	lock, err := f.cache.lock(ctx, remote.blob, func() {
		f.report.Progress("waiting for another download of "+f.repo, 0, 1)
	})
	if err != nil {
		return err
	}
	defer lock.Close()
	path, blob := f.cache.path(remote.commit, remote.name), f.cache.blob(remote.blob)
	if checkBlob(path, remote.blob) == nil { // whoever had the lock stored it
		return f.check(remote.name, path)
	}
	isNew := checkBlob(blob, remote.blob) != nil
	if isNew {
		err = f.download(ctx, remote, progress)
	} else {
		err = f.check(remote.name, blob)
	}
	if err != nil {
		return err
	}
	return f.cache.link(remote.blob, path, isNew)
}

// download writes a blob, which gets its name only once it is whole and checked. It goes on from whatever a killed
// process left.
func (f *fetcher) download(ctx context.Context, remote remoteFile, progress *meter) error {
	partial := f.cache.blob(remote.blob) + incompleteSuffix
	file, err := os.OpenFile(partial, os.O_WRONLY|os.O_CREATE, fileMode)
	if err != nil {
		return err
	}
	defer os.Remove(partial)
	transfer := func() (resumed bool, err error) {
		offset, err := file.Seek(0, io.SeekEnd)
		if err == nil {
			err = f.receive(ctx, remote, file, offset, progress)
		}
		if err == nil {
			err = checkBlob(partial, remote.blob)
		}
		return offset > 0, err
	}
	resumed, err := retryWhileGrowing(ctx, file, transfer)
	if resumed && errors.Is(err, errWrongHash) { // the earlier part may be what is wrong
		err = file.Truncate(0)
		if err == nil {
			_, err = retryWhileGrowing(ctx, file, transfer)
		}
	}
	if err := errors.Join(err, file.Sync(), file.Close()); err != nil {
		return err
	}
	if err := f.check(remote.name, partial); err != nil {
		return err
	}
	return os.Rename(partial, f.cache.blob(remote.blob))
}

// retryWhileGrowing gives up only after a round of tries that gained nothing, so a line that often drops will do.
func retryWhileGrowing[T any](ctx context.Context, file *os.File, try func() (T, error)) (T, error) {
	for reached := int64(0); ; {
		result, err := retry(ctx, try)
		size, _ := file.Seek(0, io.SeekEnd)
		if !errors.Is(err, errUnavailable) || ctx.Err() != nil || size <= reached {
			return result, err
		}
		reached = size
	}
}

// receive writes the rest of a remote file, of which file has offset bytes.
func (f *fetcher) receive(ctx context.Context, remote remoteFile, file *os.File, offset int64, progress *meter) error {
	if remote.size < 0 || offset >= remote.size {
		offset = 0
	}
	progress.show(offset)
	ctx, cancel := context.WithCancelCause(ctx)
	defer cancel(nil)
	silence := time.AfterFunc(f.client.downloadTimeout, func() { cancel(context.DeadlineExceeded) })
	defer silence.Stop()
	response, err := f.client.send(ctx, http.MethodGet, f.client.filePath(remote.commit, remote.name), offset)
	if err != nil {
		return err
	}
	defer response.Body.Close()
	if !strings.HasPrefix(response.Header.Get("Content-Range"), fmt.Sprintf("bytes %d-", offset)) {
		offset = 0 // the server ignored the range
	}
	if err := file.Truncate(offset); err != nil {
		return err
	}
	chunk := make([]byte, chunkBytes)
	for {
		silence.Reset(f.client.downloadTimeout)
		n, readErr := response.Body.Read(chunk)
		silence.Stop()
		end := offset + int64(n)
		if remote.size >= 0 && end > remote.size {
			return fmt.Errorf("the hub sent more than the %d bytes that it announced", remote.size)
		}
		if err := f.checkSize(remote.name, end); err != nil {
			return err
		}
		if _, err := file.WriteAt(chunk[:n], offset); err != nil {
			return err
		}
		offset = end
		progress.show(offset)
		if errors.Is(readErr, io.EOF) && offset >= remote.size {
			return nil
		}
		if readErr != nil {
			return f.client.networkError(readErr)
		}
	}
}

// meter reports the downloads of one request as one task, in hundredths.
type meter struct {
	report          sdk.Reporter
	task            func() string
	finished, total int64
	started         bool
	step            int
}

// show reports that so many bytes of the current file are here.
func (m *meter) show(received int64) {
	step := int(min(float64(m.finished+received)/float64(max(m.total, 1)), 1) * progressSteps)
	if !m.started || step > m.step {
		m.started, m.step = true, step
		m.report.Progress(m.task(), step, progressSteps)
	}
}

func (m *meter) finishFile(size int64) {
	m.finished += max(size, 0)
	if m.started {
		m.show(0)
	}
}
