package cli

import (
	"fmt"

	"github.com/spf13/cobra"

	"github.com/nluhost/nluhost/framework/host"
)

func (a *app) evalCommand() *cobra.Command {
	var paths []string
	cmd := &cobra.Command{
		Use:   "eval -m MODEL [--data PATH]...",
		Short: "Score a model on labelled data",
		Long: "Score exactly what parse would answer for each text. Slots count by exact span, as conlleval\n" +
			"does; intent accuracy counts the best guess before fallback. Without --data, the test data is\n" +
			"that of the config given with -c, or else the public corpus that the model's config named.",
		Example: `  nluhost eval -m bot.nlu --data my-bot/tests/
  nluhost eval -m atis.nlu --data corpus:atis/test --json`,
		Args: cobra.NoArgs,
	}
	models := addModelFlags(cmd)
	addDataFlag(cmd, &paths, "test data")
	cmd.RunE = func(cmd *cobra.Command, _ []string) error {
		ctx := cmd.Context()
		model, c, err := models.load(ctx, &a.host)
		if err != nil {
			return err
		}
		defer model.Close()
		if paths = orElse(paths, orElse(c.Data.Test, model.TestCorpora())); len(paths) == 0 {
			return usageError("name the test data with --data, or a config that does with -c")
		}
		data, err := a.host.TestData(ctx, paths...)
		if err != nil {
			return err
		}
		result, err := model.Evaluate(ctx, data.Examples)
		if err != nil {
			return err
		}
		if a.json {
			return a.printJSON(result)
		}
		return a.printScores(result.Scores)
	}
	return cmd
}

func (a *app) printScores(s host.Scores) error {
	rows := [][]string{{"examples", fmt.Sprint(s.Examples)}}
	if s.Intents.Examples > 0 {
		rows = append(rows,
			[]string{"intent accuracy", percent(s.Intents.Accuracy), "before fallback"},
			[]string{"fallback rate", percent(s.Intents.FallbackRate)})
	}
	if s.Slots.Support+s.Slots.Found > 0 {
		rows = append(rows,
			[]string{"slot precision", percent(s.Slots.Precision)},
			[]string{"slot recall", percent(s.Slots.Recall)},
			[]string{"slot F1", percent(s.Slots.F1), s.Slots.Scheme},
			[]string{"token accuracy", percent(s.Slots.TokenAccuracy)})
	}
	return a.printTable(append(rows, []string{"sentence accuracy", percent(s.SentenceAccuracy)})...)
}
