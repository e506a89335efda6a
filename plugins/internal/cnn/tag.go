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
		return nil, fmt.Errorf("the featurizers give %d values a token, but the model was trained on %d",
			width, t.model.Features)
	}
	w := t.takeWorker()
	defer t.returnWorker(w)
	answers := make([]sdk.Answer, len(batch.Utterances))
	for done := 0; done < len(answers); {
		if err := ctx.Err(); err != nil {
			return nil, err
		}
		w.read(batch, batch.Utterances[done:])
		scores := w.forward()
		for start, end := range w.layout.Sentences {
			answers[done].Spans = w.decoder.Spans(w.Tags, w.tokens[start:end], scores.RowRange(start, end))
			done++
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
	// The network embeds only the inputs that a chunk is the first to use.
	network[*nn.Matrix]
	eager nn.Eager
	// rowOf gives each remembered input its row in every cache.
	rowOf    map[string]int32
	mostRows int
	caches   []productCache

	tokens  []nlu.Token
	key     []byte
	decoder crf.Decoder
}

// productCache holds the products of the remembered inputs with one convolution's filters.
type productCache struct {
	filters  nn.Linear
	products nn.Matrix
}

func newWorker(m *model) *worker {
	w := &worker{rowOf: map[string]int32{}}
	w.init(m)
	w.runner = &w.eager
	floats := 0
	for _, c := range m.convolutions() {
		w.caches = append(w.caches, productCache{filters: c.project})
		floats += c.project.W.Cols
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
	w.tokens, w.words.IDs = w.tokens[:0], w.words.IDs[:0]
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
				w.words.IDs, features = append(w.words.IDs, word), appendFeatures(features, batch, u.First+i, w.FeatureScale)
			}
			w.layout.rows, w.tokens = append(w.layout.rows, row), append(w.tokens, token)
		}
		w.layout.endSentence()
	}
	w.join.features = kernel.View(features, len(w.words.IDs), w.Features)
}

// forward returns the chunk's scores, which are valid until the next call.
func (w *worker) forward() *nn.Matrix {
	if len(w.words.IDs) > 0 {
		w.remember()
	}
	w.eager.Reset()
	return w.tagScores(func(i int) *nn.Matrix { return &w.caches[i].products })
}

// remember adds the products of the new inputs to the caches.
func (w *worker) remember() {
	w.eager.Reset()
	inputs := w.embed()
	known := len(w.rowOf) - inputs.Rows
	for i := range w.caches {
		c := &w.caches[i]
		fresh := w.eager.Apply(&c.filters, inputs)
		if c.products.Data == nil {
			// One allocation, whose pages cost nothing until they are used, leaves no garbage behind.
			c.products.Data = make([]float32, 0, (w.mostRows+2*chunkTokens)*fresh.Cols)
		}
		c.products = kernel.View(append(c.products.Data[:known*fresh.Cols], fresh.Data...), len(w.rowOf), fresh.Cols)
	}
}
