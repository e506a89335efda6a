package cpm

import (
	"context"
	"strings"

	"github.com/nluhost/nluhost/framework/nlu"
)

// vertexGroups groups utterances by their owner in the last polytope or, if the user gave a number
// of groups, in a simplex with that many vertices. Group k is that of vertex k.
func (m *model) vertexGroups(ctx context.Context, fitted []*shape) ([]nlu.Group, []int, error) {
	s := fitted[len(fitted)-1]
	owners := make([]int, len(m.terms.Rows))
	var groups []nlu.Group
	if wanted := m.corpus.Groups; wanted == 1 {
		groups = []nlu.Group{{Name: groupName(m.topWords(nil)), Words: m.topWords(nil)}}
	} else {
		if wanted > 1 {
			var err error
			s, err = m.find(ctx, fitted, kindSimplex, m.possible([]int{wanted - 1})[0])
			if err != nil {
				return nil, nil, err
			}
		}
		for _, v := range s.Vertices {
			group := nlu.Group{Name: groupName(v.TopWords), Words: v.TopWords, Templates: v.Templates}
			for _, near := range v.Nearest {
				group.Examples = append(group.Examples, near.Text)
			}
			groups = append(groups, group)
		}
		for row, k := range s.owner {
			owners[row] = int(k)
		}
	}
	for row, k := range owners {
		groups[k].Size += int(m.terms.Copies[row])
	}
	return groups, perUtterance(m, owners, nlu.NoGroup), nil
}

func groupName(words []string) string {
	const maxNameWords = 3
	return strings.Join(words[:min(maxNameWords, len(words))], "_")
}
