// Package labelling turns raw logs into training data, and finds what a model is missing in them.
package labelling

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/nluhost/nluhost/framework/host"
	"github.com/nluhost/nluhost/framework/internal/redact"
	"github.com/nluhost/nluhost/framework/nlu"
)

// parseBatch is how many texts are parsed, and their frames held, at a time.
const parseBatch = 8192

// Logs is a corpus of raw utterances, and what to work on it with. Read makes one from files.
type Logs struct {
	Host *host.Host
	// Config gives the tokenizer, the seed, the featurizers and the discovery stages. Its taggers are not used.
	Config *host.Config
	// Data gives the texts. Its labels are not read.
	Data *nlu.Dataset

	// columns holds the other columns of the first row with each text, and standIns hides their personal data.
	columns  map[string][]host.Cell
	standIns *redact.Series
}

// distinctTexts returns the texts that differ in more than case and spacing, and each example's index among them.
func distinctTexts(examples []nlu.Example) (texts []string, of []int) {
	of = make([]int, len(examples))
	seen := map[string]int{}
	for i, example := range examples {
		key := nlu.FoldPhrase(example.Text)
		at, ok := seen[key]
		if !ok {
			at, seen[key], texts = len(texts), len(texts), append(texts, strings.TrimSpace(example.Text))
		}
		of[i] = at
	}
	return texts, of
}

// parseEach calls each with the frame of every text, in order.
func (l Logs) parseEach(
	ctx context.Context, model *host.Model, task string, texts []string, each func(int, *nlu.Frame),
) error {
	done := 0
	for some := range slices.Chunk(texts, parseBatch) {
		requests := make([]host.Request, len(some))
		for i, text := range some {
			requests[i].Text = text
		}
		frames, err := model.ParseBatch(ctx, requests)
		if err != nil {
			return err
		}
		for i := range frames {
			each(done+i, &frames[i])
		}
		done += len(some)
		l.Host.Report.Progress(task, done, len(texts))
	}
	return nil
}

// fewestToGroup is the number of distinct utterances below which most intents have too few to stand apart.
const fewestToGroup = 500

// Caveat says why the groups of some utterances cannot be trusted, or is empty.
func Caveat(examples []nlu.Example) string {
	distinct := map[string]bool{}
	for _, example := range examples {
		distinct[nlu.FoldPhrase(example.Text)] = true
		if len(distinct) >= fewestToGroup {
			return ""
		}
	}
	return fmt.Sprintf("there are only %d distinct utterances, which is too few to group: expect mixed groups. "+
		"Gather at least %d, or label these one by one", len(distinct), fewestToGroup)
}
