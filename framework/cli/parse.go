package cli

import (
	"context"
	"fmt"
	"time"

	"github.com/spf13/cobra"

	"github.com/nluhost/nluhost/framework/host"
	"github.com/nluhost/nluhost/framework/internal/bulk"
	"github.com/nluhost/nluhost/framework/nlu"
)

func (a *app) parseCommand() *cobra.Command {
	var job bulk.Job
	var now, shard string
	var skipBad, segments, explain, asJSON bool
	var data []string
	cmd := &cobra.Command{
		Use:   "parse -m MODEL [TEXT]...",
		Short: "Find the intent and slots of texts",
		Long: "Find the intent and slots of each TEXT or, with none, of each line of standard input.\n" +
			"With --json, every input gets one line of output, in order. An input that cannot be parsed\n" +
			"gets a line with an \"error\" key, the rest go on, and the exit status is 1.",
		Example: `  nluhost parse -m bot.nlu "cheapest flight from Tacoma to Orlando"
  nluhost parse -m bot.nlu --json < logs.txt > frames.jsonl
  nluhost parse -m bot.nlu --json --requests < requests.jsonl
  nluhost parse -m bot.nlu --timezone Europe/Paris "a table for tomorrow at 8pm"
  nluhost parse -m bot.nlu --expected-slot name "it's Tom Becker"
  nluhost parse -m bot.nlu --segments "check my balance and then pay my visa"
  nluhost parse -m bot.nlu --explain --data bot "where did my cash go"`,
	}
	models := addModelFlags(cmd)
	flags := cmd.Flags()
	flags.StringSliceVar(&job.Context.Intents, "intents", nil, "answer only with these `intents`, separated by commas")
	flags.StringVar(&job.Context.ExpectedSlot, "expected-slot", "",
		"take each text as a reply to a question about the slot of this `name`, such as city or city:to")
	flags.StringSliceVar(&job.Context.ExpectedIntents, "expected-intents", nil,
		"favour these `intents`, separated by commas, without barring others")
	flags.BoolVar(&segments, "segments", false, "also answer each request of a text apart")
	flags.BoolVar(&explain, "explain", false, "show which words drove the intent")
	addDataFlag(cmd, &data, "with --explain, training data in which to find the nearest examples")
	flags.StringVar(&now, "reference-time", "",
		"the `moment` that \"tomorrow\" counts from, such as 2030-05-15T20:00:00Z (default now)")
	flags.StringVar(&job.Context.Zone, "timezone", "", "the IANA time `zone` of dates and times (default the model's)")
	flags.BoolVar(&asJSON, "requests", false,
		`take each input as JSON, like the server's {"text": "...", "expected_slot": "..."}; flags give the defaults`)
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
		var examples *host.Examples
		if len(data) > 0 {
			if !explain {
				return usageError("--data is where --explain looks for examples; add --explain, or leave it out")
			}
			training, err := a.host.TrainingData(cmd.Context(), data...)
			if err != nil {
				return err
			}
			examples = host.IndexExamples(training)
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
		parse := model.ParseBatch
		if asJSON {
			parse = bulk.FromJSON(parse)
		}
		job.Answer = bulk.Each(func(ctx context.Context, requests []host.Request) ([]nlu.Frame, error) {
			for i := range requests {
				requests[i].Segments, requests[i].Explain = segments, explain
			}
			frames, err := parse(ctx, requests)
			for i := 0; examples != nil && i < len(frames); i++ {
				examples.Explain(&frames[i])
			}
			return frames, err
		}, format)
		return a.runBulk(cmd.Context(), job, texts, skipBad)
	}
	return cmd
}

func appendFrameJSON(dst []byte, frame *nlu.Frame, failure error) []byte {
	return append(frame.AppendResult(dst, failure), '\n')
}
