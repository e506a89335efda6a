package review

import (
	"context"
	"errors"
	"math"
	"slices"

	"github.com/cespare/xxhash/v2"
	"gonum.org/v1/gonum/blas"
	"gonum.org/v1/gonum/blas/blas32"

	"github.com/nluhost/nluhost/framework/host"
	"github.com/nluhost/nluhost/framework/nlu"
)

const (
	// batch is how many texts go to a plugin at a time.
	batch = 512
	// spellingWidth is the length of the vectors that stand in for an encoder's.
	spellingWidth = 768
	// gram is the length of their character n-grams.
	gram = 3
	// rarity is how much less a feature counts if only one utterance has it, as then it makes none alike.
	rarity = 0.8
)

// vectors is a matrix with a row for each of some utterances.
type vectors blas32.General

func newVectors(rows, width int) vectors {
	return vectors{Rows: rows, Cols: width, Stride: width, Data: make([]float32, rows*width)}
}

func (v vectors) row(i int) []float32 { return v.Data[i*v.Stride:][:v.Cols] }

func (v vectors) pick(indexes []int) vectors {
	picked := newVectors(len(indexes), v.Cols)
	for n, i := range indexes {
		copy(picked.row(n), v.row(i))
	}
	return picked
}

// cosines returns the product of each of v's rows with each of other's. Neither may be empty.
func (v vectors) cosines(other vectors) vectors {
	products := newVectors(v.Rows, other.Rows)
	blas32.Gemm(blas.NoTrans, blas.Trans, 1, blas32.General(v), blas32.General(other), 0, blas32.General(products))
	return products
}

func (v vectors) sum(indexes []int) []float32 {
	sum := make([]float32, v.Cols)
	for _, i := range indexes {
		addScaled(sum, 1, v.row(i))
	}
	return sum
}

// direction returns the mean of some rows, at unit length.
func (v vectors) direction(indexes []int) []float32 {
	sum := v.sum(indexes)
	normalise(sum)
	return sum
}

// tightness returns the mean cosine between two of some rows, which the length of their sum gives.
func (v vectors) tightness(indexes []int) float32 {
	n := float32(len(indexes))
	if n < 2 {
		return 1
	}
	sum := v.sum(indexes)
	return max(0, (dot(sum, sum)-n)/(n*(n-1)))
}

// centre takes away what all rows share, which says nothing of their intents, and gives each unit length.
func (v vectors) centre() {
	// The mean of a few rows is shrunk, or taking it away would make even the like ones unlike.
	const shrinkage = 20
	mean := make([]float32, v.Cols)
	for i := range v.Rows {
		normalise(v.row(i))
		addScaled(mean, 1/float32(v.Rows+shrinkage), v.row(i))
	}
	for i := range v.Rows {
		addScaled(v.row(i), -1, mean)
		normalise(v.row(i))
	}
}

func asVector(x []float32) blas32.Vector { return blas32.Vector{N: len(x), Inc: 1, Data: x} }

func dot(a, b []float32) float32 { return blas32.Dot(asVector(a), asVector(b)) }

func addScaled(to []float32, factor float32, x []float32) {
	blas32.Axpy(factor, asVector(x), asVector(to))
}

func normalise(x []float32) {
	if square := dot(x, x); square > 0 {
		blas32.Scal(float32(1/math.Sqrt(float64(square))), asVector(x))
	}
}

// embed gives the utterances their vectors, and reports whether they are an encoder's.
func (c *corpus) embed(ctx context.Context, o Options) (bool, error) {
	embedder, err := o.Host.Embedder(ctx, o.Config, o.Data)
	if errors.Is(err, host.ErrNoVectors) {
		c.spell(o.Config.Tokenizer)
		return false, nil
	} else if err != nil {
		return false, err
	}
	defer embedder.Close()
	err = c.inBatches(o.Host, "embedding", func(first int, requests []host.Request) error {
		embeddings, err := embedder.Embed(ctx, requests)
		if err != nil {
			return err
		}
		if first == 0 {
			c.vectors = newVectors(len(c.utterances), len(embeddings[0].Vector))
		}
		for n, embedding := range embeddings {
			copy(c.vectors.row(first+n), embedding.Vector)
		}
		return nil
	})
	c.vectors.centre()
	return true, err
}

// inBatches passes on every utterance, in order.
func (c *corpus) inBatches(h *host.Host, task string, each func(first int, requests []host.Request) error) error {
	done := 0
	for some := range slices.Chunk(c.utterances, batch) {
		requests := make([]host.Request, len(some))
		for n, u := range some {
			requests[n].Text = u.Text
		}
		if err := each(done, requests); err != nil {
			return err
		}
		done += len(some)
		h.Report.Progress(task, done, len(c.utterances))
	}
	return nil
}

// spell makes vectors of hashed words and character n-grams. Weighting them by inverse document frequency
// did worse, as it makes the values of slots count most.
func (c *corpus) spell(tokenizer nlu.Tokenizer) {
	features, frequency := make([][]uint64, len(c.utterances)), map[uint64]float64{}
	for i, u := range c.utterances {
		for _, token := range tokenizer.Split(u.Text) {
			word := []rune(" " + nlu.Fold(token.Text) + " ")
			features[i] = append(features[i], xxhash.Sum64String("word"+string(word)))
			for start := range max(1, len(word)-gram+1) {
				features[i] = append(features[i], xxhash.Sum64String(string(word[start:min(start+gram, len(word))])))
			}
		}
		slices.Sort(features[i])
		features[i] = slices.Compact(features[i])
		for _, feature := range features[i] {
			frequency[feature]++
		}
	}
	c.vectors = newVectors(len(c.utterances), spellingWidth)
	for i := range features {
		for _, feature := range features[i] {
			// With a random sign, features that share a place cancel on average.
			sign := float64(feature>>63)*2 - 1
			weight := 1 - rarity/frequency[feature]
			c.vectors.row(i)[feature%spellingWidth] += float32(sign * weight)
		}
	}
	c.vectors.centre()
}
