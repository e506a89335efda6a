package server

import (
	"encoding/json"
	"reflect"
	"slices"
	"strings"
	"testing"
	"unicode/utf8"

	"github.com/nluhost/nluhost/framework/host"
	"github.com/nluhost/nluhost/framework/internal/dataset/split"
	"github.com/nluhost/nluhost/framework/nlu"
)

func TestBatchItemsInheritWhatTheyDoNotSay(t *testing.T) {
	job, err := readBatch([]byte(`{"texts": ["a", {"text": "b", "timezone": "UTC"}], "timezone": "Asia/Tokyo"}`))
	r := job.requests
	if err != nil || len(r) != 2 || r[0].Zone != "Asia/Tokyo" || r[1].Zone != "UTC" || r[1].Text != "b" {
		t.Errorf("got %+v, %v", job, err)
	}
}

func TestABatchItemMayUndoWhatTheBatchAsks(t *testing.T) {
	job, err := readBatch([]byte(`{"segments": true, "explain": true, "expected_slot": "s", "expected_intents": ["i"],
		"texts": ["a", {"text": "b", "segments": false, "explain": false, "expected_slot": "", "expected_intents": []}]}`))
	want := []host.Request{
		{Text: "a", Context: nlu.Context{ExpectedSlot: "s", ExpectedIntents: []string{"i"}}, Segments: true, Explain: true},
		{Text: "b"},
	}
	if err != nil || !reflect.DeepEqual(job.requests, want) {
		t.Errorf("got %+v, %v", job, err)
	}
}

func TestTrainingRequestsInJSON(t *testing.T) {
	for _, body := range []string{
		"{\n\t" + `"pipeline": [], "nlu": [{"intent": "greet", "examples": "- hi \ud83d\ude00 a\/b <c>\n"}]}`,
		`{"nlu": [{"intent": "greet", "examples": [{"text": "hi 😀 a/b <c>"}]}], "version": "3.1"}`,
		`{"config": "language: en", "nlu": "nlu:\n- intent: greet\n  examples: |\n    - hi 😀 a/b <c>\n"}`,
		`{"config": "language: en", "nlu": "## intent:greet\n- hi 😀 a/b <c>\n"}`,
		`{"rasa_nlu_data": {"common_examples": [{"text": "hi 😀 a/b <c>", "intent": "greet"}]}}`,
	} {
		data, err := readData([]byte(body), split.Train)
		if err != nil || len(data.Examples) != 1 ||
			data.Examples[0].Text != "hi 😀 a/b <c>" || data.Examples[0].Intent != "greet" {
			t.Errorf("%s\ngave %+v, %v", body, data, err)
		}
	}
}

// FuzzReadParse holds the reader to the standard library's idea of JSON.
func FuzzReadParse(f *testing.F) {
	f.Add(`{"text": "a \ud83c\udf81", "token": null, "allowed_intents": ["b"], "other": [1, {}]}`)
	f.Add(`{"text": "a"}]}`)
	f.Add(`{"threshold": 1e0, "intents": {"a": 0.5, "b": null}}`)
	f.Add(`{"text": "a", "message_id": 12.5e3}`)
	f.Add(`{"text":  "\ud83d\ud83d\ude00 fly to Oslo", "model": "bot", "allowed_intents": ["b", "a", "\u0062"]}`)
	f.Add(`{"texts": ["a", {"text": "b", "model": "c", "reference_time": "2030-05-15T20:00:00Z"}], "timezone": "UTC"}`)
	f.Fuzz(func(t *testing.T, body string) {
		_ = tokenIn([]byte(body))
		if _, change, err := readFallback([]byte(body)); err == nil && change.Threshold != nil && *change.Threshold > 1 {
			t.Fatalf("accepted the threshold %v", *change.Threshold)
		}
		if batch, err := readBatch([]byte(body)); err == nil && len(batch.requests) > batchTexts {
			t.Fatalf("accepted %d texts", len(batch.requests))
		}
		job, err := readParse([]byte(body))
		if err != nil || !utf8.ValidString(body) {
			return
		}
		var want map[string]json.RawMessage
		if err := json.Unmarshal([]byte(strings.TrimSpace(strings.TrimPrefix(body, "\uFEFF"))), &want); err != nil {
			t.Fatalf("accepted %q: %v", body, err)
		}
		request := job.requests[0]
		for key, got := range map[string]string{"text": request.Text, "model": job.model, "timezone": request.Zone} {
			var value *string
			if json.Unmarshal(want[key], &value) == nil && value != nil && *value != got {
				t.Fatalf("read %s as %q, want %q", key, got, *value)
			}
		}
		var intents []string
		if json.Unmarshal(want["allowed_intents"], &intents) == nil && intents != nil {
			slices.Sort(intents)
			if got := slices.Sorted(slices.Values(request.Intents)); !slices.Equal(got, slices.Compact(intents)) {
				t.Fatalf("read the intents %q from %s", got, want["allowed_intents"])
			}
		}
	})
}
