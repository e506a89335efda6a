package joint

import (
	"math/rand/v2"
	"slices"
	"strings"

	"github.com/nluhost/nluhost/framework/nlu"
	"github.com/nluhost/nluhost/plugins/internal/crf"
	"github.com/nluhost/nluhost/plugins/internal/slotswap"
)

// The probabilities with which training hides parts of the input.
const (
	// A word seen n times is read as unknown with probability wordDropout + rareWordDropout/(1+n).
	wordDropout, rareWordDropout = 0.07, 0.7
	// gramDropout applies only to a word that is read as unknown.
	gramDropout    = 0.3
	featureDropout = 0.15
	// These two apply to a whole utterance.
	shapeDropout, gazetteerDropout = 0.5, 0.2
)

const (
	// crossIntentSwapRate is how often a slot's new value may come from any intent.
	crossIntentSwapRate = 0.3
	// spliceShare is how often a slot gets the end of another value, as a share of the swap option.
	spliceShare = 0.5
)

// augmenter varies examples for one shard.
type augmenter struct {
	corpus *corpus
	rng    *rand.Rand
	// augmented is the example being fed, with its slots swapped.
	augmented example
}

func (l *augmenter) chance(p float64) bool { return l.rng.Float64() < p }

// slot is one of the example's slots as the swapper knows it.
func (e *example) slot(s crf.Segment) slotswap.Slot[token] {
	return slotswap.Slot[token]{Label: s.Label, Intent: e.intent, Value: e.tokens[s.Start:s.End]}
}

// collectSlotValues readies the corpus for swapping slots at this rate.
func (c *corpus) collectSlotValues(labels []nlu.Label, rate float64) {
	c.swapper = slotswap.New[token](labels)
	c.swapper.Rate, c.swapper.CrossIntentRate = rate, crossIntentSwapRate
	for _, e := range c.examples {
		for _, s := range e.slots {
			var text strings.Builder
			for _, tok := range e.tokens[s.Start:s.End] {
				text.WriteString(tok.text + " ")
			}
			c.swapper.Add(e.slot(s), text.String())
		}
	}
}

// swapSlots copies an example into augmented. Some slots get another value of their kind, and some the end of one.
func (l *augmenter) swapSlots(e *example) {
	tokens, slots, at := l.augmented.tokens[:0], l.augmented.slots[:0], int32(0)
	swapper := l.corpus.swapper
	for _, s := range e.slots {
		tokens = append(tokens, e.tokens[at:s.Start]...)
		own, start := e.tokens[s.Start:s.End], len(tokens)
		tokens = append(tokens, swapper.Swap(l.rng, e.slot(s)).Value...)
		if n := len(tokens) - start; n > 1 && l.chance(spliceShare*swapper.Rate) {
			if other := swapper.Draw(l.rng, s.Label, e.intent); len(other) > 1 {
				tokens = append(tokens[:start+1+l.rng.IntN(n-1)], other[1+l.rng.IntN(len(other)-1):]...)
			}
		}
		// What lies around the slot stays as it was.
		const before = afterMark | noSpaceBefore
		first, last := &tokens[start], &tokens[len(tokens)-1]
		first.flags = first.flags&^before | own[0].flags&before
		last.flags = last.flags&^beforeMark | own[len(own)-1].flags&beforeMark
		slots = append(slots, crf.Segment{Start: int32(start), End: int32(len(tokens)), Label: s.Label})
		at = s.End
	}
	l.augmented = example{tokens: append(tokens, e.tokens[at:]...), slots: slots, intent: e.intent}
}

const (
	// crossoverRate is how often an encoder reads the start of an example and the end of another of its intent.
	crossoverRate = 0.4
	// The cut is this far through both, at random.
	earliestCut, latestCut = 0.3, 0.7
	// Shorter examples than this are left whole.
	minCrossoverTokens = 3
)

// crossOver gives the augmented example the end of another, unless either cut would touch a slot: a slot's role
// depends on the words around it.
func (l *augmenter) crossOver(other *example) {
	e, share := &l.augmented, earliestCut+(latestCut-earliestCut)*l.rng.Float64()
	keep, from := int32(share*float64(len(e.tokens)))+1, int32(share*float64(len(other.tokens)))
	touches := func(e *example, cut int32) bool {
		return slices.ContainsFunc(e.slots, func(s crf.Segment) bool { return s.Start <= cut && cut <= s.End })
	}
	if min(len(e.tokens), len(other.tokens)) < minCrossoverTokens || touches(e, keep) || touches(other, from) {
		return
	}
	e.tokens = append(e.tokens[:keep], other.tokens[from:]...)
	e.slots = slices.DeleteFunc(e.slots, func(s crf.Segment) bool { return s.Start > keep })
	for _, s := range other.slots {
		if s.Start > from {
			s.Start, s.End = s.Start-from+keep, s.End-from+keep
			e.slots = append(e.slots, s)
		}
	}
}

// An encoder trains on at most so much of an example at a time, as its memory for the way back grows with that.
const maxCropTokens, maxCropBytes = 64, 1024

// crop cuts a long example down to a random stretch of it. A slot that is cut keeps its label on what is left.
func (l *augmenter) crop() {
	e := &l.augmented
	from := l.rng.IntN(1 + max(0, len(e.tokens)-maxCropTokens))
	to, room := from, maxCropBytes
	for ; to < min(len(e.tokens), from+maxCropTokens) && room > 0; to++ {
		if text := e.tokens[to].text; len(text) > room {
			e.tokens[to].text = strings.ToValidUTF8(text[:room], "")
		}
		room -= len(e.tokens[to].text)
	}
	e.tokens = e.tokens[:copy(e.tokens, e.tokens[from:to])]
	for i := range e.slots {
		s := &e.slots[i]
		s.Start, s.End = max(s.Start-int32(from), 0), min(s.End, int32(to))-int32(from)
	}
	e.slots = slices.DeleteFunc(e.slots, func(s crf.Segment) bool { return s.Start >= s.End })
}

// addWithDropout adds the augmented example to the batch, hiding some of what could be known of it.
func (l *trainingNet) addWithDropout() {
	var hidden shapeFlags
	for _, some := range []shapeFlags{caseFlags, markFlags} {
		if l.chance(shapeDropout) {
			hidden |= some
		}
	}
	v := l.corpus.vocabulary
	for _, tok := range l.augmented.tokens {
		// The rarer a word, the more it is like those that training never saw.
		dropped := l.chance(wordDropout + rareWordDropout/float64(1+v.counts[tok.word]))
		if dropped {
			l.embedded.add(unknown)
		} else {
			l.embedded.add(tok.word)
		}
		if !dropped || !l.chance(gramDropout) {
			l.addGrams(v.grams[tok.word])
		}
		tok.flags &^= hidden
		if features := l.endToken(tok, l.corpus.batch); len(features) > 0 && l.chance(featureDropout) {
			clear(features)
		}
	}
	from := len(l.embedded.extra)
	l.endUtterance(l.augmented.tokens, func(start, end int32) int32 {
		for _, s := range l.augmented.slots {
			if s.Start == start && s.End == end {
				return l.corpus.kinds[s.Label]
			}
		}
		return noKind
	})
	if l.chance(gazetteerDropout) {
		l.embedded.extra = l.embedded.extra[:from]
	}
}
