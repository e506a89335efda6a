//go:build unix

package supervisor

import (
	"fmt"
	"os"
	"os/exec"

	"github.com/nluhost/nluhost/framework/internal/assets"
)

// inherit passes on the files, and after them the socket for direct streams.
func inherit(cmd *exec.Cmd, files []*assets.File, socket *os.File) {
	for _, file := range files {
		cmd.ExtraFiles = append(cmd.ExtraFiles, file.OS)
	}
	cmd.ExtraFiles = append(cmd.ExtraFiles, socket)
}

// inheritedName is the path by which a plugin opens the file with this place among its own.
func inheritedName(_ *assets.File, place int) string {
	return fmt.Sprint("/dev/fd/", firstInherited+place)
}
