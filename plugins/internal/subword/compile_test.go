package subword

import (
	"bytes"
	"fmt"
	"runtime"
	"strings"
	"testing"
)

func expectRefusal(t *testing.T, file []byte, phrases ...string) {
	t.Helper()
	_, err := Compile(file)
	if err == nil {
		t.Fatalf("no error, want %q", phrases)
	}
	for _, phrase := range append(phrases, "tokenizer.json: ") {
		if !strings.Contains(err.Error(), phrase) || len(err.Error()) > 500 {
			t.Errorf("got %.600q, want a short error with %q", err, phrase)
		}
	}
}

func TestRefusesOtherTokenizersByName(t *testing.T) {
	unigram := tinyUnigram(t)
	for _, c := range []struct {
		file             []byte
		key, value, name string
	}{
		{tinyWordPiece, "model", `{"type": "BPE", "vocab": {"a": 0}, "merges": [], "unk_token": null}`, `"BPE"`},
		{tinyWordPiece, "model", `{"vocab": {"a": 0}, "merges": ["a a"]}`, `"BPE"`},
		{tinyWordPiece, "model", `{"vocab": {"a": 0}, "unk_token": "a"}`, `"WordLevel"`},
		{tinyWordPiece, "normalizer", `{"type": "Sequence", "normalizers": [{"type": "NFD"}, {"type": "Nmt"}]}`,
			"NFD + Nmt"},
		{tinyWordPiece, "pre_tokenizer", `{"type": "ByteLevel"}`, "ByteLevel"},
		{tinyWordPiece, "pre_tokenizer", "null", "pre-tokenizer"},
		{tinyWordPiece, "post_processor", `{"type": "ByteLevel"}`, "ByteLevel"},
		{tinyWordPiece, "post_processor", "null", "post-processor"},
		{tinyWordPiece, "added_tokens", `[{"content": "x", "single_word": true}]`, "single_word"},
		{unigram, "model.byte_fallback", "true", "byte_fallback"},
		{unigram, "pre_tokenizer", `{"type": "Metaspace", "replacement": "▁", "prepend_scheme": "first"}`, "first"},
		{unigram, "post_processor.single", `[{"Sequence": {}}, {"SpecialToken": {"id": "</s>"}}]`, "each side"},
	} {
		expectRefusal(t, with(t, c.file, c.key, c.value), c.name, "not supported", "all-MiniLM-L6-v2")
	}
}

func TestRefusesLies(t *testing.T) {
	unigram := tinyUnigram(t)
	for _, c := range []struct {
		file             []byte
		key, value, want string
	}{
		{tinyWordPiece, "model", "{}", "no model.vocab"},
		{tinyWordPiece, "model.vocab", "{}", "unk_token"},
		{tinyWordPiece, "model.vocab", "[]", "model.vocab"},
		{tinyWordPiece, "model.vocab", `{"[UNK]": 4000000000}`, "has the id 4000000000"},
		{tinyWordPiece, "model.vocab", `{"[UNK]": -1}`, `the id of "[UNK]"`},
		{tinyWordPiece, "model.vocab", `{"a\u0000": 0}`, "NUL"},
		{tinyWordPiece, "model.max_input_chars_per_word", "null", "max_input_chars_per_word"},
		{tinyWordPiece, "model.max_input_chars_per_word", "-1", "max_input_chars_per_word"},
		{tinyWordPiece, "post_processor.cls", `["[CLS]", 9999]`, "9999 is not in the vocabulary"},
		{tinyWordPiece, "post_processor.cls", "[]", "a token and its id"},
		{tinyWordPiece, "added_tokens", `[{"content": "` + strings.Repeat("a", 300) + `"}]`, "300 bytes"},
		{unigram, "model.unk_id", "9999", "unk_id"},
		{unigram, "model.vocab", "[]", "unk_id"},
		{unigram, "model.vocab", `[["a", 0], ["b"]]`, "entry 1"},
		{unigram, "model.vocab", `[["a", 1e999]]`, "entry 0"},
		{unigram, "normalizer.precompiled_charsmap", `"/////w=="`, "cut short"},
		{unigram, "normalizer.precompiled_charsmap", `"AAAAAP8="`, "damaged"},
		{unigram, "normalizer.precompiled_charsmap",
			charsMapJSON(t, map[string]string{"a": strings.Repeat("a", 99)}), "replacement of over"},
	} {
		expectRefusal(t, with(t, c.file, c.key, c.value), c.want)
	}
}

func TestRefusesTruncatedJSON(t *testing.T) {
	for _, file := range tinyFiles(t) {
		for length := range file {
			expectRefusal(t, file[:length], "cut short", "download it again")
		}
		expectRefusal(t, []byte(string(file)+"{}"), "more follows")
	}
}

func allocatedBy(f func()) uint64 {
	var before, after runtime.MemStats
	runtime.ReadMemStats(&before)
	f()
	runtime.ReadMemStats(&after)
	return after.TotalAlloc - before.TotalAlloc
}

func TestRefusesHugeJSONCheaply(t *testing.T) {
	const unigram = `{"pre_tokenizer": {"type": "Sequence", "pretokenizers": [{"type": "WhitespaceSplit"},
		{"type": "Metaspace", "replacement": "▁"}]}, "model": {"vocab": [`
	const wordPiece = `{"pre_tokenizer": {"type": "BertPreTokenizer"},
		"model": {"max_input_chars_per_word": 9, "vocab": {`
	const large, depth = 20 << 20, 3000
	for name, c := range map[string]struct {
		before, unit string
		count        int
		after, want  string
	}{
		"file":          {"", " ", MaxJSONBytes + 1, "", "the limit is 64 MiB"},
		"setting":       {`{"a": "`, "a", large, `"}`, "the limit"},
		"key":           {`{"`, "a", large, `": 0}`, "the limit"},
		"models":        {"{", `"model": {},`, large / 12, `"a": 0}`, "the limit"},
		"steps":         {`{"normalizer": {"normalizers": [`, "{},", 600_000, "{}]}}", "the limit"},
		"nesting":       {`{"a": `, "[", large, "", "not a JSON object"},
		"word":          {wordPiece + `"`, "a", large, `": 0}}}`, "the limit is 256"},
		"words":         {wordPiece, `"a": 0,`, maxIDs, `"a": 0}}}`, "over 1048576 tokens"},
		"scored token":  {unigram + `["`, "a", large, `", 0]]}}`, "the limit is 256"},
		"scored tokens": {unigram, `["a", 0],`, maxIDs, `["a", 0]]}}`, "over 1048576 tokens"},
		"score":         {unigram + `["a", `, "1", large, `]]}}`, "entry 0"},
		"nested names": {
			`{"model": {"vocab": []}, "pre_tokenizer": ` +
				strings.Repeat(`{"type": "Sequence", "pretokenizers": [{}, `, depth) + `{"type": "`,
			"a", 1 << 20, `"}` + strings.Repeat("]}", depth) + "}", "not supported",
		},
	} {
		t.Run(name, func(t *testing.T) {
			file := []byte(c.before + strings.Repeat(c.unit, c.count) + c.after)
			if size := allocatedBy(func() { expectRefusal(t, file, c.want) }); size > 16<<20 {
				t.Errorf("allocated %d MiB", size>>20)
			}
		})
	}
}

func TestRefusesAVocabularyTooLargeForItsTrie(t *testing.T) {
	vocabulary := []byte(`{"[UNK]": 0`)
	for i := range maxUnits / 200 {
		vocabulary = fmt.Appendf(vocabulary, `, "%-250d": %[1]d`, i)
	}
	expectRefusal(t, with(t, tinyWordPiece, "model.vocab", string(vocabulary)+"}"), "too much text")
}

func TestCompileIgnoresLayout(t *testing.T) {
	for _, file := range tinyFiles(t) {
		rewritten := append([]byte("\ufeff"), with(t, file, "truncation", `{"max_length": 2}`)...)
		if !bytes.Equal(compile(t, file), compile(t, rewritten)) {
			t.Error("the stored bytes differ")
		}
	}
}

func FuzzCompile(f *testing.F) {
	for _, file := range tinyFiles(f) {
		f.Add(file, everyPath)
	}
	f.Fuzz(func(t *testing.T, file []byte, text string) {
		stored, err := Compile(file)
		if err != nil {
			return
		}
		tokenizer, err := Open(stored)
		if err != nil {
			t.Fatal(err)
		}
		checkedPieces(t, tokenizer, text)
	})
}
