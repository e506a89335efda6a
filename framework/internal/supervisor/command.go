package supervisor

import (
	"crypto/sha256"
	"encoding/hex"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"slices"
	"strings"

	"github.com/nluhost/nluhost/framework/internal/assets"
)

// Command says how to start a plugin.
type Command struct {
	// Name is the plugin's name, as configs and models give it.
	Name string
	Args []string
	// SHA256, if set, is the hash that the program, or the script that it interprets, must have.
	SHA256 string
	// Env names variables to pass on from the host's environment, beyond the harmless ones.
	Env []string
	// Builtin marks the host's own program, which has no secrets to be kept from and gets every variable.
	Builtin bool
	// Files are those that it may be asked to map.
	Files []*assets.File
}

// harmless names the variables that every plugin inherits. The rest may hold the host's secrets.
var harmless = []string{
	"PATH", "HOME", "TMPDIR", "LANG", "LC_ALL", "LC_CTYPE", "LD_LIBRARY_PATH", "PYTHONPATH", "VIRTUAL_ENV",
	"GOMAXPROCS", "GOMEMLIMIT", "GOGC", "GODEBUG", "GORACE", "GOCOVERDIR", "NLUHOST_KERNELS",
	"SYSTEMROOT", "TEMP", "TMP", "USERPROFILE", "PATHEXT",
}

func (c Command) environment() []string {
	if c.Builtin {
		return os.Environ()
	}
	var env []string
	for _, name := range slices.Concat(harmless, c.Env) {
		if value, ok := os.LookupEnv(name); ok {
			env = append(env, name+"="+value)
		}
	}
	return env
}

// interpreters are the programs whose behaviour is decided by a script among their arguments.
var interpreters = []string{
	"python", "pypy", "py", "uv", "conda", "mamba", "micromamba", "node", "deno", "bun", "java", "dotnet",
	"ruby", "perl", "php", "julia", "rscript", "sh", "bash", "env",
}

// pinned is the file that a hash covers: an interpreter's script, or else the program itself.
// Another program's file arguments are only its data, and a pin on those would let it be swapped.
func (c Command) pinned() (string, error) {
	program := strings.TrimSuffix(strings.ToLower(filepath.Base(c.Args[0])), ".exe")
	if slices.Contains(interpreters, strings.TrimRight(program, "0123456789.")) {
		for _, arg := range c.Args[1:] {
			if info, err := os.Stat(arg); err == nil && info.Mode().IsRegular() {
				return arg, nil
			}
		}
	}
	return exec.LookPath(c.Args[0])
}

func (c Command) verify() error {
	if c.SHA256 == "" {
		return nil
	}
	path, err := c.pinned()
	if err != nil {
		return err
	}
	file, err := os.Open(path)
	if err != nil {
		return err
	}
	defer file.Close()
	hash := sha256.New()
	if _, err := io.Copy(hash, file); err != nil {
		return err
	}
	if got := hex.EncodeToString(hash.Sum(nil)); !strings.EqualFold(got, c.SHA256) {
		return fmt.Errorf("%s has sha256 %s, but the config pins %s; if you changed the plugin, pin the new hash",
			path, got, c.SHA256)
	}
	return nil
}

// socketRoot keeps socket paths under the hundred or so bytes that Unix allows them.
func socketRoot() string {
	const longestRoot = 60
	if dir := os.TempDir(); len(dir) <= longestRoot || runtime.GOOS == "windows" {
		return dir
	}
	return "/tmp"
}
