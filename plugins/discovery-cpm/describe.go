package cpm

import (
	"context"
	"slices"
	"strings"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"

	"github.com/nluhost/nluhost/framework/polytope"
	"github.com/nluhost/nluhost/plugins/discovery-cpm/internal/lowest"
	"github.com/nluhost/nluhost/plugins/internal/kernel"
)

const (
	// templateSources is how many of a vertex's nearest utterances its templates are drawn from.
	templateSources = 30
	// minWordWeight leaves out the words that are at a vertex only by rounding.
	minWordWeight   = 1e-9
	cancelCheckRows = 1024
)

// describe gives a shape its patterns, one for each row of corners, and its owners.
func (m *model) describe(ctx context.Context, s *shape, corners *mat.Dense) error {
	count, _ := corners.Dims()
	near, err := m.assignRows(ctx, s, corners, max(m.options.Nearest, templateSources))
	if err != nil {
		return err
	}
	words, err := m.words()
	if err != nil {
		return err
	}
	s.Vertices = make([]polytope.Pattern, count)
	for row, k := range s.owner {
		s.Vertices[k].Share += m.terms.Copies[row]
	}
	total := floats.Sum(m.terms.Copies)
	for k := range s.Vertices {
		if err := ctx.Err(); err != nil {
			return err
		}
		v := &s.Vertices[k]
		v.Share /= total
		v.Coordinates = corners.RawRowView(k)
		v.TopWords = m.topWords(v.Coordinates)
		var sources []int
		for rank, entry := range near[k].Sorted() {
			utterance := int(m.terms.First[entry.Index])
			if rank < m.options.Nearest {
				distance := floats.Distance(v.Coordinates, m.points.RawRowView(int(entry.Index))[:s.Dims], 2)
				text := m.corpus.Utterances[utterance].Text
				v.Nearest = append(v.Nearest, polytope.Neighbour{Text: text, Distance: distance})
			}
			// In a small corpus the nearest are most of it, and many belong to other vertices.
			if rank < templateSources && (rank == 0 || s.simplex == nil || s.owner[entry.Index] == int32(k)) {
				sources = append(sources, utterance)
			}
		}
		if m.options.Templates > 0 {
			v.Templates = leadWith(v.TopWords, words.Templates(sources, m.options.Templates))
		}
	}
	return nil
}

// leadWith puts first the templates that have the top word. The others are often what many
// vertices have in common.
func leadWith(topWords, templates []string) []string {
	var with, without []string
	for _, template := range templates {
		if len(topWords) > 0 && slices.Contains(strings.Fields(template), topWords[0]) {
			with = append(with, template)
		} else {
			without = append(without, template)
		}
	}
	return append(with, without...)
}

// assignRows sets each row's owner, and returns the size rows nearest to each corner.
func (m *model) assignRows(ctx context.Context, s *shape, corners *mat.Dense, size int) ([]*lowest.Set, error) {
	count, _ := corners.Dims()
	near, raw := make([]*lowest.Set, count), corners.RawMatrix()
	halfSquares, values := make([]float64, count), make([]float64, count)
	for k := range near {
		near[k], halfSquares[k] = lowest.New(size), floats.Dot(corners.RawRowView(k), corners.RawRowView(k))/2
	}
	s.owner = make([]int32, len(m.terms.Rows))
	for row := range s.owner {
		if row%cancelCheckRows == 0 && ctx.Err() != nil {
			return nil, ctx.Err()
		}
		point := m.points.RawRowView(row)[:s.Dims]
		halfSquare := floats.Dot(point, point) / 2
		kernel.Dots64(values, raw.Data, raw.Stride, point)
		for k, set := range near {
			values[k] = halfSquare + halfSquares[k] - values[k] // half the squared distance
			set.Offer(row, values[k:k+1])
		}
		if s.simplex == nil {
			s.owner[row] = int32(floats.MinIdx(values))
			continue
		}
		s.simplex.Mix(values, point)
		s.owner[row] = int32(floats.MaxIdx(values))
	}
	return near, nil
}

// topWords returns the heaviest words at a point.
func (m *model) topWords(point []float64) []string {
	weights := m.space.Words(point)
	floats.Scale(-1, weights)
	var top lowest.Set
	top.Reset(m.options.TopWords, -minWordWeight)
	top.Offer(0, weights)
	words := make([]string, len(top.Sorted()))
	for i, entry := range top.Sorted() {
		words[i] = m.terms.Words[entry.Index]
	}
	return words
}
