// Package rasareport scores frames as `rasa test nlu` does, and gives the results in its shapes.
package rasareport

import (
	"slices"
	"strings"

	"github.com/nluhost/nluhost/framework/internal/score"
	"github.com/nluhost/nluhost/framework/nlu"
)

// result is the body of the answer to POST /model/test/intents.
type result struct {
	Intents   *evaluation            `json:"intent_evaluation"`
	Entities  map[string]*evaluation `json:"entity_evaluation"`
	Responses *evaluation            `json:"response_selection_evaluation"`
}

type evaluation struct {
	Report      classes `json:"report"`
	Precision   float64 `json:"precision"`
	F1          float64 `json:"f1_score"`
	Accuracy    float64 `json:"accuracy"`
	Errors      []any   `json:"errors"`
	Predictions []any   `json:"predictions,omitzero"`

	counts    confusion
	successes []any
	// hits and misses are the confidences of right and wrong predictions.
	hits, misses []float64
}

func newEvaluation() *evaluation { return &evaluation{Errors: []any{}, counts: confusion{}} }

func (e *evaluation) record(right bool, item any) {
	if right {
		e.successes = append(e.successes, item)
	} else {
		e.Errors = append(e.Errors, item)
	}
}

func (e *evaluation) count(wanted string, guess nlu.Intent) {
	e.counts.add(wanted, guess.Name)
	switch guess.Name {
	case "":
	case wanted:
		e.hits = append(e.hits, guess.Confidence)
	default:
		e.misses = append(e.misses, guess.Confidence)
	}
}

func (e *evaluation) finish() *evaluation {
	e.Report = e.counts.classes()
	e.Precision, e.F1, e.Accuracy = e.Report.weighted.Precision, e.Report.weighted.F1, e.Report.accuracy
	return e
}

// object is a JSON object whose keys are Rasa's.
type object = map[string]any

// HTTPResult returns the JSON body of Rasa's answer to POST /model/test/intents, given a frame for
// each example. A part that does not apply is null.
func HTTPResult(examples []nlu.Example, frames []nlu.Frame) any { return evaluate(examples, frames) }

// HTTPFolds is HTTPResult for a cross-validation, where Rasa gives every part, the entities too, as one
// flat object. A part that does not apply has an empty report and no scores.
func HTTPFolds(examples []nlu.Example, frames []nlu.Frame) any {
	part := func(e *evaluation) any {
		if e == nil {
			return object{"report": object{}, "precision": nil, "f1_score": nil, "errors": []any{}}
		}
		return e
	}
	r := evaluate(examples, frames)
	return object{
		"intent_evaluation": part(r.Intents), "entity_evaluation": part(r.Entities[extractor]),
		"response_selection_evaluation": part(r.Responses),
	}
}

func evaluate(examples []nlu.Example, frames []nlu.Frame) result {
	return result{
		evaluateIntents(examples, frames), evaluateEntities(examples, frames), evaluateResponses(examples, frames),
	}
}

// retrievalIntent returns "faq" for an example of "faq/hours", if the model has that retrieval intent.
func retrievalIntent(example *nlu.Example, frame *nlu.Frame) (string, bool) {
	intent, _, cut := strings.Cut(example.Intent, "/")
	if cut && frame.Retrieval != nil && slices.Contains(frame.Retrieval.Intents, intent) {
		return intent, true
	}
	return example.Intent, false
}

// evaluateIntents scores the best guess before fallback. Unlike Rasa, it also scores data with one intent.
func evaluateIntents(examples []nlu.Example, frames []nlu.Frame) *evaluation {
	if !score.RanksIntents(frames) {
		return nil
	}
	e := newEvaluation()
	for i := range examples {
		example, frame := &examples[i], &frames[i]
		if example.Intent == "" {
			continue
		}
		wanted, _ := retrievalIntent(example, frame)
		guess := frame.Intent
		if len(frame.Ranking) > 0 && wanted != nlu.Fallback {
			guess = frame.Ranking[0]
		}
		e.count(wanted, guess)
		e.Predictions = append(e.Predictions,
			object{"text": example.Text, "intent": wanted, "predicted": guess.Name, "confidence": guess.Confidence})
		e.record(guess.Name == wanted, object{"text": example.Text, "intent": wanted, "intent_prediction": prediction(guess)})
	}
	if len(e.counts) == 0 {
		return nil
	}
	return e.finish()
}

func prediction(guess nlu.Intent) object {
	return object{"name": guess.Name, "confidence": guess.Confidence}
}

// evaluateResponses scores the choice among a retrieval intent's labels, whichever intent won.
func evaluateResponses(examples []nlu.Example, frames []nlu.Frame) *evaluation {
	e := newEvaluation()
	for i := range examples {
		example, frame := &examples[i], &frames[i]
		intent, ok := retrievalIntent(example, frame)
		if !ok {
			continue
		}
		guess, _ := score.Response(frame, intent)
		e.count(example.Intent, guess)
		e.Predictions = append(e.Predictions, object{
			"text": example.Text, "intent_response_key_target": example.Intent,
			"intent_response_key_prediction": guess.Name, "confidence": guess.Confidence,
		})
		e.record(guess.Name == example.Intent, object{
			"text": example.Text, "intent_response_key_target": example.Intent,
			"intent_response_key_prediction": prediction(guess),
		})
	}
	if len(e.counts) == 0 {
		return nil
	}
	return e.finish()
}

// extractor is the name that entity results go under. The host merges its taggers' slots, so they
// are scored as one extractor's.
const extractor = "nluhost"

// evaluateEntities scores each token's entity type, role and group, without B- and I-.
func evaluateEntities(examples []nlu.Example, frames []nlu.Frame) map[string]*evaluation {
	if !slices.ContainsFunc(examples, func(e nlu.Example) bool { return len(e.Spans) > 0 }) {
		return nil
	}
	e := newEvaluation()
	for i := range examples {
		example, frame := &examples[i], &frames[i]
		found := score.SpansOf(frame)
		confidences := make([]float64, len(frame.Tokens))
		for _, span := range found {
			for j, last := span.Covered(frame.Tokens); j < last; j++ {
				confidences[j] = span.Confidence
			}
		}
		wanted, right := nlu.Tags(frame.Tokens, example.Spans), true
		for j, tag := range nlu.Tags(frame.Tokens, found) {
			e.count(tagName(wanted[j].Label), nlu.Intent{Name: tagName(tag.Label), Confidence: confidences[j]})
			right = right && tag.Label == wanted[j].Label
		}
		if !right || len(found) > 0 {
			e.record(right, object{
				"text": example.Text, "entities": entities(example.Text, example.Spans),
				"predicted_entities": entities(example.Text, found),
			})
		}
	}
	return map[string]*evaluation{extractor: e.finish()}
}

// tagName joins a label as Rasa does: entity, group and role, with dots.
func tagName(l nlu.Label) string {
	parts := slices.DeleteFunc([]string{l.Entity, l.Group, l.Role}, func(part string) bool { return part == "" })
	return strings.Join(parts, ".")
}

type entity struct {
	Entity     string  `json:"entity"`
	Start      int     `json:"start"`
	End        int     `json:"end"`
	Value      any     `json:"value"`
	Role       string  `json:"role,omitzero"`
	Group      string  `json:"group,omitzero"`
	Confidence float64 `json:"confidence_entity,omitzero"`
}

func entities(text string, spans []nlu.Span) []entity {
	all := make([]entity, len(spans))
	for i, s := range spans {
		all[i] = entity{s.Entity, s.Start, s.End, s.Value, s.Role, s.Group, s.Confidence}
		if s.Value == nil {
			all[i].Value = nlu.Slice(text, s.Start, s.End)
		}
	}
	return all
}
