package cli

import (
	"fmt"
	"io"
	"path/filepath"
	"strings"

	"github.com/spf13/cobra"

	"github.com/nluhost/nluhost/framework/host"
	"github.com/nluhost/nluhost/framework/internal/rasareport"
	"github.com/nluhost/nluhost/framework/internal/report"
)

const evalPage = "report.html"

func (a *app) evalCommand() *cobra.Command {
	var paths []string
	var folder string
	var successes bool
	cmd := &cobra.Command{
		Use:   "eval -m MODEL [--data PATH]... [--report DIR]",
		Short: "Score a model on labelled data",
		Long: "Score exactly what parse would answer for each text. Slots count by exact span, as conlleval\n" +
			"does; intent accuracy counts the best guess before fallback. Without --data, the test data is\n" +
			"that of the config given with -c, or else the public corpus that the model's config named.",
		Example: `  nluhost eval -m bot.nlu --data my-bot/tests/ --report results/
  nluhost eval -m atis.nlu --data corpus:atis/test --json`,
		Args: cobra.NoArgs,
	}
	models := addModelFlags(cmd)
	addDataFlag(cmd, &paths, "test data")
	addReportFlag(cmd, &folder, "write a page of scores and errors, and Rasa's result files, to this `folder`")
	cmd.Flags().BoolVar(&successes, "successes", false, "with --report, also list the right answers, as Rasa does")
	cmd.RunE = func(cmd *cobra.Command, _ []string) error {
		if successes && folder == "" {
			return usageError("--successes needs --report")
		}
		if err := checkReport(folder, evalPage); err != nil {
			return err
		}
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
		if err := a.printScores(result.Scores); err != nil || folder == "" {
			return err
		}
		files := rasareport.Files(data.Examples, result.Frames, successes)
		files["scores.json"] = report.JSON(result)
		files[evalPage] = func(w io.Writer) error {
			return report.WriteEvaluation(w, filepath.Base(models.path)+" on "+strings.Join(paths, ", "), data.Examples, result.Frames)
		}
		return a.writeReport(files, folder, evalPage)
	}
	return cmd
}

func (a *app) printScores(s host.Scores) error {
	if a.json {
		return a.printJSON(s)
	}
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
