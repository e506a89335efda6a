package joint

import (
	"strings"
	"unicode/utf8"

	"github.com/nluhost/nluhost/plugins/internal/phrasebook"
)

const (
	// A negation turns a request round if it bears on at least this share of the evidence for its intent.
	negatedShare = 0.5
	// wordEvidence is what any word counts for beside its weight, since an encoder may go by words that have none.
	wordEvidence = 0.03
	// minStemLength keeps "under" from being the opposite of "der".
	minStemLength = 4
	// ownMargin is the linear model's margin for what is all but one of the bot's own examples.
	// likeMargin is that for what is plainly like some.
	ownMargin, likeMargin = 0.75, 0.35
	// undoingReach is how early in a negation's scope a word such as "cancel" must come to be what is negated.
	undoingReach = 6
)

// isNegated reports whether the words that speak for an intent are negated, in a way that its examples never are.
func (w *worker) isNegated(r *phrasebookInput, intent int, margin float32) bool {
	taught := w.Conversation.Polarities[intent]
	var total, negated float32
	evidence := func(from, to int) (sum float32) {
		for _, tok := range r.tokens[from:to] {
			sum += wordEvidence + w.weightOf(tok.word, intent)
		}
		return sum
	}
	found := r.book.Polarity(r.words, func(kind phrasebook.Polarity, from, to int) {
		const undoing = phrasebook.Stopped | phrasebook.Removing
		// "I don't want it" is a way to cancel, and "don't cancel it" is not.
		excuses := phrasebook.Negated | undoing
		if kind == phrasebook.Negated {
			excuses |= phrasebook.Unable | phrasebook.Refusing
			if r.book.Polarity(r.words[from:min(to, from+undoingReach)], nil)&undoing != 0 {
				excuses = 0
			}
		}
		if taught&excuses == 0 && (excuses != 0 || taught&phrasebook.Negated == 0 || margin < ownMargin) {
			negated += evidence(from, to)
		}
	})
	const contrary = phrasebook.Negated | phrasebook.Refusing | phrasebook.Stopped
	if w.Conversation.SmallTalk.means(intent, phrasebook.Affirm) {
		return found&contrary != 0 && (taught&contrary == 0 || margin < ownMargin) || r.asks() && len(r.tokens) > 1
	}
	if w.Conversation.SmallTalk.means(intent, phrasebook.Deny) {
		// "Don't cancel" is no refusal, and any other negation is one.
		const twice = phrasebook.Negated | phrasebook.Stopped
		return found&twice == twice && margin < ownMargin
	}
	for _, tok := range r.tokens {
		if tok.word == unknown && taught&(phrasebook.Stopped|phrasebook.Removing) == 0 {
			opposite := w.oppositeWeight(tok.text, intent)
			negated, total = negated+opposite, total+opposite
		}
	}
	return negated > 0 && negated >= negatedShare*(total+evidence(0, len(r.tokens)))
}

// weightOf is how much a word speaks for an intent in the linear model.
func (m *model) weightOf(word int32, intent int) float32 {
	return max(m.linear.weight(word, intent), 0)
}

// oppositeWeight is weightOf the known word that this one is the opposite of, as "unsubscribe" is of "subscribe".
func (m *model) oppositeWeight(word string, intent int) (weight float32) {
	for _, prefix := range phrasebook.NegativePrefixes {
		if stem, ok := strings.CutPrefix(word, prefix); ok && utf8.RuneCountInString(stem) >= minStemLength {
			weight = max(weight, m.weightOf(m.numberOf(stem), intent))
		}
	}
	return weight
}
