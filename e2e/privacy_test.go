package e2e

import (
	"archive/zip"
	"io"
	"regexp"
	"strings"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
)

// unpacked returns the files inside a model, joined and in lower case.
func unpacked(model string) string {
	GinkgoHelper()
	archive, err := zip.OpenReader(model)
	Expect(err).NotTo(HaveOccurred())
	defer archive.Close()
	var all []byte
	for _, file := range archive.File {
		r, err := file.Open()
		Expect(err).NotTo(HaveOccurred())
		content, err := io.ReadAll(r)
		Expect(err).NotTo(HaveOccurred())
		all = append(all, content...)
	}
	// The weights are not text, so strings.ToLower would rewrite them.
	for i, b := range all {
		if 'A' <= b && b <= 'Z' {
			all[i] += 'a' - 'A'
		}
	}
	// The manifest has hashes in hexadecimal, where any four digits may turn up by chance.
	return regexp.MustCompile(`"[0-9a-f]{32,}"`).ReplaceAllString(string(all), "")
}

var _ = Describe("A model file", func() {
	secrets := strings.Fields("xylozebra wojtkowiak quennevil bjarnholt fjordpixy mcvickerz 4929 8173 6650 2718")

	// Small networks leave few bytes of weights to match a piece by chance.
	DescribeTable("gives away no word of one or two examples, and still knows it, with", func(options ...string) {
		data := bot(
			"reset:", fill("reset my password %", "now|please|today"),
			// Copies of an example, and repeats within one, count once.
			"my password is Xylozebra", "My password is xylozebra!", "MY PASSWORD IS XYLOZEBRA", "xylozebra xylozebra xylozebra",
			"contact:", fill("write to [%](name)|ask for [%](name)|is [%](name) in", "Anna|Tom"),
			"write to [Wojtkowiak](name)", "[Wojtkowiak](name)", "ask for [Tom Mcvickerz.](name) today",
			"write to [quennevil@bjarnholt.example](address)", "fjordpixy", "ask for fjordpixy",
			"pay:", "pay with [4929 8173](card)", "my card ends in 6650 2718", "my card is 6650 2718")
		model := train(append(options, "--data", data)...)
		stored := unpacked(model)
		Expect(strings.Contains(stored, "password")).To(BeTrue(), "the search finds a common word")
		for _, secret := range secrets {
			// These are the runs of characters that would chain, and are in any form of the word less a letter.
			for marked := "<" + secret + ">"; len(marked) >= 4; marked = marked[1:] {
				Expect(strings.Contains(stored, marked[:4])).To(BeFalse(), "%q of %q", marked[:4], secret)
			}
		}
		frames := parse(model, "Wojtkowiak", "Fjordpixy", "ask for Tom Mcvickerz. today")
		Expect(frames[0].slots()).To(Equal([]string{"name 0-10 Wojtkowiak"}))
		Expect(frames[1].slots()).To(BeEmpty())
		Expect(frames[2].slots()).To(Equal([]string{"name 8-22 Tom Mcvickerz."}))
	},
		Entry("the default config", "--set", "taggers.joint.embedding=16", "--set", "taggers.joint.hidden=24"),
		Entry("a CNN", "-c", "builtin:slots/biscnn", "--set", "taggers.slots.embedding=16",
			"--set", "taggers.slots.filters=8", "--set", "taggers.slots.hidden=16"),
		Entry("a CNN that keeps every word", "-c", "builtin:slots/seqcnn", "--set", "taggers.slots.embedding=16",
			"--set", "taggers.slots.filters=8", "--set", "taggers.slots.hidden=16",
			"--set", "taggers.slots.unk=false", "--set", "taggers.slots.mask_digits=false"),
	)
})
