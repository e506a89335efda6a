package e2e

import (
	"path/filepath"
	"strings"
	"syscall"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	"github.com/onsi/gomega/gexec"
)

var _ = Describe("The log of unsure answers", func() {
	It("holds up neither a parse nor the end when it cannot be written", func() {
		stalled := filepath.Join(GinkgoT().TempDir(), "pipe")
		Expect(syscall.Mkfifo(stalled, 0o600)).To(Succeed())
		text := `"` + strings.Repeat("a", 10_000) + `"`
		for path, result := range map[string]string{stalled: "dropped", "/dev/full": "failed"} {
			s := serve("-m", sureOf("pay"), mockPlugin(), "--log-unsure", path)
			for range 5 {
				r, err := s.send("POST", "/model/parse/batch", `{"texts": [`+strings.Repeat(text+",", 399)+text+`]}`)
				Expect(err).NotTo(HaveOccurred())
				Expect(r.StatusCode).To(Equal(200))
			}
			Expect(s.metric(`nluhost_unsure_total{result="` + result + `"}`)).To(BeNumerically(">", 0))
			Eventually(s.Terminate(), patience).Should(gexec.Exit(0))
		}
	})
})
