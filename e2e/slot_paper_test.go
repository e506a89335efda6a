package e2e

import (
	"encoding/json"
	"fmt"
	"math/rand/v2"
	"path/filepath"
	"reflect"
	"regexp"
	"slices"
	"strings"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"github.com/nluhost/nluhost/framework/nlu"
	"github.com/nluhost/nluhost/framework/sdk"
	externallib "github.com/nluhost/nluhost/plugins/featurizer-external-lib"
)

// atisLine is an utterance of ATIS as its file has it.
type atisLine struct {
	words, tags []string
	intent      string
}

func atisLines(split string) []atisLine {
	GinkgoHelper()
	var lines []atisLine
	for line := range strings.Lines(read(corpus("atis/atis." + split + ".w-intent.iob"))) {
		fields := strings.Fields(line)
		half := len(fields) / 2
		lines = append(lines, atisLine{fields[1 : half-1], fields[half+1 : len(fields)-1], fields[len(fields)-1]})
	}
	return lines
}

func (l atisLine) text() string { return strings.Join(l.words, " ") }

func (l atisLine) example() nlu.Example {
	var tokens []nlu.Token
	var tags []nlu.Tag
	start := 0
	for i, word := range l.words {
		tag, _ := nlu.ParseTag(l.tags[i])
		tokens, tags = append(tokens, nlu.Token{Start: start, End: start + len(word)}), append(tags, tag)
		start += len(word) + 1
	}
	return nlu.Example{Text: l.text(), Spans: nlu.Spans(tokens, tags)}
}

// withUnseenCities writes the test split with each city replaced by one of the library's that is
// nowhere in the training text, and returns the file's path.
func withUnseenCities() string {
	GinkgoHelper()
	var training, out strings.Builder
	for _, line := range atisLines("train") {
		training.WriteString(" " + line.text() + " ")
	}
	library := strings.ToLower(read(filepath.Join(root, "plugins/featurizer-external-lib/atis/city_name.txt")))
	cities := slices.DeleteFunc(strings.Split(strings.TrimSpace(library), "\n"), func(name string) bool {
		return name[0] == '#' || strings.Contains(training.String(), " "+name+" ")
	})
	Expect(len(cities)).To(BeNumerically(">", 400))
	rng := rand.New(rand.NewPCG(1, 1))
	for _, line := range atisLines("test") {
		var words, tags []string
		for i, tag := range line.tags {
			switch {
			case !strings.HasSuffix(tag, "city_name"):
				words, tags = append(words, line.words[i]), append(tags, tag)
			case tag[0] == 'B':
				for word := range strings.FieldsSeq(cities[rng.IntN(len(cities))]) {
					words, tags, tag = append(words, word), append(tags, tag), "I"+tag[1:]
				}
			}
		}
		fmt.Fprintf(&out, "BOS %s EOS\tO %s %s\n", strings.Join(words, " "), strings.Join(tags, " "), line.intent)
	}
	return write("unseen-cities.iob", out.String())
}

// atisModels holds the models that have been trained, by config, since several specs use some.
var atisModels = map[string]string{}

func atisModel(config string) string {
	GinkgoHelper()
	corpus("atis")
	if atisModels[config] == "" {
		path := filepath.Join(scratch, config+".nlu")
		run("train", "-c", "configs/atis/"+config+".yaml", "-o", path)
		atisModels[config] = path
	}
	return atisModels[config]
}

func atisF1(config, data string) float64 {
	GinkgoHelper()
	return 100 * eval(atisModel(config), "--data", data).Slots.F1
}

var _ = Describe("the slot-filling paper", Label("atis"), func() {
	const floor = 95.0
	// Our means over seeds are below the paper's figure in its three best cells.
	missed := []string{"seqcnn-features-unk-300", "biscnn-unk-300", "biscnn-features-unk-300"}

	var reached, short []TableEntry
	for model, published := range map[string][4]float64{
		"seqcnn":          {70.05, 82.75, 90.21, 95.37},
		"seqcnn-features": {83.57, 92.13, 91.42, 95.99},
		"biscnn":          {74.08, 85.44, 91.44, 95.75},
		"biscnn-features": {84.34, 92.35, 92.16, 96.36},
	} {
		for i, column := range []string{"-100", "-unk-100", "-300", "-unk-300"} {
			entry := Entry(model+column, model+column, published[i])
			if slices.Contains(missed, model+column) {
				short = append(short, entry)
			} else {
				reached = append(reached, entry)
			}
		}
	}
	cell := func(config string, published float64) float64 {
		GinkgoHelper()
		Expect(read(filepath.Join(root, "configs/atis", config+".yaml"))).To(ContainSubstring("{f1: %.4f}", published/100))
		f1 := atisF1(config, "corpus:atis/test")
		AddReportEntry(config, fmt.Sprintf("F1 %.2f; the paper has %.2f", f1, published))
		return f1
	}
	DescribeTable("reaches Table 4's figure, and 95", func(config string, published float64) {
		Expect(cell(config, published)).To(BeNumerically(">=", max(published, floor)))
	}, reached)
	DescribeTable("need not reach Table 4's figure, but comes within a point", func(config string, published float64) {
		Expect(cell(config, published)).To(BeNumerically(">=", max(published-1, floor)))
	}, short)

	It("tags typed text, though ATIS has no capitals or punctuation", func() {
		frames := parse(atisModel("biscnn-features-unk-300"), "Cheapest flight from Tacoma to St. Louis, please?",
			"Flights from Kalamazoo to Boston.")
		Expect(frames[0].slots()).To(
			Equal([]string{"cost_relative 0-8 Cheapest", "fromloc.city_name 21-27 Tacoma", "toloc.city_name 31-40 St. Louis"}))
		Expect(frames[1].slots()).To(Equal([]string{"fromloc.city_name 13-22 Kalamazoo", "toloc.city_name 26-32 Boston"}))
	})

	It("needs the library for unseen cities", func() {
		unseen := withUnseenCities()
		fall := func(config string) float64 {
			before, after := atisF1(config, "corpus:atis/test"), atisF1(config, unseen)
			AddReportEntry(config, fmt.Sprintf("F1 %.2f, and %.2f with unseen cities", before, after))
			return before - after
		}
		Expect(fall("biscnn-features-unk-300")).To(BeNumerically("<", 0.5))
		Expect(fall("biscnn-unk-300")).To(BeNumerically(">", 2))
	})

	It("counts the corpus as the paper does, with the spaces tokenizer", func() {
		number := regexp.MustCompile(`^[0-9]+$`)
		count := func(split string) (utterances, tokens, repeated int) {
			seen := map[string]int{}
			for _, line := range atisLines(split) {
				utterances++
				for _, token := range nlu.Spaces.Split(line.text()) {
					word := number.ReplaceAllLiteralString(token.Text, strings.Repeat("DIGIT", len(token.Text)))
					tokens++
					seen[word]++
					if seen[word] == 2 {
						repeated++
					}
				}
			}
			return utterances, tokens, repeated
		}
		utterances, tokens, repeated := count("train")
		Expect([]int{utterances, tokens, repeated}).To(Equal([]int{4978, 56_589, 571}))
		utterances, tokens, _ = count("test")
		Expect([]int{utterances, tokens}).To(Equal([]int{893, 9198}))
	})

	DescribeTable(`gives "washington" its feature vector`, func(ctx SpecContext, options string, want map[string]float64) {
		var examples []nlu.Example
		for _, line := range atisLines("train") {
			examples = append(examples, line.example())
		}
		featurizer := externallib.Plugin().New().(sdk.Featurizer)
		Expect(json.Unmarshal([]byte(options), featurizer)).To(Succeed())
		fitted, err := featurizer.Fit(ctx,
			&sdk.Training{Job: sdk.Job{Tokenizer: nlu.Spaces}, Batch: sdk.NewBatch(nlu.Spaces, examples...)})
		Expect(err).NotTo(HaveOccurred())
		// This is the host's part.
		reflect.ValueOf(featurizer).Elem().FieldByName("Runtime").Set(reflect.ValueOf(sdk.Runtime{Assets: fitted.Assets}))
		Expect(featurizer.Load(fitted.State)).To(Succeed())
		word := sdk.NewBatch(nlu.Spaces, nlu.Example{Text: "washington"})
		vector, err := featurizer.Featurize(ctx, &word)
		Expect(err).NotTo(HaveOccurred())
		Expect(fitted.Names).To(ContainElement("city_name_1"))
		for j, name := range fitted.Names {
			Expect(vector[j]).To(BeNumerically("~", want[name], 0.005), name)
		}
	},
		Entry("from the training split alone", `{}`,
			map[string]float64{"city_name_1": 4. / 11, "state_name_1": 3. / 11, "airport_name_1": 4. / 11}),
		Entry("with the library", `{"preset": "atis"}`,
			map[string]float64{"city_name_1": 0.29, "state_name_1": 0.21, "airport_name_1": 0.29, "airport_name_2": 0.21}),
	)
})
