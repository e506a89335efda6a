//go:build unix

package e2e

import (
	"os"
	"os/exec"
	"path/filepath"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
)

var _ = Describe("The Python docs", func() {
	It("show a tagger and a featurizer that pass plugin check", func() {
		blocks := codeBlocks("../docs/writing-plugins.md", "python")
		Expect(blocks).To(HaveLen(2))
		for _, block := range blocks {
			Expect(run("plugin", "check", pythonInterpreter(), write("plugin.py", block)).stdout).
				To(ContainSubstring("ok    plugin: exits with the host"))
		}
	})

	It("show a client that runs", func() {
		python, dir := pythonInterpreter(), GinkgoT().TempDir()
		copyFile(travelModel(), filepath.Join(dir, "bot.nlu"))
		cmd := exec.Command(python, "-c", codeBlocks("../docs/python.md", "python")[0])
		cmd.Dir, cmd.Env = dir, append(os.Environ(), "NLUHOST_BINARY="+binary)
		Expect(finish(cmd).ok().stdout).To(MatchRegexp(`(?s)^book_flight .*city to Denver`))
	})
})
