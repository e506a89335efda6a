package cli

import (
	"bytes"
	"cmp"
	"context"
	"fmt"
	"os"
	"path/filepath"
	"slices"

	"github.com/spf13/cobra"

	"github.com/nluhost/nluhost/framework/internal/dataset/formats"
	"github.com/nluhost/nluhost/framework/internal/dataset/split"
	"github.com/nluhost/nluhost/framework/internal/files"
	"github.com/nluhost/nluhost/framework/nlu"
)

func (a *app) dataSplitCommand() *cobra.Command {
	var dir string
	var test, dev float64
	var seed uint64
	cmd := &cobra.Command{
		Use:   "split PATH... -o DIR [--test SHARE] [--dev SHARE] [--seed N]",
		Short: "Divide data into training and held-out files",
		Long: `Divide data into training and held-out files.
Each intent is divided in the same shares, and copies of one text stay on one side.`,
		Example: `  nluhost data split nlu.yml -o split/
  nluhost data split corpus:atis/train --dev 0.1 --test 0 --seed 7 --to jsonl -o atis/`,
	}
	source := addSourceFlags(cmd, "the input's if it is one of those, else yaml")
	cmd.Flags().StringVarP(&dir, "output", "o", "", "the `folder` to write the train, dev and test files in")
	cmd.Flags().Float64Var(&test, "test", 0.2, "the `share` of examples to test on")
	cmd.Flags().Float64Var(&dev, "dev", 0, "the `share` of examples to tune on")
	cmd.Flags().Uint64Var(&seed, "seed", 1, "decides every random choice")
	_ = cmd.MarkFlagRequired("output")
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		if valid := test >= 0 && dev >= 0 && test+dev > 0 && test+dev < 1; !valid {
			return usageError("--test and --dev are shares such as 0.2, and together must be above 0 and below 1")
		}
		if _, err := source.formatOr(".yml"); err != nil {
			return usageError(err.Error())
		}
		data, err := source.load(cmd, a, args)
		if err != nil {
			return err
		}
		format, _ := source.formatOr(source.paths[0])
		format = cmp.Or(format, formats.RasaYAML)
		parts, err := split.Divide(data, dev, test, seed)
		if err != nil {
			return err
		}
		written, err := a.writeParts(cmd.Context(), dir, format, parts)
		if err != nil {
			return err
		}
		if a.json {
			return a.printJSON(map[string]any{"files": written})
		}
		rows := [][]string{{"SPLIT", "EXAMPLES", "FILE"}}
		for _, part := range written {
			rows = append(rows, []string{string(part.Split), fmt.Sprint(part.Examples), part.File})
		}
		return a.printTable(rows...)
	}
	return cmd
}

type writtenPart struct {
	Split    split.Name `json:"split"`
	Examples int        `json:"examples"`
	File     string     `json:"file"`
}

// writeParts writes every file or none, since files of two different splits would overlap.
func (a *app) writeParts(
	ctx context.Context, dir string, format formats.Format, parts map[split.Name]*nlu.Dataset,
) ([]writtenPart, error) {
	var written []writtenPart
	var outputs []files.Output
	for _, part := range []split.Name{split.Train, split.Dev, split.Test} {
		if parts[part] == nil {
			continue
		}
		path := filepath.Join(dir, string(part)+"."+string(format))
		var content bytes.Buffer
		lost, err := formats.Write(&content, format, parts[part], formats.WriteOptions{})
		if err := cmp.Or(err, ctx.Err()); err != nil {
			return nil, err
		}
		a.warnOf(lost)
		written = append(written, writtenPart{part, len(parts[part].Examples), path})
		outputs = append(outputs, files.Output{Path: path, Fill: files.Bytes(content.Bytes())})
	}
	for _, part := range []split.Name{split.Train, split.Dev, split.Test} {
		for _, format := range []formats.Format{formats.RasaYAML, formats.JSONLines, formats.CoNLL, formats.CSV} {
			path := filepath.Join(dir, string(part)+"."+string(format))
			replaced := slices.ContainsFunc(written, func(p writtenPart) bool { return p.File == path })
			if _, err := os.Stat(path); err == nil && !replaced {
				return nil, fmt.Errorf("%s would be read together with the new files, and might share examples with them; "+
					"move it, or name another folder", path)
			}
		}
	}
	return written, files.WriteAll(outputs...)
}
