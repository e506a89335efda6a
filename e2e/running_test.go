package e2e

import (
	"fmt"
	"io"
	"net"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strconv"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	"github.com/onsi/gomega/gbytes"
	"github.com/onsi/gomega/gexec"
)

// patience is how long a spec waits for something that should happen at once.
const patience = 60 * time.Second

// launch starts a command that the spec ends, or that is killed when the spec is over.
func launch(cmd *exec.Cmd) *gexec.Session {
	GinkgoHelper()
	session, err := gexec.Start(cmd, nil, nil)
	Expect(err).NotTo(HaveOccurred())
	DeferCleanup(func() {
		session.Kill().Wait(patience)
		Expect(string(session.Err.Contents())).NotTo(ContainSubstring("DATA RACE"))
	})
	return session
}

// mockPlugin returns the flag that supplies the plugin in testdata/mock.
func mockPlugin() string {
	GinkgoHelper()
	return "--plugin=mock=" + build("./e2e/testdata/mock", "mock")
}

// mockArgs returns the flags that train the mock plugin with these options.
func mockArgs(options ...string) []string {
	GinkgoHelper()
	args := []string{mockPlugin(), "-c", write("mock.yaml", "taggers: {only: {plugin: mock}}")}
	for _, option := range options {
		args = append(args, "--set", "taggers.only."+option)
	}
	return args
}

var travel struct {
	sync.Once
	path string
}

// travelModel returns the default model of the embedded corpus, which specs must not change.
func travelModel() string {
	GinkgoHelper()
	travel.Do(func() {
		travel.path = filepath.Join(scratch, "travel", "travel.nlu")
		run("train", "--data", "examples/travel", "-o", travel.path)
	})
	return travel.path
}

// service is a running `nluhost serve`.
type service struct {
	*gexec.Session
	url    string
	client *http.Client
}

func serve(args ...string) *service {
	GinkgoHelper()
	return serveWith(command(append([]string{"serve", "--addr", "127.0.0.1:0"}, args...)...))
}

func serveWith(cmd *exec.Cmd) *service {
	GinkgoHelper()
	s := &service{Session: launch(cmd), client: newClient()}
	Eventually(s.Err, patience).Should(gbytes.Say(`listening on \S+ `), func() string { return s.log() })
	s.url = regexp.MustCompile(`listening on (\S+)`).FindStringSubmatch(s.log())[1]
	return s
}

func freeAddress() string {
	GinkgoHelper()
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	Expect(err).NotTo(HaveOccurred())
	defer listener.Close()
	return listener.Addr().String()
}

func newClient() *http.Client {
	client := &http.Client{Timeout: patience, Transport: &http.Transport{MaxIdleConnsPerHost: 64}}
	DeferCleanup(client.CloseIdleConnections)
	return client
}

func (s *service) log() string { return string(s.Err.Contents()) }

// reply is an HTTP answer that has been read.
type reply struct {
	*http.Response
	body string
}

// send makes a request; headers come in pairs of name and value.
func (s *service) send(method, path, body string, headers ...string) (reply, error) {
	request, err := http.NewRequest(method, s.url+path, strings.NewReader(body))
	if err != nil {
		return reply{}, err
	}
	for i := 0; i < len(headers); i += 2 {
		request.Header.Set(headers[i], headers[i+1])
	}
	request.Host = request.Header.Get("Host")
	response, err := s.client.Do(request)
	if err != nil {
		return reply{}, err
	}
	defer response.Body.Close()
	content, err := io.ReadAll(response.Body)
	return reply{response, string(content)}, err
}

// expect makes a request that must get this status, and an answer that the OpenAPI file allows.
func (s *service) expect(status int, method, path, body string, headers ...string) reply {
	GinkgoHelper()
	r, err := s.send(method, path, body, headers...)
	Expect(err).NotTo(HaveOccurred())
	Expect(r.StatusCode).To(Equal(status), "%s %s: %.500s", method, path, r.body)
	expectDocumented(r)
	return r
}

func (s *service) parse(body string) frame {
	GinkgoHelper()
	return decode[frame](s.expect(200, "POST", "/model/parse", body).body)
}

func (s *service) metric(name string) float64 {
	GinkgoHelper()
	found := regexp.MustCompile(`(?m)^` + regexp.QuoteMeta(name) + ` (\S+)$`).
		FindStringSubmatch(s.expect(200, "GET", "/metrics?token=t", "").body)
	Expect(found).NotTo(BeNil(), "there is no metric %s", name)
	value, err := strconv.ParseFloat(found[1], 64)
	Expect(err).NotTo(HaveOccurred())
	return value
}

// raw sends bytes that an HTTP client would not, and returns all that comes back.
func (s *service) raw(request string) string {
	GinkgoHelper()
	conn, err := net.Dial("tcp", strings.TrimPrefix(s.url, "http://"))
	Expect(err).NotTo(HaveOccurred())
	defer conn.Close()
	Expect(conn.SetDeadline(time.Now().Add(patience))).To(Succeed())
	_, err = io.WriteString(conn, request)
	Expect(err).NotTo(HaveOccurred())
	answer, err := io.ReadAll(conn)
	Expect(err).NotTo(HaveOccurred())
	return string(answer)
}

// traffic keeps clients parsing until the function that it returns is called, which then expects
// that none of their requests failed and returns how often each intent was answered.
func (s *service) traffic(clients int, query string) func() map[string]int {
	var stopped atomic.Bool
	var running sync.WaitGroup
	var mu sync.Mutex
	var failures []string
	intents := map[string]int{}
	name := regexp.MustCompile(`"intent":\{"name":"([^"]*)"`)
	deadline := time.Now().Add(3 * patience)
	for client := range clients {
		running.Go(func() {
			for i := 0; !stopped.Load() && time.Now().Before(deadline); i++ {
				text := fmt.Sprintf("request %d of Client %d", i, client)
				r, err := s.send("POST", "/model/parse"+query, `{"text": "`+text+`"}`)
				mu.Lock()
				if err != nil || r.StatusCode != 200 || !strings.Contains(r.body, `"text":"`+text+`"`) {
					failures = append(failures, fmt.Sprint(err, r.body))
				} else {
					intents[name.FindStringSubmatch(r.body)[1]]++
				}
				mu.Unlock()
				time.Sleep(time.Millisecond)
			}
		})
	}
	stop := func() { stopped.Store(true); running.Wait() }
	DeferCleanup(stop)
	Eventually(func() int { mu.Lock(); defer mu.Unlock(); return len(intents) + len(failures) }, patience).
		ShouldNot(BeZero())
	return func() map[string]int {
		GinkgoHelper()
		stop()
		Expect(failures[:min(len(failures), 5)]).To(BeEmpty())
		return intents
	}
}

func copyFile(from, to string) {
	GinkgoHelper()
	Expect(os.WriteFile(to, []byte(read(from)), 0o644)).To(Succeed())
}
