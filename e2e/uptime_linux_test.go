package e2e

import (
	"fmt"
	"os"
	"path/filepath"
	"sync"
	"syscall"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	"github.com/onsi/gomega/gbytes"
	"github.com/onsi/gomega/gexec"
)

func (s *service) intent() string {
	GinkgoHelper()
	return s.parse(`{"text": "a", "token": "t"}`).Intent.Name
}

var _ = Describe("A server under load", func() {
	It("swaps models 50 times with no failed request and no leak", func() {
		folder := GinkgoT().TempDir()
		for _, name := range []string{"a", "b"} {
			copyFile(train(mockArgs("intent="+name, "padding=4000000")...), filepath.Join(folder, name+".nlu"))
		}
		whole := read(filepath.Join(folder, "a.nlu"))
		writeIn(folder, "cut.nlu", whole[:len(whole)/2])
		s := serve("-m", filepath.Join(folder, "a.nlu"), mockPlugin(), "--token", "t")
		swap := func(from, to int) {
			GinkgoHelper()
			stop := s.traffic(4, "?token=t")
			for i := from; i < to; i++ {
				name := []string{"b", "a"}[i%2]
				s.expect(204, "PUT", "/model?token=t", `{"model_file": "`+name+`.nlu"}`)
				Expect(s.intent()).To(Equal(name))
			}
			Expect(s.expect(400, "PUT", "/model?token=t", `{"model_file": "cut.nlu"}`).body).To(ContainSubstring("not a whole"))
			Expect(s.intent()).To(Equal("a"))
			Expect(stop()).To(HaveKey("a"))
		}
		// The collector's goal follows the heap that was live at its last run. Asking for metrics
		// makes garbage, and so further runs.
		heap := func() float64 { return s.metric("go_memstats_next_gc_bytes") }
		swap(0, 2)
		heapBefore, goroutines, files := heap(), s.metric("go_goroutines"), s.metric("process_open_fds")
		swap(2, 50)
		Eventually(heap, patience).Should(BeNumerically("<=", 1.2*heapBefore))
		s.client.CloseIdleConnections()
		Eventually(s.metric, patience).WithArguments("go_goroutines").Should(BeNumerically("<=", goroutines))
		Eventually(s.metric, patience).WithArguments("process_open_fds").Should(BeNumerically("<=", files))
		Expect(pluginsOf(s.Session)).To(HaveLen(1))
	})

	DescribeTable("reloads its file, unless that is damaged", func(flag string, poke func(*service)) {
		model, next := train(mockArgs("intent=old")...), read(train(mockArgs("intent=new")...))
		s := serve("-m", model, mockPlugin(), flag)
		stop := s.traffic(4, "")
		writeIn(filepath.Dir(model), "model.nlu", next[:len(next)-10])
		poke(s)
		Eventually(s.Err, patience).Should(gbytes.Say("the model was not changed"))
		Expect(s.intent()).To(Equal("old"))
		writeIn(filepath.Dir(model), "model.nlu", next)
		poke(s)
		Eventually(s.intent, patience).Should(Equal("new"))
		Expect(stop()).To(HaveKey("old"))
	},
		Entry("on SIGHUP", "--watch=false", func(s *service) { s.Signal(syscall.SIGHUP) }),
		Entry("with --watch", "--watch", func(*service) {}),
	)

	DescribeTable("replaces a plugin with no failed request", func(signal syscall.Signal) {
		s := serve("-m", train(mockArgs()...), mockPlugin(), "--plugin-timeout", "2s")
		stop := s.traffic(8, "")
		for restarts := 1; restarts <= 2; restarts++ {
			plugin := onlyPlugin(s.Session)
			Expect(syscall.Kill(plugin, signal)).To(Succeed())
			Eventually(s.metric, patience).WithArguments("nluhost_plugin_restarts").Should(BeEquivalentTo(restarts))
			Expect(alive(plugin)).To(BeFalse())
			// This waits behind the second tries, which a further loss would fail.
			s.intent()
		}
		stop()
	},
		Entry("that died", syscall.SIGKILL),
		Entry("that froze", syscall.SIGSTOP),
	)

	It("fails only the utterance that a plugin cannot take", func() {
		s := serve("-m", train(mockArgs()...), mockPlugin(), "--plugin-timeout", "2s")
		stop := s.traffic(8, "")
		messages := map[string]string{
			"crash": "crashed", "freeze": "froze", "refuse": "not a nice word", "nan": "NaN", "garble": "invalid UTF-8",
		}
		for word, message := range messages {
			r := s.expect(500, "POST", "/model/parse", `{"text": "`+word+`"}`)
			Expect(reason(r)).To(Equal("ParsingError"))
			Expect(r.body).To(And(ContainSubstring("plugin mock"), ContainSubstring(message)))
		}
		r := s.expect(200, "POST", "/model/parse/batch", `{"texts": ["a", "crash", "b"]}`)
		Expect(decode[struct{ Results []frame }](r.body).Results).To(HaveExactElements(
			HaveField("Intent.Name", "mock"), HaveField("Error", ContainSubstring("crashed")), HaveField("Intent.Name", "mock")))
		stop()
	})

	It("is not ready while a plugin cannot start, and comes back by itself", func() {
		executable := filepath.Join(GinkgoT().TempDir(), "mock")
		Expect(os.Symlink(build("./e2e/testdata/mock", "mock"), executable)).To(Succeed())
		s := serve("-m", train(mockArgs()...), "--plugin", "mock="+executable)
		ready := func() int { r, _ := s.send("GET", "/readyz", ""); return r.StatusCode }
		Expect(os.Rename(executable, executable+".away")).To(Succeed())
		Expect(syscall.Kill(onlyPlugin(s.Session), syscall.SIGKILL)).To(Succeed())
		Eventually(ready, patience).Should(Equal(503))
		s.expect(200, "GET", "/healthz", "")
		s.expect(500, "POST", "/model/parse", `{"text": "a"}`)
		Expect(os.Rename(executable+".away", executable)).To(Succeed())
		Eventually(ready, patience).Should(Equal(200))
		Expect(s.intent()).To(Equal("mock"))
	})

	It("finishes the requests under way on SIGTERM", func() {
		s := serve("-m", train(mockArgs()...), mockPlugin())
		plugin := onlyPlugin(s.Session)
		statuses := make([]string, 3)
		var clients sync.WaitGroup
		// While the plugin is stopped, every request stays under way.
		Expect(syscall.Kill(plugin, syscall.SIGSTOP)).To(Succeed())
		for i := range statuses {
			clients.Go(func() {
				r, err := s.send("POST", "/model/parse", `{"text": "slow"}`)
				statuses[i] = fmt.Sprint(err)
				if err == nil {
					statuses[i] = r.Status
				}
			})
		}
		Eventually(s.metric, patience).WithArguments("nluhost_waiting_utterances").Should(BeEquivalentTo(3))
		s.Terminate()
		Expect(syscall.Kill(plugin, syscall.SIGCONT)).To(Succeed())
		clients.Wait()
		Expect(statuses).To(HaveEach("200 OK"))
		Eventually(s.Session, patience).Should(gexec.Exit(0))
		Expect(alive(plugin)).To(BeFalse())
	})
})
