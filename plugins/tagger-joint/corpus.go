package joint

import (
	"maps"
	"slices"
	"sort"
	"strings"
	"unicode"

	"github.com/nluhost/nluhost/framework/nlu"
	"github.com/nluhost/nluhost/framework/sdk"
	"github.com/nluhost/nluhost/plugins/internal/nn"
	"github.com/nluhost/nluhost/plugins/internal/slotkind"
)

// example is a training utterance, as numbers. Without an intent it has -1.
type example struct {
	items  []item
	slots  []stretch
	intent int32
}

// corpus is the training data.
type corpus struct {
	batch    *sdk.Batch
	examples []example
	// names holds each intent's name as an example of it, for the linear model alone. Where examples are
	// few, "check_balance" may well say a word that none of them does.
	names      []example
	vocabulary *vocabulary
	// kinds gives each label its kind: a city is one kind, whatever its role.
	kinds []int32
	// values holds the distinct values of each kind, for each intent and, under -1, for all.
	values map[[2]int32][][]item
}

// numberer gives things the numbers from 0 on, in the order in which it meets them.
type numberer[T comparable] map[T]int32

func (n numberer[T]) of(thing T) int32 {
	number, known := n[thing]
	if !known {
		number = int32(len(n))
		n[thing] = number
	}
	return number
}

// read learns everything that is counted rather than trained.
func (m *model) read(batch *sdk.Batch) (_ *corpus, err error) {
	c := &corpus{batch: batch}
	intents := map[string]bool{}
	for _, u := range batch.Utterances {
		if u.Intent != "" && len(u.Tokens) > 0 {
			intents[u.Intent] = true
		}
	}
	m.Intents, m.Labels = slices.Sorted(maps.Keys(intents)), nn.NewTagSet(batch.Utterances)
	kinds := numberer[string]{}
	for _, label := range m.Labels {
		kind, _ := slotkind.Split(label)
		c.kinds = append(c.kinds, kinds.of(kind))
	}
	m.Kinds = len(kinds)
	names := make([]nlu.Example, len(m.Intents))
	for i, intent := range m.Intents {
		names[i].Text = spaced(intent)
	}
	named := sdk.NewBatch(nlu.Words, names...)
	items := make([]item, 0, batch.Tokens()+named.Tokens())
	for i := range batch.Utterances {
		u, from := &batch.Utterances[i], len(items)
		if items = appendItems(items, u); len(items) == from {
			continue
		}
		e := example{items: items[from:len(items):len(items)], intent: -1}
		if at, ok := slices.BinarySearch(m.Intents, u.Intent); ok {
			e.intent = int32(at)
		}
		e.slots = m.stretches(u, e.items)
		c.examples = append(c.examples, e)
	}
	for i := range named.Utterances {
		from := len(items)
		if items = appendItems(items, &named.Utterances[i]); len(items) > from {
			c.names = append(c.names, example{items: items[from:len(items):len(items)], intent: int32(i)})
		}
	}
	if c.vocabulary, err = m.learnWords(c.examples, c.names); err != nil {
		return nil, err
	}
	if m.phrases, err = learnPhrases(c.examples, c.kinds, m.Words); err != nil {
		return nil, err
	}
	m.Endings = m.learnEndings(batch.Utterances)
	c.gatherValues()
	return c, m.learnTerms(c.examples, c.vocabulary)
}

// spaced parts the words of a name such as "check_balance" or "GetWeather".
func spaced(name string) string {
	var text strings.Builder
	last := ' '
	for _, r := range name {
		if unicode.IsUpper(r) && unicode.IsLower(last) {
			text.WriteByte(' ')
		}
		if last = r; unicode.IsPunct(r) || r == '+' {
			r = ' '
		}
		text.WriteRune(r)
	}
	return text.String()
}

// stretches places an utterance's spans among its items, in order and apart.
func (m *model) stretches(u *sdk.Utterance, items []item) (slots []stretch) {
	itemAt := func(token int) int32 {
		return int32(sort.Search(len(items), func(i int) bool { return int(items[i].token) >= u.First+token }))
	}
	for _, span := range nlu.Spans(u.Tokens, nlu.Tags(u.Tokens, u.Spans)) {
		first, last := span.Covered(u.Tokens)
		label, _ := slices.BinarySearchFunc(m.Labels, span.Label, nlu.Label.Compare)
		if s := (stretch{itemAt(first), itemAt(last), int32(label)}); s.start < s.end {
			slots = append(slots, s)
		}
	}
	return slots
}

func (c *corpus) gatherValues() {
	type value struct {
		pool [2]int32
		text string
	}
	c.values = map[[2]int32][][]item{}
	seen := map[value]bool{}
	for _, e := range c.examples {
		for _, s := range e.slots {
			var text strings.Builder
			for _, it := range e.items[s.start:s.end] {
				text.WriteString(it.text + " ")
			}
			for _, intent := range []int32{e.intent, -1} {
				if v := (value{[2]int32{c.kinds[s.label], intent}, text.String()}); !seen[v] {
					seen[v], c.values[v.pool] = true, append(c.values[v.pool], e.items[s.start:s.end])
				}
			}
		}
	}
}

// factors lists the shared parts of each of the lattice's scores, and counts the parts.
func factors(labels []nlu.Label) (sums [][]int32, parts int) {
	type part struct {
		place int
		nlu.Label
		kind, role, group string
	}
	numbers := numberer[part]{}
	for place := range 3 {
		for _, label := range labels {
			kind, role := slotkind.Split(label)
			sum := []int32{numbers.of(part{place: place, Label: label}), numbers.of(part{place: place}), numbers.of(part{place: place, kind: kind})}
			if role != "" {
				sum = append(sum, numbers.of(part{place: place, role: role}))
			}
			if label.Group != "" {
				sum = append(sum, numbers.of(part{place: place, group: label.Group}))
			}
			sums = append(sums, sum)
		}
	}
	return sums, len(numbers)
}
