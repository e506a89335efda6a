package e2e

import (
	"os"
	"path/filepath"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
)

func (s *service) intentOf(model string) string {
	GinkgoHelper()
	return s.parse(`{"text": "a", "token": "t", "model": "` + model + `"}`).Intent.Name
}

var _ = Describe("A server of several models", func() {
	It("answers with the one that is named, or else the first", func() {
		s := serve("-m", "bank="+sureOf("pay"), "-m", "shop="+sureOf("buy"), "-m", "strict="+sureOf("buy"),
			mockPlugin(), "--threshold", "buy=0.5", "--threshold", "strict:buy=0.9")
		Expect([]string{s.intentOf(""), s.intentOf("bank"), s.intentOf("shop"), s.intentOf("strict")}).
			To(Equal([]string{"pay", "pay", "buy", "nlu_fallback"}))
		Expect(s.expect(200, "POST", "/model/parse/batch?model=shop", `{"texts": ["a"]}`).body).To(ContainSubstring("buy"))
		Expect(s.expect(400, "POST", "/model/parse", `{"text": "a", "model": "shoq"}`).body).
			To(ContainSubstring(`has \"bank\", \"shop\", \"strict\"`))
		type model struct {
			Name string
			ID   string `json:"model_id"`
		}
		listed := decode[struct{ Models []model }](s.expect(200, "GET", "/models", "").body).Models
		Expect(listed).To(HaveLen(3))
		Expect(s.expect(200, "GET", "/status?model=shop", "").body).To(ContainSubstring(listed[1].ID))
		Expect(s.intentOf(listed[1].ID)).To(Equal("buy"))

		By("counting each one's answers, under no label that a request made up")
		s.parse(`{"text": "/pay"}`)
		s.parse(`{"text": "a", "model": "shop", "allowed_intents": ["buy"]}`)
		for metric, want := range map[string]float64{
			`nluhost_intents_total{intent="pay",model="bank"}`:            3,
			`nluhost_intents_total{intent="buy",model="shop"}`:            4,
			`nluhost_intent_fallbacks_total{intent="buy",model="strict"}`: 1,
			`nluhost_confidence_bucket{model="bank",le="0.5"}`:            0,
			`nluhost_confidence_bucket{model="bank",le="0.7"}`:            2,
			`nluhost_model_info{id="` + listed[0].ID + `",model="bank"}`:  1,
		} {
			Expect(s.metric(metric)).To(Equal(want), metric)
		}
	})

	It("swaps, unloads and trains each on its own", func() {
		bank, shop := sureOf("pay"), sureOf("buy")
		s := serve("-m", "bank="+bank, "-m", "shop="+filepath.Dir(shop), mockPlugin(), "--watch", "--token", "t")
		Expect(s.intentOf("shop")).To(Equal("buy"))
		stop := s.traffic(2, "?token=t&model=bank")

		Expect(os.Rename(sureOf("sell"), filepath.Join(filepath.Dir(shop), "new.nlu"))).To(Succeed())
		Eventually(s.intentOf, patience).WithArguments("shop").Should(Equal("sell"))
		Expect(s.expect(200, "GET", "/metrics?token=t", "").body).NotTo(ContainSubstring(`intent="buy"`))
		s.expect(400, "PUT", "/model?token=t", `{"model_file": "model.nlu"}`)
		s.expect(400, "DELETE", "/model?token=t", "")
		s.expect(400, "PUT", "/model?token=t&model=bank", `{"model_file": "new.nlu"}`)
		s.expect(204, "PUT", "/model?token=t", `{"model_file": "model.nlu", "model": "shop"}`)
		Expect(s.intentOf("shop")).To(Equal("buy"))

		s.expect(204, "DELETE", "/model?token=t&model=shop", "")
		s.expect(409, "POST", "/model/parse?token=t&model=shop", `{"text": "a"}`)
		s.expect(200, "GET", "/readyz", "")
		s.expect(200, "GET", "/models?token=t", "")
		Expect(stop()).To(And(HaveLen(1), HaveKey("pay")))

		name := s.expect(200, "POST", "/model/train?token=t&model=shop", teaBot).Header.Get("filename")
		Expect(filepath.Join(filepath.Dir(shop), name)).To(BeARegularFile())
		for _, model := range []string{name, "bank"} {
			s.expect(200, "POST", "/model/test/intents?token=t&model="+model, teaBot+"    - yes that is right\n")
		}
	})

	It("goes on answering with one while another is frozen and its queue is full", func() {
		s := serve("-m", "stuck="+sureOf("pay"), "-m", "shop="+sureOf("buy"), mockPlugin(),
			"--queue", "2", "--plugin-timeout", "5m")
		for range 2 {
			go func() { _, _ = s.send("POST", "/model/parse", `{"text": "freeze"}`) }()
		}
		Eventually(s.metric, patience).WithArguments("nluhost_waiting_utterances").Should(Equal(2.0))
		s.expect(429, "POST", "/model/parse", `{"text": "a"}`)
		Expect(s.intentOf("shop")).To(Equal("buy"))
	})

	It("names models after their files, and refuses names and folders that would mix them up", func() {
		folder := GinkgoT().TempDir()
		pay, odd := filepath.Join(folder, "pay.nlu"), filepath.Join(folder, "rate=0.1.nlu")
		copyFile(sureOf("pay"), pay)
		copyFile(pay, odd)
		Expect(serve("-m", pay, "-m", "b="+odd, mockPlugin()).intentOf("pay")).To(Equal("pay"))
		alone := command("serve", "--addr", "127.0.0.1:0", "-m", filepath.Base(odd), mockPlugin())
		alone.Dir = folder
		Expect(serveWith(alone).intentOf("rate=0.1")).To(Equal("pay"))
		for want, second := range map[string]string{
			"two models are named": "pay=" + odd, "its own folder": "b=" + folder, "write NAME=MODEL": "b c=" + pay,
			"missing.nlu": "b=missing.nlu",
		} {
			Expect(try("serve", "--addr", "127.0.0.1:0", "-m", pay, "-m", second, mockPlugin()).stderr).
				To(ContainSubstring(want))
		}
	})
})
