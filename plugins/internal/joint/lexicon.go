package joint

import (
	"cmp"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/nluhost/nluhost/framework/nlu"
	"github.com/nluhost/nluhost/plugins/internal/wordmap"
)

// unknown is the number of every word that training did not see.
const unknown = 0

const (
	// Only this many bytes of a word are taken apart.
	maxSpellingBytes = 48
	// A word is worth correcting to if it is this long and training saw it this often.
	minCorrectedLength, minCorrectedCount = 5, 2
	// Every word that starts with a digit has this gram.
	numberGram = " number"
)

// table is a stored map from strings to the numbers below size.
type table struct {
	stored []byte
	opened wordmap.Map
	size   int
}

func newTable(entries []wordmap.Entry, size int) (table, error) {
	stored, err := wordmap.Build(entries)
	t := table{stored: stored}
	if err == nil {
		err = t.open(size)
	}
	return t, err
}

// numbered makes the table that gives each key its place.
func numbered(keys []string) (table, error) {
	entries := make([]wordmap.Entry, len(keys))
	for i, key := range keys {
		entries[i] = wordmap.Entry{Key: key, Value: uint64(i)}
	}
	return newTable(entries, len(keys))
}

func (t *table) open(size int) (err error) {
	t.size = size
	t.opened, err = wordmap.Open(t.stored)
	return err
}

func (t *table) get(key string) (int32, bool) {
	n, ok := t.opened.Get(key)
	if !ok || n >= uint64(t.size) {
		return 0, false
	}
	return int32(n), true
}

// lexicon numbers the training words, commonest first, and the pieces of their spelling.
type lexicon struct {
	Words int `json:"words"`
	// Rare counts the words that are stored only as fingerprints, which are numbered last.
	Rare int `json:"rare"`
	// Folded counts the words, numbered first, whose weights include those of their grams. No rare word's do,
	// as the sum could be taken apart into its spelling.
	Folded int `json:"folded"`
	// Correctable counts the words, numbered first, that are common enough to correct a typo to.
	Correctable int `json:"correctable"`
	// Grams counts only the common ones, since the others would spell the rare words.
	Grams int `json:"grams"`
	// Shared counts the grams, numbered first, that several words have. The network learns only those.
	Shared int `json:"shared"`
	// Unaccented says that a word is also known without its accents, unless that spells another word.
	Unaccented bool `json:"unaccented,omitempty"`

	words, grams table
	// deletes maps a word less one letter to that word.
	deletes table
}

// eachGram visits the runs of three and four characters in "<word>". A number also gets its form.
func eachGram(word string, visit func(gram string)) {
	text := "<" + word[:min(len(word), maxSpellingBytes)] + ">"
	// starts holds where the last characters began, latest first.
	starts, seen := [4]int{}, 0
	for i := 0; i < len(text); seen++ {
		_, size := utf8.DecodeRuneInString(text[i:])
		starts, i = [4]int{i, starts[0], starts[1], starts[2]}, i+size
		for n := 2; n <= min(seen, 3); n++ {
			visit(text[starts[n]:i])
		}
	}
	if r, _ := utf8.DecodeRuneInString(word); unicode.IsDigit(r) {
		visit(numberGram)
		visit(" " + strings.Map(zeroDigit, text))
	}
}

func zeroDigit(r rune) rune {
	if unicode.IsDigit(r) {
		return '0'
	}
	return r
}

// commonestFirst returns the keys of counts, and how many have a count of at least least.
func commonestFirst(counts map[string]int, least int) (keys []string, common int) {
	type counted struct {
		key   string
		count int
	}
	all := make([]counted, 0, len(counts))
	for key, count := range counts {
		all = append(all, counted{key, count})
	}
	slices.SortFunc(all, func(a, b counted) int {
		if a.count != b.count {
			return cmp.Compare(b.count, a.count)
		}
		return cmp.Compare(a.key, b.key)
	})
	for _, c := range all {
		keys = append(keys, c.key)
		if c.count >= least {
			common++
		}
	}
	return keys, common
}

func (l *lexicon) number(tokens []token) {
	for i := range tokens {
		tokens[i].word = l.numberOf(tokens[i].text)
	}
}

func (l *lexicon) numberOf(text string) int32 {
	word := l.exactly(text)
	if word == unknown && l.Unaccented {
		if plain := nlu.Unaccent(text); plain != text {
			return l.exactly(plain)
		}
	}
	return word
}

func (l *lexicon) exactly(text string) int32 {
	word, found := l.words.get(text)
	if !found && l.Rare > 0 {
		fingerprint := wordmap.Fingerprint(text, l.Rare)
		word, _ = l.words.get(string(fingerprint[:]))
	}
	return word
}

// appendGrams adds the word's known grams to dst, and counts the others.
func (l *lexicon) appendGrams(dst []int32, word string) (_ []int32, unseen int) {
	eachGram(word, func(gram string) {
		if n, ok := l.grams.get(gram); ok {
			dst = append(dst, n)
		} else {
			unseen++
		}
	})
	return dst, unseen
}

func mayBeMistyped(word string) bool {
	r, _ := utf8.DecodeRuneInString(word)
	return len(word) <= maxSpellingBytes && unicode.IsLetter(r) && utf8.RuneCountInString(word) >= minCorrectedLength
}

// without drops the character at a byte offset.
func without(word string, at int) string {
	_, size := utf8.DecodeRuneInString(word[at:])
	return word[:at] + word[at+size:]
}

// nearest returns the commonest word that one slip of the fingers turns into this one, or unknown.
// It uses symmetric deletes, as SymSpell does: two words share a shortened form
// if they differ by a wrong letter or by two letters swapped.
func (l *lexicon) nearest(word string) int32 {
	best, _ := l.deletes.get(word)
	if !mayBeMistyped(word) {
		return best
	}
	consider := func(n int32, ok bool) {
		if ok && int(n) < l.Correctable && (best == unknown || n < best) {
			best = n
		}
	}
	for at := range word {
		short := without(word, at)
		consider(l.words.get(short))
		consider(l.deletes.get(short))
	}
	return best
}

// unswapped returns the common word that this one is with two neighbouring letters swapped, or unknown.
func (l *lexicon) unswapped(word string) int32 {
	letters := []rune(word[:min(len(word), maxSpellingBytes)])
	for i := 1; i < len(letters) && len(letters) > 2 && unicode.IsLetter(letters[i]); i++ {
		letters[i-1], letters[i] = letters[i], letters[i-1]
		if n, ok := l.words.get(string(letters)); ok && int(n) < l.Correctable {
			return n
		}
		letters[i-1], letters[i] = letters[i], letters[i-1]
	}
	return unknown
}
