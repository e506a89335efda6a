package nlu

import (
	"slices"
	"strings"
	"testing"
	"unicode"
	"unicode/utf8"

	"pgregory.net/rapid"
)

func texts(tokens []Token) string {
	var words []string
	for _, token := range tokens {
		words = append(words, token.Text)
	}
	return strings.Join(words, "|")
}

func TestSplit(t *testing.T) {
	for _, c := range []struct {
		tokenizer  Tokenizer
		text, want string
	}{
		{Words, "to St. Louis, please?!", "to|St|.|Louis|,|please|?|!"},
		{Words, "Mira's size42 isn’t 7pm", "Mira|'s|size|42|is|n’t|7|pm"},
		{Words, "l'hôtel İstanbul'a", "l|'|hôtel|İstanbul|'|a"},
		{Words, "$1,250.50 at 10:30", "$|1,250.50|at|10|:|30"},
		{Words, "订明天去成都", "订|明|天|去|成|都"},
		{Words, "Lu\u0308beck 👍🏽🇫🇷", "Lu\u0308beck|👍🏽|🇫🇷"},
		{Words, "\uFEFFa\u00a0b\u202fc\t\x00d", "a|b|c|d"},
		{Words, " \r\n", ""},
		{Spaces, " i'd  like st. louis o'clock don't 's", "i|'d|like|st.|louis|o'clock|do|n't|'s"},
	} {
		if got := texts(c.tokenizer.Split(c.text)); got != c.want {
			t.Errorf("%s split %q as %q, want %q", c.tokenizer, c.text, got, c.want)
		}
	}
}

// checkTokens holds that tokens are ordered slices of the text, and that no letter or digit is lost.
func checkTokens(t interface{ Fatalf(string, ...any) }, text string) {
	points := []rune(text)
	for _, tokenizer := range []Tokenizer{Words, Spaces} {
		at := 0
		for _, token := range append(tokenizer.Split(text), Token{Start: len(points), End: len(points) + 1}) {
			if token.Start < at || token.End <= token.Start || token.Text != Slice(text, token.Start, token.End) {
				t.Fatalf("%s: bad token %+v in %q", tokenizer, token, text)
			}
			if strings.ContainsFunc(token.Text, unicode.IsSpace) {
				t.Fatalf("%s: token %q holds a space", tokenizer, token.Text)
			}
			if slices.ContainsFunc(points[at:token.Start], func(r rune) bool {
				return unicode.IsLetter(r) || unicode.IsDigit(r)
			}) {
				t.Fatalf("%s: lost %q of %q", tokenizer, string(points[at:token.Start]), text)
			}
			at = token.End
		}
	}
}

func TestTokensAreSlicesOfTheText(t *testing.T) {
	pieces := rapid.OneOf(rapid.SampledFrom([]string{" ", "'", "’", "n't", "'s", "7", "a", ".", "\u200d", "\u0308"}),
		rapid.StringN(1, 2, -1))
	rapid.Check(t, func(t *rapid.T) { checkTokens(t, strings.Join(rapid.SliceOf(pieces).Draw(t, "pieces"), "")) })
}

func FuzzSplit(f *testing.F) {
	f.Add("Mira's size42 订 👍🏽")
	f.Fuzz(func(t *testing.T, text string) {
		if utf8.ValidString(text) {
			checkTokens(t, text)
		}
	})
}

func TestFold(t *testing.T) {
	for _, same := range [][]string{
		{"lübeck", "LÜBECK", "Lu\u0308beck"}, {"strasse", "Straße"}, {"it's", "IT’S"}, {"abc1", "ＡＢＣ１"}, {"izmir", "İzmir"},
	} {
		for _, word := range same {
			if got := Fold(word); got != same[0] {
				t.Errorf("Fold(%q) = %q, want %q", word, got, same[0])
			}
		}
	}
}

func BenchmarkSplit(b *testing.B) {
	var tokens []Token
	for b.Loop() {
		tokens = Words.Append(tokens[:0], "what's the cheapest flight from Tacoma to St. Louis after 7pm?")
	}
}
