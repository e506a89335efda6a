// Package domain holds what a model keeps of its training data's labels, and applies it to answers:
// synonyms, closed lists, retrieval intents and Rasa's payloads.
package domain

import (
	"bytes"
	"encoding/json"
	"slices"

	"github.com/nluhost/nluhost/framework/nlu"
)

// Domain is what the host itself keeps of the training data.
type Domain struct {
	// Intents and Entities are those that the data shows or declares, sorted.
	Intents  []string `json:"intents,omitempty"`
	Entities []string `json:"entities,omitempty"`
	// Declared is set if the data lists its intents, so that a payload may name no other entities.
	Declared  bool                       `json:"declared,omitempty"`
	Retrieval []string                   `json:"retrieval,omitempty"`
	Responses map[string]json.RawMessage `json:"responses,omitempty"`
	// Synonyms maps an entity type ("" for all) and a folded text to a value.
	Synonyms map[string]map[string]any `json:"synonyms,omitempty"`
	// Closed holds, for each closed entity type, its folded texts that have no synonym.
	Closed map[string][]string `json:"closed,omitempty"`
	// Slots has an entry for each "entity" and "entity:role" of the examples. Format 1 has none.
	Slots map[string]SlotUse `json:"slots,omitempty"`
}

// Compact takes the indentation of a stored domain out of its replies, as answers are printed one to a line.
func (d *Domain) Compact() {
	for label, replies := range d.Responses {
		var compact bytes.Buffer
		if json.Compact(&compact, replies) == nil {
			d.Responses[label] = compact.Bytes()
		}
	}
}

// HasIntent reports whether a request may name an intent.
func (d *Domain) HasIntent(name string) bool { return has(d.Intents, name) }

func has(sorted []string, name string) bool {
	_, found := slices.BinarySearch(sorted, name)
	return found
}

// Resolve gives a slot its value, and reports whether the slot may stay.
func (d *Domain) Resolve(text string, slot *nlu.Slot) bool {
	// A list may have respelled the text, and that has synonyms as the text would.
	said, isText := slot.Value.(string)
	if slot.Value == nil {
		said = nlu.Slice(text, slot.Start, slot.End)
	} else if !isText || !slot.Listed || slot.Refined {
		return true
	}
	slot.Value = said
	own, shared := d.Synonyms[slot.Entity], d.Synonyms[""]
	allowed, closed := d.Closed[slot.Entity]
	if own == nil && shared == nil && !closed {
		return true
	}
	key := nlu.FoldPhrase(said)
	value := own[key]
	if value == nil {
		value = shared[key]
	}
	if value == nil {
		return !closed || isText || has(allowed, key)
	}
	if same, ok := value.(string); !ok || same != said {
		slot.Value, slot.Mapped = value, true
	}
	return true
}
