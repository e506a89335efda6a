package crf

import (
	"math"
	"slices"

	"github.com/nluhost/nluhost/framework/nlu"
	"github.com/nluhost/nluhost/framework/sdk"
	"github.com/nluhost/nluhost/plugins/internal/kernel"
)

// TagSet numbers the BIO tags of some sorted labels: 0 is O, then comes every label's B, and then
// every label's I.
type TagSet []nlu.Label

// NewTagSet collects the labels of the utterances' spans.
func NewTagSet(utterances []sdk.Utterance) TagSet {
	var set TagSet
	for i := range utterances {
		for _, span := range utterances[i].Spans {
			if at, found := slices.BinarySearchFunc(set, span.Label, nlu.Label.Compare); !found {
				set = slices.Insert(set, at, span.Label)
			}
		}
	}
	return set
}

// Size returns the number of tags.
func (s TagSet) Size() int { return 1 + 2*len(s) }

// Append adds the tag of each of an utterance's tokens to dst. A label not in the set counts as O.
func (s TagSet) Append(dst []int32, u *sdk.Utterance) []int32 {
	for _, tag := range nlu.Tags(u.Tokens, u.Spans) {
		at, found := slices.BinarySearchFunc(s, tag.Label, nlu.Label.Compare)
		switch {
		case !found:
			at = -1
		case tag.Inside:
			at += len(s)
		}
		dst = append(dst, int32(1+at))
	}
	return dst
}

// Spans turns a path on which every I continues its label into spans. A span's confidence is the
// lowest of its tokens'.
func (s TagSet) Spans(tokens []nlu.Token, path []int32, confidence func(token int) float32) []nlu.Span {
	var spans []nlu.Span
	for i, tag := range path {
		if tag == 0 {
			continue
		}
		if int(tag) <= len(s) {
			spans = append(spans, nlu.Span{Label: s[tag-1], Start: tokens[i].Start, Confidence: 1})
		}
		span := &spans[len(spans)-1]
		span.End, span.Confidence = tokens[i].End, min(span.Confidence, float64(confidence(i)))
	}
	return spans
}

// Decoder finds, by Viterbi, the best path of tags on which every I continues its label. It keeps its memory
// from call to call, and serves one goroutine.
type Decoder struct {
	best          kernel.Matrix
	path          []int32
	probabilities []float32
}

// Path decodes one utterance's scores, a row for each token and a column for each tag of a TagSet.
// The result is valid until the next call.
func (d *Decoder) Path(scores kernel.Matrix) []int32 {
	d.path = slices.Grow(d.path[:0], scores.Rows)[:scores.Rows]
	d.best.Resize(scores.Rows, scores.Cols)
	labels := scores.Cols / 2
	inside := 1 + labels
	for t := range scores.Rows {
		row, best := scores.Row(t), d.best.Row(t)
		if t == 0 {
			copy(best, row[:inside])
			for i := inside; i < len(best); i++ {
				best[i] = float32(math.Inf(-1))
			}
			continue
		}
		last := d.best.Row(t - 1)
		kernel.Affine(best[:inside], row, 1, kernel.Largest(last))
		kernel.Max(best[inside:], last[1:], last[inside:])
		kernel.Add(best[inside:], row[inside:])
	}
	tag := 0
	for t := scores.Rows - 1; t >= 0; t-- {
		best := d.best.Row(t)
		if tag < inside {
			tag = max(0, slices.Index(best, kernel.Largest(best)))
		} else if best[tag-labels] >= best[tag] {
			tag -= labels
		}
		if t == 0 && tag >= inside { // Only scores that are not numbers lead here.
			tag -= labels
		}
		d.path[t] = int32(tag)
	}
	return d.path
}

// Spans decodes one utterance, and takes confidences from a softmax of each token's scores.
func (d *Decoder) Spans(set TagSet, tokens []nlu.Token, scores kernel.Matrix) []nlu.Span {
	path := d.Path(scores)
	d.probabilities = slices.Grow(d.probabilities[:0], scores.Cols)[:scores.Cols]
	return set.Spans(tokens, path, func(t int) float32 {
		row := scores.Row(t)
		sum := kernel.Exp(d.probabilities, row, kernel.Largest(row))
		return d.probabilities[path[t]] / sum
	})
}
