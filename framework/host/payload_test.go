package host

import (
	"encoding/json"
	"strings"
	"testing"

	"github.com/nluhost/nluhost/framework/internal/bundle"
	"github.com/nluhost/nluhost/framework/nlu"
)

func TestAPayloadNamesOnlyIntentsOfTheModel(t *testing.T) {
	d := newDomain(bundle.Domain{
		Intents: []string{"faq", "faq/bags", "welcome"}, Retrieval: []string{"faq"},
		Responses: map[string]json.RawMessage{"faq/bags": []byte(`[{"text":"One bag."}]`)},
	})
	for text, want := range map[string]string{
		"/welcome": "welcome", "/restart": "restart", "/faq/bags": "faq", "/hello_bot": "", "/faq/pets": "",
	} {
		frame := nlu.Frame{Text: text}
		if is := d.payload(&frame, nil); is != (want != "") || frame.Intent.Name != want {
			t.Errorf("%s: got %q (a payload: %v)", text, frame.Intent.Name, is)
		}
	}
	frame := nlu.Frame{Text: "/faq/bags"}
	d.payload(&frame, nil)
	for _, key := range []string{"faq", "default"} {
		want := `"` + key + `":{"response":{"responses":[{"text":"One bag."}],"confidence":1.0,"intent_response_key":"faq/bags"`
		if answer := frame.AppendJSON(nil); !json.Valid(answer) || !strings.Contains(string(answer), want) {
			t.Errorf("%s has no choice under %q", answer, key)
		}
	}
}
