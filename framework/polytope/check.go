package polytope

import (
	"fmt"
	"math"
	"slices"
)

// Check returns the first way in which polytopes do not fit one another, or a corpus of so many utterances.
// The host refuses a reply that fails it.
func Check(polytopes []Polytope, utterances int) error {
	var earlier []int
	for i, p := range polytopes {
		if err := p.check(earlier, utterances); err != nil {
			return fmt.Errorf("polytopes[%d]: %w", i, err)
		}
		earlier = append(earlier, len(p.Vertices))
	}
	return nil
}

// check is given the number of vertices in each earlier polytope.
func (p *Polytope) check(earlier []int, utterances int) error {
	if p.Dims < 1 || len(p.Vertices) == 0 {
		return fmt.Errorf("it has %d dimensions and %d vertices", p.Dims, len(p.Vertices))
	}
	for k, v := range p.Vertices {
		if err := v.check(p.Dims, earlier); err != nil {
			return fmt.Errorf("vertex %d %w", k, err)
		}
	}
	if len(p.Mixes) != 0 && len(p.Mixes) != utterances {
		return fmt.Errorf("it has %d mixes for %d utterances", len(p.Mixes), utterances)
	}
	for i, mix := range p.Mixes {
		if len(mix) != 0 && len(mix) != len(p.Vertices) {
			return fmt.Errorf("mix %d has %d weights for %d vertices", i, len(mix), len(p.Vertices))
		}
	}
	return nil
}

func (v *Pattern) check(dims int, earlier []int) error {
	parents := 0
	if len(earlier) > 0 {
		parents = earlier[len(earlier)-1]
	}
	isVertexOrNone := func(k, vertices int) bool { return -1 <= k && k < vertices }
	switch {
	case v.Share < 0 || v.Share > 1:
		return fmt.Errorf("has the share %g, which is not from 0 to 1", v.Share)
	case len(v.Coordinates) != 0 && len(v.Coordinates) != dims:
		return fmt.Errorf("has %d coordinates in %d dimensions", len(v.Coordinates), dims)
	case v.Parent != nil && (*v.Parent < 0 || *v.Parent >= parents):
		return fmt.Errorf("has the parent %d, and the polytope before has %d vertices", *v.Parent, parents)
	case len(v.Ancestors) != 0 && !slices.EqualFunc(v.Ancestors, earlier, isVertexOrNone):
		return fmt.Errorf("has the ancestors %v, and the polytopes before have %v vertices", v.Ancestors, earlier)
	}
	return nil
}

// Check returns why a picture cannot be drawn. The host refuses a reply that fails it. A nil picture passes.
func (p *Picture) Check() error {
	if p == nil {
		return nil
	}
	for _, corner := range slices.Concat(p.Hull, p.Simplex) {
		if at := corner.Coordinates; len(at) != 2 || max(math.Abs(at[0]), math.Abs(at[1])) > math.MaxFloat32 {
			return fmt.Errorf("a corner of the picture is at %v, and needs two coordinates that fit in a float32", at)
		}
	}
	return nil
}
