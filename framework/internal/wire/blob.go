package wire

import (
	"errors"
	"fmt"
	"os"

	mmap "github.com/edsrzf/mmap-go"

	"github.com/nluhost/nluhost/framework/pluginpb"
)

var errNotInherited = errors.New(
	"a file that the host shared did not arrive; a command that wraps a plugin must pass its open files on")

// MapBlob returns a blob's bytes, for as long as the process lives. They are shared with other
// processes until they are written to.
func MapBlob(b *pluginpb.Blob) ([]byte, error) {
	if b.GetFile() == "" || b.Length == 0 {
		return b.GetData(), nil
	}
	file, err := os.Open(b.File)
	if err != nil {
		return nil, fmt.Errorf("%w (%w)", errNotInherited, err)
	}
	defer file.Close()
	// A descriptor that was closed on the way may by now be another file, and a read past its end would crash.
	if info, err := file.Stat(); err != nil || uint64(info.Size()) < b.Offset+b.Length {
		return nil, errNotInherited
	}
	return mmap.MapRegion(file, int(b.Length), mmap.COPY, 0, int64(b.Offset))
}
