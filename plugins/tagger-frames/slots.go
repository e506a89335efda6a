package framestagger

import (
	"slices"
	"strings"

	"github.com/nluhost/nluhost/framework/nlu"
	"github.com/nluhost/nluhost/framework/nlu/schema"
	"github.com/nluhost/nluhost/framework/sdk"
	"github.com/nluhost/nluhost/plugins/internal/lexicon"
	"github.com/nluhost/nluhost/plugins/internal/phrases"
)

const (
	// guessConfidence is the confidence of a slot whose value the file does not list.
	guessConfidence = 0.5
	// maxGuessed is the most words of such a value.
	maxGuessed = 3
)

// class is a class of a frames file, in words.
type class struct {
	// Values are folded. In Patterns, lexicon.Number stands for any number.
	Values   [][]string `json:"values"`
	Patterns [][]string `json:"patterns"`
	// Rules are in order of precedence.
	Rules []rule `json:"rules"`
}

type rule struct {
	Label  nlu.Label `json:"label"`
	After  []string  `json:"after"`
	Before []string  `json:"before"`
	// Open is set if the data mostly has a listed value after these words, so a rare word there is one too.
	Open bool `json:"open"`
}

// spellClasses merges the classes that have one name, and splits their texts into words.
func spellClasses(all []nlu.WordClass, tokenizer nlu.Tokenizer) []class {
	var classes []class
	at := map[string]int{}
	for _, from := range all {
		if _, ok := at[from.Name]; !ok {
			at[from.Name], classes = len(classes), append(classes, class{})
		}
		c := &classes[at[from.Name]]
		for _, value := range from.Values {
			if strings.Contains(value, lexicon.Number) {
				c.Patterns = append(c.Patterns, lexicon.Phrase(tokenizer, value))
			} else {
				c.Values = append(c.Values, lexicon.AppendFolded(nil, tokenizer.Split(value)))
			}
		}
		for _, slot := range from.Slots {
			c.Rules = append(c.Rules, rule{
				Label: schema.Label(slot.Name),
				After: lexicon.Phrase(tokenizer, slot.After), Before: lexicon.Phrase(tokenizer, slot.Before),
			})
		}
	}
	for _, c := range classes {
		slices.SortStableFunc(c.Rules, func(a, b rule) int { return b.precedence() - a.precedence() })
	}
	return slices.DeleteFunc(classes, func(c class) bool { return len(c.Rules) == 0 })
}

// precedence favours more words of context and then, since it says more, the context in front.
func (r *rule) precedence() int { return 2*(len(r.After)+len(r.Before)) + min(1, len(r.After)) }

// fits reports whether words[first:last] has the rule's context.
func (r *rule) fits(words []string, first, last int) bool {
	return first >= len(r.After) && last+len(r.Before) <= len(words) &&
		slices.Equal(words[first-len(r.After):first], r.After) && slices.Equal(words[last:last+len(r.Before)], r.Before)
}

// slots finds the slots of utterances.
type slots struct {
	classes []class
	// These give the classes that list a value.
	values, patterns phrases.Map[*[]int]
}

func newSlots(classes []class) *slots {
	s := &slots{classes: classes}
	for c, class := range classes {
		for _, value := range class.Values {
			listing := s.values.Add(value, new([]int))
			*listing = append(*listing, c)
		}
		for _, pattern := range class.Patterns {
			listing := s.patterns.Add(pattern, new([]int))
			*listing = append(*listing, c)
		}
	}
	return s
}

// match is the longest value that starts at a token, and the classes that list it.
type match struct {
	length  int
	classes []int
}

// matches returns a match for each token, given their words too.
func (s *slots) matches(tokens []nlu.Token, words []string) []match {
	matches, exact := make([]match, len(tokens)), lexicon.AppendFolded(nil, tokens)
	for i := range matches {
		listing, n := s.values.Longest(exact[i:])
		if others, longer := s.patterns.Longest(words[i:]); longer > n {
			listing, n = others, longer
		}
		if n > 0 {
			matches[i] = match{n, *listing}
		}
	}
	return matches
}

// learnContexts marks the rules that are Open.
func (s *stored) learnContexts(utterances []sdk.Utterance) {
	const minSupport, maxSampled, maxSampledTokens = 10, 10_000, 100_000
	type tally struct{ seen, filled int }
	tallies, listed := map[*rule]tally{}, newSlots(s.Classes)
	sample, _ := lexicon.Sample(utterances, maxSampled, maxSampledTokens)
	for _, at := range sample {
		words := lexicon.Words(nil, utterances[at].Tokens)
		for i, match := range listed.matches(utterances[at].Tokens, words) {
			for c := range s.Classes {
				for r := range s.Classes[c].Rules {
					rule := &s.Classes[c].Rules[r]
					if len(rule.After) > 0 && len(rule.Before) == 0 && rule.fits(words, i, i) {
						t := tallies[rule]
						t.seen++
						if slices.Contains(match.classes, c) {
							t.filled++
						}
						tallies[rule] = t
					}
				}
			}
		}
	}
	for rule, t := range tallies {
		// Without the words of the intents there is no telling which are rare.
		rule.Open = t.seen >= minSupport && 2*t.filled > t.seen && len(s.Terms) > 0
	}
}

// find returns the slots of an utterance. The longest value wins.
func (s *slots) find(tokens []nlu.Token, isRare func(word string) bool) []nlu.Span {
	var spans []nlu.Span
	words := lexicon.Words(nil, tokens)
	matches := s.matches(tokens, words)
	for first := 0; first < len(words); {
		var best *rule
		confidence := 1.0
		n := matches[first].length
		if n > 0 {
			for _, c := range matches[first].classes {
				best = better(best, s.classes[c].Rules, func(r *rule) bool { return r.fits(words, first, first+n) })
			}
		} else if guess := unlisted(words[first:], matches[first:], isRare); guess > 0 {
			n, confidence = guess, guessConfidence
			for _, c := range s.classes {
				best = better(best, c.Rules, func(r *rule) bool { return r.Open && r.fits(words, first, first+n) })
			}
		}
		if best == nil {
			first++
			continue
		}
		spans = append(spans, nlu.Span{
			Label: best.Label, Start: tokens[first].Start, End: tokens[first+n-1].End,
			Confidence: confidence, Listed: confidence == 1,
		})
		first += n
	}
	return spans
}

// better returns the first of the rules that applies, if that goes before best.
func better(best *rule, rules []rule, applies func(*rule) bool) *rule {
	for i := range rules {
		if r := &rules[i]; (best == nil || r.precedence() > best.precedence()) && applies(r) {
			return r
		}
	}
	return best
}

// unlisted counts the rare words at the start, up to the next listed value.
func unlisted(words []string, matches []match, isRare func(string) bool) int {
	for n, word := range words {
		if n == maxGuessed || matches[n].length > 0 || word == lexicon.Number || nlu.IsPunctuation(word) || !isRare(word) {
			return n
		}
	}
	return len(words)
}
