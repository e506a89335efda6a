package terminal

import (
	"encoding/json"
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"
)

func TestControlsNeverReachTheTerminal(t *testing.T) {
	if got := Lines("pay\u202eevil\x1b[2J\u009b\nשלום\u200f"); got != "pay evil [2J \nשלום\u200f" {
		t.Errorf("got %q", got)
	}
	rapid.Check(t, func(t *rapid.T) {
		text := rapid.StringOf(rapid.RuneFrom([]rune("a\"\\\n\x7f\u0085\u009b£€\u2028\u202e\u2066é😀"))).Draw(t, "text")
		plain, _ := json.Marshal(text)
		escaped := EscapeJSON(append([]byte("\u009b"), plain...), len("\u009b"))
		body, kept := strings.CutPrefix(string(escaped), "\u009b")
		var again string
		if err := json.Unmarshal([]byte(body), &again); err != nil || again != text || !kept {
			t.Fatalf("%q came back as %q (%v)", text, again, err)
		}
		if strings.ContainsFunc(body, steers) {
			t.Fatalf("%q holds a control", body)
		}
	})
}

func TestAStreamIsShownAlikeHoweverItIsCut(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		pieces := rapid.SampledFrom([]string{"a", "\n", "\x1b", "\u009b", "\x9b", "\xe2", "\u202e", "é", "😀"})
		text := strings.Join(rapid.SliceOf(pieces).Draw(t, "pieces"), "") + "\n"
		var shown strings.Builder
		w := &Writer{To: &shown}
		for chunk := range slices.Chunk([]byte(text), rapid.IntRange(1, 5).Draw(t, "size")) {
			_, _ = w.Write(chunk)
		}
		if shown.String() != Lines(text) {
			t.Fatalf("%+q was shown as %+q", text, shown.String())
		}
	})
}
