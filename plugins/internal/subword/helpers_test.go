package subword

import (
	"encoding/base64"
	"encoding/binary"
	"encoding/json"
	"fmt"
	"maps"
	"slices"
	"strings"
	"testing"
	"unicode/utf8"

	"github.com/nluhost/nluhost/plugins/internal/subword/subwordtest"
)

var tinyWordPiece = subwordtest.WordPiece("play", "##ing", "cafe", "!", "你", "好", "\u1112\u1161\u11ab")

// unigramTokens are the vocabulary of tinyUnigram, by id.
var unigramTokens = []string{"<s>", "</s>", "<unk>", "<mask>", "▁", "▁play", "▁playi", "ing", "n", "g", "f", "i", "é"}

// tinyUnigram has XLM-R's settings. Every token scores -1, so the fewest pieces win.
func tinyUnigram(t testing.TB) []byte {
	t.Helper()
	var scored []string
	for _, token := range unigramTokens {
		scored = append(scored, fmt.Sprintf("[%q, -1.0]", token))
	}
	replacements := map[string]string{"ﬁ": "fi", "e\u0301": "é", "\u00a0": " ", "\x01": ""}
	return fmt.Appendf(nil, `{
		"added_tokens": [{"content": "<mask>", "lstrip": true}],
		"normalizer": {"type": "Precompiled", "precompiled_charsmap": %s},
		"pre_tokenizer": {"type": "Sequence", "pretokenizers": [
			{"type": "WhitespaceSplit"}, {"type": "Metaspace", "replacement": "▁", "add_prefix_space": true}]},
		"post_processor": {"type": "TemplateProcessing",
			"single": [{"SpecialToken": {"id": "<s>"}}, {"Sequence": {"id": "A"}}, {"SpecialToken": {"id": "</s>"}}],
			"special_tokens": {"<s>": {"ids": [0]}, "</s>": {"ids": [1]}}},
		"model": {"type": "Unigram", "unk_id": 2, "vocab": [%s]}}`,
		charsMapJSON(t, replacements), strings.Join(scored, ","))
}

func charsMapJSON(t testing.TB, replacements map[string]string) string {
	t.Helper()
	var entries []entry
	var texts []byte
	for _, key := range slices.Sorted(maps.Keys(replacements)) {
		entries = append(entries, entry{key, uint32(len(texts))})
		texts = append(texts, replacements[key]+"\x00"...)
	}
	units, err := buildTrie(entries)
	if err != nil {
		t.Fatal(err)
	}
	blob := slices.Concat(binary.LittleEndian.AppendUint32(nil, uint32(len(units))), units, texts)
	return `"` + base64.StdEncoding.EncodeToString(blob) + `"`
}

func tinyFiles(t testing.TB) map[string][]byte {
	return map[string][]byte{
		"WordPiece": tinyWordPiece,
		"Unigram":   tinyUnigram(t),
		"Metaspace": metaspaceAlone(t, tinyUnigram(t), stripRight, runsToMetaspace),
	}
}

const (
	stripRight      = `{"type": "Strip", "strip_left": false, "strip_right": true}`
	runsToSpace     = `{"type": "Replace", "pattern": {"Regex": " {2,}"}, "content": " "}`
	runsToMetaspace = `{"type": "Replace", "pattern": {"Regex": " {2,}"}, "content": "▁"}`
)

// metaspaceAlone rewrites an XLM-R tokenizer as transformers 4 has it: the normaliser's steps see to white space.
func metaspaceAlone(t testing.TB, file []byte, steps ...string) []byte {
	t.Helper()
	var old struct{ Normalizer json.RawMessage }
	if err := json.Unmarshal(file, &old); err != nil {
		t.Fatal(err)
	}
	sequence := strings.Join(append([]string{string(old.Normalizer)}, steps...), ",")
	file = with(t, file, "normalizer", `{"type": "Sequence", "normalizers": [`+sequence+`]}`)
	return with(t, file, "pre_tokenizer", `{"type": "Metaspace", "replacement": "▁", "add_prefix_space": true}`)
}

// with returns a JSON object that has value at a dotted key.
func with(t testing.TB, object []byte, key, value string) []byte {
	t.Helper()
	var fields map[string]json.RawMessage
	if err := json.Unmarshal(object, &fields); err != nil {
		t.Fatal(err)
	}
	if outer, inner, ok := strings.Cut(key, "."); ok {
		fields[outer] = with(t, fields[outer], inner, value)
	} else {
		fields[key] = json.RawMessage(value)
	}
	changed, err := json.Marshal(fields)
	if err != nil {
		t.Fatal(err)
	}
	return changed
}

func compile(t testing.TB, file []byte) []byte {
	t.Helper()
	stored, err := Compile(file)
	if err != nil {
		t.Fatal(err)
	}
	return stored
}

func open(t testing.TB, file []byte) *Tokenizer {
	t.Helper()
	tokenizer, err := Open(compile(t, file))
	if err != nil {
		t.Fatal(err)
	}
	return tokenizer
}

// checkedPieces returns the pieces of text, which must have valid ids and lie in the text, in order.
func checkedPieces(t testing.TB, tokenizer *Tokenizer, text string) []Piece {
	pieces, length := tokenizer.Append(nil, text), int32(utf8.RuneCountInString(text))
	var last Piece
	for _, p := range pieces {
		isValid := 0 <= p.ID && int(p.ID) < tokenizer.Size() && p.Start < p.End && p.End <= length
		if !isValid || p.Start < last.Start || p.End < last.End {
			t.Fatalf("%+.200q, of %d code points, has the piece %+v after %+v", text, length, p, last)
		}
		last = p
	}
	return pieces
}
