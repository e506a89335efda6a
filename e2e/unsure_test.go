package e2e

import (
	"encoding/json"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
)

// logged waits until a log has so many lines, and returns them.
func logged(path string, count int) (lines []string) {
	GinkgoHelper()
	Eventually(func() []string {
		content, _ := os.ReadFile(path)
		lines = slices.Collect(strings.Lines(string(content)))
		return lines
	}, patience).Should(HaveLen(count))
	return lines
}

var _ = Describe("The log of unsure answers", func() {
	var path string
	BeforeEach(func() { path = filepath.Join(GinkgoT().TempDir(), "unsure.jsonl") })

	It("has each unsure answer, with its time, model and id, and no other", func() {
		s := serve("-m", "unsure="+sureOf("pay"), "-m", "sure="+train(mockArgs()...), mockPlugin(), "--log-unsure", path)
		s.parse(`{"text": "sure", "model": "sure"}`)
		s.parse(`{"text": "/pay"}`)
		s.expect(200, "POST", "/model/parse", `{"text": "half typ"}`, "Nluhost-Page", "1")
		answer := s.expect(200, "POST", "/model/parse", `{"text": "pay Ann", "message_id": "1234567890"}`).body
		s.expect(200, "POST", "/model/parse/batch",
			`{"texts": ["refuse", {"text": "b", "message_id": 7}, {"text": "c", "message_id": {}}]}`)

		lines := logged(path, 3)
		first := decode[map[string]any](lines[0])
		Expect(time.Parse(time.RFC3339, first["time"].(string))).To(BeTemporally("~", time.Now(), time.Hour))
		Expect(first).To(And(HaveKeyWithValue("model", "unsure"), HaveKeyWithValue("message_id", "1234567890")))
		for _, key := range []string{"time", "model", "message_id"} {
			delete(first, key)
		}
		Expect(json.Marshal(first)).To(MatchJSON(answer))
		Expect(lines[1]).To(HaveSuffix(`"message_id":"7"}` + "\n"))
		Expect(lines[2]).To(HaveSuffix(`"message_id":null}` + "\n"))
		Expect(try("train", "--data", path, "-o", path+".nlu").stderr).To(ContainSubstring("a model's predictions"))
	})

	It("holds no address or number of a person's, in the text, the values or the id", func() {
		model := train("--data", write("nlu.yml", teaBot), "--set", "taggers.values.kinds=all")
		s := serve("-m", model, "--log-unsure", path, "--threshold", "1", "--unsure-below", "1")
		text := "🎁 ann.lee@example.org +1 650-555-0187 card 4111 1111 1111 1111 pays $250 on 2030-05-16"
		Expect(s.parse(`{"text": "` + text + `", "message_id": "whatsapp:+16505550187", ` +
			`"explain": true, "segments": true}`).Text).To(Equal(text))
		line := logged(path, 1)[0]
		Expect(line).NotTo(MatchRegexp(`ann\.lee|example|555-?0187|"(value|text)":"?[14]111\b|1111 1111`))
		Expect(line).To(And(ContainSubstring(`"model":"model.nlu"`), ContainSubstring(`"value":250`),
			ContainSubstring(`"value":"2030-05-16T00:00:00.000+00:00"`), ContainSubstring(`"entity":"phone-number"`)))
		Expect(decode[frame](line).Text).To(And(HaveLen(len(text)), HaveSuffix(" pays $250 on 2030-05-16")))
	})

	It("follows rotation, and recovers from a folder that was gone", func() {
		s := serve("-m", sureOf("pay"), mockPlugin(), "--log-unsure", path)
		for i, rotate := range []func() error{
			func() error { return os.Rename(path, path+".1") },
			func() error { return os.Truncate(path, 0) },
			func() error { return os.RemoveAll(filepath.Dir(path)) },
		} {
			s.parse(`{"text": "a"}`)
			Expect(logged(path, 1)[0]).To(HavePrefix(`{"text":"a"`), "before rotation %d", i)
			Expect(rotate()).To(Succeed())
		}
		s.parse(`{"text": "lost"}`)
		Eventually(s.metric, patience).WithArguments(`nluhost_unsure_total{result="failed"}`).Should(Equal(1.0))
		Eventually(s.log, patience).Should(ContainSubstring("left out of the log"))
		Expect(os.Mkdir(filepath.Dir(path), 0o755)).To(Succeed())
		s.parse(`{"text": "back"}`)
		Expect(logged(path, 1)[0]).To(ContainSubstring("back"))
	})

	It("will not append to a file of another kind", func() {
		model := sureOf("pay")
		before := read(model)
		Expect(try("serve", "--addr", "127.0.0.1:0", "-m", model, mockPlugin(), "--log-unsure", model).stderr).
			To(ContainSubstring("name another file"))
		Expect(read(model)).To(Equal(before))
	})
})
