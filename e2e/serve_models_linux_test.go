package e2e

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
)

// assetSizes counts the files that the server shares with plugins, by their size.
func (s *service) assetSizes() map[int64]int {
	sizes := map[int64]int{}
	descriptors, _ := filepath.Glob(fmt.Sprintf("/proc/%d/fd/*", s.Command.Process.Pid))
	for _, path := range descriptors {
		target, _ := os.Readlink(path)
		if info, err := os.Stat(path); err == nil && strings.Contains(target, "nluhost-asset") {
			sizes[info.Size()]++
		}
	}
	return sizes
}

var _ = Describe("A server of several models", func() {
	It("holds one copy of a frozen encoder", func() {
		frozen := func(data string) string {
			return train(append(withTinyEncoder("frozen"), "--data", write("nlu.yml", data))...)
		}
		first, second := frozen(teaBot), frozen(teaBot+"- intent: deny\n  examples: |\n    - no\n    - never\n")
		count := func(args ...string) (bytes int64) {
			for size, files := range serve(args...).assetSizes() {
				bytes += size * int64(files)
			}
			return bytes
		}
		type stage struct {
			Plugin string
			Bytes  int64
		}
		var encoder int64
		for _, stage := range decode[struct{ Stages []stage }](run("inspect", "--json", first).stdout).Stages {
			if stage.Plugin == "featurizer-encoder" {
				encoder = stage.Bytes
			}
		}
		Expect(encoder).To(BeNumerically(">", 0))
		saved := count("-m", first) + count("-m", second) - count("-m", "a="+first, "-m", "b="+second)
		Expect(saved).To(BeNumerically(">=", encoder*9/10))
	})

	It("leaves mapped weights out of its heap's limit", func() {
		s := serve("-m", train(mockArgs("padding=8000000")...), mockPlugin())
		Expect(s.metric("go_gc_gomemlimit_bytes")).To(BeNumerically("~", 224<<20, 1<<20))
	})
})
