package cli

import (
	"bytes"
	"encoding/json"
	"fmt"
	"time"

	"github.com/spf13/cobra"

	"github.com/nluhost/nluhost/framework/host"
	"github.com/nluhost/nluhost/framework/internal/bulk"
	"github.com/nluhost/nluhost/framework/internal/score"
	"github.com/nluhost/nluhost/framework/internal/terminal"
	"github.com/nluhost/nluhost/framework/nlu"
)

func (a *app) parseCommand() *cobra.Command {
	var job bulk.Job
	var now, shard string
	var skipBad bool
	cmd := &cobra.Command{
		Use:   "parse -m MODEL [TEXT]...",
		Short: "Find the intent and slots of texts",
		Long: "Find the intent and slots of each TEXT or, with none, of each line of standard input.\n" +
			"With --json, every input gets one line of output, in order. An input that cannot be parsed\n" +
			"gets a line with an \"error\" key, the rest go on, and the exit status is 1.",
		Example: `  nluhost parse -m bot.nlu "cheapest flight from Tacoma to Orlando"
  nluhost parse -m bot.nlu --json < logs.txt > frames.jsonl
  nluhost parse -m bot.nlu --timezone Europe/Paris "a table for tomorrow at 8pm"`,
	}
	models := addModelFlags(cmd)
	flags := cmd.Flags()
	flags.StringSliceVar(&job.Context.Intents, "intents", nil, "answer only with these `intents`, separated by commas")
	flags.StringVar(&now, "reference-time", "",
		"the `moment` that \"tomorrow\" counts from, such as 2030-05-15T20:00:00Z (default now)")
	flags.StringVar(&job.Context.Zone, "timezone", "", "the IANA time `zone` of dates and times (default the model's)")
	flags.StringVar(&shard, "shard", "", "parse only shard `I/N` of the lines, counting from 0/N")
	flags.BoolVar(&skipBad, "allow-bad-lines", false, "exit 0 even if some lines are too long or not UTF-8")
	cmd.RunE = func(cmd *cobra.Command, texts []string) (err error) {
		if now != "" {
			job.Context.Now, err = time.Parse(time.RFC3339, now)
			if err != nil {
				return usageError(fmt.Sprintf("--reference-time %q: write it like 2030-05-15T20:00:00Z", now))
			}
		}
		if shard != "" {
			_, err := fmt.Sscanf(shard+"\n", "%d/%d\n", &job.Shard, &job.Shards)
			if err != nil || job.Shard < 0 || job.Shard >= job.Shards || len(texts) > 0 {
				return usageError("--shard takes I/N with I from 0 to N-1, and works on standard input")
			}
		}
		model, _, err := models.load(cmd.Context(), &a.host)
		if err != nil {
			return err
		}
		defer model.Close()
		if err := model.Check(host.Request{Context: job.Context}); err != nil {
			return usageError(err.Error())
		}
		format := appendFrameTable
		if a.json {
			format = appendFrameJSON
		}
		job.Answer = bulk.Each(model.ParseBatch, format)
		return a.runBulk(cmd.Context(), job, texts, skipBad)
	}
	return cmd
}

func appendFrameJSON(dst []byte, frame *nlu.Frame, failure error) []byte {
	return append(frame.AppendResult(dst, failure), '\n')
}

// wholeLabel turns a retrieval intent, "faq", into the label that was chosen for it, "faq/hours".
func wholeLabel(frame *nlu.Frame, intent nlu.Intent) nlu.Intent {
	if response, ok := score.Response(frame, intent.Name); ok {
		return nlu.Intent{Name: response.Name, Confidence: intent.Confidence * response.Confidence}
	}
	return intent
}

func appendFrameTable(dst []byte, frame *nlu.Frame, failure error) []byte {
	if failure != nil {
		return dst
	}
	var rows [][]string
	switch intent := frame.Intent; {
	case intent.Name == nlu.Fallback && len(frame.Ranking) > 0:
		guess := wholeLabel(frame, frame.Ranking[0])
		shown := fmt.Sprintf("%s (best guess: %s, %.2f)", intent.Name, guess.Name, guess.Confidence)
		rows = append(rows, []string{"", "intent", shown})
	case intent.Name != "":
		intent = wholeLabel(frame, intent)
		rows = append(rows, []string{"", "intent", intent.Name, fmt.Sprintf("%.2f", intent.Confidence)})
	}
	for _, slot := range frame.Slots {
		shown := nlu.Slice(frame.Text, slot.Start, slot.End)
		if slot.Value != any(shown) {
			value, _ := json.Marshal(slot.Value)
			shown += " = " + string(value)
		}
		rows = append(rows, []string{"", slot.String(), shown, fmt.Sprintf("%.2f", slot.Confidence)})
	}
	if rows == nil {
		rows = append(rows, []string{"", "(nothing found)"})
	}
	out := bytes.NewBuffer(append(dst, terminal.Line(frame.Text)+"\n"...))
	_ = writeTable(out, rows) // a buffer takes every write
	return out.Bytes()
}
