package jsontext

import (
	"encoding/json"
	"strings"
	"testing"

	"github.com/go-faster/jx"
	"pgregory.net/rapid"
)

func TestStringsAreReadAsEncodingJSONReadsThem(t *testing.T) {
	pieces := rapid.SampledFrom([]string{`\ud83d`, `\uDE00`, `\ud7ff`, `\u0041`, `\\`, `\"`, `\n`, "ud83d", "é"})
	rapid.Check(t, func(t *rapid.T) {
		text := `"` + strings.Join(rapid.SliceOf(pieces).Draw(t, "pieces"), "") + `"`
		var want string
		if err := json.Unmarshal([]byte(text), &want); err != nil {
			t.Fatal(err)
		}
		if got, err := jx.DecodeBytes(ReplaceLoneSurrogates([]byte(text))).Str(); err != nil || got != want {
			t.Fatalf("%s was read as %+q (%v), not %+q", text, got, err, want)
		}
		// A text that is cut anywhere stays broken, and does no other harm.
		cut := text[:rapid.IntRange(0, len(text)-1).Draw(t, "cut")]
		if json.Valid(ReplaceLoneSurrogates([]byte(cut))) {
			t.Fatalf("%s became valid", cut)
		}
	})
}
