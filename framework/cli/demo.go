package cli

import (
	"cmp"
	"context"
	"fmt"
	"os"
	"path/filepath"
	"time"

	"github.com/spf13/cobra"

	"github.com/nluhost/nluhost/examples"
	"github.com/nluhost/nluhost/framework/host"
	"github.com/nluhost/nluhost/framework/internal/report"
	"github.com/nluhost/nluhost/framework/nlu"
)

const demoPatterns = 6

func (a *app) demoCommand() *cobra.Command {
	var folder string
	cmd := &cobra.Command{
		Use:   "demo",
		Short: "Train on the embedded corpus, score, parse and discover",
		Example: `  nluhost demo
  nluhost demo --copy .    # and keep the corpus in ./travel, as a start for your own`,
		Args: cobra.NoArgs,
	}
	cmd.Flags().StringVar(&folder, "copy", "", "also copy the corpus into this `folder`, as travel/")
	cmd.RunE = func(cmd *cobra.Command, _ []string) error {
		result, err := a.demo(cmd.Context(), folder)
		if err != nil {
			return err
		}
		if a.json {
			result.Discovery.Picture = nil
			return a.printJSON(result)
		}
		return a.printDemo(result)
	}
	return cmd
}

type demoResult struct {
	Examples  int            `json:"examples"`
	Seconds   float64        `json:"train_seconds"`
	Scores    host.Scores    `json:"scores"`
	Frames    []nlu.Frame    `json:"frames"`
	Discovery *nlu.Discovery `json:"discovery"`
}

func (a *app) demo(ctx context.Context, folder string) (*demoResult, error) {
	train, test, err := a.demoData(ctx, folder)
	if err != nil {
		return nil, err
	}
	c, err := a.host.LoadConfig(ctx, "")
	if err != nil {
		return nil, err
	}
	began := time.Now()
	trained, err := a.host.Train(ctx, c, train)
	if err != nil {
		return nil, err
	}
	result := &demoResult{Examples: len(train.Examples), Seconds: time.Since(began).Seconds()}
	model, err := a.host.Start(ctx, trained)
	if err != nil {
		return nil, err
	}
	defer model.Close()
	evaluation, err := model.Evaluate(ctx, test.Examples)
	if err != nil {
		return nil, err
	}
	result.Scores = evaluation.Scores
	result.Frames, err = model.ParseBatch(ctx, []host.Request{
		{Text: "What's the cheapest fare from Tacoma to Orlando?"},
		{Text: "book me a flihgt to NYC next friday in business class"},
		{Text: "I need a double room in Lisbon"},
		{Text: "purple monkeys juggle quantum teapots"},
	})
	if err != nil {
		return nil, err
	}
	result.Discovery, err = a.host.Discover(ctx, c, train, host.DiscoverOptions{})
	return result, err
}

// demoData reads the corpus from a copy on disk, just as a user's project is read.
func (a *app) demoData(ctx context.Context, folder string) (train, test *nlu.Dataset, err error) {
	if folder == "" {
		folder, err = os.MkdirTemp("", "nluhost-demo")
		if err != nil {
			return nil, nil, err
		}
		defer os.RemoveAll(folder)
	}
	if err := os.CopyFS(folder, examples.Travel); err != nil {
		return nil, nil, fmt.Errorf("cannot copy the corpus: %w", err)
	}
	quiet := a.host
	quiet.Note = nil
	train, err = quiet.TrainingData(ctx, filepath.Join(folder, "travel"))
	if err != nil {
		return nil, nil, err
	}
	test, err = quiet.TestData(ctx, filepath.Join(folder, "travel", "tests", "nlu.yml"))
	return train, test, err
}

func (a *app) printDemo(r *demoResult) error {
	a.endProgress()
	fmt.Fprintf(a.out, "1. Trained on %d model-labelled travel requests in %.1f s. On requests that it has not seen:\n\n",
		r.Examples, r.Seconds)
	err := a.printTable(scoreRows(r.Scores)...)
	var frames []byte
	for i := range r.Frames {
		frames = appendFrameTable(frames, &r.Frames[i], nil)
	}
	fmt.Fprintf(a.out, "\n2. Some new sentences:\n\n%s", frames)
	fmt.Fprint(a.out, "\n3. The largest patterns discovered in the same requests, with their labels taken away:\n\n")
	if polytopes := r.Discovery.Polytopes; len(polytopes) > 0 {
		rows := patternRows(report.NewDeck(polytopes[len(polytopes)-1]))
		err = cmp.Or(err, a.printTable(rows[:min(len(rows), 1+demoPatterns)]...))
	}
	a.note("\nNext, on your own data: nluhost train --data PATH -o bot.nlu")
	return err
}
