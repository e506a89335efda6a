package dialogue

import (
	_ "embed"
	"strings"
	"sync"
	"unicode"

	"golang.org/x/text/unicode/norm"

	"github.com/nluhost/nluhost/framework/nlu"
)

// class is a set of the parts that a phrase can play. phrases.txt says what each means.
type class uint16

const (
	and class = 1 << iota
	then
	notConnector
	pairing
	subordinator
	filler
	leadIn
	preposition
	article
	trailer
	copula
	refusal
	aside
	sentence
	number
)

var classNames = map[string]class{
	"and": and, "then": then, "not-connector": notConnector, "pairing": pairing, "filler": filler,
	"lead-in": leadIn, "preposition": preposition, "trailer": trailer, "copula": copula, "refusal": refusal,
	"aside": aside, "sentence": sentence, "subordinator": subordinator, "number": number,
	"article": article,
}

//go:embed phrases.txt
var phraseFile string

// phraseBook maps a phrase's folded tokens, joined by spaces, to its classes. Every start of a phrase is a key.
type phraseBook map[string]class

// phraseBooks has a book for each language.
var phraseBooks = sync.OnceValue(func() map[string]phraseBook {
	books := map[string]phraseBook{}
	for line := range strings.Lines(phraseFile) {
		heading, phrases, ok := strings.Cut(line, ":")
		if !ok || strings.HasPrefix(line, "#") {
			continue
		}
		language, name, _ := strings.Cut(heading, " ")
		if books[language] == nil {
			books[language] = phraseBook{}
		}
		for phrase := range strings.SplitSeq(phrases, ",") {
			books[language].add(read(phrase).folded, classNames[name])
		}
	}
	return books
})

func (b phraseBook) add(tokens []string, c class) {
	for n := 1; n < len(tokens); n++ {
		b[strings.Join(tokens[:n], " ")] |= 0
	}
	b[strings.Join(tokens, " ")] |= c
}

// fold also drops the accents of Latin letters, which people leave out. A letter alone keeps its own: "é" is not "e".
func fold(token string) string {
	token = nlu.Fold(token)
	if len(token) <= len("é") || !strings.ContainsFunc(token, func(r rune) bool { return 'À' <= r && r <= 'ž' }) {
		return token
	}
	return strings.Map(func(r rune) rune {
		if unicode.Is(unicode.Mn, r) {
			return -1
		}
		return r
	}, norm.NFD.String(token))
}

// phrases finds the phrases of some languages in a message.
type phrases struct {
	*message
	books []phraseBook
}

// phrasesIn takes the model's language and those that the message shows most of. Data often names no language,
// or English by default; and all of them at once would make Spanish "en" a Dutch "and".
func phrasesIn(m *message, language string) phrases {
	language, _, _ = strings.Cut(strings.ToLower(strings.ReplaceAll(language, "_", "-")), "-")
	p, most := phrases{message: m}, 1
	for _, book := range phraseBooks() {
		one, found := phrases{m, []phraseBook{book}}, 0
		for i := range m.tokens {
			length, _ := one.at(i, ^notConnector)
			found += length
		}
		if found > most {
			p.books, most = nil, found
		}
		if found == most {
			p.books = append(p.books, book)
		}
	}
	if book := phraseBooks()[language]; book != nil {
		p.books = append(p.books, book)
	}
	return p
}

// at returns the length in tokens of the longest phrase at a token that is of a wanted class, and those classes.
func (p phrases) at(first int, wanted class) (length int, found class) {
	for _, book := range p.books {
		key := ""
		for i := first; i < len(p.tokens); i++ {
			key += p.folded[i]
			c, known := book[key]
			if !known {
				break
			}
			if n := i + 1 - first; c&wanted != 0 && n >= length && !p.insideWord(first) && !p.insideWord(i+1) {
				if n > length {
					length, found = n, 0
				}
				found |= c & wanted
			}
			key += " "
		}
	}
	return length, found
}

// insideWord reports whether a token continues a word such as "e-mail", "O'Brien" or "A320".
func (m *message) insideWord(i int) bool {
	if !m.touches(i) {
		return false
	}
	before, after := m.tokens[i-1].Text, m.tokens[i].Text
	joins := func(token string) bool { return !unspaced(token) && !nlu.IsSentencePunctuation(token) }
	clitic := len(after) > 1 && strings.ContainsAny(after, "'’")
	return joins(before) && joins(after) && !clitic
}

// is reports whether a run is one phrase of a wanted class.
func (p phrases) is(r run, wanted class) bool {
	length, _ := p.at(r.first, wanted)
	return length > 0 && length == r.last-r.first
}

// has reports whether a phrase of a wanted class starts in a run.
func (p phrases) has(r run, wanted class) bool {
	for i := r.first; i < r.last; i++ {
		if length, _ := p.at(i, wanted); length > 0 {
			return true
		}
	}
	return false
}
