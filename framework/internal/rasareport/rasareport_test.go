package rasareport

import (
	"encoding/json"
	"math"
	"testing"

	"github.com/nluhost/nluhost/framework/internal/score"
	"github.com/nluhost/nluhost/framework/nlu"
)

func frameOf(text, intent string, spans ...nlu.Span) nlu.Frame {
	guess := nlu.Intent{Name: intent, Confidence: 0.5}
	frame := nlu.Frame{Text: text, Tokens: nlu.Words.Split(text), Intent: guess, Ranking: []nlu.Intent{guess}}
	for _, span := range spans {
		frame.Slots = append(frame.Slots, nlu.Slot{Span: span})
	}
	return frame
}

// expect checks values in the HTTP result. Each row is a path, then the value there.
func expect(t *testing.T, examples []nlu.Example, frames []nlu.Frame, rows ...[]any) {
	t.Helper()
	text, err := json.Marshal(HTTPResult(examples, frames))
	var body any
	if err != nil || json.Unmarshal(text, &body) != nil {
		t.Fatal(err)
	}
	for _, row := range rows {
		got, want := body, row[len(row)-1]
		for _, step := range row[:len(row)-1] {
			if key, ok := step.(string); ok {
				got = got.(map[string]any)[key]
			} else {
				got = got.([]any)[step.(int)]
			}
		}
		if list, ok := got.([]any); ok {
			got = len(list)
		}
		if number, ok := got.(float64); ok {
			got = math.Round(number*1e4) / 1e4
		}
		if got != want {
			t.Errorf("%v: got %v", row, got)
		}
	}
}

// The figures are those of scikit-learn's classification_report, given the wanted labels.
func TestIntents(t *testing.T) {
	var examples []nlu.Example
	var frames []nlu.Frame
	for _, pair := range []string{"aa", "aa", "ab", "bb", "bd", "ca"} {
		examples = append(examples, nlu.Example{Text: pair, Intent: pair[:1]})
		frames = append(frames, frameOf(pair, pair[1:]))
	}
	frames[0].Intent = nlu.Intent{Name: nlu.Fallback, Confidence: 0.8}
	const e = "intent_evaluation"
	expect(t, examples, frames,
		[]any{e, "accuracy", 0.5}, []any{e, "precision", 0.5}, []any{e, "f1_score", 0.5},
		[]any{e, "report", "a", "precision", 0.6667}, []any{e, "report", "a", "support", 3.0},
		[]any{e, "report", "b", "confused_with", "d", 1.0}, []any{e, "report", "c", "recall", 0.0},
		[]any{e, "report", "d", nil},
		[]any{e, "report", "macro avg", "f1-score", 0.3889}, []any{e, "report", "micro avg", "precision", 0.6},
		[]any{e, "errors", 3}, []any{e, "errors", 0, "intent_prediction", "name", "b"},
		[]any{e, "predictions", 6}, []any{e, "predictions", 0, "predicted", "a"},
		[]any{e, "predictions", 0, "confidence", 0.5},
		[]any{"entity_evaluation", nil}, []any{"response_selection_evaluation", nil})
}

func TestEntitiesCountPerToken(t *testing.T) {
	const text, e = "six to New York", "entity_evaluation"
	city := nlu.Label{Entity: "city", Role: "to"}
	number := nlu.Span{Label: nlu.Label{Entity: "number"}, End: 3, Info: json.RawMessage("{}")}
	examples := []nlu.Example{{Text: text, Spans: []nlu.Span{{Label: city, Start: 7, End: 15}}}}
	frames := []nlu.Frame{frameOf(text, "fly", number, nlu.Span{Label: city, Start: 11, End: 15})}
	score.DropUnannotatedValues(examples, frames)
	expect(t, examples, frames,
		[]any{e, extractor, "report", "city.to", "recall", 0.5}, []any{e, extractor, "precision", 1.0},
		[]any{e, extractor, "accuracy", 0.75},
		[]any{e, extractor, "errors", 0, "entities", 0, "value", "New York"},
		[]any{e, extractor, "errors", 0, "predicted_entities", 1},
		[]any{"intent_evaluation", nil})
}

func TestRetrievalIntents(t *testing.T) {
	frame := frameOf("when", "faq")
	frame.Retrieval = &nlu.Retrieval{
		Intents: []string{"faq"}, Choices: []nlu.Choice{{Intent: "faq", Ranking: []nlu.Intent{{Name: "faq/hours"}}}},
	}
	expect(t, []nlu.Example{{Intent: "faq/hours"}, {Intent: "faq/prices"}, {Intent: "weather/find"}},
		[]nlu.Frame{frame, frame, frame},
		[]any{"intent_evaluation", "report", "faq", "recall", 1.0},
		[]any{"intent_evaluation", "report", "weather/find", "support", 1.0},
		[]any{"response_selection_evaluation", "accuracy", 0.5},
		[]any{"response_selection_evaluation", "errors", 0, "intent_response_key_target", "faq/prices"})
}
