package cnn

import (
	"context"
	"encoding/binary"
	"fmt"

	"github.com/nluhost/nluhost/framework/nlu"
	"github.com/nluhost/nluhost/framework/sdk"
	"github.com/nluhost/nluhost/plugins/internal/crf"
	"github.com/nluhost/nluhost/plugins/internal/kernel"
	"github.com/nluhost/nluhost/plugins/internal/nn"
)

const (
	// chunkTokens keeps the layers' outputs in the processor's cache.
	chunkTokens = 96
	// keptFloats bounds the products that a worker remembers, at 6 MiB.
	keptFloats = 6 << 18
)

// Load implements sdk.Tagger.
func (t *Tagger) Load(state []byte) (err error) {
	t.model, err = load(state)
	t.idle = nil
	return err
}

// Tag implements sdk.Tagger.
func (t *Tagger) Tag(ctx context.Context, batch *sdk.Batch) ([]sdk.Answer, error) {
	if width := featureWidth(batch); width != t.model.Features {
		return nil, fmt.Errorf("the featurizers give %d values a token, but the model was trained on %d", width, t.model.Features)
	}
	w := t.takeWorker()
	defer t.returnWorker(w)
	answers := make([]sdk.Answer, len(batch.Utterances))
	for done := 0; done < len(answers); {
		if err := ctx.Err(); err != nil {
			return nil, err
		}
		w.read(batch, batch.Utterances[done:])
		w.forward()
		start := 0
		for _, end := range w.layout.ends {
			answers[done].Spans = w.decoder.Spans(w.Tags, w.tokens[start:end], w.out.RowRange(start, end))
			start, done = end, done+1
		}
	}
	return answers, nil
}

// takeWorker does without a sync.Pool, which would let a garbage collection empty the workers' memory.
func (t *Tagger) takeWorker() *worker {
	t.mu.Lock()
	defer t.mu.Unlock()
	if last := len(t.idle) - 1; last >= 0 {
		w := t.idle[last]
		t.idle = t.idle[:last]
		return w
	}
	return newWorker(t.model)
}

func (t *Tagger) returnWorker(w *worker) {
	t.mu.Lock()
	defer t.mu.Unlock()
	t.idle = append(t.idle, w)
}

// worker tags a chunk of utterances at a time. It remembers the products of each distinct input with
// the filters, so most tokens cost a few additions of vectors and the two small layers at the end.
type worker struct {
	*model
	rowOf    map[string]int32
	mostRows int
	branches []branch

	layout layout
	tokens []nlu.Token
	key    []byte
	// fresh and join hold the inputs that the chunk is the first to use.
	fresh   nn.Lookup
	join    withFeatures
	terms   []*nn.Matrix
	a, b    nn.Matrix
	out     nn.Matrix
	decoder crf.Decoder
}

// branch is a convolution with the products that it has computed.
type branch struct {
	project  nn.Linear
	window   *window
	products nn.Matrix
}

func newWorker(m *model) *worker {
	w := &worker{model: m, rowOf: map[string]int32{}, fresh: nn.Lookup{Table: m.embeddings}}
	floats := 0
	add := func(c *convolution) {
		w.branches = append(w.branches, branch{project: c.project, window: c.window(&w.layout)})
		w.terms = append(w.terms, new(nn.Matrix))
		floats += c.project.W.Cols
	}
	add(&m.local)
	for i := range m.sides {
		add(&m.sides[i].convolution)
	}
	w.mostRows = keptFloats / floats
	return w
}

// read takes utterances until the chunk is full.
func (w *worker) read(batch *sdk.Batch, utterances []sdk.Utterance) {
	if len(w.rowOf) > w.mostRows {
		clear(w.rowOf)
	}
	w.layout.reset()
	w.tokens, w.fresh.IDs = w.tokens[:0], w.fresh.IDs[:0]
	features := w.join.features.Data[:0]
	for n := 0; n < len(utterances) && len(w.tokens) < chunkTokens; n++ {
		u := &utterances[n]
		for i, token := range u.Tokens {
			word, ok := w.Vocabulary.id(token.Text)
			if !ok {
				continue
			}
			w.key = appendFeatureKey(binary.LittleEndian.AppendUint32(w.key[:0], uint32(word)), batch, u.First+i)
			row, seen := w.rowOf[string(w.key)]
			if !seen {
				row = int32(len(w.rowOf))
				w.rowOf[string(w.key)] = row
				w.fresh.IDs, features = append(w.fresh.IDs, word), appendFeatures(features, batch, u.First+i, w.FeatureScale)
			}
			w.layout.rows, w.tokens = append(w.layout.rows, row), append(w.tokens, token)
		}
		w.layout.endSentence()
	}
	w.join.features = kernel.View(features, len(w.fresh.IDs), w.Features)
}

// forward leaves the chunk's scores in out. It is net.Build without dropout.
func (w *worker) forward() {
	if len(w.fresh.IDs) > 0 {
		w.remember()
	}
	w.branches[0].window.Forward(w.terms[0], &w.branches[0].products)
	for i := range w.sides {
		s, b := &w.sides[i], &w.branches[1+i]
		b.window.Forward(&w.a, &b.products)
		(&pool{layout: &w.layout, reach: s.pooled}).Forward(&w.b, &w.a)
		s.mix.Forward(w.terms[1+i], &w.b)
	}
	merge{}.Forward(&w.a, w.terms...)
	w.scores.Forward(&w.out, &w.a)
}

// remember adds the products of the fresh inputs.
func (w *worker) remember() {
	w.fresh.Forward(&w.a)
	w.join.Forward(&w.b, &w.a)
	known := len(w.rowOf) - w.b.Rows
	for i := range w.branches {
		b := &w.branches[i]
		b.project.Forward(&w.a, &w.b)
		if b.products.Data == nil {
			// One allocation, whose pages cost nothing until they are used, leaves no garbage behind.
			b.products.Data = make([]float32, 0, (w.mostRows+2*chunkTokens)*w.a.Cols)
		}
		b.products = kernel.View(append(b.products.Data[:known*w.a.Cols], w.a.Data...), len(w.rowOf), w.a.Cols)
	}
}
