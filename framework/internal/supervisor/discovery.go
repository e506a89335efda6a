package supervisor

import (
	"cmp"
	"fmt"
	"math"
	"slices"

	"github.com/nluhost/nluhost/framework/nlu"
)

// checkDiscovery rejects a plugin's reply whose parts do not fit one another or the utterances.
// It makes missing lists empty, so that programs that read the JSON meet no null.
func checkDiscovery(found *nlu.Discovery, utterances int) error {
	fill(&found.Polytopes)
	fill(&found.Groups)
	fill(&found.Assignments)
	var earlier []int
	for i := range found.Polytopes {
		p := &found.Polytopes[i]
		if err := checkPolytope(p, earlier, utterances); err != nil {
			return fmt.Errorf("polytopes[%d]: %w", i, err)
		}
		earlier = append(earlier, len(p.Vertices))
	}
	return cmp.Or(checkGroups(found, utterances), checkPicture(found.Picture))
}

func fill[T any](list *[]T) {
	if *list == nil {
		*list = []T{}
	}
}

// checkPolytope is given the number of vertices in each earlier polytope.
func checkPolytope(p *nlu.Polytope, earlier []int, utterances int) error {
	parents := 0
	if len(earlier) > 0 {
		parents = earlier[len(earlier)-1]
	}
	if p.Dims < 1 || len(p.Vertices) == 0 {
		return fmt.Errorf("it has %d dimensions and %d vertices", p.Dims, len(p.Vertices))
	}
	for k := range p.Vertices {
		v := &p.Vertices[k]
		fill(&v.TopWords)
		fill(&v.Nearest)
		switch {
		case v.Share < 0 || v.Share > 1:
			return fmt.Errorf("vertex %d has the share %g, which is not from 0 to 1", k, v.Share)
		case len(v.Coordinates) != 0 && len(v.Coordinates) != p.Dims:
			return fmt.Errorf("vertex %d has %d coordinates in %d dimensions", k, len(v.Coordinates), p.Dims)
		case v.Parent != nil && (*v.Parent < 0 || *v.Parent >= parents):
			return fmt.Errorf("vertex %d has the parent %d, and the polytope before has %d vertices", k, *v.Parent, parents)
		case len(v.Ancestors) != 0 && !slices.EqualFunc(v.Ancestors, earlier, func(k, n int) bool { return -1 <= k && k < n }):
			return fmt.Errorf("vertex %d has the ancestors %v, and the polytopes before have %v vertices", k, v.Ancestors, earlier)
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

func checkGroups(found *nlu.Discovery, utterances int) error {
	if n := len(found.Assignments); n != 0 && n != utterances {
		return fmt.Errorf("there are %d assignments for %d utterances", n, utterances)
	}
	sizes := make([]int, len(found.Groups))
	for i, group := range found.Assignments {
		if group < nlu.NoGroup || group >= len(sizes) {
			return fmt.Errorf("utterance %d is assigned to group %d, and there are %d groups", i, group, len(sizes))
		}
		if group != nlu.NoGroup {
			sizes[group]++
		}
	}
	for k, g := range found.Groups {
		if g.Size < 0 || g.Size > utterances || len(found.Assignments) > 0 && g.Size != sizes[k] {
			return fmt.Errorf("group %d has the size %d, and %d of the %d utterances are assigned to it", k, g.Size, sizes[k], utterances)
		}
	}
	return nil
}

func checkPicture(picture *nlu.Picture) error {
	if picture == nil {
		return nil
	}
	for _, corner := range slices.Concat(picture.Hull, picture.Simplex) {
		if at := corner.Coordinates; len(at) != 2 || max(math.Abs(at[0]), math.Abs(at[1])) > math.MaxFloat32 {
			return fmt.Errorf("a corner of the picture is at %v, and needs two coordinates that fit in a float32", at)
		}
	}
	return nil
}
