package cpm

import (
	"context"

	"github.com/nluhost/nluhost/framework/nlu"
	"github.com/nluhost/nluhost/plugins/internal/groups"
	"github.com/nluhost/nluhost/plugins/internal/mixture"
)

// The choices of the option grouping.
const byWords, byVertices, noGrouping = "words", "vertices", "none"

func (d *discovery) checkGroups(wanted int) error {
	if d.Grouping == byVertices {
		return groups.CheckNumber(wanted, maxDims+1)
	}
	return groups.CheckNumber(wanted, groups.Max)
}

// groupDims returns the dimensions that so many groups need.
func (d *discovery) groupDims(wanted int) int {
	if d.Grouping != byVertices {
		return 0
	}
	return wanted - 1
}

// draft adds the groups and the slots to a discovery.
func (m *model) draft(ctx context.Context, fitted []*shape, found *nlu.Discovery) error {
	if m.options.Grouping == noGrouping {
		return nil
	}
	words, err := m.words()
	if err != nil {
		return err
	}
	found.Classes = words.slots
	if m.options.Grouping == byWords {
		found.Groups, found.Assignments, err = groups.Find(ctx, m.corpus, mixture.Vectors{}, words.Set, found.Classes)
	} else {
		found.Groups, found.Assignments, err = m.vertexGroups(ctx, fitted)
	}
	groups.MakeNamesUnique(found)
	return err
}
