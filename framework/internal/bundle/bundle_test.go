package bundle

import (
	"bytes"
	"encoding/json"
	"reflect"
	"strings"
	"testing"
)

func sample(t testing.TB, change func(*Bundle)) (*Bundle, []byte) {
	b := &Bundle{
		Tokenizer: "words",
		Stages:    []Stage{{Kind: "tagger", Name: "a", Plugin: "p", State: []byte("the state")}},
		Domain:    Domain{Synonyms: map[string]map[string]any{"": {"many": json.Number("9007199254740993")}}},
	}
	if err := b.Seal(); err != nil {
		t.Fatal(err)
	}
	change(b)
	var file bytes.Buffer
	if err := b.Write(&file); err != nil {
		t.Fatal(err)
	}
	return b, file.Bytes()
}

func read(file []byte) (*Bundle, error) { return Read(bytes.NewReader(file), int64(len(file))) }

func TestDamageIsNeverReadAsAnotherModel(t *testing.T) {
	want, file := sample(t, func(*Bundle) {})
	if got, err := read(file); err != nil || !reflect.DeepEqual(got, want) {
		t.Fatalf("got %+v, %v", got, err)
	}
	for i := range file {
		if _, err := read(file[:i]); err == nil {
			t.Fatalf("the first %d bytes passed for a model", i)
		}
		flipped := bytes.Clone(file)
		flipped[i] ^= 0x10
		if got, err := read(flipped); err == nil && !reflect.DeepEqual(got, want) {
			t.Fatalf("a change at byte %d gave %+v", i, got)
		}
	}
}

func TestALaterFormatIsNamed(t *testing.T) {
	_, file := sample(t, func(b *Bundle) { b.Format = 99 })
	if _, err := read(file); err == nil || !strings.Contains(err.Error(), "format 99") || !strings.Contains(err.Error(), "upgrade") {
		t.Errorf("got %v", err)
	}
}

func FuzzRead(f *testing.F) {
	_, file := sample(f, func(*Bundle) {})
	f.Add(file)
	f.Fuzz(func(t *testing.T, file []byte) {
		if b, err := read(file); err == nil && b.check() != nil {
			t.Fatalf("read an unsound model: %+v", b)
		}
	})
}

// The checksum keeps FuzzRead from getting far into a manifest.
func FuzzManifest(f *testing.F) {
	b, _ := sample(f, func(*Bundle) {})
	manifest, _ := json.Marshal(b)
	f.Add(manifest)
	f.Fuzz(func(t *testing.T, manifest []byte) {
		if b, err := parseManifest(manifest); err == nil && b.Seal() != nil {
			t.Fatalf("read a manifest that cannot be written: %+v", b)
		}
	})
}
