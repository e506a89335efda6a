package e2e

import (
	"os"
	"regexp"
	"strconv"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	"github.com/onsi/gomega/gbytes"
)

var _ = It("The Python tagger's training process ends with a host that is killed", func() {
	flags, temp := ownTagger(`data.warn(f"training in {os.getpid()}."); time.sleep(600)`), GinkgoT().TempDir()
	cmd := command(append([]string{"train", "-o", write("model.nlu", "")}, flags...)...)
	cmd.Env = append(cmd.Env, "TMPDIR="+temp)
	host := launch(cmd)
	Eventually(host.Err, patience).Should(gbytes.Say(`training in \d+\.`))
	pid, err := strconv.Atoi(string(regexp.MustCompile(`training in (\d+)`).FindSubmatch(host.Err.Contents())[1]))
	Expect(err).NotTo(HaveOccurred())
	Expect(alive(pid)).To(BeTrue())
	host.Kill()
	Eventually(alive, patience).WithArguments(pid).Should(BeFalse())
	Expect(os.ReadDir(temp)).To(BeEmpty())
})
