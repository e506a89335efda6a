package subword

import (
	"unicode"
	"unicode/utf8"
)

// A bertClass says what BertPreTokenizer does with a character.
type bertClass uint8

const (
	inWord bertClass = iota
	betweenWords
	wordByItself
)

func classify(r rune) bertClass {
	switch {
	case unicode.IsSpace(r):
		return betweenWords
	case isPunctuation(r):
		return wordByItself
	}
	return inWord
}

var asciiClasses = func() (classes [utf8.RuneSelf]bertClass) {
	for r := range classes {
		classes[r] = classify(rune(r))
	}
	return classes
}()

// appendWordPiece splits text at white space and around punctuation, as BertPreTokenizer does, and spells each word.
func (t *Tokenizer) appendWordPiece(dst []Piece, text aligned) []Piece {
	start := 0
	for i := 0; i < len(text.bytes); {
		var class bertClass
		size := 1
		if b := text.bytes[i]; b < utf8.RuneSelf {
			class = asciiClasses[b]
		} else {
			var r rune
			r, size = utf8.DecodeRune(text.bytes[i:])
			class = classify(r)
		}
		if class != inWord {
			dst = t.appendGreedy(dst, &text, start, i)
			start = i + size
		}
		if class == wordByItself {
			dst = t.appendGreedy(dst, &text, i, i+size)
		}
		i += size
	}
	return t.appendGreedy(dst, &text, start, len(text.bytes))
}

// appendGreedy spells the word at start:end, longest match first. A word that fails anywhere is unknown as a whole.
func (t *Tokenizer) appendGreedy(dst []Piece, text *aligned, start, end int) []Piece {
	limit := uint64(t.MaxWordRunes)
	if uint64(end-start) > limit && uint64(runeCount(text.bytes[start:end])) > limit {
		return append(dst, text.piece(t.Unknown(), start, end))
	}
	before := len(dst)
	for at, from := start, t.vocabulary.root(); at < end; from = t.continuation {
		id, length := t.vocabulary.longest(from, text.bytes[at:end])
		if length == 0 {
			return append(dst[:before], text.piece(t.Unknown(), start, end))
		}
		dst = append(dst, text.piece(t.checked(id), at, at+length))
		at += length
	}
	return dst
}
