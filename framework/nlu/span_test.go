package nlu

import (
	"encoding/json"
	"reflect"
	"strings"
	"testing"

	"pgregory.net/rapid"
)

func TestSpansSurviveTags(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		tokens := Words.Split(strings.Repeat("é ", rapid.IntRange(0, 12).Draw(t, "tokens")))
		var spans []Span
		for i := 0; i < len(tokens); {
			n := rapid.IntRange(1, len(tokens)-i).Draw(t, "length")
			if label := rapid.SampledFrom([]Label{{}, {Entity: "a"}, {Entity: "a", Role: "to"}}).Draw(t,
				"label"); label.Entity != "" {
				spans = append(spans, Span{Label: label, Start: tokens[i].Start, End: tokens[i+n-1].End})
			}
			i += n
		}
		if got := Spans(tokens, Tags(tokens, spans)); !reflect.DeepEqual(got, spans) {
			t.Fatalf("got %v, want %v", got, spans)
		}
	})
}

func TestAnswerIsJSONWhateverTheText(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		text, p := rapid.String().Draw(t, "text"), rapid.Float64Range(0, 1).Draw(t, "confidence")
		name := "n" + text
		frame := Frame{
			Text: text, Tokens: Words.Split(text), Intent: Intent{name, p}, Ranking: []Intent{{name, p}},
			Slots:     []Slot{{Span: Span{Label: Label{name, name, name}, Value: text, Info: []byte("{}")}}},
			Retrieval: &Retrieval{[]string{name}, []Choice{{Intent: name, Ranking: []Intent{{name, p}}}}},
		}
		var got struct {
			Text     string
			Intent   Intent
			Entities []struct{ Role, Value string }
		}
		line := frame.AppendJSON(nil)
		if err := json.Unmarshal(line, &got); err != nil || strings.Contains(string(line), "\n") {
			t.Fatalf("%v: %s", err, line)
		}
		if off := got.Intent.Confidence - p; got.Text != text || got.Intent.Name != name || off > 1e-6 || off < -1e-6 ||
			got.Entities[0].Role != name || got.Entities[0].Value != text {
			t.Fatalf("read back %+v from %s", got, line)
		}
	})
}
