package bulk

import (
	"context"
	"errors"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"

	"github.com/nluhost/nluhost/framework/host"
	"github.com/nluhost/nluhost/framework/nlu"
)

func TestKeysOverrideFlagsForTheirOwnRequest(t *testing.T) {
	flags := nlu.Context{Intents: []string{"a", "b"}, Zone: "Europe/Oslo"}
	requests := []host.Request{
		{Context: flags, Explain: true, Text: `{"text": "x\ny", "allowed_intents": ["c"], "expected_slot": "city",
			"expected_intents": ["d"], "reference_time": "2030-05-15T20:00:00Z", "timezone": "Asia/Tokyo",
			"segments": true, "explain": false, "other": 1}`},
		{Context: flags, Explain: true, Text: `{"text": ""}`},
	}
	want := []host.Request{
		{Text: "x\ny", Segments: true, Context: nlu.Context{
			Intents: []string{"c"}, ExpectedSlot: "city", ExpectedIntents: []string{"d"}, Zone: "Asia/Tokyo",
			Now: time.Date(2030, 5, 15, 20, 0, 0, 0, time.UTC),
		}},
		{Explain: true, Context: nlu.Context{Intents: []string{"a", "b"}, Zone: "Europe/Oslo"}},
	}
	var got []host.Request
	_, err := FromJSON(func(_ context.Context, given []host.Request) ([]nlu.Frame, error) {
		got = given
		return nil, nil
	})(t.Context(), requests)
	if diff := cmp.Diff(want, got); err != nil || diff != "" {
		t.Errorf("error %v, difference:\n%s", err, diff)
	}
}

func TestABadRequestFailsInItsOwnPlace(t *testing.T) {
	cases := [][2]string{
		{`plain words`, "not one valid JSON object"},
		{`{"text": "sound"}`, "the model's own"},
		{``, "is empty"},
		{`{"txt": "hi"}`, `there is no "text"`},
		{`["hi"]`, "not one valid JSON object"},
		{`{"text": 7}`, `"text" must be a string`},
		{`{"text": "hi", "reference_time": "noon"}`, "must be written like"},
		{`{"text": "` + strings.Repeat("a", bufferBytes), "one line of under"},
	}
	var requests []host.Request
	for _, c := range cases {
		requests = append(requests, host.Request{Text: c[0]})
	}
	_, err := FromJSON(func(context.Context, []host.Request) ([]nlu.Frame, error) {
		return nil, host.Failures{{Index: 1, Err: errors.New("the model's own")}}
	})(t.Context(), requests)
	failures, _ := errors.AsType[host.Failures](err)
	for i, c := range cases {
		if got := failures.Of(i); got == nil || !strings.Contains(got.Error(), c[1]) {
			t.Errorf("%q: got %v; want %q", c[0], got, c[1])
		}
	}
}
