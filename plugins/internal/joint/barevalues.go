package joint

import (
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/nluhost/nluhost/framework/sdk"
	"github.com/nluhost/nluhost/plugins/internal/crf"
	"github.com/nluhost/nluhost/plugins/internal/nn"
	"github.com/nluhost/nluhost/plugins/internal/phrasebook"
)

// bareAnswer is what a bot's examples make of a value that is said by itself.
type bareAnswer struct {
	Intents []int32 `json:"intents"`
	// Label is that of the value's slot, or noLabel, and Share how many of the examples give it that.
	Label int32   `json:"label"`
	Share float32 `json:"share"`
}

const noLabel = -1

// Kinds of bare value beyond the phrasebook's. A listed one is followed by its hint's place, a seen one by its kind.
const (
	capitalisedName, lowerCaseName = "name", "lower-case name"
	listedPrefix, seenPrefix       = "listed ", "seen "
	// anyValue stands for an intent that takes generalKinds or more kinds, and so any other too.
	anyValue, generalKinds = "any", 3
	mostNameWords          = 3
)

// bareValue is an utterance that is one value, which its tokens from `from` up to `to` are.
type bareValue struct {
	kind     string
	from, to int
}

func (v bareValue) isName() bool { return v.kind == capitalisedName || v.kind == lowerCaseName }

// bareValues lists the kinds that an utterance may be, the surest first.
func (m *model) bareValues(r *phrasebookInput, batch *sdk.Batch, values []bareValue) []bareValue {
	whole := func(kind string) { values = append(values, bareValue{kind, 0, len(r.tokens)}) }
	if kind, from, to := r.book.Value(r.words, r.written); kind != "" {
		values = append(values, bareValue{string(kind), from, to})
	}
	if len(r.tokens) > maxPhraseWords {
		return values
	}
	for _, hint := range m.Conversation.Hints {
		row := func(i int) []float32 { return batch.Features[hint.Block].Row(int(r.tokens[i].index)) }
		listed := row(0)[hint.Begins] != 0
		for i := 1; i < len(r.tokens) && listed; i++ {
			listed = hint.Continues >= 0 && row(i)[hint.Continues] != 0
		}
		if listed {
			whole(hint.kind())
		}
	}
	if m.gazetteer.roots[r.tokens[0].word] != 0 {
		m.gazetteer.each(r.tokens, func(start, end int32, record []int32) {
			if int(end-start) == len(r.tokens) && 2*record[2] > record[0] {
				whole(fmt.Sprint(seenPrefix, record[1]))
			}
		})
	}
	if kind := nameKind(r); kind != "" {
		whole(kind)
	}
	return values
}

// mashing matches what is typed to try a bot out, and is nobody's name.
var mashing = regexp.MustCompile(`qwer|asdf|sdfg|dfgh|hjkl|zxcv|azer|[b-df-hj-np-tv-xz]{5}|^[b-df-hj-np-tv-xz]+$`)

func nameKind(r *phrasebookInput) string {
	// A hyphen or an apostrophe is a token of its own.
	if len(r.tokens) > 2*mostNameWords-1 {
		return ""
	}
	kind, words := capitalisedName, 0
	for i, tok := range r.tokens {
		written := []rune(r.written(i, i+1))
		switch {
		case i > 0 && (tok.text == "-" || tok.text == "'"):
			continue
		case tok.flags&afterMark != 0 || strings.ContainsFunc(tok.text, isNotLetter):
			return ""
		case !unicode.IsUpper(written[0]):
			kind = lowerCaseName
		}
		words++
	}
	if words > mostNameWords {
		return ""
	}
	return kind
}

func isNotLetter(r rune) bool { return !unicode.IsLetter(r) && !unicode.IsMark(r) }

// hint gives the columns in which a featurizer marks the first and the further tokens of a list's entry.
type hint struct {
	Block     int `json:"block"`
	Begins    int `json:"begins"`
	Continues int `json:"continues"`
}

func (h hint) kind() string { return fmt.Sprint(listedPrefix, h.Block, h.Begins) }

func hintsOf(batch *sdk.Batch) (hints []hint) {
	for block, f := range batch.Features {
		for column, name := range f.Names {
			if list, ok := strings.CutPrefix(name, "B-"); ok {
				hints = append(hints, hint{block, column, slices.Index(f.Names, "I-"+list)})
			}
		}
	}
	return hints
}

// personal matches the entity types that hold a person's name.
var personal = regexp.MustCompile(
	`(?i)^(per|person\w*|(pre)?nom(e|bre)?|naam|имя|` +
		`(first|last|full|given|family|sur|user|customer|contact|vor|nach)?[-_ ]?name)$`)

// bareTally counts the examples that are one kind of value.
type bareTally struct {
	intents []int
	labels  map[int32]int
	total   int
}

// bareTallies learns the answers to bare values.
type bareTallies map[string]*bareTally

func (t bareTallies) add(m *model, e *example, v bareValue) {
	label := int32(noLabel)
	overlaps := func(s crf.Segment) bool { return int(s.Start) < v.to && int(s.End) > v.from }
	if at := slices.IndexFunc(e.slots, overlaps); at >= 0 {
		label = e.slots[at].Label
	}
	if v.isName() {
		// Any short text looks like a name, so only a slot shows that it is one. In lower case, only a person's.
		whole := len(e.slots) == 1 && int(e.slots[0].End-e.slots[0].Start) == len(e.tokens)
		if !whole || v.kind == lowerCaseName && !personal.MatchString(m.Labels[label].Entity) {
			return
		}
		if v.kind == lowerCaseName {
			t.add(m, e, bareValue{capitalisedName, v.from, v.to})
		}
	}
	if t[v.kind] == nil {
		t[v.kind] = &bareTally{intents: make([]int, len(m.Intents)), labels: map[int32]int{}}
	}
	t[v.kind].intents[e.intent]++
	t[v.kind].labels[label]++
	t[v.kind].total++
}

// leastBareShare is how many of an intent's examples must be bare values of some kind. One stray "friday" among
// hundreds of requests says nothing of "monday".
const leastBareShare = 0.05

// leastLowerCaseShare is the same for names in lower case alone, as any unknown word could be one.
const leastLowerCaseShare = 0.15

// answers takes, for each intent, the number of its examples and of those that are bare values.
func (t bareTallies) answers(m *model, totals, bare []int) map[string]bareAnswer {
	answers, kinds := map[string]bareAnswer{}, make([]int, len(totals))
	for kind, tally := range t {
		for intent, total := range totals {
			rare := kind == lowerCaseName && float64(tally.intents[intent]) < leastLowerCaseShare*float64(total)
			if rare || float64(bare[intent]) < leastBareShare*float64(total) {
				tally.intents[intent] = 0
			}
		}
		a := bareAnswer{Intents: leaders(tally.intents)}
		if len(a.Intents) == 0 {
			continue
		}
		weight := func(label int32) int {
			if (bareValue{kind: kind}).isName() && personal.MatchString(m.Labels[label].Entity) {
				return tally.total + tally.labels[label]
			}
			return tally.labels[label]
		}
		labels := slices.Sorted(maps.Keys(tally.labels))
		a.Label = slices.MaxFunc(labels, func(x, y int32) int { return weight(x) - weight(y) })
		a.Share = float32(tally.labels[a.Label]) / float32(tally.total)
		answers[kind] = a
		if phrasebook.IsKind(kind) || kind == capitalisedName {
			kinds[a.Intents[0]]++
		}
	}
	if slices.Max(append(kinds, 0)) >= generalKinds {
		answers[anyValue] = bareAnswer{Intents: leaders(kinds), Label: noLabel}
	}
	return answers
}

// answerBare returns what the bot makes of an utterance that is one value, and how sure that is.
func (w *worker) answerBare(r *phrasebookInput, batch *sdk.Batch, inScope float64) (bareAnswer, bareValue, float64) {
	answers := w.Conversation.Bare
	w.values = w.bareValues(r, batch, w.values[:0])
	for _, v := range w.values {
		a, ok := answers[v.kind]
		switch {
		case ok && !v.isName():
			return a, v, lentConfidence
		case ok && inScope < nameInScope && w.isNewName(r):
			return a, v, guessedConfidence
		}
	}
	if len(w.values) > 0 && phrasebook.IsKind(w.values[0].kind) {
		return answers[anyValue], w.values[0], guessedConfidence
	}
	return bareAnswer{}, bareValue{}, 0
}

// nameInScope is the most that the model may make of an utterance for that to be taken for a name.
const nameInScope = 0.7

// isNewName reports whether each word is unknown, and no slip of a known one, or is known as part of a value.
func (w *worker) isNewName(r *phrasebookInput) bool {
	return !slices.ContainsFunc(r.tokens, func(tok token) bool {
		if tok.word == unknown {
			return w.nearest(tok.text) != unknown || mashing.MatchString(tok.text)
		}
		return int(tok.word) < w.Correctable && w.gazetteer.roots[tok.word] == 0 && len(tok.text) > 1
	})
}

const (
	// A kind of slot with this many values, and no number among them, is taken to have none. Swapping values in training
	// teaches that any unknown word may be a name, and "send it to Bob at 5" would give the name "Bob at 5".
	leastValuesWithoutNumbers = 10
	numberPenalty             = 4
)

func isNumber(tok token) bool {
	r, _ := utf8.DecodeRuneInString(tok.text)
	return unicode.IsDigit(r)
}

func labelsWithoutNumbers(c *corpus) (labels []int32) {
	values, numbered := map[int32]int{}, map[int32]bool{}
	for _, e := range c.examples {
		for _, s := range e.slots {
			kind := c.kinds[s.Label]
			values[kind]++
			numbered[kind] = numbered[kind] || slices.ContainsFunc(e.tokens[s.Start:s.End], isNumber)
		}
	}
	for label, kind := range c.kinds {
		if values[kind] >= leastValuesWithoutNumbers && !numbered[kind] {
			labels = append(labels, int32(label))
		}
	}
	return labels
}

// keepNumbersOut lowers the CRF's scores for a number that stands by itself within such a slot.
func (v *conversation) keepNumbersOut(tokens []token, scores nn.Matrix) {
	within := scores.ColRange(scores.Cols/crf.ScoresPerLabel, scores.Cols)
	for i, tok := range tokens {
		if isNumber(tok) && tok.flags&noSpaceBefore == 0 {
			for _, label := range v.NoNumbers {
				within.Row(i)[label] -= numberPenalty
			}
		}
	}
}
