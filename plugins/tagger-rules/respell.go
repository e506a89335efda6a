package rules

import (
	"maps"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/nluhost/nluhost/framework/nlu"
	"github.com/nluhost/nluhost/framework/sdk"
	"github.com/nluhost/nluhost/plugins/internal/lexicon"
	"github.com/nluhost/nluhost/plugins/internal/state"
	"github.com/nluhost/nluhost/plugins/internal/wordmap"
)

const (
	spellingsAsset   = "spellings"
	spellingsVersion = 1
	// Among more words than this, a near miss of one is as likely to be another name. Only accents are then restored.
	mostRespelledWords = 50_000
	// The fewest letters in a listed word that may lose its accents, be made plural, have two letters swapped, or
	// have any other slip. Shorter words have too many neighbours.
	leastAccented, leastPlural, leastSwapped, leastSlipped = 4, 3, 5, 6
	mostSlippedBytes                                       = 40
)

// The confidence of a match for which a word was respelled.
const accentConfidence, pluralConfidence, slipConfidence = 0.95, 0.85, 0.7

// plurals gives the endings of plurals in European languages, and what each replaces.
var plurals = [][2]string{
	{"s", ""}, {"es", ""}, {"ies", "y"}, {"ves", "f"}, {"ves", "fe"}, {"ces", "z"}, {"oes", "ao"},
	{"x", ""}, {"aux", "al"},
}

// foreignPlurals would make too many English words into listed ones.
var foreignPlurals = [][2]string{
	{"n", ""}, {"en", ""}, {"e", ""}, {"i", "o"}, {"i", "e"}, {"e", "a"}, {"ы", ""}, {"и", ""}, {"ы", "а"}, {"и", "а"},
}

// speller maps what people type to the words of the lookups. A key is a mark and a form without accents; a value is
// 1 plus the word's place in words, or 1 alone for a form that is ambiguous or is a word in its own right.
type speller struct {
	spellerHeader
	forms wordmap.Map
	// words has a space before each.
	words []byte
}

type spellerHeader struct {
	Slips   bool `json:"slips"`
	English bool `json:"english"`
	// Sizes has, by a word's first letter, a bit for each size in bytes that could be near a listed word. It spares
	// most words every search.
	Sizes [32]uint32 `json:"sizes"`
}

// sizeBit takes a word without accents.
func sizeBit(plain string, longerBy int) (letter int, bit uint32) {
	r, _ := utf8.DecodeRuneInString(plain)
	return int(r % 32), 1 << ((len(plain) + longerBy) % 32)
}

// The marks of a whole word, and of one less a letter, by which two words that differ by a slip meet (SymSpell).
const wholeMark, shortenedMark = "=", "-"

const leaveAlone = 1

// packSpeller takes the distinct words of the lookups.
func packSpeller(listed map[string]bool, data *sdk.Training, english bool) ([]byte, error) {
	header := spellerHeader{Slips: len(listed) <= mostRespelledWords, English: english}
	forms, words := map[string]uint64{}, []byte{' '}
	add := func(key string, value uint64) {
		if old, taken := forms[key]; taken && old != value {
			value = leaveAlone
		}
		forms[key] = value
	}
	var respellable []string
	for word := range listed {
		if plain := nlu.Unaccent(word); isSpelled(plain) && (header.Slips || plain != word && !listed[plain]) {
			respellable = append(respellable, word)
		}
	}
	slices.Sort(respellable)
	for _, word := range respellable {
		plain, place := nlu.Unaccent(word), uint64(1+len(words))
		words = append(append(words, word...), ' ')
		add(wholeMark+plain, place)
		// A letter may take two bytes, and so may a plural's ending.
		for longerBy := -2; longerBy <= 2; longerBy++ {
			letter, bit := sizeBit(plain, longerBy)
			header.Sizes[letter] |= bit
		}
		if header.Slips && utf8.RuneCountInString(plain) >= leastSwapped && len(plain) <= mostSlippedBytes {
			for short := range shortenings(plain) {
				add(shortenedMark+short, place)
			}
		}
	}
	for word := range commonWords(data) {
		if !listed[word] && isSpelled(word) && (header.Slips || forms[wholeMark+word] != 0) {
			forms[wholeMark+word] = leaveAlone
		}
	}
	entries := make([]wordmap.Entry, 0, len(forms))
	for _, key := range slices.Sorted(maps.Keys(forms)) {
		entries = append(entries, wordmap.Entry{Key: key, Value: forms[key]})
	}
	stored, err := wordmap.Build(entries)
	if err != nil {
		return nil, err
	}
	return state.Pack(spellingsVersion, header, stored, words)
}

// commonWords yields the words that enough examples have outside their slots for a model to store them.
func commonWords(data *sdk.Training) func(yield func(string) bool) {
	seen := map[string]wordmap.Sightings{}
	var words []string
	for _, u := range data.Utterances {
		words = lexicon.AppendFolded(words[:0], u.Tokens)
		id := wordmap.ExampleID(words)
		for i, tag := range nlu.Tags(u.Tokens, u.Spans) {
			if tag.Entity == "" {
				seen[words[i]] = seen[words[i]].In(id)
			}
		}
	}
	maps.DeleteFunc(seen, func(_ string, s wordmap.Sightings) bool { return !s.Common() })
	return maps.Keys(seen)
}

func openSpeller(stored []byte) (*speller, error) {
	s := new(speller)
	var forms []byte
	err := state.Unpack(stored, spellingsVersion, &s.spellerHeader, &forms, &s.words)
	if err == nil {
		s.forms, err = wordmap.Open(forms)
	}
	return s, err
}

// isSpelled reports whether a word is letters of an alphabet, and long enough for any respelling.
func isSpelled(word string) bool {
	other := func(r rune) bool { return !unicode.IsLetter(r) || !inSpacedWord(r) }
	return utf8.RuneCountInString(word) >= leastPlural && !strings.ContainsFunc(word, other)
}

// shortenings yields a word less each letter but its first, in which people seldom slip.
func shortenings(word string) func(yield func(string) bool) {
	return func(yield func(string) bool) {
		for at, r := range word {
			if at > 0 && !yield(word[:at]+word[at+utf8.RuneLen(r):]) {
				return
			}
		}
	}
}

// get returns the listed word of a form, and whether the form is known at all.
func (s *speller) get(mark, form string) (word string, known bool) {
	place, known := s.forms.Get(mark + form)
	if place <= leaveAlone || place > uint64(len(s.words)) {
		return "", known
	}
	rest := s.words[place-1:]
	return string(rest[:max(slices.Index(rest, ' '), 0)]), true
}

// respell returns the listed word that a folded one is meant as, if it is not that already.
func (s *speller) respell(typed string) (word string, confidence float64) {
	plain := nlu.Unaccent(typed)
	if letter, bit := sizeBit(plain, 0); s.Slips && s.Sizes[letter]&bit == 0 || !isSpelled(typed) {
		return "", 0
	}
	word, known := s.get(wholeMark, plain)
	if !known && !s.Slips {
		word = plain
	}
	switch {
	case word == typed:
	case word != "" && utf8.RuneCountInString(word) >= leastAccented:
		return word, accentConfidence
	case known || !s.Slips || s.English && (lexicon.IsStopWord(typed) || isEverydayWord(typed)):
	default:
		if word := s.singular(plain); word != "" {
			return word, pluralConfidence
		}
		return s.slip(plain), slipConfidence
	}
	return "", 0
}

func (s *speller) singular(plain string) string {
	for i, endings := range [][][2]string{plurals, foreignPlurals} {
		for _, ending := range endings {
			stem, ok := strings.CutSuffix(plain, ending[0])
			if !ok || i > 0 && (s.English || utf8.RuneCountInString(stem) < leastAccented) {
				continue
			}
			if word, _ := s.get(wholeMark, stem+ending[1]); word != "" {
				return word
			}
		}
	}
	return ""
}

// slip returns the one listed word that is one slip of the fingers away.
func (s *speller) slip(plain string) (found string) {
	if utf8.RuneCountInString(plain) < leastSwapped || len(plain) > mostSlippedBytes {
		return ""
	}
	ambiguous := false
	consider := func(word string, _ bool) {
		if word != "" && isSlip([]rune(plain), []rune(nlu.Unaccent(word))) {
			ambiguous, found = ambiguous || found != "" && found != word, word
		}
	}
	consider(s.get(shortenedMark, plain))
	for short := range shortenings(plain) {
		consider(s.get(wholeMark, short))
		word, known := s.get(shortenedMark, short)
		ambiguous = ambiguous || known && word == ""
		consider(word, known)
	}
	if ambiguous {
		return ""
	}
	return found
}

// isSlip reports whether typed is the word with two neighbours swapped, or one letter added, lost or changed.
func isSlip(typed, word []rune) bool {
	length := len(word)
	for len(typed) > 0 && len(word) > 0 && typed[0] == word[0] {
		typed, word = typed[1:], word[1:]
	}
	for len(typed) > 0 && len(word) > 0 && typed[len(typed)-1] == word[len(word)-1] {
		typed, word = typed[:len(typed)-1], word[:len(word)-1]
	}
	if len(typed) == 2 && len(word) == 2 {
		return length >= leastSwapped && typed[0] == word[1] && typed[1] == word[0]
	}
	return length >= leastSlipped && len(typed) <= 1 && len(word) <= 1
}

// findRespelled adds the entries that match once some words are respelled. It follows findEntries.
func (s *search) findRespelled(tokens []nlu.Token) {
	if s.speller == nil {
		return
	}
	s.confidences = s.confidences[:0]
	changed := false
	for i, typed := range s.words {
		word, confidence := s.speller.respell(typed)
		if word == "" {
			confidence = 1
		} else {
			s.words[i], changed = word, true
		}
		s.confidences = append(s.confidences, confidence)
	}
	if !changed {
		return
	}
	s.eachEntry(tokens, func(rule, first, end int) {
		if confidence := slices.Min(s.confidences[first:end]); confidence < 1 {
			respelled := &respelling{confidence: confidence, text: s.asListed(tokens, first, end)}
			s.matches = append(s.matches, match{
				rule: rule, start: tokens[first].Start, end: tokens[end-1].End, respelled: respelled,
			})
		}
	})
}

// respelling is how a match differs from the text.
type respelling struct {
	text       string
	confidence float64
}

// asListed writes some tokens with the lookup's spelling, and the capitals that they were typed with.
func (s *search) asListed(tokens []nlu.Token, first, end int) string {
	var text strings.Builder
	for i := first; i < end; i++ {
		if i > first && tokens[i].Start > tokens[i-1].End {
			text.WriteByte(' ')
		}
		word := tokens[i].Text
		if s.confidences[i] < 1 {
			word = s.words[i]
			if lexicon.IsCapitalised(tokens[i].Text) {
				initial, size := utf8.DecodeRuneInString(word)
				word = string(unicode.ToTitle(initial)) + word[size:]
			}
		}
		text.WriteString(word)
	}
	return text.String()
}
