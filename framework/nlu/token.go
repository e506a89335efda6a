package nlu

import (
	"fmt"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/clipperhouse/uax29/v2/words"
)

// MaxTextLength is the longest utterance, in code points, that the host reads or parses.
const MaxTextLength = 10_000

// Token is a piece of an utterance. Text is the slice of the utterance from Start to End.
type Token struct {
	Text       string
	Start, End int
}

// Tokenizer names a way to split text. The zero value splits as Words does.
type Tokenizer string

const (
	// Words suits typed text in any script. It follows Unicode's word boundaries, and also parts
	// letters from digits and splits at apostrophes, since slots often end there.
	Words Tokenizer = "words"
	// Spaces splits at white space and before English clitics only.
	Spaces Tokenizer = "spaces"
)

// TokenizerVersion rises whenever a tokenizer's splits change. Model files record it.
const TokenizerVersion = 1

// Validate reports a name that is not a known tokenizer.
func (t Tokenizer) Validate() error {
	if t != Words && t != Spaces {
		return fmt.Errorf("unknown tokenizer %q; use %q or %q", string(t), Words, Spaces)
	}
	return nil
}

// Split returns the tokens of text, which must be valid UTF-8.
func (t Tokenizer) Split(text string) []Token { return t.Append(nil, text) }

// Append adds the tokens of text to dst.
func (t Tokenizer) Append(dst []Token, text string) []Token {
	c := cutter{text: text, tokens: dst}
	if t == Spaces {
		c.spaces()
	} else {
		c.words()
	}
	return c.tokens
}

// cutter moves through a text once, keeping its place in bytes and in code points.
type cutter struct {
	text        string
	tokens      []Token
	byte, point int
}

func (c *cutter) skip(bytes int) {
	c.point += utf8.RuneCountInString(c.text[c.byte : c.byte+bytes])
	c.byte += bytes
}

func (c *cutter) take(bytes int) {
	if bytes == 0 {
		return
	}
	text, start := c.text[c.byte:c.byte+bytes], c.point
	c.skip(bytes)
	c.tokens = append(c.tokens, Token{text, start, c.point})
}

func (c *cutter) spaces() {
	for c.byte < len(c.text) {
		rest := c.text[c.byte:]
		word := strings.TrimLeftFunc(rest, unicode.IsSpace)
		c.skip(len(rest) - len(word))
		if end := strings.IndexFunc(word, unicode.IsSpace); end >= 0 {
			word = word[:end]
		}
		clitic := cliticLength(word)
		c.take(len(word) - clitic)
		c.take(clitic)
	}
}

func (c *cutter) words() {
	for segments := words.FromString(c.text); segments.Next(); {
		switch word := segments.Value(); {
		case word == " ":
			c.byte++
			c.point++
		case isASCIILetters(word):
			c.tokens = append(c.tokens, Token{word, c.point, c.point + len(word)})
			c.byte += len(word)
			c.point += len(word)
		default:
			// A mark after a space joins it in one segment, and a narrow space joins two words.
			trimmed := strings.TrimLeftFunc(word, isBlank)
			c.skip(len(word) - len(trimmed))
			clitic := cliticLength(trimmed)
			c.pieces(trimmed[:len(trimmed)-clitic])
			c.take(clitic)
		}
	}
}

// pieces takes a word apart at apostrophes, at spaces and where letters meet digits.
func (c *cutter) pieces(word string) {
	base := c.byte
	var letter, digit bool
	for i, r := range word {
		pending := base + i - c.byte
		switch {
		case unicode.IsSpace(r):
			c.take(pending)
			c.skip(utf8.RuneLen(r))
			letter, digit = false, false
		case r == '\'' || r == '’':
			c.take(pending)
			c.take(utf8.RuneLen(r))
			letter, digit = false, false
		case unicode.IsLetter(r):
			if digit {
				c.take(pending)
			}
			letter, digit = true, false
		case unicode.IsDigit(r):
			if letter {
				c.take(pending)
			}
			letter, digit = false, true
		}
	}
	c.take(base + len(word) - c.byte)
}

func isBlank(r rune) bool {
	return unicode.IsSpace(r) || unicode.IsControl(r) || unicode.Is(unicode.Cf, r)
}

func isASCIILetters(s string) bool {
	for i := range len(s) {
		if s[i]|0x20-'a' >= 26 {
			return false
		}
	}
	return true
}

// cliticLength is the size in bytes of the English clitic that ends word, or 0.
func cliticLength(word string) int {
	at := strings.LastIndexAny(word, "'’")
	if at <= 0 {
		return 0
	}
	_, size := utf8.DecodeRuneInString(word[at:])
	switch strings.ToLower(word[at+size:]) {
	case "s", "d", "m", "ll", "ve", "re":
		return len(word) - at
	case "t":
		if at > 1 && word[at-1]|0x20 == 'n' {
			return len(word) - at + 1
		}
	}
	return 0
}
