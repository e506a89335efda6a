package bundle

import (
	"bytes"
	"encoding/json"
	"errors"
	"strings"
	"testing"

	"github.com/nluhost/nluhost/framework/internal/assets"
	"github.com/nluhost/nluhost/framework/internal/domain"
)

var weights = bytes.Repeat([]byte("weights "), pageSize/8)

func sample(t testing.TB, change func(*Bundle)) (*Bundle, []byte) {
	b := &Bundle{Manifest: Manifest{
		Tokenizer: "words",
		Domain:    domain.Domain{Synonyms: map[string]map[string]any{"": {"many": json.Number("9007199254740993")}}},
	}}
	for _, name := range []string{"a", "b"} {
		b.Stages = append(b.Stages, Stage{
			Kind: "tagger", Name: name, Plugin: "p", State: b.Add(assets.Of([]byte("the state of " + name))),
			Assets: map[string]string{"encoder": b.Add(assets.Of(weights))},
		})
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

// rewritten reads a file whole, and writes it again.
func rewritten(file []byte) ([]byte, error) {
	b, err := Read(bytes.NewReader(file), int64(len(file)))
	if err != nil {
		return nil, err
	}
	var again bytes.Buffer
	err = errors.Join(b.Detach(), b.Write(&again))
	return again.Bytes(), err
}

func TestAnAssetIsStoredOnceAndOnAPage(t *testing.T) {
	_, file := sample(t, func(*Bundle) {})
	if at := bytes.Index(file, weights); at%pageSize != 0 || bytes.Count(file, weights) != 1 {
		t.Errorf("the asset is at %d, and there %d times", at, bytes.Count(file, weights))
	}
}

func TestDamageIsNeverReadAsAnotherModel(t *testing.T) {
	_, file := sample(t, func(*Bundle) {})
	if got, err := rewritten(file); err != nil || !bytes.Equal(got, file) {
		t.Fatalf("the model came back changed (%v)", err)
	}
	for i := range file {
		if _, err := rewritten(file[:i]); !errors.Is(err, ErrDamaged) {
			t.Fatalf("the first %d bytes gave %v", i, err)
		}
		flipped := bytes.Clone(file)
		flipped[i] ^= 0x10
		if got, err := rewritten(flipped); err == nil && !bytes.Equal(got, file) {
			t.Fatalf("a change at byte %d gave another model", i)
		}
	}
}

func TestALaterFormatIsNamed(t *testing.T) {
	_, file := sample(t, func(b *Bundle) { b.Format = 99 })
	_, err := rewritten(file)
	if err == nil || !strings.Contains(err.Error(), "format 99") || !strings.Contains(err.Error(), "upgrade") {
		t.Errorf("got %v", err)
	}
}

func FuzzRead(f *testing.F) {
	_, file := sample(f, func(b *Bundle) { b.Stages[0].Assets, b.Stages = nil, b.Stages[:1] })
	f.Add(file)
	f.Fuzz(func(t *testing.T, file []byte) {
		again, err := rewritten(file)
		if _, againErr := rewritten(again); err == nil && againErr != nil {
			t.Fatalf("read a model that does not survive being written: %v", againErr)
		}
	})
}

// The checksum keeps FuzzRead from getting far into a manifest.
func FuzzManifest(f *testing.F) {
	b, _ := sample(f, func(*Bundle) {})
	manifest, _ := json.Marshal(b.Manifest)
	f.Add(manifest)
	f.Fuzz(func(t *testing.T, manifest []byte) {
		var b Bundle
		if b.parse(manifest) == nil && b.Seal() != nil {
			t.Fatalf("read a manifest that cannot be written: %+v", b)
		}
	})
}
