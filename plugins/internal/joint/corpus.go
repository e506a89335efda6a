package joint

import (
	"maps"
	"slices"
	"sort"
	"strings"
	"unicode"

	"github.com/nluhost/nluhost/framework/nlu"
	"github.com/nluhost/nluhost/framework/sdk"
	"github.com/nluhost/nluhost/plugins/internal/crf"
	"github.com/nluhost/nluhost/plugins/internal/slotkind"
	"github.com/nluhost/nluhost/plugins/internal/slotswap"
)

// noIntent is the intent of an example that has none.
const noIntent = slotswap.AnyIntent

// example is a training utterance, as numbers.
type example struct {
	tokens []token
	slots  []crf.Segment
	intent int32
	// utterance is its place in the batch.
	utterance int
}

// corpus is the training data.
type corpus struct {
	batch    *sdk.Batch
	examples []example
	// names holds each intent's name as an example of it, for the linear model and an encoder. Where examples are
	// few, "check_balance" may well say a word that none of them does.
	names      []example
	vocabulary *vocabulary
	// kinds gives each label its kind: a city is one kind, whatever its role.
	kinds   []int32
	swapper *slotswap.Swapper[token]
}

// newCorpus numbers the data, and learns everything that is counted rather than trained.
func (m *model) newCorpus(batch *sdk.Batch) (_ *corpus, err error) {
	c := &corpus{batch: batch}
	intents := map[string]bool{}
	for _, u := range batch.Utterances {
		if u.Intent != "" && len(u.Tokens) > 0 {
			intents[u.Intent] = true
		}
	}
	m.Intents, m.Labels = slices.Sorted(maps.Keys(intents)), crf.NewTagSet(batch.Utterances)
	c.kinds, m.Kinds = slotkind.Number(m.Labels)
	names := make([]nlu.Example, len(m.Intents))
	for i, intent := range m.Intents {
		names[i].Text = splitName(intent)
	}
	named := sdk.NewBatch(nlu.Words, names...)
	tokens := make([]token, 0, batch.Tokens()+named.Tokens())
	for i := range batch.Utterances {
		u, from := &batch.Utterances[i], len(tokens)
		tokens = appendTokens(tokens, u)
		if len(tokens) == from {
			continue
		}
		e := example{tokens: tokens[from:len(tokens):len(tokens)], intent: noIntent, utterance: i}
		if at, ok := slices.BinarySearch(m.Intents, u.Intent); ok {
			e.intent = int32(at)
		}
		e.slots = m.segments(u, e.tokens)
		c.examples = append(c.examples, e)
	}
	for i := range named.Utterances {
		from := len(tokens)
		tokens = appendTokens(tokens, &named.Utterances[i])
		for i := from; i < len(tokens); i++ {
			tokens[i].index = notInBatch
		}
		if len(tokens) > from {
			c.names = append(c.names, example{tokens: tokens[from:len(tokens):len(tokens)], intent: int32(i)})
		}
	}
	c.vocabulary, err = m.learnWords(c.examples, c.names)
	if err != nil {
		return nil, err
	}
	m.gazetteer, err = learnGazetteer(c.examples, c.kinds, m.Words)
	if err != nil {
		return nil, err
	}
	m.Endings = m.learnEndings(batch.Utterances)
	return c, m.learnTerms(c.examples, c.vocabulary)
}

// splitName parts the words of a name such as "check_balance" or "GetWeather".
func splitName(name string) string {
	var text strings.Builder
	last := ' '
	for _, r := range name {
		if unicode.IsUpper(r) && unicode.IsLower(last) {
			text.WriteByte(' ')
		}
		last = r
		if unicode.IsPunct(r) || r == '+' {
			r = ' '
		}
		text.WriteRune(r)
	}
	return text.String()
}

// segments places an utterance's spans among its tokens, in order and apart.
func (m *model) segments(u *sdk.Utterance, tokens []token) (slots []crf.Segment) {
	tokenAt := func(index int) int32 {
		return int32(sort.Search(len(tokens), func(i int) bool { return int(tokens[i].index) >= u.First+index }))
	}
	for _, span := range nlu.Spans(u.Tokens, nlu.Tags(u.Tokens, u.Spans)) {
		first, last := span.Covered(u.Tokens)
		label, _ := slices.BinarySearchFunc(m.Labels, span.Label, nlu.Label.Compare)
		if start, end := tokenAt(first), tokenAt(last); start < end {
			slots = append(slots, crf.Segment{Start: start, End: end, Label: int32(label)})
		}
	}
	return slots
}
