package e2e

import (
	"bufio"
	"fmt"
	"io"
	"net"
	"os"
	"path/filepath"
	"strings"
	"time"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	"github.com/onsi/gomega/gbytes"
)

// begin sends part of a request, and leaves the connection open.
func (s *service) begin(request string) net.Conn {
	GinkgoHelper()
	conn, err := net.Dial("tcp", strings.TrimPrefix(s.url, "http://"))
	Expect(err).NotTo(HaveOccurred())
	DeferCleanup(conn.Close)
	Expect(conn.SetDeadline(time.Now().Add(patience))).To(Succeed())
	_, err = io.WriteString(conn, request)
	Expect(err).NotTo(HaveOccurred())
	return conn
}

func rawPost(path, body string) string {
	return fmt.Sprintf("POST %s HTTP/1.1\r\nHost: a\r\nContent-Length: %d\r\n\r\n%s", path, len(body), body)
}

var _ = Describe("The server's guards", func() {
	It("refuse pages of other origins, unless --cors allows them", func() {
		s := serve("-m", train(mockArgs()...), mockPlugin(), "--cors", "https://App.example:443/")
		port := s.url[strings.LastIndexByte(s.url, ':'):]
		parse := func(status int, headers ...string) reply {
			GinkgoHelper()
			return s.expect(status, "POST", "/model/parse", `{"text": "a"}`, headers...)
		}
		Expect(parse(403, "Origin", "https://other.example").body).To(ContainSubstring("--cors https://other.example"))
		parse(403, "Origin", "null")
		parse(403, "Origin", "http://127.0.0.1:1", "Sec-Fetch-Site", "same-site")
		parse(403, "Host", "rebound.example"+port, "Origin", "http://rebound.example"+port)
		s.expect(403, "GET", "/status", "", "Host", "rebound.example"+port)

		parse(200, "Origin", s.url)
		for _, host := range []string{
			"localhost" + port, "[::1]" + port, "host.docker.internal" + port, "replicas", "nlu.example",
		} {
			parse(200, "Host", host)
		}
		// The playground, behind a proxy that rewrites Host, with TLS and without.
		parse(200, "Origin", "https://nlu.example", "Sec-Fetch-Site", "same-origin")
		parse(200, "Origin", "http://nlu.example", "Nluhost-Page", "1")

		Expect(parse(200, "Origin", "https://app.example").Header.Get("Access-Control-Allow-Origin")).
			To(Equal("https://app.example"))
		for origin, status := range map[string]int{"https://app.example": 204, "https://other.example": 403} {
			r, err := s.send("OPTIONS", "/model/parse", "", "Origin", origin, "Access-Control-Request-Headers", "content-type")
			Expect(err).NotTo(HaveOccurred())
			Expect(r.StatusCode).To(Equal(status))
			allowed := r.Header.Get("Access-Control-Allow-Headers") == "content-type"
			Expect(allowed).To(Equal(status == 204))
		}
	})

	It("keep a model that a request trained from going live until it is asked for", func() {
		folder := GinkgoT().TempDir()
		copyFile(travelModel(), filepath.Join(folder, "live.nlu"))
		served := func(s *service) string { return s.expect(200, "GET", "/status?token=t", "").body }
		s := serve("-m", folder, "--token", "t", "--watch")
		name := s.expect(200, "POST", "/model/train?token=t", teaBot).Header.Get("filename")
		Expect(served(serve("-m", folder))).To(ContainSubstring("live.nlu"))
		Consistently(served, time.Second, 250*time.Millisecond).WithArguments(s).Should(ContainSubstring("live.nlu"))
		s.expect(204, "PUT", "/model?token=t", `{"model_file": "`+name+`"}`)
		Expect(served(s)).To(ContainSubstring(name))
		Expect(served(serve("-m", folder))).To(ContainSubstring(name))
	})

	It("start with a folder's newest whole model", func() {
		model := train(mockArgs("intent=whole")...)
		Expect(os.Chtimes(model, time.Time{}, time.Now().Add(-time.Hour))).To(Succeed())
		writeIn(filepath.Dir(model), "newer.nlu", read(model)[:100])
		s := serve("-m", filepath.Dir(model), mockPlugin())
		Expect(s.parse(`{"text": "a"}`).Intent.Name).To(Equal("whole"))
		Expect(s.log()).To(ContainSubstring("newer.nlu"))
	})

	It("answer a short parse while longer work is stuck in the plugin", func() {
		s := serve("-m", train(mockArgs()...), mockPlugin(), "--plugin-timeout", "5m")
		for range 8 {
			s.begin(rawPost("/model/parse", `{"text": "freeze`+strings.Repeat(" a", 100)+`"}`))
			s.begin(rawPost("/model/parse", `{"text": "freeze`+strings.Repeat(" a", 4000)+`"}`))
			s.begin(rawPost("/model/parse/batch", `{"texts": [`+strings.Repeat(`"a",`, 511)+`"freeze"]}`))
		}
		Eventually(func() string { return s.expect(200, "GET", "/metrics", "").body }, patience).
			Should(ContainSubstring("nluhost_waiting_utterances 4112"))
		s.parse(`{"text": "quick"}`)
	})

	It("drop the slowest senders when their bodies fill the memory", func() {
		s := serve("-m", train(mockArgs()...), mockPlugin(), "--token", "t")
		const header = "POST /model/parse/batch HTTP/1.1\r\nHost: a\r\nContent-Length: 4194304\r\n\r\n"
		const whole = `{"text": "a", "token": "t"}`
		small := s.begin(strings.TrimSuffix(rawPost("/model/parse", whole), "}"))
		answers := make(chan string, 12)
		var senders []net.Conn
		for range cap(answers) {
			conn := s.begin(header)
			senders = append(senders, conn)
			go func() {
				line, _ := bufio.NewReader(conn).ReadString('\n')
				answers <- line
			}()
		}
		Eventually(func() chan string {
			for _, conn := range senders {
				_, _ = io.WriteString(conn, " ")
			}
			return answers
		}, patience).Should(Receive(HavePrefix("HTTP/1.1 408")))
		// Had they only run out of time, this older request would have too.
		_, _ = io.WriteString(small, "}")
		Expect(bufio.NewReader(small).ReadString('\n')).To(HavePrefix("HTTP/1.1 200"))
		s.expect(200, "POST", "/model/parse/batch?token=t", `{"texts": []}`+strings.Repeat(" ", 4<<20-13))
	})

	It("pace headers of thousands of fields, and no others", func() {
		s := serve("-m", train(mockArgs()...), mockPlugin())
		swollen := "GET / HTTP/1.1\r\nHost: a\r\nConnection: close\r\n" + strings.Repeat("a: b\r\n", 2500) + "\r\n"
		Expect(s.raw(swollen)).To(HavePrefix("HTTP/1.1 200"))
		Eventually(s.raw, patience, time.Millisecond).WithArguments(swollen).Should(HavePrefix("HTTP/1.1 429"))
		s.parse(`{"text": "a"` + strings.Repeat("\n", 15_000) + `}`)
	})

	It("go on answering when nobody reads the utterance log", func() {
		unread, log, err := os.Pipe()
		Expect(err).NotTo(HaveOccurred())
		DeferCleanup(unread.Close)
		address := freeAddress()
		cmd := command("serve", "--addr", address, "-m", train(mockArgs()...), mockPlugin(), "--log-utterances")
		messages := gbytes.NewBuffer()
		cmd.Stdout, cmd.Stderr = log, messages
		Expect(cmd.Start()).To(Succeed())
		DeferCleanup(func() { _, _, _ = cmd.Process.Kill(), cmd.Wait(), log.Close() })
		Eventually(messages, patience).Should(gbytes.Say("listening on"))
		s := &service{url: "http://" + address, client: newClient()}
		for range 5 {
			text := `"` + strings.Repeat("a", 10_000) + `"`
			r, err := s.send("POST", "/model/parse/batch", `{"texts": [`+strings.Repeat(text+",", 399)+text+`]}`)
			Expect(err).NotTo(HaveOccurred())
			Expect(r.StatusCode).To(Equal(200))
		}
		Expect(s.expect(200, "GET", "/metrics", "").body).To(MatchRegexp(`nluhost_unlogged_total [1-9]`))
		Eventually(messages, patience).Should(gbytes.Say("fallen behind"))
	})
})
