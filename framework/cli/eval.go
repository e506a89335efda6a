package cli

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/nluhost/nluhost/framework/host"
	"github.com/nluhost/nluhost/framework/internal/rasareport"
	"github.com/nluhost/nluhost/framework/internal/report"
	"github.com/nluhost/nluhost/framework/internal/score"
	"github.com/nluhost/nluhost/framework/nlu"
)

const evalPage = "report.html"

// evalFlags say what eval scores: a model on test data, or a config in folds of its training data.
type evalFlags struct {
	model        string
	configs      *configFlags
	paths        []string
	thresholds   []string
	folds        int
	trainingData bool
}

func (a *app) evalCommand() *cobra.Command {
	var folder string
	var successes bool
	cmd := &cobra.Command{
		Use:   "eval (-m MODEL | --folds N [-c CONFIG]) [--data PATH]... [--report DIR]",
		Short: "Score a model on labelled data, or cross-validate",
		Long: "With -m, score a model on texts that it was not trained on. Without --data, they are those of the\n" +
			"config given with -c, or else the public corpus that the model's config named.\n\n" +
			"With --folds, cross-validate, for data that has no test split: each fold is parsed by a model trained\n" +
			"on the others. The surest errors are listed too, since those are usually wrong labels.\n\n" +
			"Slots count by exact span, as conlleval does. Typed values such as times are not scored if the data\n" +
			"never annotates their entity.",
		Example: `  nluhost eval --folds 5 --data my-bot/ --report results/
  nluhost eval -m bot.nlu --data my-bot/tests/
  nluhost eval -m atis.nlu --data corpus:atis/test --json`,
		Args: cobra.NoArgs,
	}
	f := &evalFlags{configs: addConfigFlags(cmd)}
	flags := cmd.Flags()
	flags.Lookup("config").Usage = "with --folds, the config `file` or builtin:NAME to train; " +
		"with -m, one that starts its plugins"
	flags.StringVarP(&f.model, "model", "m", "", "the model `file`")
	flags.IntVar(&f.folds, "folds", 0, "cross-validate on the training data, in `N` folds")
	flags.BoolVar(&f.trainingData, "training-data", false, "score training texts too, to see how well the model fits them")
	flags.BoolVar(&successes, "successes", false, "with --report, also list the right answers, as Rasa does")
	addThresholdFlag(cmd, &f.thresholds)
	addDataFlag(cmd, &f.paths, "labelled data")
	addReportFlag(cmd, &folder, "write a page of scores and errors, and Rasa's result files, to this `folder`")
	_ = cmd.MarkFlagFilename("model", "nlu")
	cmd.RunE = func(cmd *cobra.Command, _ []string) error {
		if successes && folder == "" {
			return usageError("--successes needs --report")
		}
		if err := errors.Join(f.check(cmd), checkReport(folder, evalPage)); err != nil {
			return err
		}
		evaluate := a.testModel
		if f.folds > 0 {
			evaluate = a.crossValidate
		}
		result, err := evaluate(cmd.Context(), f)
		if err != nil {
			return err
		}
		if err := a.printEvaluation(result, f); err != nil || folder == "" {
			return err
		}
		examples, frames := result.Scored()
		content := rasareport.Files(examples, frames, successes)
		content["scores.json"] = report.JSON(result)
		content[evalPage] = func(w io.Writer) error { return report.WriteEvaluation(w, f.title(), result) }
		return a.writeReport(content, folder, evalPage)
	}
	return cmd
}

func (f *evalFlags) check(cmd *cobra.Command) error {
	given := cmd.Flags().Changed
	switch {
	case given("model") == given("folds"):
		return usageError("name a model with -m, or cross-validate with --folds N, but not both")
	case given("model") && (given("set") || given("seed")):
		return usageError("--set and --seed change training, so they go with --folds and not with -m")
	case given("folds") && f.trainingData:
		return usageError("--training-data goes with -m and not with --folds")
	}
	return checkRepeats(cmd, "folds", 2)
}

func (f *evalFlags) title() string {
	data := strings.Join(f.paths, ", ")
	switch {
	case f.folds > 0:
		return fmt.Sprintf("%d folds of %s", f.folds, data)
	case f.trainingData:
		data += ", training texts included"
	}
	return filepath.Base(f.model) + " on " + data
}

func (a *app) crossValidate(ctx context.Context, f *evalFlags) (*host.Evaluation, error) {
	change, err := readThresholds(f.thresholds)
	if err != nil {
		return nil, err
	}
	c, err := f.configs.load(ctx, &a.host)
	if err != nil {
		return nil, err
	}
	c.Fallback = changed(c.Fallback, change)
	f.paths = orElse(f.paths, c.Data.Train)
	if len(f.paths) == 0 {
		return nil, usageError("name the data with --data, or a config that does with -c")
	}
	data, err := a.host.TrainingData(ctx, f.paths...)
	if err != nil {
		return nil, err
	}
	return a.host.CrossValidate(ctx, c, data, f.folds)
}

func (a *app) testModel(ctx context.Context, f *evalFlags) (*host.Evaluation, error) {
	model, c, err := (&modelFlags{f.model, f.configs.name, f.thresholds}).load(ctx, &a.host)
	if err != nil {
		return nil, err
	}
	defer model.Close()
	summary := model.Summary()
	f.paths = orElse(f.paths, orElse(c.Data.Test, summary.TestCorpora))
	if len(f.paths) == 0 {
		return nil, usageError("name the test data with --data, or a config that does with -c")
	}
	data, err := a.host.TestData(ctx, f.paths...)
	if err != nil {
		return nil, err
	}
	if f.trainingData {
		frames, err := model.Predict(ctx, data.Examples)
		if err != nil {
			return nil, err
		}
		result := score.Evaluate(data.Examples, frames)
		_, result.TrainedOn, _ = score.HeldOut(data.Examples, model.TrainedOn)
		return result, nil
	}
	advice := fmt.Sprintf("To score data that has no test split, cross-validate: nluhost eval --folds 5 --data %s",
		strings.Join(f.paths, " --data "))
	if summary.Examples == 0 && isTrainingFolder(f.paths, data.Examples) {
		return nil, fmt.Errorf(
			"this is a project's training data, and the model does not record whether it has seen it\n  %s",
			advice)
	}
	result, err := model.Evaluate(ctx, data.Examples)
	if errors.Is(err, host.ErrTrainingData) {
		return nil, fmt.Errorf("%w\n  %s", err, advice)
	}
	return result, err
}

// isTrainingFolder reports whether the examples all came from the data folder of a project among paths.
func isTrainingFolder(paths []string, examples []nlu.Example) bool {
	return slices.ContainsFunc(paths, func(path string) bool {
		domains, _ := filepath.Glob(filepath.Join(path, "domain*"))
		folder := filepath.Join(path, "data") + string(os.PathSeparator)
		return len(domains) > 0 && !slices.ContainsFunc(examples, func(e nlu.Example) bool {
			return !strings.HasPrefix(e.Source.File, folder)
		})
	})
}
