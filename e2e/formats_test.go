package e2e

import (
	"path/filepath"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
)

var _ = Describe("A model file of format 1", func() {
	It("opens, and answers as it did when it was written", func() {
		dir := filepath.Join(root, "e2e/testdata/format1")
		then := framesOf(read(filepath.Join(dir, "answers.jsonl")))
		Expect(then).NotTo(BeEmpty())
		for _, want := range then {
			got := parse(filepath.Join(dir, "model.nlu"), "--reference-time=2030-05-15T10:20:00Z", want.Text)[0]
			Expect(got.slots()).To(Equal(want.slots()))
			Expect(got.Intent.Name).To(Equal(want.Intent.Name))
			Expect(got.Ranking[0].Confidence).To(BeNumerically("~", want.Ranking[0].Confidence, 0.001))
		}
	})
})

var _ = Describe("A model file of format 2", func() {
	It("opens with its asset, its shapes and its fingerprints", func() {
		const model = "e2e/testdata/format2/model.nlu"
		encoder, reader := mockAs("encoder"), mockAs("reader")
		Expect(parse(model, encoder, reader, "green tea")[0].Intent.Name).To(Equal("saw 5 3"))
		data := write("test.csv", "text,intent\nhello there,greet\ngood morning,greet\n")
		Expect(eval(model, encoder, reader, "--data", data).TrainedOn).To(Equal(1))
	})
})

var _ = Describe("A model file with encoders", func() {
	It("opens with its tokeniser, its weights, its rules for small talk and its respellings", func() {
		dir := filepath.Join(root, "e2e/testdata/format2/encoders")
		then := framesOf(read(filepath.Join(dir, "answers.jsonl")))
		Expect(then).NotTo(BeEmpty())
		for _, want := range then {
			got := parse(filepath.Join(dir, "model.nlu"), want.Text)[0]
			Expect(got.slots()).To(Equal(want.slots()))
			Expect(got.Intent.Name).To(Equal(want.Intent.Name))
			// A rounding that falls the other way on another processor shows in so narrow an encoder.
			Expect(got.Ranking[0].Confidence).To(BeNumerically("~", want.Ranking[0].Confidence, 0.03))
		}
	})
})
