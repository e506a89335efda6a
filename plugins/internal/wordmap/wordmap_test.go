package wordmap

import (
	"errors"
	"slices"
	"testing"

	"pgregory.net/rapid"

	"github.com/nluhost/nluhost/plugins/internal/state"
)

func TestAgreesWithAMap(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		want := rapid.MapOf(rapid.String(), rapid.Uint64()).Draw(t, "entries")
		var entries []Entry
		for key, value := range want {
			entries = append(entries, Entry{key, value})
		}
		data, err := Build(entries)
		if err != nil {
			t.Fatal(err)
		}
		l, err := Open(data)
		if err != nil {
			t.Fatal(err)
		}
		for _, e := range append(entries, Entry{Key: rapid.String().Draw(t, "other")}) {
			value, present := want[e.Key]
			if got, ok := l.Get(e.Key); got != value || ok != present {
				t.Fatalf("Get(%q) = %d, %t; want %d, %t", e.Key, got, ok, value, present)
			}
		}
	})
}

func TestWord(t *testing.T) {
	for text, want := range map[string]string{"Boston": "boston", "718": "000", "DC10": "dc00", "٣": "0"} {
		if got := Word(text, true); got != want {
			t.Errorf("Word(%q) = %q, want %q", text, got, want)
		}
	}
	if got := Word("DC10", false); got != "dc10" {
		t.Errorf("unmasked: got %q", got)
	}
}

func TestSurvivesDamageToAnyByte(t *testing.T) {
	entries := []Entry{{"a", 1}, {"bc", 300}, {"", 2}, {"d", 4}, {"e", 5}}
	whole, _ := Build(entries)
	for at := range whole {
		data := slices.Clone(whole)
		data[at] ^= 0xff
		if m, err := Open(data); err == nil {
			for _, e := range entries {
				m.Get(e.Key)
			}
		} else if !errors.Is(err, state.ErrDamaged) {
			t.Errorf("byte %d: %v", at, err)
		}
	}
}

func FuzzOpen(f *testing.F) {
	data, _ := Build([]Entry{{"a", 1}, {"bc", 300}, {"", 2}})
	f.Add(data, "bc")
	f.Fuzz(func(_ *testing.T, data []byte, key string) {
		if l, err := Open(data); err == nil {
			l.Get(key)
		}
	})
}
