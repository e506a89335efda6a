package joint

import (
	"fmt"

	"github.com/nluhost/nluhost/framework/sdk"
	"github.com/nluhost/nluhost/plugins/internal/kernel"
	"github.com/nluhost/nluhost/plugins/internal/nn"
)

// network holds the weights.
type network struct {
	// table has a row for each word, then for each shared gram, each look and each hint.
	table, features *nn.Param
	window          nn.Linear
	gates           []nn.Linear
	intents         nn.Linear
	// steer and mask let the intent speak in the slots' hidden layer and in their scores.
	hidden, steer, mask, slots nn.Linear
}

// Where each part of the table starts.
func (m *model) gramRow() int32 { return int32(m.Words) }
func (m *model) lookRow() int32 { return m.gramRow() + int32(m.Shared) }
func (m *model) hintRow() int32 { return m.lookRow() + looks }

// weights visits every matrix of the network with its name and shape, in the order in which format 1 stores them.
func (m *model) weights(n *network, visit func(name string, p **nn.Param, rows, cols int)) {
	linear := func(name string, l *nn.Linear, in, out int) {
		visit(name+".weight", &l.W, in, out)
		visit(name+".bias", &l.B, 1, out)
	}
	intents, scores, features := len(m.Intents), 3*len(m.Labels), 0
	for _, block := range m.Features {
		features += block.Width
	}
	visit("embeddings", &n.table, int(m.hintRow())+hintsPerKind*m.Kinds, m.Embedding)
	visit("features", &n.features, features, m.Embedding)
	linear("window", &n.window, 3*m.Embedding, m.Hidden)
	n.gates = sized(n.gates, m.Layers)
	for i := range n.gates {
		linear(fmt.Sprint("gates.", i), &n.gates[i], m.Hidden, 2*m.Hidden)
	}
	linear("intents", &n.intents, m.Hidden+2*m.Embedding, intents)
	linear("hidden", &n.hidden, m.Hidden, m.Hidden)
	visit("intent_to_hidden", &n.steer.W, intents, m.Hidden)
	visit("intent_to_slots", &n.mask.W, intents, scores)
	linear("slots", &n.slots, m.Hidden, scores)
}

// pass is the network on one batch. Its nodes are gorgonia's in training and plain matrices in
// tagging, so that the layers are put together once for both.
type pass[Node any] struct {
	*model
	*network
	apply func(nn.Layer, ...Node) Node
	// drop hides values, at this multiple of the dropout rate.
	drop func(x Node, multiple float64) Node

	layout layout
	items  bags
	extras withFeatures
	sweeps []sweep
}

func (p *pass[Node]) init(m *model, n *network) {
	p.model = m
	p.use(n)
	p.sweeps = make([]sweep, m.Layers)
	for i := range p.sweeps {
		p.sweeps[i].layout = &p.layout
	}
}

// use makes the layers run with a network's weights.
func (p *pass[Node]) use(n *network) {
	p.network, p.items.table, p.extras.weights = n, n.table, n.features
}

// encode gives each item its vector alone and its vector in context.
func (p *pass[Node]) encode() (alone, inContext Node) {
	alone = p.apply(&p.items)
	if len(p.Features) > 0 {
		alone = p.apply(&p.extras, alone)
	}
	alone = p.drop(alone, 1)
	h := p.apply(nn.Relu{}, p.apply(p.window, p.apply(neighbours{layout: &p.layout}, alone)))
	for i, gates := range p.gates {
		h = p.apply(&p.sweeps[i], h, p.apply(gates, p.drop(h, 1)))
	}
	return alone, h
}

func (p *pass[Node]) intentScores(alone, inContext Node) Node {
	return p.apply(p.intents, p.drop(p.apply(summary{layout: &p.layout}, inContext, alone), 2))
}

// slotScores scores every item for every label. Beliefs is unused in a model without intents.
func (p *pass[Node]) slotScores(inContext, beliefs Node, scorer nn.Layer) Node {
	told := func(x Node, by nn.Linear) Node {
		if len(p.Intents) < 2 {
			return x
		}
		return p.apply(spread{layout: &p.layout}, x, p.apply(by, beliefs))
	}
	h := p.apply(nn.Relu{}, told(p.apply(p.hidden, p.drop(inContext, 1)), p.steer))
	return told(p.apply(scorer, p.drop(h, 0.5)), p.mask)
}

func (p *pass[Node]) reset() {
	p.layout.ends = p.layout.ends[:0]
	p.items.reset()
	p.extras.features.Resize(0, p.features.Rows)
}

// addGrams adds the grams that the network knows to the current item.
func (p *pass[Node]) addGrams(grams []int32) {
	for _, gram := range grams {
		if int(gram) < p.Shared {
			p.items.add(p.gramRow() + gram)
		}
	}
}

// endItem adds an item's looks and its features, and returns those.
func (p *pass[Node]) endItem(it item, batch *sdk.Batch) []float32 {
	for i := int32(0); it.look>>i != 0; i++ {
		if it.look>>i&1 != 0 {
			p.items.add(p.lookRow() + i)
		}
	}
	p.items.endItem()
	f := &p.extras.features
	from := len(f.Data)
	for i, block := range p.Features {
		f.Data = append(f.Data, batch.Features[i].Row(int(it.token))...)
		row := f.Data[len(f.Data)-block.Width:]
		kernel.Affine(row, row, block.Scale, 0)
	}
	f.Rows++
	return f.Data[from:]
}

// endUtterance adds the hints of the utterance whose items were just added.
func (p *pass[Node]) endUtterance(items []item, own func(start, end int32) int32) {
	from, first := len(p.items.extra), int32(len(p.items.ends)-len(items))
	p.items.extra = p.phrases.appendHints(p.items.extra, items, own)
	for i := range p.items.extra[from:] {
		h := &p.items.extra[from+i]
		h.item, h.number = first+h.item, p.hintRow()+h.number
	}
	p.layout.ends = append(p.layout.ends, len(p.items.ends))
}
