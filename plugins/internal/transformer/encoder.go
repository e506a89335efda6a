// Package transformer is one encoder of the BERT family (Devlin et al., 2019), which also covers XLM-R, DistilBERT
// and MPNet. Open reads a model as Hugging Face publishes it, Encode runs it, and Adapt readies it for fine-tuning.
//
// A batch is its pieces end to end, with no padding: only attention knows where a text stops. Activations are
// quantised a row at a time, so no answer depends on the rest of its batch.
package transformer

import (
	"fmt"
	"sync"

	"github.com/nluhost/nluhost/plugins/internal/nn"
	"github.com/nluhost/nluhost/plugins/internal/subword"
)

// Encoder is a model and its tokenizer. It is safe for concurrent use.
type Encoder struct {
	Config
	storedTokenizer []byte
	tokenizer       *subword.Tokenizer
	// prefix is Config.Prefix as ids, after the one that opens every window.
	prefix []int32

	words wordTable
	// positions has a row for each place in a window, with the first token type's row added.
	positions *nn.Param
	norm      affine
	// buckets is MPNet's bias by relative position, and distances the same laid out for attention.
	buckets   *nn.Param
	distances nn.Matrix
	blocks    []block
	// frozen is how many of the first blocks fine-tuning leaves alone.
	frozen int

	workers, inputs sync.Pool
}

// block holds the weights of one transformer layer.
type block struct {
	// qkv gives queries, keys and values side by side.
	qkv, output, up, down     projection
	attentionNorm, outputNorm affine
}

// part names a weight. Those outside the blocks have block -1.
type part struct {
	block        int
	module, kind string
}

func (p part) String() string {
	if p.block < 0 {
		return p.module + "." + p.kind
	}
	return fmt.Sprintf("layers.%d.%s.%s", p.block, p.module, p.kind)
}

// visitor is what to do with each kind of weight. Either may be nil.
type visitor struct {
	param      func(name part, p **nn.Param, rows, cols int)
	projection func(name part, p *projection, in, out int)
}

// visit walks every weight but the word table, with its name and shape.
func (e *Encoder) visit(v visitor) {
	param := func(name part, p **nn.Param, rows, cols int) {
		if v.param != nil {
			v.param(name, p, rows, cols)
		}
	}
	norm := func(block int, module string, a *affine) {
		param(part{block, module, "weight"}, &a.gain, 1, e.Width)
		param(part{block, module, "bias"}, &a.bias, 1, e.Width)
	}
	dense := func(block int, module string, p *projection, in, out int) {
		param(part{block, module, "bias"}, &p.bias, 1, out)
		if v.projection != nil {
			v.projection(part{block, module, "weight"}, p, in, out)
		}
	}
	param(positionsPart, &e.positions, e.Window, e.Width)
	norm(-1, "norm", &e.norm)
	if e.Buckets > 0 {
		param(part{-1, "buckets", "weight"}, &e.buckets, e.Buckets, e.Heads)
	}
	if e.blocks == nil {
		e.blocks = make([]block, e.Layers)
	}
	for i := range e.blocks {
		b := &e.blocks[i]
		dense(i, "qkv", &b.qkv, e.Width, 3*e.Width)
		dense(i, "output", &b.output, e.Width, e.Width)
		norm(i, "attention_norm", &b.attentionNorm)
		dense(i, "up", &b.up, e.Width, e.Inner)
		dense(i, "down", &b.down, e.Inner, e.Width)
		norm(i, "output_norm", &b.outputNorm)
	}
}

var positionsPart = part{-1, "positions", "weight"}

// useTokenizer opens a compiled tokenizer and checks that it suits the configuration.
func (e *Encoder) useTokenizer(stored []byte) (err error) {
	e.storedTokenizer = stored
	e.tokenizer, err = subword.Open(stored)
	if err != nil {
		return err
	}
	if e.tokenizer.Size() > e.Vocabulary {
		return fmt.Errorf("the tokenizer has %d pieces, but the model has vectors for only %d; "+
			"take both from the same model", e.tokenizer.Size(), e.Vocabulary)
	}
	first, _ := e.tokenizer.Ends()
	e.prefix = []int32{first}
	for _, piece := range e.tokenizer.Append(nil, e.Prefix) {
		e.prefix = append(e.prefix, piece.ID)
	}
	if 2*len(e.prefix) > e.Window {
		return fmt.Errorf("the prefix fills over half of the model's window of %d pieces; shorten it", e.Window)
	}
	return nil
}

// Knows reports whether a word is one piece of the vocabulary.
func (e *Encoder) Knows(word string) bool { return len(e.tokenizer.Append(nil, word)) == 1 }
