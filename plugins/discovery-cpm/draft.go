package cpm

import (
	"context"
	"fmt"

	"github.com/nluhost/nluhost/framework/nlu"
	"github.com/nluhost/nluhost/plugins/discovery-cpm/internal/groups"
)

// byWords is the default of the option grouping. The other choice goes by vertices.
const byWords = "words"

func (d *discovery) checkGroups(wanted int) error {
	most := maxDims + 1
	if d.Grouping == byWords {
		most = groups.Max
	}
	if wanted < 0 || wanted > most {
		return fmt.Errorf("there can be from 1 to %d groups, not %d", most, wanted)
	}
	return nil
}

// groupDims returns the dimensions that so many groups need.
func (d *discovery) groupDims(wanted int) int {
	if d.Grouping == byWords {
		return 0
	}
	return wanted - 1
}

// draft adds the groups and the slots to a discovery.
func (m *model) draft(ctx context.Context, fitted []*shape, found *nlu.Discovery) (err error) {
	found.Classes = m.classes.Slots()
	if m.options.Grouping == byWords {
		found.Groups, found.Assignments, err = groups.Find(ctx, m.corpus, m.classes, found.Classes)
	} else {
		found.Groups, found.Assignments, err = m.vertexGroups(ctx, fitted)
	}
	if err != nil {
		return err
	}
	// In a frames file, entries with one name are one.
	intents, slots := names{}, names{}
	for g := range found.Groups {
		intents.claim(&found.Groups[g].Name)
	}
	for _, class := range found.Classes {
		for s := range class.Slots {
			slots.claim(&class.Slots[s].Name)
		}
	}
	return nil
}

type names map[string]bool

// claim adds a number to a name that is taken.
func (taken names) claim(name *string) {
	for stem, n := *name, 2; taken[*name]; n++ {
		*name = fmt.Sprint(stem, "_", n)
	}
	taken[*name] = true
}
