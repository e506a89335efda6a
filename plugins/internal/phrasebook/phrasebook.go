// Package phrasebook knows what no bot's examples cover in full: how people agree, refuse, greet, thank and leave,
// how they negate, and what a bare number, amount or date looks like. Its lists are model-written, a file for
// each language.
//
// It only recognises. What an act or a value means to a bot is learned from that bot's examples.
package phrasebook

import (
	"embed"
	"fmt"
	"path"
	"strings"
	"sync"
	"unicode/utf8"

	"github.com/nluhost/nluhost/framework/nlu"
)

//go:embed languages/*.txt
var files embed.FS

// class is a set of the lists that a phrase is in.
type class uint32

const (
	yes class = 1 << iota
	// approve is a weaker yes, such as "ok" or "great": beside thanks it is only thanks.
	approve
	no
	stop
	greet
	thank
	leave
	// filler may stand beside those without changing them, and question is made of fillers but asks.
	filler
	question
	// negation bears on what follows it in its clause, and negationAfter on all of it.
	negation
	negationAfter
	// harmless holds a negation that leaves a request as it is: "I can't see my balance".
	harmless
	// removal in an intent's examples shows that it is about undoing something.
	removal
	// clause starts a new one.
	clause
	number
	// suffix continues a number.
	suffix
	currency
	date
	// dated makes a date of a number, or is part of one.
	dated
	// lead may stand before or after a bare value.
	lead

	// smallTalk is understood in every language, whatever the bot's own. The rest would clash with English.
	smallTalk = yes | approve | no | greet | thank | leave
)

var classNames = map[string]class{
	"yes": yes, "approve": approve, "no": no, "stop": stop, "greet": greet, "thank": thank, "leave": leave,
	"filler": filler, "question": question, "negation": negation, "negation after": negationAfter, "harmless": harmless,
	"removal": removal, "clause": clause, "number": number, "suffix": suffix, "currency": currency, "date": date,
	"dated": dated, "lead": lead,
}

// A Book maps each phrase, and each start of one, to its classes. Keys have no spaces, apostrophes or accents, so it
// does not matter how a text was cut into tokens or how carefully it was typed.
type Book struct{ classes map[string]class }

// For returns the book for a bot that is in English throughout, or the one for any other.
func For(english bool) *Book {
	if english {
		return englishBook()
	}
	return worldBook()
}

var (
	englishBook = sync.OnceValue(func() *Book { return read(smallTalk) })
	worldBook   = sync.OnceValue(func() *Book { return read(^class(0)) })
)

// read takes all of English, and some classes of the other languages. A list is its name, a colon and its phrases,
// and goes on in indented lines.
func read(foreign class) *Book {
	b := &Book{classes: make(map[string]class, 1<<12)}
	languages, _ := files.ReadDir("languages") // it is embedded
	for _, language := range languages {
		text, _ := files.ReadFile(path.Join("languages", language.Name()))
		for list := range strings.Lines(strings.ReplaceAll(string(text), "\n  ", " ")) {
			name, phrases, _ := strings.Cut(strings.TrimSpace(list), ": ")
			c, known := classNames[name]
			if !known {
				panic(fmt.Sprintf("phrasebook: %s has no list %q", language.Name(), name))
			}
			if language.Name() != "en.txt" && c&foreign == 0 {
				continue
			}
			for phrase := range strings.SplitSeq(phrases, ", ") {
				b.add(strings.ReplaceAll(plain(nlu.Fold(phrase)), " ", ""), c)
			}
		}
	}
	return b
}

func (b *Book) add(key string, c class) {
	for at := range key {
		b.classes[key[:at]] |= 0
	}
	b.classes[key] |= c
}

// plain is a folded word as the book spells it.
func plain(word string) string {
	for i := range len(word) {
		if c := word[i]; c >= utf8.RuneSelf || c == '\'' || c == '-' {
			return joiners.Replace(nlu.Unaccent(word))
		}
	}
	return word
}

// joiners also has the selector that follows many an emoji.
var joiners = strings.NewReplacer("'", "", "-", "", "\ufe0f", "")

// Word is a token that is not sentence punctuation.
type Word struct {
	// Text is folded.
	Text string
	// AfterMark says that punctuation parts it from the word before.
	AfterMark bool
}

// longest returns the longest phrase of the wanted classes that the words start with, and its length in words.
func (b *Book) longest(words []Word, wanted class) (found class, length int) {
	var buffer [64]byte
	key := buffer[:0]
	for i, word := range words {
		if i > 0 && word.AfterMark {
			break
		}
		key = append(key, plain(word.Text)...)
		c, started := b.classes[string(key)]
		if !started || len(key) == 0 {
			break
		}
		if c&wanted != 0 {
			found, length = c&wanted, i+1
		}
	}
	return found, length
}
