package phrasebook

import (
	"regexp"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"
)

// Kind is a kind of value that people give as a whole answer. The names are stored in models.
type Kind string

// The kinds that can be told by their form.
const (
	Number Kind = "number"
	Amount Kind = "amount"
	Date   Kind = "date"
	Phone  Kind = "phone"
	Email  Kind = "email"
)

// IsKind reports whether a name is that of one of these.
func IsKind(name string) bool {
	return slices.Contains([]Kind{Number, Amount, Date, Phone, Email}, Kind(name))
}

var (
	email       = regexp.MustCompile(`^[^\s@]+@[^\s@]+\.[\pL]{2,}$`)
	numericDate = regexp.MustCompile(`^(\d{1,2}[/:]\d{1,2}|\d{1,4}[-/.]\d{1,2}[-/.]\d{2,4}|\d{1,2}\.\d{1,2}\.)$`)
	phone       = regexp.MustCompile(`^[+(0][\d\-(). ]{6,20}$|^\d{3}[-. ]\d{3}[-. ]\d{4}$`)
)

// mostValueWords is longer than any bare value.
const mostValueWords = 12

// Value says which kind of value an utterance is, if it is nothing else, and which of its words are the value
// proper. Written gives the text of some of the words as it was typed.
func (b *Book) Value(words []Word, written func(from, to int) string) (kind Kind, from, to int) {
	if len(words) > mostValueWords {
		return "", 0, 0
	}
	var all class
	from = -1
	for i := 0; i < len(words); {
		c, length := b.valuePart(words[i:])
		if length == 0 {
			if strings.Contains(written(0, len(words)), "@") && email.MatchString(written(0, len(words))) {
				return Email, 0, len(words)
			}
			return "", 0, 0
		}
		// A word that may only lead up to a value, or join its parts, is no part of it at either end.
		if c&lead == 0 && (c != suffix || from >= 0) {
			all, to = all|c, i+length
			if from < 0 {
				from = i
			}
		}
		i += length
	}
	switch {
	case all&(number|date) == 0:
		return "", 0, 0
	case all&currency != 0 && all&(date|dated) == 0:
		return Amount, from, to
	case all&(date|dated) != 0, numericDate.MatchString(written(from, to)):
		return Date, from, to
	case phone.MatchString(written(from, to)):
		return Phone, from, to
	}
	return Number, from, to
}

func (b *Book) valuePart(words []Word) (class, int) {
	r, size := utf8.DecodeRuneInString(words[0].Text)
	switch {
	case unicode.IsDigit(r):
		return number, 1
	case unicode.Is(unicode.Sc, r):
		return currency, 1
	case size == len(words[0].Text) && (r == '+' || r == '('):
		// These open a phone number, and so are part of it.
		return clause, 1
	case size == len(words[0].Text) && strings.ContainsRune("-/)", r):
		return lead, 1
	}
	if c, length := b.longest(words, number|suffix|currency|date|dated|lead); length > 0 {
		return c, length
	}
	if b.isCompoundNumber(plain(words[0].Text)) {
		return number, 1
	}
	return 0, 0
}

// isCompoundNumber reports whether a word is number words run together, as "zweiundvierzig" is.
func (b *Book) isCompoundNumber(word string) bool {
	const shortestPart, longestWord = 3, 40
	if len(word) > longestWord {
		return false
	}
	// reached has a bit for each place at which a part may start.
	reached := uint64(1)
	for from := range word {
		for to := from + 1; to <= len(word) && reached>>from&1 != 0; to++ {
			c, started := b.classes[word[from:to]]
			if c&number != 0 && to-from >= shortestPart || c&suffix != 0 && from > 0 && to < len(word) {
				reached |= 1 << to
			} else if !started && utf8.ValidString(word[from:to]) {
				break
			}
		}
	}
	return word != "" && reached>>len(word)&1 != 0
}
