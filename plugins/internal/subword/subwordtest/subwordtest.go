// Package subwordtest makes tiny tokenizers for tests.
package subwordtest

import (
	"encoding/json"
	"fmt"
	"strings"
)

// The ids of the special tokens.
const (
	Pad = iota
	Unknown
	CLS
	SEP
	Mask
)

// WordPiece returns the tokenizer.json of an uncased BERT. After the special tokens, its vocabulary has the words, in
// lower case and in order, and then a to z, 0 to 9 and every other character of the words, each alone and after ##.
// Nothing is entered twice. Accents are stripped from a text, so a word that has one is never found whole.
func WordPiece(words ...string) []byte {
	vocabulary := map[string]int{}
	add := func(token string) {
		if _, ok := vocabulary[token]; !ok {
			vocabulary[token] = len(vocabulary)
		}
	}
	var added []string
	for id, token := range []string{Pad: "[PAD]", Unknown: "[UNK]", CLS: "[CLS]", SEP: "[SEP]", Mask: "[MASK]"} {
		add(token)
		added = append(added, fmt.Sprintf(addedToken, id, token))
	}
	for _, word := range words {
		add(strings.ToLower(word))
	}
	for _, r := range "abcdefghijklmnopqrstuvwxyz0123456789" + strings.ToLower(strings.Join(words, "")) {
		add(string(r))
		add("##" + string(r))
	}
	encoded, _ := json.Marshal(vocabulary) // strings and ints cannot fail
	return fmt.Appendf(nil, file, strings.Join(added, ",\n"), CLS, SEP, encoded)
}

const addedToken = `{"id": %d, "content": %q, "special": true,
	"single_word": false, "lstrip": false, "rstrip": false, "normalized": false}`

const file = `{
"version": "1.0",
"added_tokens": [%s],
"normalizer": {"type": "BertNormalizer",
	"clean_text": true, "handle_chinese_chars": true, "strip_accents": null, "lowercase": true},
"pre_tokenizer": {"type": "BertPreTokenizer"},
"post_processor": {"type": "BertProcessing", "cls": ["[CLS]", %d], "sep": ["[SEP]", %d]},
"model": {"type": "WordPiece",
	"unk_token": "[UNK]", "continuing_subword_prefix": "##", "max_input_chars_per_word": 100, "vocab": %s}
}`
