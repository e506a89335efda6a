package cli

import (
	"errors"
	"fmt"

	"github.com/spf13/cobra"

	"github.com/nluhost/nluhost/framework/host"
	"github.com/nluhost/nluhost/framework/internal/compare"
	"github.com/nluhost/nluhost/framework/internal/score"
)

// mostRepeats is the limit of --seeds and --folds.
const mostRepeats = 1000

func (a *app) compareCommand() *cobra.Command {
	var options compare.Options
	var overrides []string
	var metric, folder string
	cmd := &cobra.Command{
		Use:   "compare CONFIG... [--data PATH] [--test PATH] [--seeds N] [--folds N] [--report DIR]",
		Short: "Train several configs on the same data, and say which is better",
		Long: "Train each config over several seeds or folds, and print its scores, whether it differs from the\n" +
			"best by more than noise, its training time, its latency and its size. Without --data, each config\n" +
			"uses its own data. Data with no test split is cross-validated.",
		Example: `  nluhost compare builtin:default mine.yaml --data my-bot/
  nluhost compare a.yaml b.yaml --data nlu.yml --folds 10 --report results/
  nluhost compare configs/atis/*.yaml --seeds 5`,
		Args:              cobra.MinimumNArgs(1),
		ValidArgsFunction: completeConfig,
	}
	flags := cmd.Flags()
	addDataFlag(cmd, &options.Data, "training data for every config")
	flags.StringArrayVar(&options.Test, "test", nil, "test data for every config (`path`; may be repeated)")
	flags.IntVar(&options.Seeds, "seeds", 0,
		"train each config with `N` seeds, counting up from its own (default 3, or 1 with folds)")
	flags.IntVar(&options.Folds, "folds", 0, "cross-validate on the training data, in `N` folds")
	flags.IntVar(&options.Jobs, "jobs", 0, "train `N` models at a time (default one for each core)")
	flags.StringVar(&metric, "metric", "",
		"rank by this `score`, such as slots.f1 or intents.accuracy (default the broadest that all have)")
	flags.StringArrayVar(&overrides, "set", nil, "override a key of every config, as `KEY=VALUE`")
	addReportFlag(cmd, &folder, "write the tables and a plot to this `folder`")
	cmd.MarkFlagsMutuallyExclusive("test", "folds")
	cmd.RunE = func(cmd *cobra.Command, names []string) (err error) {
		err = errors.Join(checkRepeats(cmd, "seeds", 1), checkRepeats(cmd, "folds", 2), checkRepeats(cmd, "jobs", 1))
		if err != nil {
			return err
		}
		if metric != "" {
			options.Metric, err = score.MetricNamed(metric)
			if err != nil {
				return usageError("--metric: " + err.Error())
			}
			if options.Metric == score.FallbackRate {
				return usageError("--metric: a higher fallback rate is not better; rank by " + string(score.AccuracyAfterFallback))
			}
		}
		configs, mistakes := make([]*host.Config, len(names)), make([]error, len(names))
		for i, name := range names {
			configs[i], mistakes[i] = a.host.LoadConfig(cmd.Context(), name, overrides...)
		}
		if err := errors.Join(mistakes...); err != nil {
			return err
		}
		if err := checkReport(folder, compare.Page); err != nil {
			return err
		}
		result, err := compare.Run(cmd.Context(), &a.host, configs, options)
		if err != nil {
			return err
		}
		if err := a.printComparison(result); err != nil || folder == "" {
			return err
		}
		return a.writeReport(result.Files(), folder, compare.Page)
	}
	return cmd
}

func checkRepeats(cmd *cobra.Command, flag string, least int) error {
	if n, _ := cmd.Flags().GetInt(flag); cmd.Flags().Changed(flag) && (n < least || n > mostRepeats) {
		return usageError(fmt.Sprintf("--%s %d: give a number from %d to %d", flag, n, least, mostRepeats))
	}
	return nil
}

func (a *app) printComparison(result *compare.Result) error {
	if a.json {
		return a.printJSON(result)
	}
	var rows [][]string
	for _, table := range result.Tables() {
		rows = append(rows, table.Rows...)
		for _, note := range table.Notes {
			rows = append(rows, []string{note})
		}
		rows = append(rows, nil)
	}
	return a.printTable(rows[:len(rows)-1]...)
}
