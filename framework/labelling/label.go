// Package labelling turns raw logs into training data, and finds what a model is missing in them.
package labelling

import (
	"context"
	"encoding/json"
	"fmt"
	"slices"
	"strings"

	"github.com/nluhost/nluhost/framework/host"
	"github.com/nluhost/nluhost/framework/nlu"
	"github.com/nluhost/nluhost/framework/nlu/schema"
)

// DefaultThreshold is the confidence below which a label is left for review, unless the user says otherwise.
const DefaultThreshold = 0.8

// framesConfig has one stage, whose option "file" names the frames.
const framesConfig = "builtin:frames"

// Labels is what a frames file makes of the distinct utterances of a corpus.
type Labels struct {
	// Intents names those of the frames, in their order.
	Intents []string
	Sure    []nlu.Example
	// Unsure has the most useful to review first.
	Unsure []Doubt
}

// Doubt is an utterance that is left for review, with the best guess if there is one.
type Doubt struct {
	Text       string     `json:"text"`
	Guess      string     `json:"guess"`
	Spans      []nlu.Span `json:"-"`
	Confidence float64    `json:"confidence"`
	// Times is how often the corpus has the text.
	Times int `json:"times"`
}

// Label labels the texts of the data's examples by a frames file, with the config's featurizers. It is sure
// of those whose intent and slots all have at least the given confidence.
func Label(
	ctx context.Context, h *host.Host, c *host.Config, framesPath string, data *nlu.Dataset, threshold float64,
) (*Labels, error) {
	file, err := schema.Load(framesPath)
	if err != nil {
		return nil, err
	}
	labels := &Labels{Unsure: []Doubt{}}
	for _, intent := range file.Intents {
		if intent.Name != nlu.Fallback && !slices.Contains(labels.Intents, intent.Name) {
			labels.Intents = append(labels.Intents, intent.Name)
		}
	}
	if len(labels.Intents) == 0 {
		return nil, fmt.Errorf("%s has no intents to label with", framesPath)
	}
	model, err := startFrames(ctx, h.With(c), c, framesPath, data)
	if err != nil {
		return nil, err
	}
	defer model.Close()
	texts, of := distinctTexts(data.Examples)
	times := make([]int, len(texts))
	for _, i := range of {
		times[i]++
	}
	err = parseEach(ctx, h, model, "labelling", texts, func(i int, frame *nlu.Frame) {
		if len(frame.Tokens) == 0 {
			return
		}
		doubt := Doubt{Text: texts[i], Times: times[i]}
		// A text such as "/restart" names its own intent.
		if len(frame.Ranking) > 0 && slices.Contains(labels.Intents, frame.Ranking[0].Name) {
			doubt.Guess, doubt.Confidence = frame.Ranking[0].Name, frame.Ranking[0].Confidence
			for _, slot := range frame.Slots {
				doubt.Spans = append(doubt.Spans, nlu.Span{Label: slot.Label, Start: slot.Start, End: slot.End})
				doubt.Confidence = min(doubt.Confidence, slot.Confidence)
			}
		}
		if doubt.Guess != "" && doubt.Confidence >= threshold {
			labels.Sure = append(labels.Sure, doubt.example())
		} else {
			labels.Unsure = append(labels.Unsure, doubt)
		}
	})
	if err != nil {
		return nil, err
	}
	if len(labels.Sure) == 0 {
		return nil, fmt.Errorf("no utterance surely has an intent of %s; are the frames meant for this data?", framesPath)
	}
	labels.orderDoubts()
	return labels, nil
}

func (d *Doubt) example() nlu.Example {
	return nlu.Example{Text: d.Text, Intent: d.Guess, Spans: d.Spans}
}

// startFrames runs a model of a frames file, adapted to the data's texts.
func startFrames(ctx context.Context, h *host.Host, c *host.Config, path string, data *nlu.Dataset) (*host.Model, error) {
	// A JSON string is also a YAML one, whatever the path holds.
	quoted, _ := json.Marshal(path)
	tagger, err := h.LoadConfig(ctx, framesConfig, "taggers.frames.file="+string(quoted))
	if err != nil {
		return nil, err
	}
	raw := &nlu.Dataset{Examples: make([]nlu.Example, len(data.Examples))}
	for i := range raw.Examples {
		raw.Examples[i].Text = data.Examples[i].Text
	}
	// What the checks of training data say of raw logs is of no use.
	silent := *h
	silent.Report = nil
	trained, err := silent.Train(ctx, c.WithTaggers(tagger), raw)
	if err != nil {
		return nil, err
	}
	return h.Start(ctx, trained)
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

// parseEach calls each with the frame of every text, in order, and holds few frames at a time.
func parseEach(ctx context.Context, h *host.Host, model *host.Model, task string, texts []string, each func(int, *nlu.Frame)) error {
	done := 0
	for some := range slices.Chunk(texts, 8192) {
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
		h.Report.Progress(task, done, len(texts))
	}
	return nil
}
