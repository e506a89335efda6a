package grammar

import (
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"golang.org/x/text/unicode/norm"

	"github.com/nluhost/nluhost/framework/nlu"
)

var umlauts = strings.NewReplacer("ä", "ae", "ö", "oe", "ü", "ue")

// fold returns the form under which words are compared. People leave out accents, so those count for nothing.
func fold(word string) string {
	switch {
	case utf8.RuneCountInString(word) == len(word):
		return strings.ToLower(word)
	case word == "º" || word == "ª": // no o and a
		return word
	}
	return strings.Map(func(r rune) rune {
		if 0x300 <= r && r <= 0x36F {
			return -1
		}
		return r
	}, norm.NFD.String(nlu.Fold(word)))
}

// Digits returns the digits in a text, of whatever script, as ASCII.
func Digits(text string) string {
	return strings.Map(func(r rune) rune {
		if !unicode.IsDigit(r) {
			return -1
		}
		zero := r // Unicode has each script's ten in order
		for unicode.IsDigit(zero - 1) {
			zero--
		}
		return '0' + (r-zero)%10
	}, text)
}

func (g *Grammar) addStem(stem string) {
	list := &g.stems[stem[0]]
	if !slices.Contains(*list, stem) {
		*list = append(*list, stem)
		slices.SortStableFunc(*list, func(a, b string) int { return len(b) - len(a) })
	}
}

// longestCompound is the length in bytes of the longest word that is split.
const longestCompound = 96

// split replaces the last atom by its stems, if it is made of nothing else, as "zweihundert" is.
func (g *Grammar) split(atoms []Atom, text string) []Atom {
	whole := &atoms[len(atoms)-1]
	word := text[whole.From:whole.To]
	if len(word) < 5 || len(word) > longestCompound || word[0] < utf8.RuneSelf && g.stems[word[0]|0x20] == nil {
		return atoms
	}
	var failed [longestCompound]bool
	word = fold(word)
	if len(word) == 0 || len(word) > longestCompound {
		return atoms
	}
	stems, ok := g.stemsOf(word, &failed)
	if !ok {
		return atoms
	}
	slices.Reverse(stems)
	a := Atom{End: whole.Start, To: whole.From, class: letters}
	last, end, to := len(stems)-1, whole.End, whole.To
	atoms = atoms[:len(atoms)-1]
	for i, stem := range stems {
		a.Start, a.From, a.symbols[0] = a.End, a.To, g.words[stem]
		for length := 0; length < len(stem) && a.To < to; a.End++ {
			_, size := utf8.DecodeRuneInString(text[a.To:])
			length, a.To = length+len(fold(text[a.To:a.To+size])), a.To+size
		}
		if i == last {
			a.End, a.To = end, to
		}
		if a.From < a.To {
			atoms = append(atoms, a)
		}
	}
	return atoms
}

// stemsOf returns the stems that spell a word, last first. Failed marks the lengths of endings that none spell.
func (g *Grammar) stemsOf(word string, failed *[longestCompound]bool) (stems []string, ok bool) {
	if word == "" || failed[len(word)-1] {
		return nil, word == ""
	}
	for _, stem := range g.stems[word[0]] {
		if rest, found := strings.CutPrefix(word, stem); found {
			if stems, ok := g.stemsOf(rest, failed); ok {
				return append(stems, stem), true
			}
		}
	}
	failed[len(word)-1] = true
	return nil, false
}
