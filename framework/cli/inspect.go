package cli

import (
	"cmp"
	"encoding/json"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/dustin/go-humanize"
	"github.com/spf13/cobra"

	"github.com/nluhost/nluhost/framework/host"
)

// shownNames keeps a list of labels to a line or two. With --json all are printed.
const shownNames = 12

func (a *app) inspectCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "inspect MODEL",
		Short: "Show what a model file holds, and which plugins it needs",
		Long: "Show a model's labels, settings and stages, and whether the plugins at hand can read them.\n" +
			"A plugin that is missing, or of another version, is named with what to do.",
		Example: `  nluhost inspect bot.nlu
  nluhost inspect bot.nlu --plugin-dir ./plugins --json`,
		Args: cobra.ExactArgs(1),
	}
	configured := a.addPluginConfigFlag(cmd)
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		h, err := configured()
		if err != nil {
			return err
		}
		summary, err := h.Inspect(cmd.Context(), args[0])
		if err != nil {
			return err
		}
		if a.json {
			return a.printJSON(summary)
		}
		return a.printTable(summaryRows(summary)...)
	}
	return cmd
}

func summaryRows(s *host.Summary) [][]string {
	examples := "not recorded"
	if s.Examples > 0 {
		examples = fmt.Sprint(s.Examples)
	}
	fallback := fmt.Sprintf("threshold %v, ambiguity %v", s.FallbackThreshold, s.FallbackAmbiguity)
	for _, intent := range slices.Sorted(maps.Keys(s.FallbackIntents)) {
		fallback += fmt.Sprintf("; %s %v", intent, s.FallbackIntents[intent])
	}
	rows := [][]string{
		{"id", fmt.Sprintf("%s (format %d)", s.ID, s.Format)},
		{"language", cmp.Or(s.Language, "not given")},
		{"tokenizer", s.Tokenizer},
		{"seed", fmt.Sprint(s.Seed)},
		{"examples", examples},
		{"fallback", fallback},
		{"intents", countedNames(s.Intents)},
		{"entities", countedNames(s.Entities)},
		{"closed lists", countedNames(s.ClosedLists)},
		{"synonyms", fmt.Sprint(s.Synonyms)},
		{"replies", fmt.Sprint(s.Responses)},
		nil,
		{"STAGE", "KIND", "PLUGIN", "VERSION", "SIZE", "RUNS HERE", "OPTIONS"},
	}
	var problems [][]string
	for _, stage := range s.Stages {
		runs := "yes"
		if stage.Problem != "" {
			runs, problems = "no", append(problems, nil)
			for line := range strings.SplitSeq(stage.Name+": "+stage.Problem, "\n") {
				problems = append(problems, []string{line})
			}
		}
		options, _ := json.Marshal(stage.Options) // they were read from JSON
		rows = append(rows, []string{
			stage.Name, stage.Kind, stage.Plugin, stage.Version, humanize.Bytes(uint64(stage.Bytes)), runs,
			strings.TrimPrefix(string(options), "{}"),
		})
	}
	return append(rows, problems...)
}

func countedNames(names []string) string {
	switch {
	case len(names) == 0:
		return "0"
	case len(names) > shownNames:
		return fmt.Sprintf("%d: %s, ...", len(names), strings.Join(names[:shownNames], ", "))
	}
	return fmt.Sprintf("%d: %s", len(names), strings.Join(names, ", "))
}
