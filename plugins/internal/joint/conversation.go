package joint

import (
	"maps"
	"slices"

	"github.com/nluhost/nluhost/framework/nlu"
	"github.com/nluhost/nluhost/framework/sdk"
	"github.com/nluhost/nluhost/plugins/internal/kernel"
	"github.com/nluhost/nluhost/plugins/internal/phrasebook"
)

// conversation is what a bot's examples show of how the phrasebook applies to it. These are rules and not more
// training examples, because they must hold every time: a no that is a yes one time in fifty still sends the money.
type conversation struct {
	English   bool      `json:"english"`
	SmallTalk smallTalk `json:"small_talk"`
	// Polarities has, for each intent, the kinds of negation that its examples or its name have.
	Polarities []phrasebook.Polarity `json:"polarities"`
	// Bare is by the kind of value.
	Bare  map[string]bareAnswer `json:"bare,omitempty"`
	Hints []hint                `json:"hints,omitempty"`
	// NoNumbers lists the labels that have many values, none of which has a number.
	NoNumbers []int32 `json:"no_numbers,omitempty"`
}

// The chance of being in scope that the rules give.
const (
	lentConfidence    = 0.96
	guessedConfidence = 0.65
	// spelledConfidence is the most for an intent that only shared letters speak for.
	spelledConfidence = 0.7
	// doubtedConfidence is the most for a request that is negated or hollow, and is under the default threshold.
	doubtedConfidence = 0.25
	// lentLogit is how far a lent intent is put ahead of the others.
	lentLogit = 6
)

// phrasebookInput is an utterance as the phrasebook takes it.
type phrasebookInput struct {
	book      *phrasebook.Book
	utterance *sdk.Utterance
	tokens    []token
	words     []phrasebook.Word
}

func (r *phrasebookInput) set(u *sdk.Utterance, tokens []token) {
	r.utterance, r.tokens, r.words = u, tokens, r.words[:0]
	for _, tok := range tokens {
		r.words = append(r.words, phrasebook.Word{Text: tok.text, AfterMark: tok.flags&afterMark != 0})
	}
}

// bounds returns where some of the tokens lie in the text.
func (r *phrasebookInput) bounds(from, to int) (start, end int) {
	u := r.utterance
	return u.Tokens[int(r.tokens[from].index)-u.First].Start, u.Tokens[int(r.tokens[to-1].index)-u.First].End
}

func (r *phrasebookInput) written(from, to int) string {
	start, end := r.bounds(from, to)
	return nlu.Slice(r.utterance.Text, start, end)
}

func (r *phrasebookInput) asks() bool {
	last := r.utterance.Tokens[len(r.utterance.Tokens)-1].Text
	return last == "?" || last == "？"
}

func (r *phrasebookInput) act() (phrasebook.Act, string) { return r.book.Act(r.words, r.asks()) }

// leastTaughtShare is how many of an intent's examples must have a kind of negation for that to count as taught.
const leastTaughtShare = 0.06

func (m *model) learnConversation(c *corpus, language string) {
	v := &conversation{English: phrasebook.IsEnglish(language, c.batch.Utterances), Hints: hintsOf(c.batch)}
	m.Conversation, v.Polarities = v, make([]phrasebook.Polarity, len(m.Intents))
	r := phrasebookInput{book: phrasebook.For(v.English)}
	var talk []spoken
	tallies, totals, bare := bareTallies{}, make([]int, len(m.Intents)), make([]int, len(m.Intents))
	polarities := make([][8]int, len(m.Intents))
	for i := range c.examples {
		e := &c.examples[i]
		if e.intent == noIntent {
			continue
		}
		totals[e.intent]++
		r.set(&c.batch.Utterances[e.utterance], e.tokens)
		polarity := r.book.Polarity(r.words, nil)
		for bit := range polarities[e.intent] {
			polarities[e.intent][bit] += int(polarity >> bit & 1)
		}
		if act, gist := r.act(); act != 0 {
			talk = append(talk, spoken{e.intent, act, gist})
			continue
		}
		values := m.bareValues(&r, c.batch, nil)
		for _, value := range values {
			tallies.add(m, e, value)
		}
		if len(values) > 0 && (!values[0].isName() || len(e.slots) > 0) {
			bare[e.intent]++
		}
	}
	for _, name := range c.names {
		r.set(nil, name.tokens)
		v.Polarities[name.intent] = r.book.Polarity(r.words, nil)
	}
	for intent, counts := range polarities {
		for bit, n := range counts {
			if float64(n) >= leastTaughtShare*float64(totals[intent]) {
				v.Polarities[intent] |= 1 << bit
			}
		}
	}
	v.SmallTalk, v.Bare = learnSmallTalk(talk, totals), tallies.answers(m, totals, bare)
	v.NoNumbers = labelsWithoutNumbers(c)
	v.Hints = slices.DeleteFunc(v.Hints, func(h hint) bool { return v.Bare[h.kind()].Intents == nil })
}

// valid checks the numbers that are used as indexes.
func (v *conversation) valid(m *model) bool {
	lists := slices.Clone(v.SmallTalk.Intents[:])
	for a := range maps.Values(v.Bare) {
		if a.Label < noLabel || int(a.Label) >= len(m.Labels) {
			return false
		}
		lists = append(lists, a.Intents)
	}
	badIntent := func(intent int32) bool { return intent < 0 || int(intent) >= len(m.Intents) }
	badHint := func(h hint) bool {
		return min(h.Block, h.Begins) < 0 || h.Block >= len(m.Features) ||
			max(h.Begins, h.Continues) >= m.Features[h.Block].Width
	}
	badLabel := func(label int32) bool { return label < 0 || int(label) >= len(m.Labels) }
	return !slices.ContainsFunc(v.NoNumbers, badLabel) && len(v.Polarities) == len(m.Intents) &&
		!slices.ContainsFunc(slices.Concat(lists...), badIntent) &&
		!slices.ContainsFunc(v.Hints, badHint)
}

// ruling is what the phrasebook makes of an utterance: some intents, and perhaps a slot.
type ruling struct {
	intents    []int32
	confidence float64
	slot       *nlu.Span
	// guess says that the slot may give way to one that the model finds.
	guess bool
	// smallTalk says that the text is nothing else, so that no word of it is a new name.
	smallTalk bool
	// otherAct says that the bot has no intent for this small talk, and the model takes it for another kind.
	otherAct bool
	// needsSlot says that the text is out of scope unless a slot is found in it.
	needsSlot bool
}

// rule takes the model's own best intent, that one's margin, and the chance that it gives of being in scope.
func (w *worker) rule(batch *sdk.Batch, best int, margin float32, inScope float64) (l ruling) {
	r, v := &w.phrasebookInput, w.Conversation
	if act, gist := r.act(); act != 0 {
		l = ruling{intents: v.SmallTalk.lend(act, gist), confidence: lentConfidence, smallTalk: act&phrasebook.Weak == 0}
		// Neither "stop" nor "great" outweighs the bot's examples, unless those make a no of a yes or a yes of a no.
		opposite := v.SmallTalk.means(best, phrasebook.Affirm) || v.SmallTalk.means(best, phrasebook.Deny)
		if act&phrasebook.Weak != 0 && margin >= likeMargin && !opposite {
			l.intents = nil
		}
		l.otherAct = len(v.SmallTalk.intentsOf(act)) == 0 && margin < ownMargin && act&phrasebook.Weak == 0 &&
			slices.Contains(v.SmallTalk.intentsOf(^act), int32(best))
		return l
	}
	if len(v.Bare) == 0 {
		return l
	}
	a, value, confidence := w.answerBare(r, batch, inScope)
	// The bot's own examples win. A value that is only a word, and not a form, yields to less like them.
	own := float32(ownMargin)
	if !phrasebook.IsKind(value.kind) {
		own = likeMargin
	}
	if len(a.Intents) == 0 || margin >= own && !slices.Contains(a.Intents, int32(best)) {
		return l
	}
	l = ruling{intents: a.Intents, confidence: confidence, guess: !value.isName()}
	if a.Label != noLabel {
		l.slot = &nlu.Span{Label: w.Labels[a.Label], Confidence: confidence * max(float64(a.Share), 0.5)}
		l.slot.Start, l.slot.End = r.bounds(value.from, value.to)
	}
	return l
}

// favour puts the lent intents ahead of the others, in the model's own order.
func (l ruling) favour(logits []float32) {
	top, own := kernel.Largest(logits), float32(maskedLogit)
	for _, intent := range l.intents {
		own = max(own, logits[intent])
	}
	for i, intent := range l.intents {
		if !slices.Contains(l.intents[:i], intent) {
			logits[intent] += top - own + lentLogit
		}
	}
}

// withSlot adds the lent slot to the model's own, or puts it in their place.
func (l ruling) withSlot(spans []nlu.Span) []nlu.Span {
	if l.slot == nil {
		return spans
	}
	covers := func(s nlu.Span) bool { return s.Start <= l.slot.Start && s.End >= l.slot.End }
	if at := slices.IndexFunc(spans, covers); at >= 0 && (l.guess || spans[at].Label == l.slot.Label) {
		return spans
	}
	return []nlu.Span{*l.slot}
}
