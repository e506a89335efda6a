package cpm

import (
	"context"
	"math/rand/v2"

	"github.com/nluhost/nluhost/framework/polytope"
)

// picturePoints is as many points as a picture can show apart.
const picturePoints = 5000

// picture returns the corpus in two dimensions, or nil if it spans only one.
func (m *model) picture(ctx context.Context, fitted []*shape) (*polytope.Picture, error) {
	if m.space.Dims() < 2 {
		return nil, nil
	}
	polygon, err := m.find(ctx, fitted, kindHull, 2)
	if err != nil {
		return nil, err
	}
	triangle, err := m.find(ctx, fitted, kindSimplex, 2)
	if err != nil {
		return nil, err
	}
	picture := &polytope.Picture{Hull: polygon.Vertices, Simplex: triangle.Vertices}
	// A random sample (Knuth's selection sampling), since every n-th line of a generated file may be of one kind.
	random, rows := rand.New(rand.NewPCG(m.corpus.Seed, 0)), len(m.terms.Rows)
	for row := range rows {
		if random.IntN(rows-row) < picturePoints-len(picture.Points) {
			x, y := m.points.At(row, 0), m.points.At(row, 1)
			picture.Points = append(picture.Points, [2]float32{float32(x), float32(y)})
		}
	}
	return picture, nil
}
