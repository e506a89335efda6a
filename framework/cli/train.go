package cli

import (
	"fmt"
	"time"

	"github.com/spf13/cobra"

	"github.com/nluhost/nluhost/framework/nlu"
)

func (a *app) trainCommand() *cobra.Command {
	var paths []string
	var output string
	cmd := &cobra.Command{
		Use:   "train [-c CONFIG] [--data PATH]... -o MODEL",
		Short: "Train a model and write it to a file",
		Example: `  nluhost train --data my-bot/ -o bot.nlu
  nluhost train -c builtin:atis/biscnn-features-unk-300 -o atis.nlu
  nluhost train --data nlu.yml --set fallback.threshold=0.5 --seed 7 -o bot.nlu`,
		Args: cobra.NoArgs,
	}
	configs := addConfigFlags(cmd)
	addDataFlag(cmd, &paths, "training data")
	cmd.Flags().StringVarP(&output, "output", "o", "", "the model `file` to write")
	_ = cmd.MarkFlagRequired("output")
	cmd.RunE = func(cmd *cobra.Command, _ []string) error {
		ctx, began := cmd.Context(), time.Now()
		c, err := configs.load(ctx, &a.host)
		if err != nil {
			return err
		}
		paths = orElse(paths, c.Data.Train)
		if len(paths) == 0 && configs.name == "" {
			return usageError("name the training data with --data, or a config that does with -c")
		}
		// A config of plugins that learn nothing needs no data.
		data := &nlu.Dataset{}
		if len(paths) > 0 {
			read := a.host.TrainingData
			if c.Unsupervised() {
				read = a.host.RawData
			}
			data, err = read(ctx, paths...)
			if err != nil {
				return err
			}
		}
		if err := checkOutputs(output); err != nil {
			return err
		}
		trained, err := a.host.Train(ctx, c, data)
		if err != nil && len(paths) == 0 {
			return fmt.Errorf("%w\n  No training data was named: pass --data, or set data.train in the config", err)
		}
		if err != nil {
			return err
		}
		if err := trained.Save(output); err != nil {
			return err
		}
		if configs.name == "" && isFewShot(data) {
			a.note("With so few examples, -c builtin:pretrained would often halve the mistakes; " +
				"it downloads an encoder once.")
		}
		seconds := time.Since(began).Seconds()
		if a.json {
			return a.printJSON(map[string]any{
				"model": output, "id": trained.ID(), "examples": len(data.Examples), "seconds": seconds,
			})
		}
		return a.printTable([]string{
			fmt.Sprintf("Trained on %d examples in %.1f s and wrote %s", len(data.Examples), seconds, output),
		})
	}
	return cmd
}

// isFewShot reports whether the data's intents have so few examples that words alone will not do.
func isFewShot(data *nlu.Dataset) bool {
	const fewPerIntent = 40
	intents := map[string]bool{}
	for _, e := range data.Examples {
		intents[e.Intent] = true
	}
	return len(intents) > 1 && len(data.Examples) < fewPerIntent*len(intents)
}
