// Package hull finds convex hulls by the Quickhull algorithm of Barber, Dobkin and Huhdanpaa.
package hull

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"
)

const (
	// MaxDims is the most dimensions of a hull. Each one multiplies the facets about sevenfold.
	MaxDims = 6
	// maxFacets bounds time and memory.
	maxFacets = 1_000_000
	// coplanarTolerance is a facet's thickness, as a part of the largest coordinate. The first simplex must
	// be minStartHeight such thicknesses high.
	coplanarTolerance, minStartHeight = 1e-11, 100
	// parallelTolerance is how far a facet's normal must be from the span of others to add to it.
	parallelTolerance = 1e-7
)

var (
	errFlat     = errors.New("the points span fewer dimensions than they have")
	errRounding = errors.New("too many points lie almost on one facet to tell the hull; " +
		"use fewer dimensions, or the simplex")
)

// Hull is the least convex polytope that holds a set of points.
type Hull struct {
	// Vertices are indexes of points: anticlockwise in two dimensions, and otherwise rising.
	Vertices []int
	Volume   float64
}

// facet is a simplex on the hull's surface. A flat face is cut into several.
type facet struct {
	corners [MaxDims]int32
	// beside[k] is the facet that has all of these corners but the k-th.
	beside [MaxDims]*facet
	// A point is normal·point - offset above the facet.
	normal [MaxDims]float64
	offset float64
	// volume is that of the parallelepiped on the corners and the builder's centre.
	volume  float64
	outside []int32
	gone    bool
}

type builder struct {
	points *mat.Dense
	dims   int
	// centre is inside the hull, and a point less than thickness above a facet counts as on it.
	centre    []float64
	thickness float64
	facets    []*facet
}

// Find returns the hull of the rows of points, which have at most MaxDims columns and span them all.
func Find(ctx context.Context, points *mat.Dense) (*Hull, error) {
	n, dims := points.Dims()
	b := &builder{points: points, dims: dims, thickness: coplanarTolerance * max(mat.Max(points), -mat.Min(points))}
	if err := b.start(); err != nil {
		return nil, err
	}
	for point := range int32(n) {
		b.assign(point, b.facets)
	}
	for done := 0; done < len(b.facets); {
		if f := b.facets[done]; f.gone || len(f.outside) == 0 {
			done++
		} else if err := cmp.Or(ctx.Err(), b.add(f)); err != nil {
			return nil, err
		}
		if len(b.facets) > 2*maxFacets {
			b.facets, done = slices.DeleteFunc(b.facets, isGone), 0
			if len(b.facets) > maxFacets {
				return nil, fmt.Errorf("the hull has more than %d facets; use fewer dimensions, or the simplex", maxFacets)
			}
		}
	}
	b.facets = slices.DeleteFunc(b.facets, isGone)
	return b.hull(), nil
}

func isGone(f *facet) bool { return f.gone }

func (b *builder) point(i int32) []float64 { return b.points.RawRowView(int(i)) }

func (b *builder) height(f *facet, point int32) float64 {
	return dot(f.normal[:b.dims], b.point(point)) - f.offset
}

// start makes the facets of a large simplex.
func (b *builder) start() error {
	n, _ := b.points.Dims()
	corners := []int32{int32(floats.MinIdx(mat.Col(nil, 0, b.points)))}
	var edges span
	edge := make([]float64, b.dims)
	for range b.dims {
		far, most := int32(-1), minStartHeight*b.thickness
		for point := range int32(n) {
			if length := edges.reject(floats.SubTo(edge, b.point(point), b.point(corners[0]))); length > most {
				far, most = point, length
			}
		}
		if far < 0 {
			return errFlat
		}
		edges.add(floats.SubTo(edge, b.point(far), b.point(corners[0])), 0)
		corners = append(corners, far)
	}
	b.centre = make([]float64, b.dims)
	for _, corner := range corners {
		floats.AddScaled(b.centre, 1/float64(len(corners)), b.point(corner))
		b.facets = append(b.facets, &facet{})
	}
	for k, f := range b.facets {
		copy(f.corners[:], slices.Concat(corners[:k], corners[k+1:]))
		copy(f.beside[:], slices.Concat(b.facets[:k], b.facets[k+1:]))
		b.orient(f)
	}
	return nil
}

// orient finds a facet's plane from its corners.
func (b *builder) orient(f *facet) {
	var edges span
	origin, normal := b.point(f.corners[0]), f.normal[:b.dims]
	f.volume = 1
	for _, corner := range f.corners[1:b.dims] {
		f.volume *= edges.add(floats.SubTo(normal, b.point(corner), origin), 0)
	}
	depth := edges.reject(floats.SubTo(normal, origin, b.centre))
	floats.Scale(1/depth, normal)
	f.offset, f.volume = dot(normal, origin), f.volume*depth
}

// assign gives a point to the first of the facets that it is above, if any.
func (b *builder) assign(point int32, facets []*facet) {
	for _, f := range facets {
		if b.height(f, point) > b.thickness {
			f.outside = append(f.outside, point)
			return
		}
	}
}

// add replaces the facets seen from the point furthest above f with a cone from that point.
func (b *builder) add(f *facet) error {
	apex := slices.MaxFunc(f.outside, func(p, q int32) int { return cmp.Compare(b.height(f, p), b.height(f, q)) })
	f.gone = true
	seen, first := []*facet{f}, len(b.facets)
	open := map[ridge]side{}
	for i := 0; i < len(seen); i++ {
		old := seen[i]
		for k, next := range old.beside[:b.dims] {
			switch {
			case next.gone:
			case b.height(next, apex) > b.thickness:
				next.gone, seen = true, append(seen, next)
			default:
				cone := &facet{corners: old.corners}
				cone.corners[k], cone.beside[k] = apex, next
				next.beside[slices.Index(next.beside[:], old)] = cone
				b.orient(cone)
				b.link(cone, k, open)
				b.facets = append(b.facets, cone)
			}
		}
	}
	if len(open) > 0 || len(b.facets) == first {
		return errRounding
	}
	for _, old := range seen {
		for _, point := range old.outside {
			if point != apex {
				b.assign(point, b.facets[first:])
			}
		}
		old.outside, old.beside = nil, [MaxDims]*facet{}
	}
	return nil
}

// ridge is the sorted corners that two facets share, and side one facet's place for the other.
type (
	ridge [MaxDims]int32
	side  struct {
		facet *facet
		k     int
	}
)

// link joins a facet of a cone, whose corner apex is the tip, to the others made so far.
func (b *builder) link(f *facet, apex int, open map[ridge]side) {
	for k := range b.dims {
		if k == apex {
			continue
		}
		key := ridge(f.corners)
		key[k] = -1
		slices.Sort(key[:b.dims])
		if other, ok := open[key]; ok {
			f.beside[k], other.facet.beside[other.k] = other.facet, f
			delete(open, key)
		} else {
			open[key] = side{f, k}
		}
	}
}

// hull sums up the facets. A corner in the middle of an edge or a face is no vertex: the normals
// around it do not span the space.
func (b *builder) hull() *Hull {
	h := &Hull{}
	normals := map[int32]*span{}
	for _, f := range b.facets {
		h.Volume += f.volume / math.Gamma(float64(b.dims+1))
		for _, corner := range f.corners[:b.dims] {
			if normals[corner] == nil {
				normals[corner] = &span{}
			}
			if around, normal := normals[corner], f.normal; around.rank < b.dims {
				around.add(normal[:b.dims], parallelTolerance)
				if around.rank == b.dims {
					h.Vertices = append(h.Vertices, int(corner))
				}
			}
		}
	}
	slices.Sort(h.Vertices)
	if b.dims == 2 {
		angle := func(i int) float64 {
			return math.Atan2(b.points.At(i, 1)-b.centre[1], b.points.At(i, 0)-b.centre[0])
		}
		slices.SortFunc(h.Vertices, func(i, j int) int { return cmp.Compare(angle(i), angle(j)) })
	}
	return h
}
