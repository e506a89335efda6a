package supervisor

import (
	"os"
	"os/exec"

	"github.com/nluhost/nluhost/framework/internal/assets"
)

// inherit has nothing to do, since on Windows the files have names.
func inherit(*exec.Cmd, []*assets.File, *os.File) {}

func inheritedName(file *assets.File, _ int) string { return file.OS.Name() }
