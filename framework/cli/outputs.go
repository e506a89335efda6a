package cli

import (
	"errors"
	"path/filepath"

	"github.com/spf13/cobra"

	"github.com/nluhost/nluhost/framework/internal/files"
	"github.com/nluhost/nluhost/framework/internal/report"
)

// checkOutputs refuses paths that cannot be written. Call it once the inputs are read, and before long work.
func checkOutputs(paths ...string) error {
	outputs := make([]files.Output, len(paths))
	for i, path := range paths {
		if path == "" {
			return usageError("the name of the file to write is empty")
		}
		outputs[i].Path = path
	}
	return files.Check(outputs...)
}

// isWrongOutput is true of the errors that naming another output would mend.
func isWrongOutput(err error) bool {
	return errors.Is(err, files.ErrInput) || errors.Is(err, files.ErrTwice)
}

func addReportFlag(cmd *cobra.Command, folder *string, help string) {
	cmd.Flags().StringVar(folder, "report", "", help)
	_ = cmd.MarkFlagDirname("report")
}

// checkReport refuses, before any long work, a folder that cannot be written to.
func checkReport(folder, page string) error {
	if folder == "" {
		return nil
	}
	return checkOutputs(filepath.Join(folder, page))
}

func (a *app) writeReport(content report.Folder, folder, page string) error {
	if err := content.Write(folder); err != nil {
		return err
	}
	a.note("Wrote " + filepath.Join(folder, page) + " and the files beside it")
	return nil
}
