package dialogue

import (
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/nluhost/nluhost/framework/nlu"
)

// mostReplyBytes is the longest text that is searched for a bare value.
const mostReplyBytes = 512

// reply is a message that is taken to answer a question.
type reply struct {
	phrases
	// value is what is left without the words that people put round one.
	value run
	// introduced is set if a lead-in came before it, and placed if a preposition did.
	introduced, placed bool
}

func readReply(text, language string, slot nlu.Label) *reply {
	r := &reply{phrases: phrasesIn(read(text), language)}
	r.value = run{0, len(r.tokens)}
	names := read(strings.Map(func(c rune) rune {
		if unicode.IsLetter(c) {
			return c
		}
		return ' '
	}, slot.String())).folded
	for trimmed := true; trimmed && !r.value.empty(); {
		trimmed = r.trimStart(names) || r.trimEnd()
	}
	return r
}

func (r *reply) trimStart(names []string) bool {
	first := r.value.first
	length, found := r.at(first, filler|leadIn|preposition|refusal)
	if named := r.naming(first, names); named > length {
		length, found = named, leadIn
	}
	switch next := first + length; {
	case isDecoration(r.tokens[first].Text):
		length = 1
	case length == 0 || next > r.value.last:
		return false
	case found&leadIn != 0:
		r.introduced = true
	case found&filler != 0:
	case found&preposition != 0:
		// In "my name is De Vries" it is part of the name.
		if first > 0 && capitalised(r.tokens[first].Text) || next == r.value.last {
			return false
		}
		r.placed = true
	case next == r.value.last || !nlu.IsSentencePunctuation(r.tokens[next].Text):
		return false
	}
	r.value.first += length
	return true
}

// naming gives the length of words such as "my booking code is", which name the slot itself.
func (r *reply) naming(first int, names []string) int {
	const mostWords = 5
	named := false
	for i := first; i < min(first+mostWords, r.value.last); i++ {
		if length, _ := r.at(i, copula); named && length > 0 {
			return i + length - first
		}
		if named && r.folded[i] == ":" {
			return i + 1 - first
		}
		if r.has(run{i, i + 1}, aside) {
			break
		}
		named = named || slices.Contains(names, r.folded[i])
	}
	return 0
}

func (r *reply) trimEnd() bool {
	if isDecoration(r.tokens[r.value.last-1].Text) {
		r.value.last--
		return true
	}
	for first := r.value.first + 1; first < r.value.last; first++ {
		if r.is(run{first, r.value.last}, trailer) {
			r.value.last = first
			return true
		}
	}
	return false
}

// isDecoration reports whether a token is sentence punctuation or an emoji.
func isDecoration(token string) bool {
	r, _ := utf8.DecodeRuneInString(token)
	return nlu.IsSentencePunctuation(token) || unicode.Is(unicode.So, r) && r != '°'
}

func capitalised(word string) bool {
	r, size := utf8.DecodeRuneInString(word)
	return unicode.IsUpper(r) && !strings.ContainsFunc(word[size:], unicode.IsUpper)
}

// proper reports whether the value is written as a name is, in a way that the start of a sentence does not explain.
func (r *reply) proper() bool {
	tokens := r.tokens[r.value.first:r.value.last]
	return (r.value.first > 0 || len(tokens) > 1) && capitalised(tokens[0].Text) && capitalised(tokens[len(tokens)-1].Text)
}

// evades reports whether the words alone show that the reply gives no value.
func (r *reply) evades() bool {
	v := r.value
	switch {
	case v.empty() || r.words(v) == 0 || r.is(v, refusal|aside):
		return true
	case r.proper() && r.words(v) <= usualWords:
		return r.has(run{v.first, v.first + 1}, aside)
	}
	asks := strings.ContainsAny(r.text, "?？¿") && r.words(v) > 2
	return asks || r.has(v, aside) || r.has(v, sentence) && (v.last-v.first > 1 || !capitalised(r.tokens[v.first].Text))
}

// noun returns the "medium" of "a medium" or "the medium one", or else an empty run.
func (r *reply) noun() run {
	length, _ := r.at(r.value.first, article)
	noun := run{r.value.first + length, r.value.last}
	if length == 0 || noun.empty() || capitalised(r.tokens[noun.first].Text) {
		return run{}
	}
	if r.folded[noun.last-1] == "one" {
		noun.last--
	}
	return noun
}

// fits reports whether the value is short enough for a slot whose longest example has so many words.
func (r *reply) fits(longest int) bool {
	most := usualWords
	if r.proper() {
		most = nameWords
	}
	return r.words(r.value) <= float64(max(most, longest))
}

// numeral returns the one stretch of the value that has digits, or failing that, numbers in words.
func (r *reply) numeral() (found run) {
	hasDigit := func(i int) bool { return strings.ContainsFunc(r.folded[i], unicode.IsDigit) }
	isNumber := func(i int) bool {
		return slices.ContainsFunc(r.books, func(b phraseBook) bool { return b[r.folded[i]]&number != 0 })
	}
	for _, counts := range []func(int) bool{hasDigit, isNumber} {
		for i := r.value.first; i < r.value.last; i++ {
			if !counts(i) {
				continue
			}
			if found.empty() {
				found.first = i
			} else if between := (run{found.last, i}); r.words(between) > 0 && !r.insideWord(i) && !r.is(between, and) {
				return run{}
			}
			found.last = i + 1
		}
		if !found.empty() {
			break
		}
	}
	for !found.empty() && found.first > r.value.first && r.insideWord(found.first) {
		found.first--
	}
	for !found.empty() && found.last < r.value.last && r.insideWord(found.last) {
		found.last++
	}
	return found
}
