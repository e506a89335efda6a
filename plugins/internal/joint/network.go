package joint

import (
	"fmt"

	"github.com/nluhost/nluhost/framework/sdk"
	"github.com/nluhost/nluhost/plugins/internal/crf"
	"github.com/nluhost/nluhost/plugins/internal/nn"
)

// The dropout before each head's last layer, as a multiple of the option.
const intentHeadDropout, slotHeadDropout = 2, 0.5

// network holds the weights.
type network struct {
	// embeddings has a row for each word, then for each shared gram, each shape flag and each kind of gazetteer match.
	embeddings, features *nn.Param
	window               nn.Linear
	gates                []nn.Linear
	intents              nn.Linear
	// intentToHidden and intentToSlots condition the slots' hidden layer and their scores on the intent.
	hidden, intentToHidden, intentToSlots, slots nn.Linear
}

// Where each part of the embeddings starts.
func (m *model) gramRow() int32  { return int32(m.Words) }
func (m *model) shapeRow() int32 { return m.gramRow() + int32(m.Shared) }
func (m *model) matchRow() int32 { return m.shapeRow() + shapeFlagCount }

func (m *model) featureWidth() (width int) {
	for _, block := range m.Features {
		width += block.Width
	}
	return width
}

// weights visits every matrix of the network with its name and shape, in the order in which format 1 stores them.
func (m *model) weights(n *network, visit func(name string, p **nn.Param, rows, cols int)) {
	linear := func(name string, l *nn.Linear, in, out int) {
		visit(name+".weight", &l.W, in, out)
		visit(name+".bias", &l.B, 1, out)
	}
	intents, scores := len(m.Intents), crf.ScoresPerLabel*len(m.Labels)
	visit("embeddings", &n.embeddings, int(m.matchRow())+matchesPerKind*m.Kinds, m.Embedding)
	visit("features", &n.features, m.featureWidth(), m.Embedding)
	linear("window", &n.window, windowSize*m.Embedding, m.Hidden)
	n.gates = sized(n.gates, m.Layers)
	for i := range n.gates {
		linear(fmt.Sprint("gates.", i), &n.gates[i], m.Hidden, 2*m.Hidden)
	}
	linear("intents", &n.intents, m.Hidden+2*m.Embedding, intents)
	linear("hidden", &n.hidden, m.Hidden, m.Hidden)
	visit("intent_to_hidden", &n.intentToHidden.W, intents, m.Hidden)
	visit("intent_to_slots", &n.intentToSlots.W, intents, scores)
	linear("slots", &n.slots, m.Hidden, scores)
}

// pass is the network on one batch. Its nodes are gorgonia's in training and plain matrices in
// tagging, so that the layers are put together once for both.
type pass[Node any] struct {
	*model
	*network
	runner      nn.Runner[Node]
	dropoutRate float64

	// layout places the utterances, none of them empty, among the rows.
	layout   nn.Layout
	embedded embeddingBag
	extras   withFeatures
	poolings []qrnnPooling
}

func (p *pass[Node]) init(m *model, n *network) {
	p.model = m
	p.use(n)
	p.poolings = make([]qrnnPooling, m.Layers)
	for i := range p.poolings {
		p.poolings[i].Layout = &p.layout
	}
}

func (p *pass[Node]) apply(layer nn.Layer, in ...Node) Node { return p.runner.Apply(layer, in...) }

// drop applies this multiple of the dropout rate.
func (p *pass[Node]) drop(x Node, multiple float64) Node {
	return p.runner.Dropout(x, multiple*p.dropoutRate)
}

// use makes the layers run with a network's weights.
func (p *pass[Node]) use(n *network) {
	p.network, p.embedded.embeddings, p.extras.weights = n, n.embeddings, n.features
}

// encode gives each token its vector alone and its vector in context.
func (p *pass[Node]) encode() (embedded, contextual Node) {
	embedded = p.apply(&p.embedded)
	if len(p.Features) > 0 {
		embedded = p.apply(&p.extras, embedded)
	}
	embedded = p.drop(embedded, 1)
	h := p.apply(nn.Relu{}, p.apply(p.window, p.apply(concatWindow{Layout: &p.layout}, embedded)))
	for i, gates := range p.gates {
		h = p.apply(&p.poolings[i], h, p.apply(gates, p.drop(h, 1)))
	}
	return embedded, h
}

func (p *pass[Node]) intentScores(embedded, contextual Node) Node {
	return p.apply(p.intents, p.drop(p.apply(maxMeanPooling{Layout: &p.layout}, contextual, embedded), intentHeadDropout))
}

// slotScores scores every token for every label. A model with fewer than two intents ignores intentProbs.
func (p *pass[Node]) slotScores(contextual, intentProbs Node, scorer nn.Layer) Node {
	conditioned := func(x Node, by nn.Linear) Node {
		if len(p.Intents) < 2 {
			return x
		}
		return p.apply(broadcastAdd{Layout: &p.layout}, x, p.apply(by, intentProbs))
	}
	h := p.apply(nn.Relu{}, conditioned(p.apply(p.hidden, p.drop(contextual, 1)), p.intentToHidden))
	return conditioned(p.apply(scorer, p.drop(h, slotHeadDropout)), p.intentToSlots)
}

func (p *pass[Node]) reset() {
	p.layout.Reset()
	p.embedded.reset()
	p.extras.reset()
}

// addGrams adds the grams that the network knows to the current token.
func (p *pass[Node]) addGrams(grams []int32) {
	for _, gram := range grams {
		if int(gram) < p.Shared {
			p.embedded.add(p.gramRow() + gram)
		}
	}
}

// endToken adds a token's shape flags and its features, and returns the features.
func (p *pass[Node]) endToken(tok token, batch *sdk.Batch) []float32 {
	for i := int32(0); tok.flags>>i != 0; i++ {
		if tok.flags>>i&1 != 0 {
			p.embedded.add(p.shapeRow() + i)
		}
	}
	p.embedded.endToken()
	return p.extras.add(p.Features, batch, tok)
}

// endUtterance adds the gazetteer matches of the utterance whose tokens were just added.
func (p *pass[Node]) endUtterance(tokens []token, own func(start, end int32) int32) {
	from, first := len(p.embedded.extra), int32(len(p.embedded.Ends)-len(tokens))
	p.embedded.extra = p.gazetteer.appendMatches(p.embedded.extra, tokens, own)
	for i := range p.embedded.extra[from:] {
		h := &p.embedded.extra[from+i]
		h.token, h.number = first+h.token, p.matchRow()+h.number
	}
	p.layout.End(len(p.embedded.Ends))
}
