package e2e

import (
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"sync/atomic"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
)

const teaBot = `nlu:
- intent: order
  examples: |
    - a pot of [sencha](tea) please
    - one cup of [oolong](tea)
    - i would like some [chai](tea)
    - bring me a pot of [assam](tea)
- intent: affirm
  examples: |
    - yes
    - 🙌
    - yes please
    - that is right
`

func reason(r reply) string {
	GinkgoHelper()
	return decode[struct{ Reason string }](r.body).Reason
}

var _ = Describe("The server", func() {
	Context("with the default model", Ordered, func() {
		var s *service
		BeforeAll(func() { s = serve("-m", travelModel()) })

		It("greets as Rasa does", func() {
			Expect(s.expect(200, "GET", "/", "").body).To(HavePrefix("Hello from Rasa: 3."))
			s.expect(200, "GET", "/version", "")
			s.expect(200, "GET", "/healthz", "")
			s.expect(200, "GET", "/readyz", "")
			Expect(s.expect(200, "GET", "/status", "").body).To(ContainSubstring(`"model_file":"travel.nlu"`))
		})

		It("answers what Rasa Core sends, exactly as the parse command does", func() {
			text := "🎁 book a flight from Boston to Denver"
			r := s.expect(200, "POST", "/model/parse", `{"text": "`+text+`", "token": null, "message_id": "sender"}`)
			Expect(r.Header.Get("Content-Type")).To(Equal("application/json"))
			Expect(r.body).To(MatchJSON(run("parse", "--json", "-m", travelModel(), text).stdout))
			Expect(decode[frame](r.body).slots()).To(Equal([]string{"city:from 21-27 Boston", "city:to 31-37 Denver"}))
			Expect(s.parse(`{"text": ["first", "second"], "other": {"a": [1]}}`).Text).To(Equal("first"))
		})

		It("gives no real intent and no entities for empty input", func() {
			for _, text := range []string{``, `  \n`, `?!`} {
				r := s.expect(200, "POST", "/model/parse", `{"text": "`+text+`"}`)
				Expect(r.body).To(ContainSubstring(`"entities":[]`))
				Expect(decode[frame](r.body).Intent.Name).To(BeElementOf("", "nlu_fallback"))
			}
		})

		It("puts the fallback in front of the ranking", func() {
			f := s.parse(`{"text": "xqzvk wpt"}`)
			Expect(f.Intent.Name).To(Equal("nlu_fallback"))
			Expect(f.Ranking[0]).To(Equal(f.Intent))
			Expect(f.Ranking[1].Name).NotTo(Equal("nlu_fallback"))
		})

		It("reads payloads, within the domain", func() {
			f := s.parse(`{"text": " /greet@0.8{\"city\": [\"Oslo\", 2], \"unlisted\": 1}"}`)
			Expect(f.Ranking).To(Equal([]intent{{"greet", 0.8}}))
			Expect(f.slots()).To(Equal([]string{"city 11-47 Oslo", "city 11-47 2"}))
			Expect(f.Entities[0].Extractor).To(Equal("RegexMessageHandler"))
			f = s.parse(`{"text": "/greet@7{broken"}`)
			Expect(f.Intent).To(Equal(intent{"greet", 1}))
			Expect(f.Entities).To(BeEmpty())
			Expect(s.parse(`{"text": "/unlisted"}`).Intent.Name).NotTo(Equal("unlisted"))
		})

		It("keeps to the allowed intents", func() {
			f := s.parse(`{"text": "book a flight to Denver", "allowed_intents": ["greet"]}`)
			for _, ranked := range f.Ranking {
				Expect(ranked.Name).To(BeElementOf("greet", "nlu_fallback"))
			}
			Expect(s.expect(400, "POST", "/model/parse", `{"text": "hi", "allowed_intents": ["gret"]}`).body).
				To(ContainSubstring(`did you mean \"greet\"`))
		})

		It("parses a batch in order, and fails only the bad text", func() {
			r := s.expect(200, "POST", "/model/parse/batch",
				`{"texts": ["hello", {"text": "hello", "timezone": "Mars/Base"}, ""]}`)
			results := decode[struct{ Results []frame }](r.body).Results
			Expect(results).To(HaveLen(3))
			Expect(results[0]).To(Equal(s.parse(`{"text": "hello"}`)))
			Expect(results[1].Error).To(ContainSubstring("unknown time zone"))
			Expect(results[2].Error).To(BeEmpty())
		})

		DescribeTable("refuses with Rasa's error body", func(status int, method, path, body, message string) {
			Expect(s.expect(status, method, path, body).body).To(ContainSubstring(message))
		},
			Entry("an empty body", 400, "POST", "/model/parse", "", "empty"),
			Entry("broken JSON", 400, "POST", "/model/parse", `{"text": `, "valid JSON"),
			Entry("two objects", 400, "POST", "/model/parse", `{"text": "a"} {"text": "b"}`, "valid JSON"),
			Entry("deep nesting", 400, "POST", "/model/parse", `{"a":`+strings.Repeat("[", 100_000), "valid JSON"),
			Entry("no text", 400, "POST", "/model/parse", `{"txt": "a"}`, "there is no"),
			Entry("a number", 400, "POST", "/model/parse", `{"text": 5}`, "must be a string"),
			Entry("bad bytes", 400, "POST", "/model/parse", "{\"text\": \"\xff\"}", "UTF-8"),
			Entry("a long text", 400, "POST", "/model/parse", `{"text": "`+strings.Repeat("a ", 5001)+`"}`, "10000 characters"),
			Entry("an unknown zone", 400, "POST", "/model/parse", `{"text": "a", "timezone": "Local"}`, "time zone"),
			Entry("a bad time", 400, "POST", "/model/parse", `{"text": "a", "reference_time": "today"}`, "reference_time"),
			Entry("emulation", 400, "POST", "/model/parse?emulation_mode=WIT", `{"text": "a"}`, "not supported"),
			Entry("a large batch", 413, "POST", "/model/parse/batch", `{"texts": [`+strings.Repeat(`"a",`, 1000)+`"a"]}`,
				"1000 texts"),
			Entry("another model", 400, "POST", "/model/parse", `{"text": "a", "model": "other"}`, `has \"travel.nlu\"`),
			Entry("another model for an item", 400, "POST", "/model/parse/batch",
				`{"texts": [{"text": "a", "model": "b"}]}`, "not loaded"),
			Entry("a body of 20 MB", 413, "POST", "/model/parse", strings.Repeat(" ", 20e6), "over the limit"),
			Entry("a compressed body", 415, "POST", "/model/parse", "\x1f\x8b\x08", "compressed"),
			Entry("an unknown route", 404, "GET", "/domain", "", "no such route"),
			Entry("a wrong method", 405, "GET", "/model/parse", "", "takes POST"),
			Entry("a swap with no token set", 403, "PUT", "/model", `{"model_file": "travel.nlu"}`, "--token"),
			Entry("unloading with no token set", 403, "DELETE", "/model", "", "--token"),
			Entry("training with no token set", 403, "POST", "/model/train", teaBot, "--token"),
		)

		It("takes the name of its own model", func() {
			id := decode[map[string]any](s.expect(200, "GET", "/status", "").body)["model_id"]
			for _, name := range []any{"travel", "travel.nlu", id} {
				s.parse(fmt.Sprintf(`{"text": "hi", "model": %q}`, name))
			}
		})

		It("counts a lone surrogate as one character, as Python does", func() {
			Expect(s.parse(`{"text": "\ud83d\ud83d\ude00 fly to Denver"}`).slots()).To(Equal([]string{"city:to 10-16 Denver"}))
		})

		It("sends a large answer in parts, in either version of HTTP", func() {
			var texts []string
			for i := range 40 {
				texts = append(texts, fmt.Sprint(i, strings.Repeat(" ?", 4900)))
			}
			body, _ := json.Marshal(map[string]any{"texts": texts})
			r := s.expect(200, "POST", "/model/parse/batch", `{"texts": []}`)
			Expect(r.body).To(MatchJSON(`{"results": []}`))
			r, err := s.send("POST", "/model/parse/batch", string(body))
			Expect(err).NotTo(HaveOccurred())
			Expect(r.TransferEncoding).To(ConsistOf("chunked"))
			results := decode[struct{ Results []frame }](r.body).Results
			Expect(results).To(HaveLen(len(texts)))
			for i := range results {
				Expect(results[i].Text == texts[i] && results[i].Error == "").To(BeTrue(), "result %d", i)
			}
			old := s.raw(fmt.Sprintf("POST /model/parse/batch HTTP/1.0\r\nContent-Length: %d\r\n\r\n%s", len(body), body))
			header, answer, _ := strings.Cut(old, "\r\n\r\n")
			Expect(header).To(And(ContainSubstring(" 200 "), Not(ContainSubstring("Length")), Not(ContainSubstring("chunked"))))
			Expect(sha256.Sum256([]byte(answer))).To(Equal(sha256.Sum256([]byte(r.body))), "the answers differ")
		})

		It("refuses a large body from its header alone", func() {
			Expect(s.raw("POST /model/parse HTTP/1.1\r\nHost: a\r\nContent-Length: 300000\r\n\r\n")).
				To(HavePrefix("HTTP/1.1 413"))
			Expect(s.raw("POST /model/train HTTP/1.1\r\nHost: a\r\nContent-Length: 300000\r\n\r\n")).
				To(HavePrefix("HTTP/1.1 403"))
			// A client that reads nothing until it has sent everything still gets the answer.
			whole := "POST /model/parse HTTP/1.1\r\nHost: a\r\nContent-Length: 20000000\r\n\r\n" + strings.Repeat(" ", 20e6)
			Expect(s.raw(whole)).To(HavePrefix("HTTP/1.1 413"))
		})

		It("counts requests, and has logged no utterance", func() {
			Expect(s.expect(200, "GET", "/metrics", "").body).To(MatchRegexp(`nluhost_fallbacks_total [1-9]`))
			Expect(s.log() + string(s.Out.Contents())).NotTo(ContainSubstring("Denver"))
		})
	})

	It("drops a client that sends too slowly", func() {
		s := serve("-m", train(mockArgs()...), mockPlugin())
		Expect(s.raw("POST /model/parse HTTP/1.1\r\nHost: a\r\nContent-Length: 50\r\n\r\n{")).To(HavePrefix("HTTP/1.1 408"))
	})

	It("takes the token in three places, and never repeats it", func() {
		cmd := command("serve", "--addr", "127.0.0.1:0", "-m", train(mockArgs()...), mockPlugin(), "--log-utterances")
		cmd.Env = append(cmd.Env, "NLUHOST_TOKEN=s3cret")
		s := serveWith(cmd)
		s.expect(200, "GET", "/", "")
		s.expect(200, "GET", "/readyz", "")
		s.expect(200, "POST", "/model/parse?token=s3cret", `{"text": "a"}`)
		s.expect(200, "POST", "/model/parse", `{"text": "b", "token": "s3cret"}`)
		s.expect(200, "POST", "/model/parse", `{"text": "c"}`, "Authorization", "Bearer s3cret")
		for _, body := range []string{`{"text": "a"}`, `{"text": "a", "token": "s3cre"}`, `{"text": "a", "token": ""}`, `{`} {
			Expect(reason(s.expect(401, "POST", "/model/parse?token=", body))).To(Equal("NotAuthenticated"))
		}
		for _, framing := range []string{
			"Content-Length: 12\r\n\r\n{\"text\":\"d\"}",
			"Transfer-Encoding: chunked\r\n\r\nc\r\n{\"text\":\"d\"}\r\n0\r\n\r\n",
		} {
			Expect(s.raw("POST /model/parse HTTP/1.1\r\nHost: a\r\nConnection: close\r\n" + strings.Repeat("a: b\r\n", 2000) +
				"Authorization: Bearer s3cret\r\n" + framing)).To(ContainSubstring(`"text":"d"`))
		}
		large := `{"texts": [], "token": "s3cret"}` + strings.Repeat(" ", 1<<20)
		s.expect(200, "POST", "/model/parse/batch", large, "Authorization", "Bearer of-a-gateway")
		s.expect(401, "POST", "/model/train?token=wrong", large)
		s.expect(401, "POST", "/model/parse?token=wrong", large)
		s.expect(413, "POST", "/model/train", large)
		s.expect(401, "GET", "/status", "")
		s.expect(401, "GET", "/metrics", "")
		Expect(s.expect(400, "POST", "/model/parse", `{"token": "s3cret", "text": 5}`).body).NotTo(ContainSubstring("s3cret"))
		Eventually(func() []frame { return framesOf(string(s.Out.Contents())) }, patience).Should(HaveLen(5))
		Expect(s.log() + string(s.Out.Contents())).NotTo(ContainSubstring("s3cret"))
	})

	It("trains, loads, tests and unloads as Rasa does", func() {
		folder := GinkgoT().TempDir()
		s := serve("-m", folder, "--auth-token", "t")
		s.expect(503, "GET", "/readyz", "")
		Expect(reason(s.expect(409, "POST", "/model/parse?token=t", `{"text": "a"}`))).To(Equal("Conflict"))

		// What a request says of plugins and paths has no effect.
		body := "pipeline: [{name: DIETClassifier}]\nplugins: {tagger-joint: /bin/false}\n" + teaBot
		trained := s.expect(200, "POST", "/model/train?token=t&force_training=true", body, "Content-Type",
			"application/x-yaml")
		name := trained.Header.Get("filename")
		Expect(read(filepath.Join(folder, name))).To(Equal(trained.body))
		s.expect(409, "GET", "/status?token=t", "")
		s.expect(200, "POST", "/model/train?token=t&save_to_default_model_directory=false", teaBot+"    - sure\n")
		Expect(filepath.Glob(filepath.Join(folder, "*.nlu"))).To(HaveLen(1))
		Expect(s.expect(400, "POST", "/model/train?token=t", "nlu:\n- intent: a\n\n\texamples: x").body).
			To(ContainSubstring(":4"))
		s.expect(400, "POST", "/model/train?token=t&callback_url=http://127.0.0.1:1/", teaBot)

		type evaluation struct {
			Intents struct {
				Accuracy    float64
				Predictions []any
			} `json:"intent_evaluation"`
		}
		unseen := teaBot + "    - yes that is right\n"
		tested := s.expect(200, "POST", "/model/test/intents?token=t&model="+name, unseen)
		Expect(decode[evaluation](tested.body).Intents).
			To(And(HaveField("Accuracy", 1.0), HaveField("Predictions", HaveLen(1))))
		Expect(tested.Header.Get("Nluhost-Left-Out")).To(Equal("8"))
		folds := s.expect(200, "POST", "/model/test/intents?token=t&cross_validation_folds=2", teaBot)
		parts := decode[map[string]map[string]any](folds.body)
		Expect(parts["entity_evaluation"]).To(HaveKeyWithValue("report", HaveKey("tea")))
		Expect(json.Marshal(parts["response_selection_evaluation"])).
			To(MatchJSON(`{"report": {}, "precision": null, "f1_score": null, "errors": []}`))
		s.expect(400, "POST", "/model/test/intents?token=t&cross_validation_folds=1", teaBot)

		s.expect(204, "PUT", "/model?token=t", `{"model_file": "`+name+`"}`)
		Expect(s.parse(`{"text": "🙌", "token": "t"}`).Intent.Name).To(Equal("affirm"))
		s.expect(200, "POST", "/model/test/intents?token=t", unseen)
		Expect(s.expect(400, "POST", "/model/test/intents?token=t", teaBot).body).
			To(ContainSubstring("cross_validation_folds"))
		s.expect(204, "DELETE", "/model?token=t", "")
		s.expect(409, "POST", "/model/parse?token=t", `{"text": "a"}`)
	})

	It("reaches nothing outside the models folder", func() {
		inside, outside := train(mockArgs("intent=inside")...), train(mockArgs("intent=outside")...)
		relative, err := filepath.Rel(filepath.Dir(inside), outside)
		Expect(err).NotTo(HaveOccurred())
		Expect(os.Symlink(outside, filepath.Join(filepath.Dir(inside), "link.nlu"))).To(Succeed())
		s := serve("-m", inside, mockPlugin(), "--token", "t")
		put := func(status int, key, name string) {
			GinkgoHelper()
			body, _ := json.Marshal(map[string]string{key: name})
			s.expect(status, "PUT", "/model?token=t", string(body))
		}
		for _, name := range []string{outside, relative, "link.nlu", "."} {
			put(400, "model_file", name)
		}
		put(400, "remote_storage", "aws")
		put(204, "model_file", inside)
		Expect(s.parse(`{"text": "a", "token": "t"}`).Intent.Name).To(Equal("inside"))

		lookup := fmt.Sprintf(`{"rasa_nlu_data": {"common_examples": [{"text": "a", "intent": "b"}],
			"lookup_tables": [{"name": "n", "elements": %q}]}}`, write("secret.txt", "classified\n"))
		s.expect(400, "POST", "/model/train?token=t", lookup)
	})

	It("answers overload with 429, and recovers", func() {
		s := serve("-m", train(mockArgs()...), mockPlugin(), "--queue", "2")
		var answered, refused atomic.Int64
		var clients sync.WaitGroup
		for range 16 {
			clients.Go(func() {
				r, err := s.send("POST", "/model/parse", `{"text": "slow slow slow"}`)
				if err == nil && r.StatusCode == 200 {
					answered.Add(1)
				} else if err == nil && r.StatusCode == 429 && r.Header.Get("Retry-After") != "" {
					refused.Add(1)
				}
			})
		}
		clients.Wait()
		Expect(refused.Load()).To(BeNumerically(">", 0))
		Expect(answered.Load() + refused.Load()).To(BeEquivalentTo(16))
		s.parse(`{"text": "quick"}`)
	})
})
