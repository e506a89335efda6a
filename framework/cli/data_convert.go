package cli

import (
	"fmt"
	"io"

	"github.com/spf13/cobra"

	"github.com/nluhost/nluhost/framework/internal/dataset/diag"
	"github.com/nluhost/nluhost/framework/internal/dataset/formats"
	"github.com/nluhost/nluhost/framework/internal/files"
)

func (a *app) dataConvertCommand() *cobra.Command {
	var output string
	cmd := &cobra.Command{
		Use:   "convert PATH... [-o FILE] [--to FORMAT]",
		Short: "Write data as Rasa YAML, JSON Lines, CoNLL or CSV",
		Long: `Write data as Rasa YAML, JSON Lines, CoNLL or CSV.
A warning names each kind of thing that the format cannot hold.`,
		Example: `  nluhost data convert sheet.csv -o nlu.yml
  nluhost data convert corpus:snips --split test --to jsonl`,
	}
	source := addSourceFlags(cmd, "by the extension of -o")
	cmd.Flags().StringVarP(&output, "output", "o", "", "the `file` to write (default: standard output)")
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		format, err := source.formatOr(output)
		if err != nil && source.format == "" {
			return usageError("name the format with --to, or give -o a file that ends in .yml, .jsonl, .conll or .csv")
		} else if err != nil {
			return usageError(err.Error())
		}
		data, err := source.load(cmd, a, args)
		if err != nil {
			return err
		}
		lost := []diag.Problem{}
		write := func(w io.Writer) error {
			problems, err := formats.Write(w, format, data, formats.WriteOptions{})
			lost = append(lost, problems...)
			a.warnOf(lost)
			if err != nil {
				return err
			}
			return cmd.Context().Err()
		}
		if output == "" || output == "-" {
			return write(a.out)
		}
		if err := files.Write(output, write); err != nil {
			return err
		}
		if a.json {
			return a.printJSON(map[string]any{"file": output, "examples": len(data.Examples), "problems": lost})
		}
		return a.printTable([]string{fmt.Sprintf("Wrote %d examples to %s", len(data.Examples), output)})
	}
	return cmd
}
