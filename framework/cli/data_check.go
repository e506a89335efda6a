package cli

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/nluhost/nluhost/framework/internal/dataset/audit"
	"github.com/nluhost/nluhost/framework/internal/dataset/split"
)

func (a *app) dataCheckCommand() *cobra.Command {
	var paths, tests []string
	var configured modelFlags
	cmd := &cobra.Command{
		Use:   "check [PATH]... [--test PATH]...",
		Short: "Count what data holds, and list every problem with its file and line",
		Long: `Count what data holds, and list every problem with its file and line.
Every split is read. The exit status is 1 if there is an error; warnings leave it at 0.`,
		Example: `  nluhost data check my-bot/
  nluhost data check nlu.yml --test held-out.yml --json`,
	}
	addDataFlag(cmd, &paths, "the data")
	cmd.Flags().StringArrayVar(&tests, "test", nil,
		"held-out data, to look for in the training data (`path`; may be repeated)")
	addConfigFlag(cmd, &configured.config, "a config `file` to take the tokenizer from, and the data if none is named")
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		c, err := configured.readConfig()
		if err != nil {
			return err
		}
		paths = append(paths, args...)
		if len(paths) == 0 {
			paths, tests = c.Data.Train, orElse(tests, c.Data.Test)
		}
		if len(paths) == 0 {
			return noData
		}
		report, err := audit.Run(cmd.Context(), paths, tests, c.Tokenizer, a.dataOptions(split.All))
		if err != nil {
			return err
		}
		if a.json {
			err = a.printJSON(report)
		} else {
			err = a.printTable(checkRows(report)...)
		}
		if err == nil && report.Errors() > 0 {
			return errReported
		}
		return err
	}
	return cmd
}

func checkRows(r *audit.Report) [][]string {
	var rows [][]string
	counts := func(heading, unit string, counts map[string]int) {
		if len(counts) == 0 {
			return
		}
		rows = append(rows, []string{heading, unit})
		commonestFirst := func(a, b string) int { return cmp.Or(counts[b]-counts[a], cmp.Compare(a, b)) }
		for _, name := range slices.SortedFunc(maps.Keys(counts), commonestFirst) {
			rows = append(rows, []string{name, fmt.Sprint(counts[name])})
		}
		rows = append(rows, nil)
	}
	counts("INTENT", "EXAMPLES", r.Intents)
	counts("ENTITY", "SPANS", r.Entities)
	for _, problem := range r.Problems {
		rows = append(rows, []string{string(problem.Severity) + ": " + problem.String()})
	}
	if len(r.Problems) > 0 {
		rows = append(rows, nil)
	}
	examples := fmt.Sprint(r.Examples)
	if len(r.Splits) > 1 {
		var sizes []string
		for _, part := range slices.Sorted(maps.Keys(r.Splits)) {
			sizes = append(sizes, fmt.Sprint(part, " ", r.Splits[part]))
		}
		examples += " (" + strings.Join(sizes, ", ") + ")"
	}
	rows = append(rows, []string{"Examples", examples})
	for _, total := range []struct {
		name  string
		count int
	}{
		{"Duplicates", r.Duplicates}, {"Intents", len(r.Intents)}, {"Entities", len(r.Entities)},
		{"Synonyms", r.Synonyms}, {"Lookups", r.Lookups}, {"Regexes", r.Regexes},
	} {
		if total.count > 0 {
			rows = append(rows, []string{total.name, fmt.Sprint(total.count)})
		}
	}
	return append(rows, []string{"Warnings", fmt.Sprint(len(r.Problems) - r.Errors())},
		[]string{"Errors", fmt.Sprint(r.Errors())})
}
