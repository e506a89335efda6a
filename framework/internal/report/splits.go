package report

import (
	"slices"

	"github.com/nluhost/nluhost/framework/polytope"
)

// Step is what changes from one polytope to the next.
type Step struct {
	Lower, Higher polytope.Polytope
	// Children lists the higher vertices that come from each lower one, and New the others.
	Children [][]int
	New      []int
}

// Steps returns a step for each polytope but the first, or none if the plugin does not relate them.
func Steps(polytopes []polytope.Polytope) []Step {
	var steps []Step
	related := false
	for i := 1; i < len(polytopes); i++ {
		step := Step{Lower: polytopes[i-1], Higher: polytopes[i], Children: make([][]int, len(polytopes[i-1].Vertices))}
		for k, v := range step.Higher.Vertices {
			if v.Parent == nil {
				step.New = append(step.New, k)
			} else {
				step.Children[*v.Parent], related = append(step.Children[*v.Parent], k), true
			}
		}
		steps = append(steps, step)
	}
	if !related {
		return nil
	}
	return steps
}

// branch is a pattern from the dimension where it appears to the one where it splits or ends.
// Its card is the first, as the split names it, and Last is the last.
type branch struct {
	Card
	Last        Card
	Since, Dims int
	New         bool
	Children    []*branch
}

// tree returns the patterns of the first polytope and those that are new later, with their offspring.
func tree(polytopes []polytope.Polytope) []*branch {
	steps := Steps(polytopes)
	if steps == nil {
		return nil
	}
	tips := branches(polytopes[0])
	roots := slices.Clone(tips)
	for _, step := range steps {
		next := branches(step.Higher)
		for k, children := range step.Children {
			for _, child := range children {
				if len(children) == 1 {
					tips[k].Last, tips[k].Dims = next[child].Card, step.Higher.Dims
					next[child] = tips[k]
				} else {
					tips[k].Children = append(tips[k].Children, next[child])
				}
			}
		}
		for _, k := range step.New {
			next[k].New, roots = true, append(roots, next[k])
		}
		tips = next
	}
	return roots
}

func branches(p polytope.Polytope) []*branch {
	all := make([]*branch, len(p.Vertices))
	for k, card := range cards("V", p.Vertices) {
		all[k] = &branch{Card: card, Last: card, Since: p.Dims, Dims: p.Dims}
	}
	return all
}
