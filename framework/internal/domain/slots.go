package domain

import (
	"cmp"
	"maps"
	"slices"
	"strings"
	"unicode"

	"github.com/nluhost/nluhost/framework/nlu"
)

const (
	// bareWords is how many words an intent's examples have beside a slot, on average, if they only give it.
	bareWords = 3
	// fewestTexts is how many different texts of a slot show what its texts are like.
	fewestTexts = 3
)

// SlotUse is how the training examples use a slot.
type SlotUse struct {
	// Intents are those whose examples have the slot. The first has most that say little else.
	Intents []string `json:"intents,omitempty"`
	// Bare is set if the first intent does no more than give the slot, as "inform" does.
	Bare bool `json:"bare,omitempty"`
	// Words counts the words of its longest text.
	Words int `json:"words"`
	// Digits is set if every text has a digit, and Letters if several texts show none.
	Digits  bool `json:"digits,omitempty"`
	Letters bool `json:"letters,omitempty"`
}

// SlotNames returns the names that a request may expect: each entity, and each "entity:role" known.
func (d *Domain) SlotNames() []string {
	return slices.Compact(slices.Sorted(slices.Values(slices.AppendSeq(slices.Clone(d.Entities), maps.Keys(d.Slots)))))
}

// SlotNamed reads "entity" or "entity:role". A model that does not record its roles takes any.
func (d *Domain) SlotNamed(name string) (label nlu.Label, ok bool) {
	if has(d.Entities, name) {
		return nlu.Label{Entity: name}, true
	}
	// An entity's name may hold a colon too.
	colon := strings.LastIndexByte(name, ':')
	label = nlu.Label{Entity: name[:max(colon, 0)], Role: name[colon+1:]}
	_, shown := d.Slots[name]
	return label, has(d.Entities, label.Entity) && label.Role != "" && (shown || len(d.Slots) == 0)
}

// slotTally gathers a SlotUse.
type slotTally struct {
	// hasDigit has an entry for each text.
	hasDigit map[string]bool
	words    int
	intents  map[string]intentTally
}

type intentTally struct {
	examples, otherWords int
	// bareness is the sum over examples of a weight that falls with their other words.
	bareness float64
}

func slotUses(examples []nlu.Example) map[string]SlotUse {
	tallies := map[string]*slotTally{}
	var words []nlu.Token
	for _, example := range examples {
		if len(example.Spans) == 0 {
			continue
		}
		words = slices.DeleteFunc(nlu.Words.Append(words[:0], example.Text), func(t nlu.Token) bool {
			return nlu.IsPunctuation(t.Text)
		})
		for _, span := range example.Spans {
			first, last := span.Covered(words)
			withRole := nlu.Label{Entity: span.Entity, Role: span.Role}.String()
			for _, name := range slices.Compact([]string{span.Entity, withRole}) {
				if tallies[name] == nil {
					tallies[name] = &slotTally{hasDigit: map[string]bool{}, intents: map[string]intentTally{}}
				}
				tallies[name].add(example.Intent, nlu.Slice(example.Text, span.Start, span.End), last-first, len(words))
			}
		}
	}
	uses := make(map[string]SlotUse, len(tallies))
	for name, tally := range tallies {
		uses[name] = tally.use()
	}
	return uses
}

func (t *slotTally) add(intent, text string, words, exampleWords int) {
	t.hasDigit[text] = strings.ContainsFunc(text, unicode.IsDigit)
	t.words = max(t.words, words)
	if intent != "" && intent != nlu.Fallback {
		i, others := t.intents[intent], exampleWords-words
		t.intents[intent] = intentTally{i.examples + 1, i.otherWords + others, i.bareness + 1/float64((1+others)*(1+others))}
	}
}

func (t *slotTally) use() SlotUse {
	digits := slices.Collect(maps.Values(t.hasDigit))
	use := SlotUse{
		Words: t.words, Digits: !slices.Contains(digits, false),
		Letters: !slices.Contains(digits, true) && len(digits) >= fewestTexts,
		Intents: slices.SortedFunc(maps.Keys(t.intents), func(a, b string) int {
			return cmp.Or(cmp.Compare(t.intents[b].bareness, t.intents[a].bareness), cmp.Compare(a, b))
		}),
	}
	if len(use.Intents) > 0 {
		first := t.intents[use.Intents[0]]
		use.Bare = first.otherWords <= bareWords*first.examples
	}
	return use
}
