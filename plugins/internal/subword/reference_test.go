//go:build encoders

package subword

import (
	"bytes"
	"encoding/json"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"unicode"
	"unicode/utf8"

	"github.com/nluhost/nluhost/e2e/reference"
	"github.com/nluhost/nluhost/plugins/internal/hub"
)

const (
	english      = "sentence-transformers/all-MiniLM-L6-v2"
	multilingual = "sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2"
)

func published(t testing.TB, model string) []byte {
	t.Helper()
	dir, err := hub.Fetch(t.Context(), hub.Request{Name: model, Required: []string{"tokenizer.json"}}, nil)
	if err != nil {
		t.Fatal(err)
	}
	file, err := os.ReadFile(filepath.Join(dir, "tokenizer.json"))
	if err != nil {
		t.Fatal(err)
	}
	return file
}

func compareWithReference(t *testing.T, file []byte, texts []string) {
	t.Helper()
	saved := filepath.Join(t.TempDir(), "tokenizer.json")
	if err := os.WriteFile(saved, file, 0o600); err != nil {
		t.Fatal(err)
	}
	tokenizer, differences := open(t, file), 0
	first, last := tokenizer.Ends()
	for i, want := range reference.Run[[]int32](t, texts, "tokens.py", saved) {
		got := []int32{first}
		for _, piece := range checkedPieces(t, tokenizer, texts[i]) {
			got = append(got, piece.ID)
		}
		got = append(got, last)
		if !slices.Equal(got, want) {
			differences++
			if differences <= 5 {
				t.Errorf("%+.200q\n got %v\nwant %v", texts[i], got[:min(len(got), 60)], want[:min(len(want), 60)])
			}
		}
	}
	if differences > 0 {
		t.Errorf("%d of %d texts differ", differences, len(texts))
	}
}

func compareModels(t *testing.T, models, texts []string) {
	t.Helper()
	reference.Python(t)
	t.Logf("%d texts", len(texts))
	for _, model := range models {
		t.Run(path.Base(model), func(t *testing.T) { compareWithReference(t, published(t, model), texts) })
	}
}

// corpusTexts returns every distinct string of the corpora's JSON files, and every distinct line of the others.
func corpusTexts(t *testing.T) []string {
	t.Helper()
	corpora := os.DirFS(reference.Need(t, "NLUHOST_DATA", "a folder, and fill it with .ci/fetch-data"))
	texts := map[string]bool{}
	err := fs.WalkDir(corpora, ".", func(name string, entry fs.DirEntry, err error) error {
		if err != nil || !entry.Type().IsRegular() {
			return err
		}
		content, err := fs.ReadFile(corpora, name)
		if !strings.HasPrefix(path.Ext(name), ".json") {
			for line := range strings.Lines(string(content)) {
				texts[line] = true
			}
			return err
		}
		decoder := json.NewDecoder(bytes.NewReader(content))
		for token, err := decoder.Token(); err == nil; token, err = decoder.Token() {
			if text, ok := token.(string); ok {
				texts[text] = true
			}
		}
		return err
	})
	if err != nil || len(texts) == 0 {
		t.Fatalf("NLUHOST_DATA has %d texts (%v); fill it with .ci/fetch-data", len(texts), err)
	}
	return slices.Sorted(maps.Keys(texts))
}

func TestReferenceOnCorpora(t *testing.T) { compareModels(t, reference.Models, corpusTexts(t)) }

func TestReferenceOnOddText(t *testing.T) {
	compareModels(t, reference.Models, slices.AppendSeq(oddTexts(20_000), maps.Values(longRuns(5000))))
}

// Each character stands alone, inside a word, and after a letter whose replacement would swallow a combining one.
// Of the planes that Unicode has left empty or private, a sample is enough.
func TestReferenceOnEveryCharacter(t *testing.T) {
	var texts []string
	for r := rune(0); r <= unicode.MaxRune; r++ {
		inUse := r < 0x34000 || 0xe0000 <= r && r < 0xe1000
		if utf8.ValidRune(r) && (inUse || r%251 == 0) {
			texts = append(texts, fmt.Sprintf("%c a%[1]cb ª%[1]c %[1]cª", r))
		}
	}
	compareModels(t, []string{english, multilingual}, texts)
}

// The published models leave most settings at one value.
func TestReferenceOnOtherSettings(t *testing.T) {
	reference.Python(t)
	added := func(content, options string) string {
		return `{"id": 0, "special": false, "single_word": false, "content": "` + content + `", ` + options + `}`
	}
	addedTokens := "[" + strings.Join([]string{
		added("[MASK]", `"lstrip": true, "rstrip": true, "normalized": false`),
		added("[SEP", `"lstrip": false, "rstrip": true, "normalized": false`),
		added("[SEP]", `"lstrip": false, "rstrip": false, "normalized": false`),
		added("Café", `"lstrip": true, "rstrip": false, "normalized": true`),
		added("Ｆｕｌｌ", `"lstrip": false, "rstrip": false, "normalized": true`),
		added("你好", `"lstrip": false, "rstrip": false, "normalized": true`),
	}, ",") + "]"
	for _, c := range []struct{ model, key, value string }{
		{english, "normalizer.lowercase", "false"},
		{english, "normalizer.strip_accents", "false"},
		{english, "normalizer.clean_text", "false"},
		{english, "normalizer.handle_chinese_chars", "false"},
		{english, "normalizer", "null"},
		{english, "model.max_input_chars_per_word", "4"},
		{english, "model.continuing_subword_prefix", `""`},
		{english, "added_tokens", addedTokens},
		{multilingual, "normalizer", "null"},
		{multilingual, "added_tokens", addedTokens},
	} {
		t.Run(path.Base(c.model)+" "+c.key, func(t *testing.T) {
			compareWithReference(t, with(t, published(t, c.model), c.key, c.value), oddTexts(5000))
		})
	}
	for _, steps := range [][]string{nil, {runsToSpace}, {stripRight, runsToMetaspace}} {
		t.Run("Metaspace alone", func(t *testing.T) {
			file := metaspaceAlone(t, published(t, multilingual), steps...)
			compareWithReference(t, with(t, file, "added_tokens", addedTokens), oddTexts(10_000))
		})
	}
}

func BenchmarkPublished(b *testing.B) {
	for _, model := range []string{english, multilingual} {
		b.Run(path.Base(model), func(b *testing.B) { benchmark(b, published(b, model)) })
	}
}
