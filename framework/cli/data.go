package cli

import (
	"fmt"
	"slices"

	"github.com/spf13/cobra"

	"github.com/nluhost/nluhost/framework/internal/dataset"
	"github.com/nluhost/nluhost/framework/internal/dataset/diag"
	"github.com/nluhost/nluhost/framework/internal/dataset/formats"
	"github.com/nluhost/nluhost/framework/internal/dataset/split"
	"github.com/nluhost/nluhost/framework/nlu"
	"github.com/nluhost/nluhost/framework/sdk"
)

func (a *app) dataCommand() *cobra.Command {
	return group("data", "Check, convert, split and fetch labelled data",
		a.dataCheckCommand(), a.dataConvertCommand(), a.dataSplitCommand(), a.dataFetchCommand())
}

const noData = usageError("name the data: a file, a folder or corpus:NAME/SPLIT")

func (a *app) dataOptions(part split.Name) dataset.Options {
	return dataset.Options{Split: part, Note: a.note, Progress: a.host.Report.Progress}
}

func (a *app) warnOf(problems []diag.Problem) {
	for _, problem := range problems {
		a.report(sdk.Event{Warning: problem.String()})
	}
}

// sourceFlags are the flags of a command that writes data out again.
type sourceFlags struct {
	paths         []string
	split, format string
}

func addSourceFlags(cmd *cobra.Command, defaultFormat string) *sourceFlags {
	f := &sourceFlags{}
	addDataFlag(cmd, &f.paths, "the data")
	cmd.Flags().StringVar(&f.split, "split", "train",
		"the `split` to take where the data marks several: train, dev, test or all")
	cmd.Flags().StringVar(&f.format, "to", "",
		"the `format` to write: yaml, jsonl, conll or csv (default: "+defaultFormat+")")
	_ = cmd.RegisterFlagCompletionFunc("split",
		cobra.FixedCompletions([]string{"train", "dev", "test", "all"}, cobra.ShellCompDirectiveNoFileComp))
	_ = cmd.RegisterFlagCompletionFunc("to",
		cobra.FixedCompletions([]string{"yaml", "jsonl", "conll", "csv"}, cobra.ShellCompDirectiveNoFileComp))
	return f
}

// formatOr gives the format that --to names, or else the one that path's extension stands for.
func (f *sourceFlags) formatOr(path string) (formats.Format, error) {
	if f.format != "" {
		return formats.FormatNamed(f.format)
	}
	return formats.FormatOf(path)
}

func (f *sourceFlags) load(cmd *cobra.Command, a *app, args []string) (*nlu.Dataset, error) {
	f.paths = append(f.paths, args...)
	if len(f.paths) == 0 {
		return nil, noData
	}
	part := split.Name(f.split)
	if !slices.Contains([]split.Name{split.Train, split.Dev, split.Test, split.All}, part) {
		return nil, usageError(fmt.Sprintf("unknown split %q; choose from train, dev, test, all", f.split))
	}
	data, problems, err := dataset.Load(cmd.Context(), f.paths, a.dataOptions(part))
	a.warnOf(problems)
	return data, err
}
