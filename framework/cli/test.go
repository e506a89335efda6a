package cli

import (
	"bytes"
	"context"
	"errors"
	"io"
	"os"

	"github.com/spf13/cobra"

	"github.com/nluhost/nluhost/framework/host"
	"github.com/nluhost/nluhost/framework/internal/files"
	"github.com/nluhost/nluhost/framework/internal/suite"
)

func (a *app) testCommand() *cobra.Command {
	var options suite.Options
	var junit string
	cmd := &cobra.Command{
		Use:   "test SUITE [-m MODEL] [--junit FILE]",
		Short: "Check that a model still does what a suite asks",
		Long: "Train or load a model, then check utterances, floors on scores and the drop from a saved baseline,\n" +
			"as the suite file says. The exit status is 1 if a check fails. A small suite:\n\n" +
			"  data: {train: data/, test: tests/}\n" +
			"  floors: {intents.accuracy: 0.9, slots.labels.city.recall: 0.8}\n" +
			"  baseline: {file: baseline.json, max_drop: 0.01}\n" +
			"  utterances:\n" +
			"    - {text: weather in Riga, intent: ask_weather, slots: {city: Riga}}\n" +
			"    - {text: xqzvk, fallback: true}",
		Example: `  nluhost test examples/travel/suite.yaml
  nluhost test suite.yaml -m bot.nlu --junit junit.xml
  nluhost test suite.yaml --update-baseline`,
		Args: cobra.ExactArgs(1),
	}
	flags := cmd.Flags()
	flags.StringVarP(&options.Model, "model", "m", "", "test this model `file`, in place of the suite's own")
	flags.StringVar(&junit, "junit", "", "write the checks to this `file` as JUnit XML")
	flags.BoolVar(&options.UpdateBaseline, "update-baseline", false, "save the model's answers as the new baseline")
	_ = cmd.MarkFlagFilename("model", "nlu")
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		if err := checkJUnit(junit); err != nil {
			return err
		}
		result, err := runSuite(cmd.Context(), &a.host, args[0], options)
		if err != nil {
			if junit == "" || cmd.Context().Err() != nil {
				return err
			}
			return errors.Join(err, files.Write(junit, func(w io.Writer) error {
				return suite.WriteJUnitError(w, args[0], err)
			}))
		}
		if junit != "" {
			result.Outputs = append(result.Outputs, files.Output{Path: junit, Fill: result.WriteJUnit})
		}
		if err := files.WriteAll(result.Outputs...); err != nil {
			return err
		}
		if a.json {
			err = a.printJSON(result)
		} else {
			err = a.printTable(result.Rows()...)
		}
		if err == nil && !result.Passed {
			return errReported
		}
		return err
	}
	return cmd
}

func runSuite(ctx context.Context, h *host.Host, path string, options suite.Options) (*suite.Result, error) {
	s, err := suite.Read(path)
	if err != nil {
		return nil, err
	}
	return s.Run(ctx, h, options)
}

// checkJUnit lets the report replace only XML. It is written even for a suite that fails before it
// has read its inputs, so it cannot count on their being known.
func checkJUnit(path string) error {
	if path == "" {
		return nil
	}
	if hasContent(path) {
		if old, err := os.ReadFile(path); err == nil && !bytes.HasPrefix(bytes.TrimSpace(old), []byte("<")) {
			return usageError(path + " is not an earlier report, and may be an input; name another file")
		}
	}
	return checkOutputs(path)
}
