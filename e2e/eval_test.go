package e2e

import (
	"path/filepath"
	"strings"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
)

var _ = Describe("A score", func() {
	const training, held = "examples/travel/data/nlu.yml", "examples/travel/tests/nlu.yml"

	It("is refused on the model's own training data, with what to do instead", func() {
		r := try("eval", "-m", travelModel(), "--data", training)
		Expect(r.status).To(Equal(1))
		Expect(r.stdout).To(BeEmpty())
		Expect(r.stderr).To(ContainSubstring("nluhost eval --folds 5 --data " + training))
		Expect(run("eval", "-m", travelModel(), "--data", training, "--training-data").stdout).
			To(ContainSubstring("is not a test"))
		Expect(try("compare", "builtin:default", "--data", training, "--test", training).stderr).
			To(ContainSubstring("--folds"))

		data := "data: {test: " + filepath.Join(root, training) + "}\n"
		r = try("test", write("suite.yaml", data+"floors: {intents.accuracy: 0.9}\n"), "-m", travelModel())
		Expect(r.stderr).To(ContainSubstring("suite.yaml:2: the model was trained on every one"))
		// A baseline of answers cannot flatter.
		run("test", write("suite.yaml", data+"baseline: b.json\n"), "-m", travelModel(), "--update-baseline")
	})

	It("is refused on a project's training data where the model is too old to know it", func() {
		project := GinkgoT().TempDir()
		writeIn(project, "domain.yml", "intents: [greet]\n")
		writeIn(project, "data/nlu.yml", read(filepath.Join(root, "e2e/testdata/format1/nlu.yml")))
		Expect(try("eval", "-m", "e2e/testdata/format1/model.nlu", "--data", project).stderr).
			To(ContainSubstring("--folds 5"))
	})

	It("leaves training texts out of a test that has many", func() {
		alone, mixed := eval(travelModel(), "--data", held), eval(travelModel(), "--data", held, "--data", training)
		Expect(mixed.Examples).To(Equal(alone.Examples - alone.TrainedOn))
		Expect(mixed.LeftOut).To(BeNumerically(">", 400))
		Expect(mixed.SentenceAccuracy).To(BeNumerically("~", alone.SentenceAccuracy, 0.02))
	})

	It("comes from folds where there is no test, with a wrong label as the surest error", func() {
		data := write("nlu.yml", "nlu:\n- intent: weather\n  examples: |\n"+
			fill("    - is it raining in %|    - how cold is it in %|    - weather for %", "Oslo|Rome|Lima|Bern|Riga")+
			"\n- intent: hotel\n  examples: |\n    - is it raining in Porto\n"+
			fill("    - a hotel in %|    - book a room in %|    - somewhere to sleep in %", "Oslo|Rome|Lima|Bern|Riga"))
		folder := GinkgoT().TempDir()
		type listed struct {
			Text, Labelled, Predicted string
			Line                      int
		}
		result := decode[struct {
			scores
			Errors []listed
		}](run("eval", "--folds", "3", "--data", data, "--json", "--report", folder).stdout)
		Expect(result.Examples).To(Equal(31))
		before, _, _ := strings.Cut(read(data), "Porto")
		Expect(result.Errors[0]).
			To(Equal(listed{"is it raining in Porto", "hotel", "weather", 1 + strings.Count(before, "\n")}))
		Expect(read(filepath.Join(folder, "report.html"))).To(And(ContainSubstring("3 folds of"), ContainSubstring("Porto")))
		Expect(filepath.Join(folder, "intent_report.json")).To(BeARegularFile())
	})
})
