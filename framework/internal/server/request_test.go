package server

import (
	"encoding/json"
	"strings"
	"testing"
	"unicode/utf8"
)

func TestBatchItemsInheritWhatTheyDoNotSay(t *testing.T) {
	requests, err := readBatch([]byte(`{"texts": ["a", {"text": "b", "timezone": "UTC"}], "timezone": "Asia/Tokyo"}`))
	if err != nil || len(requests) != 2 || requests[0].Zone != "Asia/Tokyo" || requests[1].Zone != "UTC" || requests[1].Text != "b" {
		t.Errorf("got %+v, %v", requests, err)
	}
}

// FuzzReadParse holds the reader to the standard library's idea of JSON.
func FuzzReadParse(f *testing.F) {
	f.Add(`{"text": "a \ud83c\udf81", "token": null, "allowed_intents": ["b"], "other": [1, {}]}`)
	f.Add(`{"text": "a"}]}`)
	f.Fuzz(func(t *testing.T, body string) {
		_, _ = readBatch([]byte(body))
		request, err := readParse([]byte(body))
		if err != nil || !utf8.ValidString(body) {
			return
		}
		var want map[string]json.RawMessage
		if err := json.Unmarshal([]byte(strings.TrimSpace(strings.TrimPrefix(body, "\uFEFF"))), &want); err != nil {
			t.Fatalf("accepted %q: %v", body, err)
		}
		var text *string
		if json.Unmarshal(want["text"], &text) == nil && text != nil && *text != request.Text {
			t.Fatalf("read %q, want %q", request.Text, *text)
		}
	})
}
