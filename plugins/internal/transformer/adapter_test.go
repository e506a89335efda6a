package transformer

import (
	"math/rand/v2"
	"strings"
	"testing"

	"github.com/nluhost/nluhost/framework/nlu"
	"github.com/nluhost/nluhost/plugins/internal/nn"
	"github.com/nluhost/nluhost/plugins/internal/transformer/transformertest"
)

// probe takes the encoder's vectors for logits.
type probe struct {
	input               *Input
	tokenLoss, textLoss nn.CrossEntropy
}

func (p *probe) Build(g *nn.Graph) []nn.Node {
	tokens, texts := p.input.Build(g, 0.1)
	return []nn.Node{g.Apply(&p.tokenLoss, tokens()), g.Apply(&p.textLoss, texts())}
}

func (p *probe) Feed([]int, float32) {
	p.input.Reset()
	// The second needs two windows.
	for _, text := range []string{"hello", "book a flight to the hotel in xy"} {
		p.input.Add(text, nlu.Words.Split(text))
	}
	p.tokenLoss.Targets, p.tokenLoss.Weight = []int32{0, 1, 2, 3, 4, 5, 0, 1, 2}, 0.1
	p.textLoss.Targets, p.textLoss.Weight = []int32{1, 4}, 0.5
}

// adapt gives the encoder adapters that change it.
func adapt(t *testing.T, c *Checkpoint, e *Encoder, frozen int) {
	rng := rand.New(rand.NewPCG(5, 6))
	if err := c.Adapt(e, Adaptation{Rank: 2, Frozen: frozen}, rng); err != nil {
		t.Fatal(err)
	}
	e.visit(visitor{projection: func(_ part, p *projection, _, out int) {
		if p.adapter != nil {
			p.b = nn.NewParam(2, out, 0.5, rng)
		}
	}})
}

// asMPNet renames a BERT's tensors, and gives it a bias by relative position.
func asMPNet(m transformertest.Model) transformertest.Model {
	names := strings.NewReplacer("self.query", "attn.q", "self.key", "attn.k", "self.value", "attn.v",
		"attention.output.dense", "attention.attn.o", "attention.output.LayerNorm", "attention.LayerNorm")
	m = renamed(m, names.Replace)
	words := m.Tensors["embeddings.word_embeddings.weight"].Values
	m.Tensors["encoder.relative_attention_bias.weight"] = transformertest.Tensor{
		Shape: []uint64{32, 2}, Values: words[:64],
	}
	m.Config["model_type"] = "mpnet"
	return m
}

func TestGradients(t *testing.T) {
	for name, m := range map[string]transformertest.Model{
		"mean": transformertest.New(6, 8), "max": transformertest.New(6, 8), "cls": asMPNet(transformertest.New(6, 10)),
	} {
		c, e := open(t, folder(t, m), nn.Float32)
		e.Pooling = Pooling(name)
		adapt(t, c, e, map[string]int{"max": 1}[name])
		if err := nn.CheckGradients(func(*rand.Rand) nn.Net { return &probe{input: e.Input()} }, 0); err != nil {
			t.Errorf("with %s pooling: %v", name, err)
		}
	}
}

func TestGradientsThroughBytesAreCloseToExactOnes(t *testing.T) {
	dir := folder(t, transformertest.New(48, 16))
	var grads [2][]float32
	for i, precision := range []nn.Precision{nn.Int8, nn.Float32} {
		c, e := open(t, dir, precision)
		adapt(t, c, e, 0)
		grads[i] = must(nn.Gradients(func(*rand.Rand) nn.Net { return &probe{input: e.Input()} }, 0))
	}
	if got := cosine(grads[0], grads[1]); got < 0.99 {
		t.Errorf("the cosine between the two gradients is %.4f", got)
	}
}

func TestMergingKeepsTheAdaptedAnswers(t *testing.T) {
	for _, precision := range []nn.Precision{nn.Int8, nn.Float32} {
		c, e := open(t, folder(t, transformertest.New(48, 16)), precision)
		_, published := encode(t, e, "book a flight")
		adapt(t, c, e, 0)
		_, adapted := encode(t, e, "book a flight")
		if err := c.Merge(e); err != nil {
			t.Fatal(err)
		}
		_, merged := encode(t, must(Load(must(e.Assets()))), "book a flight")
		if near, far := cosine(merged.Data, adapted.Data), cosine(merged.Data, published.Data); near < 0.998 || far > 0.95 {
			t.Errorf("in %s the cosine is %.4f to the adapted encoder and %.4f to the published one", precision, near, far)
		}
	}
}
