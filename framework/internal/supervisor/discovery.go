package supervisor

import (
	"cmp"
	"fmt"

	"github.com/nluhost/nluhost/framework/nlu"
	"github.com/nluhost/nluhost/framework/polytope"
)

// checkDiscovery rejects a plugin's reply whose parts do not fit one another or the utterances.
// It makes missing lists empty, so that programs that read the JSON meet no null.
func checkDiscovery(found *nlu.Discovery, utterances int) error {
	fill(&found.Polytopes)
	fill(&found.Groups)
	fill(&found.Assignments)
	for _, p := range found.Polytopes {
		for k := range p.Vertices {
			fill(&p.Vertices[k].TopWords)
			fill(&p.Vertices[k].Nearest)
		}
	}
	return cmp.Or(polytope.Check(found.Polytopes, utterances), checkGroups(found, utterances), found.Picture.Check())
}

func fill[T any](list *[]T) {
	if *list == nil {
		*list = []T{}
	}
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
			return fmt.Errorf("group %d has the size %d, and %d of the %d utterances are assigned to it",
				k, g.Size, sizes[k], utterances)
		}
		if g.Tightness < 0 || g.Tightness > 1 {
			return fmt.Errorf("group %d has the tightness %g, which is not from 0 to 1", k, g.Tightness)
		}
	}
	return nil
}
