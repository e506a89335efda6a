package e2e

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"syscall"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
)

// mappedAssets lists the inodes of the mock's asset that a process has mapped.
func mappedAssets(pid int) (inodes []uint64) {
	descriptors, _ := filepath.Glob(fmt.Sprintf("/proc/%d/fd/*", pid))
	mappings := read(fmt.Sprintf("/proc/%d/maps", pid))
	for _, path := range descriptors {
		var file syscall.Stat_t
		if syscall.Stat(path, &file) == nil && file.Size == assetBytes &&
			strings.Contains(mappings, fmt.Sprintf(" %d ", file.Ino)) {
			inodes = append(inodes, file.Ino)
		}
	}
	return inodes
}

var _ = Describe("The plugin contract, in a server,", func() {
	var model string
	var s *service
	answer := func() string { return s.parse(`{"text": "green tea", "token": "t"}`).Intent.Name }
	BeforeEach(func() {
		model = train(encoderConfig, mockAs("encoder"), mockAs("reader"))
		s = serve("-m", model, mockAs("encoder"), mockAs("reader"), "--token=t", "--watch=false")
	})

	It("maps one copy of an asset into every stage, and leaks nothing over swaps", func() {
		Expect(answer()).To(Equal("saw 5 3 [2]"))
		first, descriptors := mappedAssets(pluginsOf(s.Session)[0]), s.metric("process_open_fds")
		Expect(first).To(HaveLen(1))
		for i := range 10 {
			name := fmt.Sprint(i%2, ".nlu")
			if i < 2 {
				run("train", encoderConfig, mockAs("encoder"), mockAs("reader"), "-o", filepath.Join(filepath.Dir(model), name),
					"--set", fmt.Sprint("featurizers.encoder.width=", 3+i))
			}
			s.expect(204, "PUT", "/model?token=t", `{"model_file": "`+name+`"}`)
			Expect(answer()).To(Equal("saw 5 3 [2]"))
		}
		Eventually(pluginsOf, patience).WithArguments(s.Session).Should(HaveLen(2))
		for _, plugin := range pluginsOf(s.Session) {
			Expect(mappedAssets(plugin)).To(Equal(first))
		}
		Eventually(s.metric, patience).WithArguments("process_open_fds").Should(BeNumerically("<=", descriptors))
	})

	DescribeTable("answers, even after restarts, when the model's file is", func(spoil func() error) {
		Expect(spoil()).To(Succeed())
		Expect(answer()).To(Equal("saw 5 3 [2]"))
		for _, plugin := range pluginsOf(s.Session) {
			Expect(syscall.Kill(plugin, syscall.SIGKILL)).To(Succeed())
		}
		Eventually(s.metric, patience).WithArguments("nluhost_plugin_restarts").Should(BeEquivalentTo(2))
		Expect(answer()).To(Equal("saw 5 3 [2]"))
	},
		Entry("overwritten in place", func() error { return os.WriteFile(model, make([]byte, len(read(model))), 0o644) }),
		Entry("truncated", func() error { return os.Truncate(model, 0) }),
		Entry("deleted", func() error { return os.Remove(model) }),
	)
})
