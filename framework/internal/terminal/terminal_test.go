package terminal

import (
	"encoding/json"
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
