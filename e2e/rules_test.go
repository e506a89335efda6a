package e2e

import (
	"fmt"
	"path/filepath"
	"strings"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
)

// rasaBlock writes one item of a Rasa file's nlu list.
func rasaBlock(kind, name string, examples ...string) string {
	return fmt.Sprintf("- %s: %s\n  examples: |\n    - %s\n", kind, name, strings.Join(examples, "\n    - "))
}

func rasaFile(blocks ...string) string {
	GinkgoHelper()
	greet := rasaBlock("intent", "greet", "hello", "hi there", "good morning", "hey", "hello again")
	return write("nlu.yml", "nlu:\n"+strings.Join(blocks, "")+greet)
}

func generated(format string, n int) []string {
	entries := make([]string, n)
	for i := range entries {
		entries[i] = fmt.Sprintf(format, i)
	}
	return entries
}

var _ = Describe("lookups and regexes", func() {
	DescribeTable("match whatever the case and the encoding of accents", func(size int) {
		model := train("--data", rasaFile(
			rasaBlock("intent", "sail", "ferry to [Kiel](port)", "a ferry to [Oslo](port) please", "boat to [Visby](port)",
				"book the ferry to [Turku](port)", "sail to [Kiel](port)"),
			rasaBlock("lookup", "port", append(generated("Pier %d", size-1), "Lübeck")...)))
		frames := parse(model, "ferry to LÜBECK", "ferry to Lu\u0308beck")
		Expect(frames[0].slots()).To(Equal([]string{"port 9-15 LÜBECK"}))
		Expect(frames[1].slots()).To(Equal([]string{"port 9-16 Lu\u0308beck"}))
		Expect(frames[1].Text).To(Equal("ferry to Lu\u0308beck"))
		Expect(frames).To(HaveEach(HaveField("Intent.Name", "sail")))
	}, Entry("in a short list", 10), Entry("in a long list", 12_000))

	It("find every code of a message in a list of 200,000", func() {
		model := train("--data", rasaFile(
			rasaBlock("intent", "track", "track [zq000001](code)", "where is [zq000002](code)",
				"track [zq000003](code) and [zq000004](code)"),
			rasaBlock("lookup", "code", generated("zq%06d", 200_000)...)))
		text, want := "track", []string{}
		for i := range 8 {
			code := fmt.Sprintf("zq%06d", 199_999-i*24_999)
			want = append(want, fmt.Sprintf("code %d-%d %s", len(text)+1, len(text)+9, code))
			text += " " + code
		}
		Expect(parse(model, text)[0].slots()).To(Equal(want))
	})

	It("take the longest entry, and whole words only", func() {
		model := train("--data", rasaFile(
			rasaBlock("intent", "order", "order [brie](cheese)", "order some [feta](cheese)", "I want [brie](cheese)",
				"get me [feta](cheese) please", "order something", "order more stuff"),
			rasaBlock("lookup", "cheese", "comté", "red", "red leicester")))
		frames := parse(model, "order red leicester", "order shredded stuff")
		Expect(frames[0].slots()).To(Equal([]string{"cheese 6-19 red leicester"}))
		Expect(frames[1].Entities).
			NotTo(ContainElement(Or(HaveField("Value", "red"), HaveField("Extractor", ContainSubstring("rules")))))
	})

	orders := rasaBlock("intent", "track", "track order [AB123](order_id)", "where is [XY987](order_id)", "track my order",
		"where is my order")

	It("answer with a pattern's matches in any script", func() {
		model := train("--data", rasaFile(orders, rasaBlock("regex", "order_id", `\b\w{2}\d{3}\b`)))
		Expect(parse(model, "where is my order ЖЯ555")[0].slots()).To(Equal([]string{"order_id 18-23 ЖЯ555"}))
	})

	It("leave a model as it was if a pattern matches nearly everything", func() {
		text := []string{"good morning", "where is my order", "track order QQ111"}
		plain := train("--data", rasaFile(orders))
		model := filepath.Join(GinkgoT().TempDir(), "model.nlu")
		trained := try("train", "--data", rasaFile(orders, rasaBlock("regex", "order_id", `[\w' -]+`)), "-o", model)
		Expect(trained.stderr).To(ContainSubstring("matches most words of the examples"))
		Expect(parse(model, text...)).To(Equal(parse(plain, text...)))
	})

	It("report the line of a pattern that cannot be compiled", func() {
		data := rasaFile(orders, rasaBlock("regex", "order_id", `\w{2}\d{3}`, `(?<=#+)\d+`))
		model := filepath.Join(GinkgoT().TempDir(), "model.nlu")
		failed := try("train", "--data", data, "-o", model)
		Expect(failed.status).To(Equal(1))
		Expect(failed.stderr).To(And(ContainSubstring("nlu.yml:11"), ContainSubstring("lookbehind")))
		Expect(model).NotTo(BeAnExistingFile())
	})
})
