package subword

import (
	"bytes"
	"errors"
	"strings"
	"testing"
)

// everyPath reaches all the tables of the tiny tokenizers.
const everyPath = "Playing café! ﬁe\u0301\u00a0\x01 你好 한 ж [SEP] <mask>é"

func TestOpenRefusesTheWrongLength(t *testing.T) {
	for _, file := range tinyFiles(t) {
		stored := append(compile(t, file), 0)
		for length := range len(stored) + 1 {
			if _, err := Open(stored[:length]); errors.Is(err, errDamaged) == (length == len(stored)-1) {
				t.Fatalf("%d bytes of %d: %v", length, len(stored)-1, err)
			}
		}
	}
}

func TestOpenRefusesANewerFormat(t *testing.T) {
	stored := compile(t, tinyWordPiece)
	stored[len(magic)]++
	if _, err := Open(stored); err == nil || !strings.Contains(err.Error(), "upgrade nluhost") {
		t.Errorf("got %v", err)
	}
}

func checkStored(t *testing.T, stored []byte, text string) {
	if tokenizer, err := Open(stored); err == nil {
		checkedPieces(t, tokenizer, text)
	}
}

func TestAnyFlippedBitIsSafe(t *testing.T) {
	for _, file := range tinyFiles(t) {
		stored := compile(t, file)
		for bit := range 8 * len(stored) {
			stored[bit/8] ^= 1 << (bit % 8)
			checkStored(t, stored, everyPath)
			stored[bit/8] ^= 1 << (bit % 8)
		}
	}
}

// Only damage can put such keys in a trie.
func TestKeysThatSplitACharacterAreSafe(t *testing.T) {
	halves, err := buildTrie([]entry{{"\xe4", 3}, {"\xbd", 3}, {"\xa0\xe5", 3}, {"\xa9", 3}})
	if err != nil {
		t.Fatal(err)
	}
	for _, file := range tinyFiles(t) {
		for _, damage := range []func(*Tokenizer){
			func(t *Tokenizer) { t.vocabulary, t.continuation = halves, halves.root() },
			func(t *Tokenizer) { t.rawAdded.trie = halves },
			func(t *Tokenizer) { t.normalizedAdded.trie = halves },
			func(t *Tokenizer) { t.charsMap = charsMap{halves, []byte("abc\xe4\x00")} },
		} {
			tokenizer := open(t, file)
			damage(tokenizer)
			checkedPieces(t, tokenizer, everyPath)
		}
	}
}

func TestOpenReadsInPlace(t *testing.T) {
	stored := compile(t, tinyWordPiece)
	tokenizer, err := Open(stored)
	if err != nil {
		t.Fatal(err)
	}
	if at := bytes.Index(stored, tokenizer.vocabulary); &stored[at] != &tokenizer.vocabulary[0] {
		t.Error("the vocabulary was copied")
	}
}

func FuzzOpen(f *testing.F) {
	for _, file := range tinyFiles(f) {
		f.Add(compile(f, file), everyPath)
	}
	f.Fuzz(checkStored)
}
