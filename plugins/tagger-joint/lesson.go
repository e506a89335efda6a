package joint

import (
	"math/rand/v2"

	"github.com/nluhost/nluhost/plugins/internal/nn"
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

func (t *tagger) newLesson(m *model, c *corpus, scorer *factored, rng *rand.Rand) *lesson {
	l := &lesson{options: t, corpus: c, rng: rng, scorer: factored{parts: scorer.parts, bias: scorer.bias, sums: scorer.sums}}
	l.init(m)
	l.intentLoss.Smoothing = float32(x("smooth", 0.05))
	l.slotLoss.layout, l.slotLoss.margin = &l.layout, float32(x("margin", 0))
	return l
}

// Build implements nn.Net.
func (l *lesson) Build(g *nn.Graph) (losses []nn.Node) {
	l.apply = g.Apply
	l.drop = func(x nn.Node, multiple float64) nn.Node {
		if multiple == 0 {
			return x
		}
		return g.Apply(nn.NewDropout(multiple*l.options.Dropout, l.rng), x)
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
	l.intentLoss.Targets, l.intentLoss.Weight = l.intentLoss.Targets[:0], float32(x("iw", 1))*weight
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

// vary copies an example into shown, with some of its slots' values swapped for others of their kind.
func (l *lesson) vary(e *example) {
	items, slots, at := l.shown.items[:0], l.shown.slots[:0], int32(0)
	for _, s := range e.slots {
		items = append(items, e.items[at:s.start]...)
		own, start := e.items[s.start:s.end], len(items)
		value := own
		if l.chance(l.options.Swap) {
			pool := [2]int32{l.corpus.kinds[s.label], e.intent}
			if l.chance(x("global", 0.5)) {
				pool[1] = -1
			}
			values := l.corpus.values[pool]
			value = values[l.rng.IntN(len(values))]
		}
		items = append(items, value...)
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
		if l.chance(0.5) {
			hidden |= some
		}
	}
	v := l.corpus.vocabulary
	wd, wf, gd, fd := x("wd", 0.05), x("wf", 0.7), x("gd", 0), x("fd", 0.15)
	for _, it := range l.shown.items {
		// The rarer a word, the more it is like those that training never saw.
		if l.chance(wd + wf/float64(1+v.counts[it.word])) {
			if l.items.add(unknown); !l.chance(gd) {
				l.addGrams(v.grams[it.word])
			}
		} else {
			l.items.add(it.word)
			l.addGrams(v.grams[it.word])
		}
		it.look &^= hidden
		if features := l.endItem(it, l.corpus.batch); len(features) > 0 && l.chance(fd) {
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
	if l.chance(x("hd", 0.2)) {
		l.items.extra = l.items.extra[:from]
	}
}
