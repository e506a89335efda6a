package main

import (
	"bytes"
	"encoding/json"
	"fmt"
	"maps"
	"math"
	"os"
	"slices"
	"strconv"
	"strings"

	"github.com/nluhost/nluhost/framework/nlu"
	"github.com/nluhost/nluhost/framework/nlu/schema"
)

// labelled is a row of `data convert --to jsonl`.
type labelled struct{ Text, Intent string }

func (b *bench) rowsOf(data string) (rows []labelled) {
	for line := range bytes.Lines(output(b.nluhost("data", "convert", data, "--to", "jsonl"))) {
		var r labelled
		check(json.Unmarshal(line, &r))
		if r.Intent != nlu.Fallback {
			rows = append(rows, r)
		}
	}
	return rows
}

// groups scores discover and label on the texts of the training splits. The intents serve only to score, and to
// name each drafted group as a person would: for the commonest in it.
func (b *bench) groups() {
	for _, name := range []string{"hwu64", "snips", "clinc150"} {
		if !b.wanted(name) {
			continue
		}
		rows, logs, frames := b.rowsOf("corpus:"+name+"/train"), b.path("logs.txt"), b.path("frames.yaml")
		var texts strings.Builder
		intentOf, intents := map[string]string{}, map[string]bool{}
		for _, r := range rows {
			text := strings.Join(strings.Fields(r.Text), " ")
			intentOf[text], intents[r.Intent] = r.Intent, true
			texts.WriteString(text + "\n")
		}
		check(os.WriteFile(logs, []byte(texts.String()), 0o644))
		common := []string{"-c", b.config, "--data", logs, "--frames", frames, "--force", "--keep-personal-data", "--json"}
		discover := func(flags ...string) (found nlu.Discovery) {
			check(json.Unmarshal(output(b.nluhost(slices.Concat([]string{"discover"}, common, flags)...)), &found))
			return found
		}
		table := crossTable(discover("--groups", strconv.Itoa(len(intents))), rows)
		row(fmt.Sprintf("%s: NMI with %d groups given", name, len(intents)), "%.3f", nmi(table, len(rows)), 0, nil)
		found := discover()
		table = crossTable(found, rows)
		row(fmt.Sprintf("%s: NMI with %d groups chosen", name, len(found.Groups)), "%.3f", nmi(table, len(rows)), 0, nil)

		for g := range found.Groups {
			found.Groups[g].Name = slices.MaxFunc(slices.Sorted(maps.Keys(table[g])),
				func(a, b string) int { return table[g][a] - table[g][b] })
		}
		var draft strings.Builder
		check(schema.Draft(&found).Write(&draft))
		check(os.WriteFile(frames, []byte(draft.String()), 0o644))
		output(b.nluhost(slices.Concat([]string{"label", "-o", b.path("nlu.yml")}, common)...))
		kept, right := b.rowsOf(b.path("nlu.yml")), 0
		for _, r := range kept {
			if intentOf[r.Text] == r.Intent {
				right++
			}
		}
		row(name+": labels kept, %", "%.1f", 100*float64(len(kept))/float64(len(intentOf)), 0, nil)
		row(name+": kept labels that are right, %", "%.1f", 100*float64(right)/float64(len(kept)), 0, nil)
	}
}

// crossTable counts the intents in each group.
func crossTable(found nlu.Discovery, rows []labelled) map[int]map[string]int {
	table := map[int]map[string]int{}
	for i, g := range found.Assignments {
		if table[g] == nil {
			table[g] = map[string]int{}
		}
		table[g][rows[i].Intent]++
	}
	return table
}

// nmi is the mutual information of groups and intents, over the mean of their entropies.
func nmi(table map[int]map[string]int, all int) float64 {
	entropy := func(n int) float64 { return -float64(n) / float64(all) * math.Log(float64(n)/float64(all)) }
	var joint, apart float64
	intents := map[string]int{}
	for _, group := range table {
		size := 0
		for intent, n := range group {
			joint, size, intents[intent] = joint+entropy(n), size+n, intents[intent]+n
		}
		apart += entropy(size)
	}
	for _, n := range intents {
		apart += entropy(n)
	}
	return 2 * (apart - joint) / apart
}
