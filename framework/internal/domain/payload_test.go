package domain

import (
	"encoding/json"
	"strings"
	"testing"

	"github.com/nluhost/nluhost/framework/nlu"
)

func TestAPayloadNamesOnlyIntentsOfTheModel(t *testing.T) {
	d := Domain{
		Intents: []string{"faq", "faq/bags", "welcome"}, Retrieval: []string{"faq"},
		Responses: map[string]json.RawMessage{"faq/bags": []byte(`[{"text":"One bag."}]`)},
	}
	for text, want := range map[string]string{
		"/welcome": "welcome", "/restart": "restart", "/faq/bags": "faq", "/hello_bot": "", "/faq/pets": "",
	} {
		frame := nlu.Frame{Text: text}
		if is := d.Payload(&frame, nil); is != (want != "") || frame.Intent.Name != want {
			t.Errorf("%s: got %q (a payload: %v)", text, frame.Intent.Name, is)
		}
	}
	frame := nlu.Frame{Text: "/faq/bags"}
	d.Payload(&frame, nil)
	for _, key := range []string{"faq", "default"} {
		want := `"` + key +
			`":{"response":{"responses":[{"text":"One bag."}],"confidence":1.0,"intent_response_key":"faq/bags"`
		if answer := frame.AppendJSON(nil); !json.Valid(answer) || !strings.Contains(string(answer), want) {
			t.Errorf("%s has no choice under %q", answer, key)
		}
	}
}

func FuzzPayload(f *testing.F) {
	f.Add(`/greet@0.5{"a": [1, {"b": null}], "é": "x"}`)
	d := Domain{Intents: []string{"greet"}}
	f.Fuzz(func(t *testing.T, text string) {
		frame := nlu.Frame{Text: strings.ToValidUTF8(text, "?")}
		if !d.Payload(&frame, nil) {
			return
		}
		for _, s := range frame.Slots {
			if object := nlu.Slice(frame.Text, s.Start, s.End); object[0] != '{' || object[len(object)-1] != '}' {
				t.Fatalf("a slot covers %q", object)
			}
		}
		if c := frame.Intent.Confidence; c < 0 || c > 1 {
			t.Fatalf("the confidence is %v", c)
		}
	})
}
