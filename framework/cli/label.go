package cli

import (
	"errors"
	"fmt"
	"strconv"
	"strings"

	"github.com/spf13/cobra"

	"github.com/nluhost/nluhost/framework/internal/dataset/formats"
	"github.com/nluhost/nluhost/framework/internal/files"
	"github.com/nluhost/nluhost/framework/internal/report"
	"github.com/nluhost/nluhost/framework/labelling"
)

func (a *app) labelCommand() *cobra.Command {
	var paths []string
	var schemaPath, output string
	var force bool
	threshold := shareFlag(labelling.DefaultThreshold)
	cmd := &cobra.Command{
		Use:   "label [-c CONFIG] --frames FILE --data PATH... -o FILE",
		Short: "Turn unlabelled utterances into training data, by a frames file",
		Long: "Label each distinct utterance with the intents and slots of a frames file, and write Rasa YAML\n" +
			"that is marked as machine-labelled. The utterances that it is unsure of go beside that, to\n" +
			"NAME" + formats.UnsureSuffix + ", the most useful to review first. A row there trains only once you have\n" +
			"written yes in its column \"accepted\".",
		Example: `  nluhost discover --data logs.txt --frames frames.yaml
  nluhost label --frames frames.yaml --data logs.txt -o nlu.yml
  nluhost train --data nlu.yml -o bot.nlu`,
		Args: cobra.NoArgs,
	}
	configs := addConfigFlags(cmd)
	addDataFlag(cmd, &paths, "utterances")
	cmd.Flags().StringVar(&schemaPath, "frames", "", "the frames `file`, as drafted by discover and then edited")
	cmd.Flags().StringVarP(&output, "output", "o", "", "the YAML `file` to write")
	cmd.Flags().Var(&threshold, "threshold", "the `confidence` below which an utterance is left for review")
	cmd.Flags().BoolVar(&force, "force", false, "replace the files even if they were edited, or not written by label")
	reading := addLogFlags(cmd)
	reading.KeepColumns = true
	for _, name := range []string{"frames", "data", "output"} {
		_ = cmd.MarkFlagRequired(name)
	}
	cmd.RunE = func(cmd *cobra.Command, _ []string) error {
		ctx := cmd.Context()
		// This also rules out a device, beside which the unsure ones could not go.
		if format, _ := formats.FormatOf(output); format != formats.RasaYAML {
			return usageError("label writes Rasa YAML, so name a .yml file; `nluhost data convert` makes other formats of it")
		}
		c, err := configs.load(ctx, &a.host)
		if err != nil {
			return err
		}
		logs, err := labelling.Read(ctx, &a.host, c, *reading, paths...)
		if err != nil {
			return err
		}
		files.Protect(schemaPath)
		if err := checkOutputs(output, labelling.UnsurePath(output)); err != nil {
			return err
		}
		labels, err := logs.Label(ctx, schemaPath, float64(threshold))
		if err != nil {
			return err
		}
		if err := labels.Save(output, force, a.host.Report); errors.Is(err, labelling.ErrEdited) {
			return fmt.Errorf("%w; name another file, or pass --force to replace it", err)
		} else if err != nil {
			return err
		}
		return a.printLabels(labels, output)
	}
	return cmd
}

func (a *app) printLabels(labels *labelling.Labels, output string) error {
	const shown, textWidth = 10, 70
	unsureOutput := labelling.UnsurePath(output)
	counts := labels.Counts()
	if a.json {
		return a.printJSON(map[string]any{
			"output": output, "labelled": len(labels.Sure), "intents": counts,
			"unsure_output": unsureOutput, "unsure": labels.Unsure,
		})
	}
	summary := fmt.Sprintf("Labelled %d distinct utterances and wrote %s", len(labels.Sure), output)
	rows := [][]string{{summary}, nil, {"examples", "intent"}}
	for _, name := range labels.Intents {
		rows = append(rows, []string{fmt.Sprintf("%8d", counts[name]), name})
	}
	if len(labels.Unsure) > 0 {
		title := fmt.Sprintf("Unsure of %d, which are in %s, the most useful to review first",
			len(labels.Unsure), unsureOutput)
		const how = `To train on one, correct it and write yes in its column "accepted"`
		rows = append(rows, nil, []string{title}, []string{how}, nil, []string{"times", "guess", "confidence", "text"})
	}
	for _, doubt := range labels.Unsure[:min(shown, len(labels.Unsure))] {
		times, confidence := fmt.Sprintf("%5d", doubt.Times), fmt.Sprintf("%10.2f", doubt.Confidence)
		if doubt.Guess == "" {
			confidence = ""
		}
		rows = append(rows, []string{times, doubt.Guess, confidence, report.Shorten(doubt.Text, textWidth)})
	}
	return a.printTable(rows...)
}

// shareFlag reads a number from 0 to 1.
type shareFlag float64

func (s *shareFlag) String() string { return fmt.Sprint(float64(*s)) }

func (*shareFlag) Type() string { return "number" }

func (s *shareFlag) Set(text string) error {
	share, err := strconv.ParseFloat(strings.TrimSpace(text), 64)
	if inRange := share >= 0 && share <= 1; err != nil || !inRange {
		return errors.New("give a number from 0 to 1")
	}
	*s = shareFlag(share)
	return nil
}
