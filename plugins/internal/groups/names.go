package groups

import (
	"fmt"

	"github.com/nluhost/nluhost/framework/nlu"
)

// MakeNamesUnique numbers the groups and slots whose names are taken: in a frames file, entries with one name are one.
func MakeNamesUnique(found *nlu.Discovery) {
	intents, slots := names{}, names{}
	for g := range found.Groups {
		intents.claim(&found.Groups[g].Name)
	}
	for _, class := range found.Classes {
		for s := range class.Slots {
			slots.claim(&class.Slots[s].Name)
		}
	}
}

type names map[string]bool

func (taken names) claim(name *string) {
	for stem, n := *name, 2; taken[*name]; n++ {
		*name = fmt.Sprint(stem, "_", n)
	}
	taken[*name] = true
}
