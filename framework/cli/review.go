package cli

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"net"
	"slices"
	"strconv"
	"strings"

	"github.com/spf13/cobra"

	"github.com/nluhost/nluhost/framework/internal/dataset/diag"
	"github.com/nluhost/nluhost/framework/internal/dataset/formats"
	"github.com/nluhost/nluhost/framework/internal/server/reviewpage"
	"github.com/nluhost/nluhost/framework/labelling"
	"github.com/nluhost/nluhost/framework/labelling/review"
	"github.com/nluhost/nluhost/framework/nlu"
)

// reviewConfig is what review uses unless it is told otherwise, or the encoder cannot be had.
const reviewConfig = "builtin:frozen"

type reviewFlags struct {
	configs                    *configFlags
	reading                    *labelling.ReadOptions
	paths                      []string
	model, output, addr, truth string
	budget                     int
}

func (a *app) reviewCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "review [-c CONFIG] --data PATH... [-m MODEL] -o FILE",
		Short: "Turn a log into training data, on a page in your browser",
		Long: "Serve a page on which you name groups of utterances, then label those that teach a model most.\n" +
			"Every decision goes at once to FILE.journal, and FILE is kept up to date as Rasa YAML. Stop with\n" +
			"Ctrl-C, and run the same command to go on. Labelled examples in the data are kept, and checked.\n" +
			"Without -c it compares utterances by meaning, with an encoder that it downloads once; if that\n" +
			"cannot be had, or with -c builtin:default, it compares them by spelling.",
		Example: `  nluhost review --data logs.csv -o data/nlu.yml
  nluhost review --data unsure.jsonl -m bot.nlu -o data/nlu.yml
  nluhost review --data my-bot/ -o checked.yml
  nluhost review --simulate corpus:clinc150/train --budget 500 -o nlu.yml`,
		Args: cobra.NoArgs,
	}
	f := &reviewFlags{configs: addConfigFlags(cmd), reading: addLogFlags(cmd)}
	flags := cmd.Flags()
	flags.Lookup("config").Usage = "a config `file`, or builtin:NAME (default " + reviewConfig + ")"
	addDataFlag(cmd, &f.paths, "a log, or labelled data")
	flags.StringVarP(&f.model, "model", "m", "", "a live bot's model `file`, whose answers are the first guesses")
	flags.StringVarP(&f.output, "output", "o", "", "the YAML `file` to write")
	flags.StringVar(&f.addr, "addr", "127.0.0.1:5006", "the loopback `address` to listen on")
	flags.StringVar(&f.truth, "simulate", "", "serve no page; a simulated reviewer answers from this labelled `data`")
	flags.IntVar(&f.budget, "budget", 0, "how many `utterances` the simulated reviewer reads")
	_ = cmd.MarkFlagRequired("output")
	_ = cmd.MarkFlagFilename("model", "nlu")
	cmd.RunE = func(cmd *cobra.Command, _ []string) error {
		format, _ := formats.FormatOf(f.output)
		switch {
		case format != formats.RasaYAML:
			return usageError("review writes Rasa YAML, so name a .yml file; `nluhost data convert` makes other formats of it")
		case f.truth != "" && f.budget < 1:
			return usageError("--simulate needs a --budget of at least 1")
		case f.truth != "":
			return a.simulateReview(cmd.Context(), f)
		case flags.Changed("budget") || flags.Changed("simulate"):
			return usageError("--budget is for a simulation; name its labelled data with --simulate")
		case len(f.paths) == 0:
			return usageError("name the log with --data")
		}
		return a.serveReview(cmd.Context(), f)
	}
	return cmd
}

func (a *app) readLog(ctx context.Context, options labelling.ReadOptions, paths ...string) (*nlu.Dataset, error) {
	logs, err := labelling.Read(ctx, &a.host, nil, options, paths...)
	return logs.Data, err
}

func (a *app) serveReview(ctx context.Context, f *reviewFlags) error {
	listener, err := reviewpage.Listen(f.addr)
	if _, malformed := errors.AsType[*net.AddrError](err); malformed || errors.Is(err, reviewpage.ErrNotLoopback) {
		return usageError("--addr: " + err.Error())
	} else if err != nil {
		return fmt.Errorf("%w; choose another address with --addr HOST:PORT", err)
	}
	defer listener.Close()
	data, err := a.readLog(ctx, *f.reading, f.paths...)
	if err != nil {
		return err
	}
	return a.review(ctx, f, data, func(r *review.Review) error {
		// Writing the output a last time may take a few seconds.
		a.drains.Store(true)
		a.say(fmt.Sprintf("listening on http://%s (open it in a browser; Ctrl-C stops, and loses nothing)", listener.Addr()))
		return reviewpage.Serve(ctx, listener, r)
	})
}

func (a *app) simulateReview(ctx context.Context, f *reviewFlags) error {
	// The flags that choose a column or a speaker are meant for the log.
	labelled := *f.reading
	if len(f.paths) > 0 {
		labelled = labelling.ReadOptions{KeepPersonalData: labelled.KeepPersonalData}
	}
	truth, err := a.readLog(ctx, labelled, f.truth)
	if err != nil {
		return err
	}
	data := truth
	if len(f.paths) > 0 {
		data, err = a.readLog(ctx, *f.reading, f.paths...)
		if err != nil {
			return err
		}
	}
	log, err := reviewpage.LogFor(data, truth)
	if err != nil {
		return fmt.Errorf("--simulate %s: %w", f.truth, err)
	}
	return a.review(ctx, f, log, func(r *review.Review) error {
		return reviewpage.Simulate(ctx, r, truth, f.budget, a.host.Report)
	})
}

// review opens a review, lets work be done on it, and says what came of that.
func (a *app) review(ctx context.Context, f *reviewFlags, data *nlu.Dataset, work func(*review.Review) error) error {
	options := review.Options{Host: &a.host, Data: data, Output: f.output, Simulated: f.truth != ""}
	chosen := f.configs.name != "" || slices.ContainsFunc(f.configs.overrides, func(override string) bool {
		return strings.HasPrefix(override, "featurizers.") || strings.HasPrefix(override, "discovery.")
	})
	f.configs.name = cmp.Or(f.configs.name, reviewConfig)
	var err error
	options.Config, err = f.configs.load(ctx, &a.host)
	if err != nil {
		return err
	}
	if !chosen {
		f.configs.name = "builtin:default"
		options.Offline, err = f.configs.load(ctx, &a.host)
		if err != nil {
			return err
		}
	}
	if f.model != "" {
		options.Model, err = a.host.With(options.Config).Load(ctx, f.model)
		if err != nil {
			return err
		}
		defer options.Model.Close()
	}
	r, err := review.Open(ctx, options)
	if err != nil {
		return err
	}
	failed := work(r)
	if err := r.Close(); err != nil {
		// Ctrl-C is how a review ends, so it must not hide why the output was not written.
		a.say("nluhost: " + err.Error())
		return errReported
	}
	if failed != nil {
		return failed
	}
	return a.printReview(r.Status())
}

func (a *app) printReview(status review.Status) error {
	if a.json {
		return a.printJSON(status)
	}
	if len(status.Written) == 0 {
		return a.printTable([]string{"Wrote no examples, for want of decisions"})
	}
	rows := [][]string{{fmt.Sprintf("Read %d of %s, and wrote %s to %s", status.Read,
		diag.Counted(status.Utterances, "utterance"), diag.Counted(len(status.Intents), "intent"), status.Output)}}
	if q := status.Quality; q.Sample > 0 {
		rows = append(rows, []string{fmt.Sprintf("The review's own model is right on %d of %s (%.0f%% to %.0f%%), "+
			"and covers %.0f%% of the traffic", q.Right, diag.Counted(q.Sample, "random line"), 100*q.Low, 100*q.High,
			100*q.Coverage)})
	}
	rows = append(rows, nil, []string{"labelled by", "examples"})
	for _, by := range slices.Sorted(maps.Keys(status.Written)) {
		rows = append(rows, []string{by, strconv.Itoa(status.Written[by])})
	}
	return a.printTable(rows...)
}
