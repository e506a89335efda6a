package wire

import (
	"fmt"
	"os"

	mmap "github.com/edsrzf/mmap-go"

	"github.com/nluhost/nluhost/framework/pluginpb"
)

// MapBlob returns a blob's bytes, for as long as the process lives. They are shared with other
// processes until they are written to.
func MapBlob(b *pluginpb.Blob) ([]byte, error) {
	if b.GetFile() == "" || b.Length == 0 {
		return b.GetData(), nil
	}
	file, err := os.Open(b.File)
	if err != nil {
		return nil, fmt.Errorf("cannot open a file that the host shared; a command that wraps a plugin must pass "+
			"its open files on: %w", err)
	}
	defer file.Close()
	return mmap.MapRegion(file, int(b.Length), mmap.COPY, 0, int64(b.Offset))
}
