package score

import (
	"cmp"
	"errors"
	"fmt"
	"slices"

	"github.com/nluhost/nluhost/framework/nlu"
)

// ErrTrainingData is the refusal to pass a model's own training data off as a test.
var ErrTrainingData = errors.New("the model was trained on every one of these texts, " +
	"so its scores on them say nothing of new text")

// chanceOverlap is the share of a test that training may have seen too. Any two samples of real
// traffic share some stock phrases, and published test splits keep theirs.
const chanceOverlap = 0.1

// Evaluation is a model's answers on labelled examples, and their scores.
type Evaluation struct {
	Scores
	// TrainedOn counts the examples whose text the model was trained on, and LeftOut those of them
	// that are not scored.
	TrainedOn int `json:"trained_on"`
	LeftOut   int `json:"left_out"`
	// UnscoredValues counts, by entity, the typed values of entities that no example annotates.
	UnscoredValues map[string]int `json:"unscored_values"`
	// Threshold is the fallback threshold that the answers met, and OwnThresholds counts the intents with another.
	Threshold     float64 `json:"-"`
	OwnThresholds int     `json:"-"`
	// Frames has the frame of each example: what Parse answers for its text, less the unscored values.
	Frames []nlu.Frame `json:"-"`

	examples []nlu.Example
	frames   []nlu.Frame
}

// Evaluate scores frames, one for each example and in the same order. It takes the unscored values out of them.
func Evaluate(examples []nlu.Example, frames []nlu.Frame) *Evaluation {
	unscored := DropUnannotatedValues(examples, frames)
	return &Evaluation{
		Scores: Of(examples, frames), UnscoredValues: unscored, Frames: frames, examples: examples, frames: frames,
	}
}

// Scored returns the examples that the scores are of, and their frames.
func (e *Evaluation) Scored() ([]nlu.Example, []nlu.Frame) { return e.examples, e.frames }

// HoldOut leaves the model's training texts out of the scores, unless chance explains them.
func (e *Evaluation) HoldOut(trainedOn func(text string) bool) error {
	held, seen, err := HeldOut(e.examples, trainedOn)
	e.TrainedOn = seen
	if err != nil || len(held) == len(e.examples) {
		return err
	}
	var frames []nlu.Frame
	for i, example := range e.examples {
		if !trainedOn(example.Text) {
			frames = append(frames, e.frames[i])
		}
	}
	e.Scores, e.LeftOut, e.examples, e.frames = Of(held, frames), seen, held, frames
	return nil
}

// HeldOut returns the examples that make a fair test, and how many of all were trained on.
func HeldOut(examples []nlu.Example, trainedOn func(text string) bool) (held []nlu.Example, seen int, err error) {
	held = slices.DeleteFunc(slices.Clone(examples), func(e nlu.Example) bool { return trainedOn(e.Text) })
	seen = len(examples) - len(held)
	switch {
	case len(held) == 0:
		return nil, seen, ErrTrainingData
	case float64(seen) <= chanceOverlap*float64(len(examples)):
		return examples, seen, nil
	}
	return held, seen, nil
}

// LeftOutNote says that some of a test's texts are not scored.
func LeftOutNote(leftOut, all int) string {
	return fmt.Sprintf("%d of the %d test texts are also training texts, and are left out of the scores", leftOut, all)
}

// DropUnannotatedValues takes out of frames the typed values, such as times, of every entity that no
// example annotates, and counts them. They need no annotations, so their absence from the data says
// nothing against them. A learned slot stays, whatever its value.
func DropUnannotatedValues(examples []nlu.Example, frames []nlu.Frame) map[string]int {
	annotated, dropped := map[string]bool{}, map[string]int{}
	for i := range examples {
		for _, span := range examples[i].Spans {
			annotated[span.Entity] = true
		}
	}
	for i := range frames {
		frames[i].Slots = slices.DeleteFunc(frames[i].Slots, func(s nlu.Slot) bool {
			unscored := s.Info != nil && !s.Refined && !annotated[s.Entity]
			if unscored {
				dropped[s.Entity]++
			}
			return unscored
		})
	}
	return dropped
}

// Mistake is an example that the model got wrong.
type Mistake struct {
	Verdict
	Example *nlu.Example
	Frame   *nlu.Frame
	// WrongIntent is false where only slots are wrong.
	WrongIntent bool
	// Confidence is the model's in its wrong intent, or else in the surest of its wrong slots.
	Confidence float64
}

// Mistakes lists wrong intents and then wrong slots, the surest first. Those do the most harm, and
// are often wrong labels.
func Mistakes(examples []nlu.Example, frames []nlu.Frame) []Mistake {
	var mistakes []Mistake
	ranks := RanksIntents(frames)
	for i := range examples {
		m := Mistake{Verdict: Judge(&examples[i], &frames[i]), Example: &examples[i], Frame: &frames[i]}
		if m.Right(m.Example, ranks) {
			continue
		}
		m.WrongIntent = ranks && m.Example.Intent != "" && m.Guess != m.Example.Intent
		if !m.WrongIntent {
			for _, span := range m.Spurious {
				m.Confidence = max(m.Confidence, span.Confidence)
			}
		} else if len(m.Frame.Ranking) > 0 {
			m.Confidence = m.Frame.Ranking[0].Confidence
		}
		mistakes = append(mistakes, m)
	}
	slices.SortStableFunc(mistakes, func(a, b Mistake) int {
		return cmp.Or(count(b.WrongIntent)-count(a.WrongIntent), cmp.Compare(b.Confidence, a.Confidence))
	})
	return mistakes
}
