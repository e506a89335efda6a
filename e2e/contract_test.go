package e2e

import (
	"archive/zip"
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"github.com/nluhost/nluhost/framework/nlu"
	"github.com/nluhost/nluhost/framework/sdk"
)

// The mock's encoder feeds its reader in this config, whose data ends with "a green tea".
const (
	encoderConfig = "--config=e2e/testdata/format2/config.yaml"
	encoderData   = "--data=e2e/testdata/format2/data.csv"
	assetBytes    = 8200
)

// mockAs returns the flag that supplies the mock plugin in a role, under the role's name.
func mockAs(role string, flags ...string) string {
	GinkgoHelper()
	mock := build("./e2e/testdata/mock", "mock")
	return fmt.Sprintf("--plugin=%s='%s' -role=%[1]s %[3]s", role, mock, strings.Join(flags, " "))
}

func ignoring(parts sdk.FeatureParts) string { return fmt.Sprint("-ignores=", parts) }

var _ = Describe("The plugin contract", func() {
	DescribeTable("gives each stage the features that it reads", func(parts sdk.FeatureParts, want, asked string) {
		encoder, reader, model := mockAs("encoder"), mockAs("reader", ignoring(parts)), write("model.nlu", "")
		training := run("train", encoderConfig, encoder, reader, "--verbose", "-o", model)
		Expect(training.stderr).To(ContainSubstring(want + "."))

		parsing := run("parse", "--json", "-m", model, encoder, reader, "--verbose", "hi", "a green tea")
		Expect(framesOf(parsing.stdout)[1].Intent.Name).To(Equal(want))

		config := write("discover.yaml", "featurizers: {a: {plugin: encoder}}\ndiscovery: {b: {plugin: reader}}")
		discovery := run("discover", "--json", "-c", config, encoderData, encoder, reader, "--verbose")
		Expect(decode[nlu.Discovery](discovery.stdout).Groups).To(ContainElement(HaveField("Name", want)))

		for _, r := range []result{training, parsing, discovery} {
			Expect(regexp.MustCompile(`vectors only: \w+`).FindString(r.stderr)).To(Equal(asked))
		}
	},
		Entry("all", sdk.FeatureParts(0), "saw 1 5 3 [3]", "vectors only: false"),
		Entry("all but named rows", sdk.NamedRows, "saw 1 5 3 [3]", "vectors only: false"),
		Entry("rows", sdk.UtteranceVectors, "saw 1 5 3", "vectors only: false"),
		Entry("vectors", sdk.UnnamedRows, "saw [3]", "vectors only: true"),
		Entry("none", sdk.AllFeatures, "saw", ""),
	)

	It("withholds from a later build of a tagger what it was trained without", func() {
		model := train(encoderConfig, mockAs("encoder"), mockAs("reader", ignoring(sdk.UtteranceVectors)))
		Expect(parse(model, mockAs("encoder"), mockAs("reader"), "hi")[0].Intent.Name).To(Equal("saw 2"))
	})

	It("keeps rows with their tokens through a job of many batches", func() {
		data := write("long.csv", "text,intent\n"+strings.Repeat("one more line of filler,other\n", 4000)+"so long,bye\n")
		r := tryTrain(encoderConfig, "--data", data, mockAs("encoder", "-batch=1000"), mockAs("reader")).ok()
		Expect(r.stderr).To(ContainSubstring("saw 2 4 [2]."))
	})

	It("stores an asset that two stages share once, at the start of a page", func() {
		archive, err := zip.OpenReader(train(encoderConfig, mockAs("encoder"), mockAs("reader")))
		Expect(err).NotTo(HaveOccurred())
		defer archive.Close()
		copies := slices.DeleteFunc(archive.File, func(f *zip.File) bool { return f.UncompressedSize64 != assetBytes })
		Expect(copies).To(HaveLen(1))
		Expect(copies[0].DataOffset()).To(Satisfy(func(offset int64) bool { return offset%4096 == 0 }))
	})

	It("tells plugins of --threads, which leaves the model as it is", func() {
		encoder, reader, model := mockAs("encoder"), mockAs("reader"), write("model.nlu", "")
		const told = "7 threads on 7 cores"
		Expect(run("train", encoderConfig, encoder, reader, "--threads=7", "-o", model).stderr).To(ContainSubstring(told))
		Expect(run("parse", "-m", model, encoder, reader, "--threads=7", "--verbose", "hi").stderr).To(ContainSubstring(told))
		Expect(read(train(encoderConfig, encoder, reader, "--threads=1"))).To(Equal(read(model)))
		Expect(try("parse", "-m", model, "--threads=-1", "hi").status).To(Equal(2))
	})

	DescribeTable("keeps to the size of batch that is asked for", func(role, encoderFlag, readerFlag string) {
		encoder, reader := mockAs("encoder", encoderFlag), mockAs("reader", readerFlag)
		texts := slices.Repeat([]string{"some fine teas"}, 40)
		args := []string{"parse", "--json", "--verbose", "-m", train(encoderConfig, encoder, reader), encoder, reader}
		r := run(append(args, texts...)...)
		Expect(framesOf(r.stdout)).To(And(HaveLen(len(texts)), HaveEach(HaveField("Intent.Name", "saw 4 4 4 [3]"))))
		var sizes []int
		for _, found := range regexp.MustCompile(role+`: (\d+) tokens`).FindAllStringSubmatch(r.stderr, -1) {
			size, _ := strconv.Atoi(found[1])
			sizes = append(sizes, size)
		}
		Expect(sizes).To(HaveEach(BeNumerically("<=", 10+3)), "the last utterance may take a batch past its size")
	},
		Entry("by a featurizer", "encoder", "-batch=10", ""),
		Entry("by a tagger", "reader", "", "-batch=10"),
	)

	// Each call fails unless another process makes the same one while it waits.
	DescribeTable("runs side by side", func(config string, meeting ...string) {
		plugins := func() (flags []string) {
			place := "'-meet=" + GinkgoT().TempDir() + "'"
			for name, flag := range map[string]string{
				"encoder": "-role=encoder", "reader": "-role=reader", "loner": "-role=reader " + ignoring(sdk.AllFeatures),
			} {
				if slices.Contains(meeting, name) {
					flag += " " + place
				}
				flags = append(flags, mockAs(name, flag))
			}
			return flags
		}
		model := train(append(plugins(), "-c", write("config.yaml", config), encoderData)...)
		Expect(parse(model, append(plugins(), "hi")...)[0].Error).To(BeEmpty())
	},
		Entry("two featurizers",
			"featurizers: {a: {plugin: encoder}, b: {plugin: encoder}}\ntaggers: {c: {plugin: reader}}", "encoder"),
		Entry("two taggers",
			"featurizers: {a: {plugin: encoder}}\ntaggers: {b: {plugin: reader}, c: {plugin: reader}}", "reader"),
		Entry("a featurizer, and a tagger that ignores it",
			"featurizers: {a: {plugin: encoder}}\ntaggers: {b: {plugin: reader}, c: {plugin: loner}}", "encoder", "loner"),
	)

	It("feeds the built-in taggers from a featurizer without names", func() {
		model := train("--data=examples/travel", mockAs("encoder"), "--set", "featurizers.encoder={plugin: encoder}")
		Expect(parse(model, mockAs("encoder"), "book a flight from Boston to Denver")[0].Intent.Name).To(Equal("book_flight"))
	})

	It("runs plugins of revision 0, with names for every dimension and no vectors", func() {
		old, encoder := "--plugin=old='"+build("./e2e/testdata/revision0", "revision0")+"'", mockAs("encoder")
		config := write("old.yaml", "featurizers: {a: {plugin: encoder}, b: {plugin: old}}\ntaggers: {c: {plugin: old}}")
		Expect(parse(train("-c", config, encoderData, old, encoder), old, encoder, "hi")[0].Intent.Name).
			To(Equal("trained on [a.0 a.1] [3 0] [] [seven] [7] [], saw [] [2 0] [] [] [7] []"))
	})

	It("gives features to the tagger that labels", func() {
		config := write("label.yaml", "featurizers: {a: {plugin: encoder}}\ndiscovery: {b: {plugin: tagger-frames}}")
		frames := write("frames.yaml", "version: 1\nintents: [{name: 'saw 1 5 3 [3]', words: [tea]}]")
		r := run("label", "--json", "-c", config, "--frames", frames, encoderData, "-o", write("nlu.yml", ""),
			mockAs("encoder"), mockAs("tagger-frames", "-role=reader"))
		Expect(decode[labelling](r.stdout).Intents).To(Equal(map[string]int{"saw 1 5 3 [3]": 1}))
	})

	It("feeds the Python example from a featurizer without names", func() {
		python, encoder := pythonScript(pythonExample+"/tagger.py"), mockAs("encoder")
		model := train(python, encoder, "-c", pythonExample+"/config.yaml", encoderData,
			"--set", "featurizers.encoder={plugin: encoder}")
		Expect(parse(model, python, encoder, "some tea please")[0].Intent.Name).To(Equal("order"))
	})
})
