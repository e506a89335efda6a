package formats

import (
	"strings"
	"testing"
	"unicode/utf8"

	"github.com/nluhost/nluhost/framework/nlu"
)

func FuzzMarkup(f *testing.F) {
	for _, seed := range []string{
		"a [b](c:d) [é]{\"entity\": \"e\"}", `[a][{"entity": "x"}, {"entity": "y"}]`, "[a : b] [c: d] ](", "[s:e](t) [s]",
	} {
		f.Add(seed, true)
	}
	f.Fuzz(func(t *testing.T, text string, colons bool) {
		if !utf8.ValidString(text) {
			return
		}
		example, err := parseMarkup(text, colons)
		checkSpans(t, example)
		if err == nil && len(example.Spans) == 0 && example.Text != text {
			t.Fatalf("text with no markup became %q", example.Text)
		}
		if chunks, err := parseSnipsMarkup(text); err == nil && !strings.Contains(text, "[") && chunks[0].text != text {
			t.Fatalf("text with no markup became %v", chunks)
		}
	})
}

func checkSpans(t *testing.T, example nlu.Example) {
	for _, span := range example.Spans {
		if span.Entity == "" || span.Start < 0 || span.Start >= span.End || span.End > utf8.RuneCountInString(example.Text) {
			t.Fatalf("bad span in %+v", example)
		}
	}
}
