package e2e

import (
	"encoding/json"
	"fmt"
	"maps"
	"math"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"github.com/nluhost/nluhost/framework/nlu"
	"github.com/nluhost/nluhost/framework/nlu/schema"
)

// row is an example as JSON Lines holds it.
type row struct {
	Text     string   `json:"text"`
	Intent   string   `json:"intent"`
	Entities []entity `json:"entities,omitempty"`
}

// rowsOf reads labelled data. Its labels serve only to score, and to stand in for a person's naming.
func rowsOf(data, split string) (rows []row) {
	GinkgoHelper()
	for line := range strings.Lines(run("data", "convert", data, "--split", split, "--to", "jsonl").stdout) {
		rows = append(rows, decode[row](line))
	}
	return rows
}

// logsOf writes the texts of rows as a file of plain lines.
func logsOf(rows []row) string {
	var b strings.Builder
	for _, r := range rows {
		b.WriteString(r.Text + "\n")
	}
	return write("logs.txt", b.String())
}

// crossTable counts the intents in each group.
func crossTable(found nlu.Discovery, rows []row) map[int]map[string]float64 {
	GinkgoHelper()
	Expect(found.Assignments).To(HaveLen(len(rows)))
	table := map[int]map[string]float64{}
	for i, g := range found.Assignments {
		if table[g] == nil {
			table[g] = map[string]float64{}
		}
		table[g][rows[i].Intent]++
	}
	return table
}

// nmi is the mutual information of groups and intents, over the mean of their entropies.
func nmi(found nlu.Discovery, rows []row) float64 {
	entropy := func(count float64) float64 { return -count / float64(len(rows)) * math.Log(count/float64(len(rows))) }
	var joint, apart float64
	intents := map[string]float64{}
	for _, group := range crossTable(found, rows) {
		size := 0.0
		for intent, count := range group {
			joint, size, intents[intent] = joint+entropy(count), size+count, intents[intent]+count
		}
		apart += entropy(size)
	}
	for _, count := range intents {
		apart += entropy(count)
	}
	return 2 * (apart - joint) / apart
}

// editSchema changes a frames file in place.
func editSchema(path string, edit func(*schema.File)) {
	GinkgoHelper()
	f, err := schema.Load(path)
	Expect(err).NotTo(HaveOccurred())
	edit(f)
	var b strings.Builder
	Expect(f.Write(&b)).To(Succeed())
	Expect(os.WriteFile(path, []byte(b.String()), 0o644)).To(Succeed())
}

// nameATISSlots is the edit that a person makes of the drafted ATIS slots: three classes are kept,
// the slots of cities are named by what their context says, and no value is touched.
func nameATISSlots(f *schema.File) {
	lastWord := func(s string) string { return s[strings.LastIndex(s, " ")+1:] }
	f.Classes = slices.DeleteFunc(f.Classes, func(class nlu.WordClass) bool {
		kind := map[string]string{"boston": "city", "wednesday": "day_name", "morning": "period_of_day"}[class.Values[0]]
		for i := range class.Slots {
			slot := &class.Slots[i]
			slot.Name = kind
			switch {
			case kind != "city":
			case slices.Contains([]string{"from", "between", "leaving", "leave"}, lastWord(slot.After)) ||
				slot.After == "out of" || slot.Before == "to":
				slot.Name = "origin"
			case slices.Contains([]string{"to", "and", "arriving in", "arrive in", "into", "for"}, slot.After):
				slot.Name = "destination"
			}
		}
		return kind == ""
	})
}

// framesF1 scores a model on origins, destinations, day names and periods of the day, by exact span.
func framesF1(model string, test []row) float64 {
	GinkgoHelper()
	spans := func(entities []entity) (set []string) {
		for _, e := range entities {
			name := strings.NewReplacer("fromloc.city_name", "origin", "toloc.city_name", "destination").Replace(e.Entity)
			name = name[strings.Index(name, ".")+1:]
			if slices.Contains([]string{"origin", "destination", "day_name", "period_of_day"}, name) {
				set = append(set, fmt.Sprint(name, " ", e.Start, e.End))
			}
		}
		return set
	}
	cmd := command("parse", "--json", "-m", model)
	cmd.Stdin = strings.NewReader(read(logsOf(test)))
	var right, all int
	for i, f := range framesOf(finish(cmd).ok().stdout) {
		gold, guessed := spans(test[i].Entities), spans(f.Entities)
		all += len(gold) + len(guessed)
		right += len(slices.DeleteFunc(guessed, func(span string) bool { return !slices.Contains(gold, span) }))
	}
	return 2 * float64(right) / float64(all)
}

var _ = Describe("frames on public corpora", func() {
	var draft, labelled string
	BeforeEach(func() {
		dir := GinkgoT().TempDir()
		draft, labelled = filepath.Join(dir, "frames.yaml"), filepath.Join(dir, "nlu.yml")
	})

	DescribeTable("groups follow the true intents", func(name string, groups int, least float64) {
		corpus(name)
		rows := rowsOf("corpus:"+name, "train")
		found := discover("--data", logsOf(rows), "--groups", strconv.Itoa(groups))
		Expect(found.Groups).To(HaveLen(groups))
		AddReportEntry(name+" NMI", nmi(found, rows))
		Expect(nmi(found, rows)).To(BeNumerically(">=", least))
	},
		Entry("SNIPS", "snips", 7, 0.93),
		Entry("CLINC150", "clinc150", 150, 0.695+0.15),
		Entry("HWU64", "hwu64", 64, 0.538+0.15),
	)

	It("takes SNIPS from raw lines to a model", func() {
		corpus("snips")
		rows := rowsOf("corpus:snips", "train")
		logs := logsOf(rows)
		found := discover("--data", logs, "--frames", draft)
		table := crossTable(found, rows)
		editSchema(draft, func(f *schema.File) {
			Expect(f.Intents).To(HaveLen(len(found.Groups)))
			for g := range f.Intents {
				f.Intents[g].Name = slices.MaxFunc(slices.Sorted(maps.Keys(table[g])), func(a, b string) int {
					return int(table[g][a] - table[g][b])
				})
			}
		})
		run("label", "--frames", draft, "--data", logs, "-o", labelled)
		accuracy := eval(train("--data", labelled), "--data", "corpus:snips/test").Intents.Accuracy
		AddReportEntry("groups chosen", len(found.Groups))
		AddReportEntry("SNIPS test intent accuracy", accuracy)
		Expect(accuracy).To(BeNumerically(">=", 0.92))
	})

	It("finds the slots of ATIS", func() {
		corpus("atis")
		logs, test := logsOf(rowsOf("corpus:atis", "train")), rowsOf("corpus:atis", "test")
		run("discover", "--data", logs, "--frames", draft)
		editSchema(draft, nameATISSlots)
		run("label", "--frames", draft, "--data", logs, "-o", labelled)
		direct := framesF1(train("-c", "builtin:frames", "--set", "taggers.frames.file="+draft), test)
		AddReportEntry("ATIS test F1 of the frames", direct)
		trained := framesF1(train("--data", labelled), test)
		AddReportEntry("ATIS test F1 of a model trained on their labels", trained)
		Expect(direct).To(BeNumerically(">=", 0.92))
		Expect(trained).To(BeNumerically(">=", 0.90))
	})

	It("parses the paper's utterance with frames drafted from its 33-dimension patterns", func() {
		corpus("atis")
		run("discover", "-c", "builtin:cpm/frames", "--frames", draft)
		editSchema(draft, func(f *schema.File) {
			nameATISSlots(f)
			var named []nlu.Group
			for _, pattern := range f.Intents {
				names := map[string]string{"flights": "flights", "ground": "ground_service", "fare": "fare_code"}
				pattern.Name = names[pattern.Words[0]]
				if pattern.Name != "" {
					named = append(named, pattern)
				}
			}
			f.Intents = named
		})
		model := train("-c", "builtin:cpm/frames", "--set", "taggers.frames.file="+draft)
		got := parse(model, "what flights are there on sunday from seattle to chicago",
			"ground transportation in denver", "what does fare code q mean")
		Expect(got[0].slots()).To(
			Equal([]string{"day_name 26-32 sunday", "origin 38-45 seattle", "destination 49-56 chicago"}))
		Expect([]string{got[0].Intent.Name, got[1].Intent.Name, got[2].Intent.Name}).
			To(Equal([]string{"flights", "ground_service", "fare_code"}))
	})

	It("proposes the intents that a model of CLINC150 lacks", func() {
		corpus("clinc150")
		known := rowsOf("corpus:clinc150", "train")
		// Every thirtieth intent, in the order of their names.
		names := map[string]bool{}
		for _, r := range known {
			names[r.Intent] = true
		}
		delete(names, nlu.Fallback)
		var withheld []string
		for some := range slices.Chunk(slices.Sorted(maps.Keys(names)), 30) {
			withheld = append(withheld, some[0])
		}
		var lines strings.Builder
		for _, r := range known {
			if !slices.Contains(withheld, r.Intent) {
				Expect(json.NewEncoder(&lines).Encode(r)).To(Succeed())
			}
		}
		model := train("--data", write("known.jsonl", lines.String()))

		// An intent is found if it is most of some group, which has at least a third of its utterances.
		count := func(traffic []row) (n int) {
			found := discover("--data", logsOf(traffic), "-m", model)
			table := crossTable(found, traffic)
			for _, intent := range withheld {
				all, best := 0.0, 0
				for g := nlu.NoGroup; g < len(found.Groups); g++ {
					all += table[g][intent]
					if g >= 0 && table[g][intent] > table[best][intent] {
						best = g
					}
				}
				group, in := found.Groups[best], table[best][intent]
				if 2*in > float64(group.Size) && 3*in >= all {
					n++
				}
				AddReportEntry(intent, fmt.Sprintf("%.0f of %.0f in %s, which has %d; %d groups",
					in, all, group.Name, group.Size, len(found.Groups)))
			}
			return n
		}
		test := rowsOf("corpus:clinc150", "test")
		AddReportEntry("found in the test split alone", count(test))
		unseen := slices.DeleteFunc(known, func(r row) bool { return !slices.Contains(withheld, r.Intent) })
		found := count(append(test, unseen...))
		AddReportEntry("found in the test split with the withheld training utterances", found)
		Expect(found).To(BeNumerically(">=", 4))
	})
})
