package joint

import (
	"math/rand/v2"

	"github.com/nluhost/nluhost/plugins/internal/nn"
)

const (
	intentWeight, smoothing = 3, 0.01
	// These are chances. A word's spelling is hidden only along with the word.
	hideWord, hideRareWord, hideSpelling = 0.07, 0.7, 0.3
	hideLooks, hideFeatures, hideHints   = 0.5, 0.15, 0.2
	// borrow is how often a slot's new value may come from any intent.
	borrow = 0.3
)

// lesson is one part's copy of the network in training. It never shows an example quite the same way
// twice, so that the network learns from context and spelling and not only the names that it has seen.
type lesson struct {
	pass[nn.Node]
	options *tagger
	corpus  *corpus
	rng     *rand.Rand

	scorer     factored
	intentLoss nn.CrossEntropy
	slotLoss   slotLoss
	// shown is the example as it is being shown.
	shown example
}

func (t *tagger) newLesson(m *model, n *network, c *corpus, scorer *factored, rng *rand.Rand) *lesson {
	l := &lesson{options: t, corpus: c, rng: rng, scorer: factored{parts: scorer.parts, bias: scorer.bias, sums: scorer.sums}}
	l.init(m, n)
	l.intentLoss.Smoothing, l.slotLoss.layout = smoothing, &l.layout
	return l
}

// Build implements nn.Net.
func (l *lesson) Build(g *nn.Graph) (losses []nn.Node) {
	l.apply = g.Apply
	l.drop = func(x nn.Node, multiple float64) nn.Node {
		return g.Dropout(x, multiple*l.options.Dropout)
	}
	alone, inContext := l.encode()
	var beliefs nn.Node
	if len(l.Intents) > 1 {
		scores := l.intentScores(alone, inContext)
		if losses = append(losses, g.Apply(&l.intentLoss, scores)); len(l.Labels) > 0 {
			beliefs = g.Apply(belief{}, scores)
		}
	}
	if len(l.Labels) > 0 {
		losses = append(losses, g.Apply(&l.slotLoss, l.slotScores(inContext, beliefs, &l.scorer)))
	}
	return losses
}

// Feed implements nn.Net.
func (l *lesson) Feed(examples []int, weight float32) {
	l.reset()
	l.intentLoss.Targets, l.intentLoss.Weight = l.intentLoss.Targets[:0], intentWeight*weight
	l.slotLoss.slots, l.slotLoss.weight = l.slotLoss.slots[:0], weight
	for _, i := range examples {
		l.vary(&l.corpus.examples[i])
		first := int32(len(l.items.ends))
		l.show()
		l.intentLoss.Targets = append(l.intentLoss.Targets, l.shown.intent)
		for _, s := range l.shown.slots {
			l.slotLoss.slots = append(l.slotLoss.slots, stretch{first + s.start, first + s.end, s.label})
		}
	}
}

func (l *lesson) chance(p float64) bool { return l.rng.Float64() < p }

// value draws a value that a slot with this label could have.
func (l *lesson) value(label, intent int32) []item {
	if l.chance(borrow) {
		intent = -1
	}
	values := l.corpus.values[[2]int32{l.corpus.kinds[label], intent}]
	return values[l.rng.IntN(len(values))]
}

// vary copies an example into shown. Some slots get another value of their kind, and some the end of one.
func (l *lesson) vary(e *example) {
	items, slots, at := l.shown.items[:0], l.shown.slots[:0], int32(0)
	for _, s := range e.slots {
		items = append(items, e.items[at:s.start]...)
		own, start := e.items[s.start:s.end], len(items)
		if l.chance(l.options.Swap) {
			items = append(items, l.value(s.label, e.intent)...)
		} else {
			items = append(items, own...)
		}
		if n := len(items) - start; n > 1 && l.chance(l.options.Swap/2) {
			if other := l.value(s.label, e.intent); len(other) > 1 {
				items = append(items[:start+1+l.rng.IntN(n-1)], other[1+l.rng.IntN(len(other)-1):]...)
			}
		}
		// What lies around the slot stays as it was.
		const before = afterMark | glued
		first, last := &items[start], &items[len(items)-1]
		first.look = first.look&^before | own[0].look&before
		last.look = last.look&^beforeMark | own[len(own)-1].look&beforeMark
		slots, at = append(slots, stretch{int32(start), int32(len(items)), s.label}), s.end
	}
	l.shown = example{append(items, e.items[at:]...), slots, e.intent}
}

// show adds the shown example to the batch, hiding some of what could be known of it.
func (l *lesson) show() {
	var hidden look
	for _, some := range []look{caseLooks, markLooks} {
		if l.chance(hideLooks) {
			hidden |= some
		}
	}
	v := l.corpus.vocabulary
	for _, it := range l.shown.items {
		// The rarer a word, the more it is like those that training never saw.
		if !l.chance(hideWord + hideRareWord/float64(1+v.counts[it.word])) {
			l.items.add(it.word)
			l.addGrams(v.grams[it.word])
		} else if l.items.add(unknown); !l.chance(hideSpelling) {
			l.addGrams(v.grams[it.word])
		}
		it.look &^= hidden
		if features := l.endItem(it, l.corpus.batch); len(features) > 0 && l.chance(hideFeatures) {
			clear(features)
		}
	}
	from := len(l.items.extra)
	l.endUtterance(l.shown.items, func(start, end int32) int32 {
		for _, s := range l.shown.slots {
			if s.start == start && s.end == end {
				return l.corpus.kinds[s.label]
			}
		}
		return -1
	})
	if l.chance(hideHints) {
		l.items.extra = l.items.extra[:from]
	}
}
