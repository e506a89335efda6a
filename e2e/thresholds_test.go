package e2e

import (
	"os"
	"path/filepath"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
)

// sureOf trains a model whose one intent is its answer to everything, at 0.6.
func sureOf(name string, args ...string) string {
	GinkgoHelper()
	return train(append(append(mockArgs("intent="+name, "confidence=0.6"), "--data", oneIntent(name)), args...)...)
}

func oneIntent(name string) string {
	return write("data.csv", "text,intent\none,"+name+"\ntwo,"+name+"\n")
}

func refusedAt(threshold float64) intent { return intent{"nlu_fallback", threshold} }

var _ = Describe("An intent's threshold", func() {
	paid := intent{"pay", 0.6}

	It("is stored with the model, and can be changed without training", func() {
		model := sureOf("pay", "--set", "fallback.intents.pay=0.7")
		answer := func(flags ...string) intent { return parse(model, append(flags, mockPlugin(), "a")...)[0].Intent }
		Expect(answer()).To(Equal(refusedAt(0.7)))
		Expect(answer("--threshold", "0.1")).To(Equal(refusedAt(0.7)))
		Expect(answer("--threshold", "0.9", "--threshold", "pay=0.5")).To(Equal(paid))
		Expect(run("inspect", model, mockPlugin()).stdout).To(ContainSubstring("pay 0.7"))

		test := []string{mockPlugin(), "--data", write("test.csv", "text,intent\nthree,pay\n")}
		Expect(eval(model, test...).Intents.FallbackRate).To(Equal(1.0))
		Expect(eval(model, append(test, "--threshold", "pay=0")...).Intents.FallbackRate).To(BeZero())
		folds := append(mockArgs("intent=pay", "confidence=0.6"), "--data", oneIntent("pay"), "--threshold=pay=0.7")
		folded := run(append([]string{"eval", "--json", "--folds", "2"}, folds...)...)
		Expect(decode[scores](folded.stdout).Intents.FallbackRate).To(Equal(1.0))
	})

	It("is refused for an intent that there is not, or out of range", func() {
		model := sureOf("pay")
		for _, args := range [][]string{
			{"train", "--data", oneIntent("pay"), "--set", "fallback.intents.pai=0.7", "-o", model},
			{"parse", "-m", model, "--threshold", "pai=0.7", "a"},
			{"serve", "-m", model, "--threshold", "pai=0.7", "--addr", "127.0.0.1:0"},
			{"serve", "-m", "a=" + model, "--threshold", "a:pai=0.7", "--addr", "127.0.0.1:0"},
		} {
			Expect(try(append(args, mockPlugin())...).stderr).To(ContainSubstring(`did you mean "pay"?`), "%v", args)
		}
		for _, value := range []string{"2", "pay=NaN", "pay", "=0.5"} {
			Expect(try("parse", "-m", model, "--threshold", value, "a").stderr).To(ContainSubstring("from 0 to 1"))
		}
	})

	It("is changed while serving, and outlasts a change of model", func() {
		model := sureOf("pay")
		s := serve("-m", model, mockPlugin(), "--token", "t", "--threshold", "pay=0.7")
		answer := func() intent { return s.parse(`{"text": "a", "token": "t"}`).Intent }
		Expect(answer()).To(Equal(refusedAt(0.7)))
		Expect(s.expect(200, "PUT", "/model/fallback", `{"intents": {"pay": 0.5}, "threshold": 0.8, "token": "t"}`).body).
			To(ContainSubstring(`"fallback":{"threshold":0.8,"ambiguity":0,"intents":{"pay":0.5}}`))
		for _, body := range []string{
			`{"intents": {"pai": 1}}`, `{"treshold": 1}`, `{"threshold": 2}`, `{"threshold": "1"}`, `{"intents": [1]}`,
		} {
			s.expect(400, "PUT", "/model/fallback?token=t", body)
		}
		s.expect(401, "PUT", "/model/fallback", `{}`)
		Expect(answer()).To(Equal(paid))

		Expect(os.Rename(sureOf("other"), filepath.Join(filepath.Dir(model), "other.nlu"))).To(Succeed())
		s.expect(204, "PUT", "/model?token=t", `{"model_file": "other.nlu"}`)
		Expect(answer()).To(Equal(refusedAt(0.8)))
		Eventually(s.log, patience).Should(ContainSubstring(`has no intent "pay"`))
		s.expect(204, "PUT", "/model?token=t", `{"model_file": "model.nlu"}`)
		Expect(answer()).To(Equal(paid))
		s.expect(200, "PUT", "/model/fallback?token=t", `{}`)
		Expect(answer()).To(Equal(refusedAt(0.7)))
	})
})
