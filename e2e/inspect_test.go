package e2e

import (
	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
)

var _ = Describe("A model", func() {
	type summary struct {
		Examples int
		Intents  []string
		Stages   []struct{ Plugin, Version, Problem string }
	}
	inspect := func(args ...string) summary {
		GinkgoHelper()
		return decode[summary](run(append([]string{"inspect", "--json"}, args...)...).stdout)
	}

	It("shows what it holds and needs", func() {
		s := inspect(travelModel())
		Expect(s.Examples).To(BeNumerically(">", 400))
		Expect(s.Intents).To(ContainElement("book_flight"))
		Expect(s.Stages).To(And(ContainElement(HaveField("Plugin", "tagger-joint")), HaveEach(HaveField("Problem", ""))))
		Expect(run("inspect", "e2e/testdata/format1/model.nlu").stdout).To(ContainSubstring("(format 1)"))
		Expect(run("inspect", train(mockArgs()...)).stdout).To(ContainSubstring(`there is no plugin "mock"`))
	})

	DescribeTable("runs only with a plugin that can read it", func(arguments, problem string) {
		model, plugin := train(mockArgs()...), mockPlugin()+" "+arguments
		r, shown := try("parse", "-m", model, plugin, "hello"), inspect(model, plugin).Stages[0].Problem
		runs, fine := r.status == 0, shown == ""
		Expect([]bool{runs, fine}).To(HaveEach(problem == ""), r.stderr+shown)
		Expect([]string{r.stderr, shown}).To(HaveEach(ContainSubstring(problem)))
	},
		Entry("a later minor version", "-version 1.7.0", ""),
		Entry("another major version", "-version 2.0.0", "trained by mock 1, but the one here is 2.0.0"),
		Entry("one that says it reads the old state", "-version 2.0.0 1 2", ""),
		Entry("another plugin under its name", "-name other", `is now the tagger "other"`),
	)
})
