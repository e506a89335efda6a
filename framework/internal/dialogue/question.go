package dialogue

import (
	"cmp"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/nluhost/nluhost/framework/internal/domain"
	"github.com/nluhost/nluhost/framework/nlu"
)

// Extractor is named in a slot that only the dialogue's expectation found.
const Extractor = "expected_slot"

const (
	// usualWords is how long a value may be, whatever the examples show, and nameWords one in capitals.
	usualWords, nameWords = 4, 6
	// mostCandidates counts the places where a value may be: all that is left of the reply, and a part of it.
	mostCandidates = 2
	// A reply is another request if the model is this sure of one. It is often sure of a word or two that it
	// has never seen, and has rarely seen a lead-in.
	sureOfSentence, sureOfName = 0.5, 0.85
	// replyConfidence is that of a value, and of the one intent that gives it. choiceConfidence is that of
	// an intent among several that have the slot.
	replyConfidence, choiceConfidence = 0.9, 0.5
	// informIntent is by convention the intent that gives any slot.
	informIntent = "inform"
)

// samples are values of the usual kinds. A slot that gets a typed value for one of them takes nothing untyped.
var samples = []string{"42", "2030-05-15", "$42", "42 minutes", "42 km", "a@example.com", "+1 650 555 0187"}

// samplesBytes is at least their size.
const samplesBytes = 64

// Question is what the dialogue has asked for.
type Question struct {
	Domain   *domain.Domain
	Language string
	Slot     nlu.Label
	// Expected and Allowed are sorted intents.
	Expected, Allowed []string
}

// Trial is a text to parse. If Given has a label, the model is told that this is the text's only slot.
type Trial struct {
	Text  string
	Given nlu.Span
}

// Answer finds the slot that was asked for in a reply.
type Answer struct {
	Question
	use   domain.SlotUse
	whole *nlu.Frame
	// reply is nil unless the text may be a bare value.
	reply *reply
	// candidates are where the value may be, best first.
	candidates []nlu.Span
}

// Read plans the search of a frame's text for the slot.
func (q Question) Read(whole *nlu.Frame) *Answer {
	a := &Answer{Question: q, whole: whole, use: q.Domain.Slots[q.Slot.String()]}
	if len(whole.Text) > mostReplyBytes {
		return a
	}
	r := readReply(whole.Text, q.Language, q.Slot)
	runs, numeral := []run{r.value}, r.numeral()
	switch {
	case r.evades() || !r.fits(a.use.Words):
		// The model may know a whole sentence for a reply, and yet miss its number: "I turned 42 in May".
		if !a.use.Digits || numeral.empty() || !a.onlyGives(whole.Intent.Name) || r.has(r.value, aside) {
			return a
		}
		runs = []run{numeral}
	case a.use.Digits && a.use.Words <= 2 && !numeral.empty():
		runs = []run{numeral}
	case a.use.Digits && numeral.empty() && !strings.ContainsFunc(r.said(r.value), unicode.IsDigit):
		runs = nil
	case !a.use.Digits && !r.noun().empty():
		runs = []run{r.noun(), r.value}
	case !numeral.empty() && numeral != r.value:
		runs = append(runs, numeral)
	}
	a.reply = r
	for _, candidate := range runs {
		span := r.span(candidate)
		span.Label, span.Confidence = q.Slot, replyConfidence
		a.candidates = append(a.candidates, span)
	}
	return a
}

// Trials returns what to parse: the reply with each candidate as its slot, the value alone, and the samples.
func (a *Answer) Trials() (trials []Trial) {
	if len(a.candidates) == 0 {
		return nil
	}
	for _, span := range a.candidates {
		trials = append(trials, Trial{a.whole.Text, span})
	}
	trials = append(trials, Trial{Text: a.reply.said(a.reply.value)})
	for _, sample := range samples {
		trials = append(trials, Trial{sample, nlu.Span{Label: a.Slot, End: len(sample)}})
	}
	return trials
}

// Fill gives the frame its slot, from the frames of Trials. If the reply does no more than give the slot, and an
// intent goes with that, it returns a ranking that has this intent first.
func (a *Answer) Fill(frames []nlu.Frame) []nlu.Intent {
	if a.reply != nil {
		if slots, ok := a.slotsOfReply(frames); ok {
			a.whole.Slots = slots
			return a.ranking()
		}
	}
	// A whole sentence keeps its answer, and the question only lends its slot a role.
	slots := a.whole.Slots
	own := slices.IndexFunc(slots, func(s nlu.Slot) bool { return s.Label == nlu.Label{Entity: a.Slot.Entity} })
	if own >= 0 && a.goesWithSlot(a.whole.Intent.Name) &&
		!slices.ContainsFunc(slots, func(s nlu.Slot) bool { return s.Label == a.Slot }) {
		slots[own].Role = a.Slot.Role
	}
	return nil
}

// slotsOfReply returns the slots of a reply that only gives the one asked for, and reports whether it is such.
func (a *Answer) slotsOfReply(frames []nlu.Frame) ([]nlu.Slot, bool) {
	// What the model found among the words round the value is noise.
	value := a.reply.span(a.reply.value)
	slots := slices.DeleteFunc(slices.Clone(a.whole.Slots), func(s nlu.Slot) bool { return !s.Overlaps(value) })
	own := slices.IndexFunc(slots, func(s nlu.Slot) bool { return s.Entity == a.Slot.Entity })
	if n := len(a.candidates); n > 0 && (own < 0 || !a.isAll(slots[own])) {
		slot, ok := a.choose(frames[:n], frames[n+1:])
		if ok && !a.isRequest(&frames[n]) && (own < 0 || a.extends(slot, slots[own:])) {
			slots = append(slices.DeleteFunc(slots, func(s nlu.Slot) bool { return s.Overlaps(slot.Span) }), slot)
			slices.SortFunc(slots, func(a, b nlu.Slot) int { return cmp.Compare(a.Start, b.Start) })
			return slots, true
		}
	}
	if own < 0 || understood(a.whole) && !a.isAll(slots[own]) {
		return nil, false
	}
	// The model's role was a guess, unless a word such as "from" gave it.
	if a.Slot.Role != "" && (slots[own].Role == "" || !a.reply.placed) {
		slots[own].Role = a.Slot.Role
	}
	slots[own].Confidence = max(slots[own].Confidence, replyConfidence)
	return slots, true
}

// isAll reports whether a slot holds the whole value.
func (a *Answer) isAll(slot nlu.Slot) bool {
	value := a.reply.span(a.reply.value)
	return slot.Start <= value.Start && value.End <= slot.End
}

// extends reports whether a slot is the whole of a value of which the model found a part, the first of found.
func (a *Answer) extends(slot nlu.Slot, found []nlu.Slot) bool {
	part := found[0]
	guessed := !part.Listed && !part.Mapped && !part.Refined && part.Info == nil
	if slices.ContainsFunc(found[1:], func(s nlu.Slot) bool { return s.Entity == part.Entity }) {
		// "Tom Becker" is one name, and "Tom and Ana" two.
		return guessed && !a.reply.has(a.reply.value, and) && !strings.Contains(a.reply.said(a.reply.value), ",")
	}
	return slot.Refined || a.reply.proper() || guessed && a.reply.words(a.reply.value) <= 2
}

// choose returns the first candidate that is a value of the slot's kind.
func (a *Answer) choose(tried, sampled []nlu.Frame) (nlu.Slot, bool) {
	given := func(frame nlu.Frame) (nlu.Slot, bool) {
		i := slices.IndexFunc(frame.Slots, func(s nlu.Slot) bool { return s.Extractor == Extractor })
		if i < 0 {
			return nlu.Slot{}, false
		}
		return frame.Slots[i], true
	}
	typed := slices.ContainsFunc(sampled, func(frame nlu.Frame) bool {
		slot, _ := given(frame)
		return slot.Refined
	})
	for _, frame := range tried {
		if slot, ok := given(frame); ok && (slot.Refined || (slot.Mapped || !typed) && a.suits(slot)) {
			return slot, true
		}
	}
	return nlu.Slot{}, false
}

// suits reports whether a text may fill a slot that has no typed values. A number, a date or a word
// from another slot's list is no name.
func (a *Answer) suits(slot nlu.Slot) bool {
	said := nlu.Slice(a.whole.Text, slot.Start, slot.End)
	entity := strings.ToLower(slot.Entity)
	isName := entity == "person" || strings.HasSuffix(entity, "name")
	if !a.use.Letters && (!isName || a.use.Digits) {
		return true
	}
	otherKind := slices.ContainsFunc(a.whole.Slots, func(s nlu.Slot) bool {
		return (s.Info != nil || s.Listed || s.Mapped) && s.Entity != slot.Entity && a.isAll(s)
	})
	// May and April are names too.
	couldBeName := !strings.Contains(said, " ") && capitalised(said)
	return strings.ContainsFunc(said, unicode.IsLetter) && (!otherKind || couldBeName)
}

// isRequest reports whether the model takes the value, without its lead-in, for something other than a reply.
func (a *Answer) isRequest(alone *nlu.Frame) bool {
	sure := sureOfSentence
	if a.reply.words(a.reply.value) < 2 || a.reply.proper() || a.reply.introduced {
		sure = sureOfName
	}
	if !understood(alone) || alone.Intent.Confidence < sure || a.onlyGives(alone.Intent.Name) {
		return false
	}
	// To the model, a name may be all of a request: "Paris" for the weather.
	length := utf8.RuneCountInString(alone.Text)
	return !capitalised(a.reply.tokens[a.reply.value.first].Text) ||
		!slices.ContainsFunc(alone.Slots, func(s nlu.Slot) bool { return s.Start == 0 && s.End == length })
}

// givers returns the intents that do no more than give the slot. A model that does not record its slots' intents,
// or whose examples never show this slot, has only their names to go by.
func (a *Answer) givers() (intents []string) {
	if a.use.Bare && len(a.use.Intents) > 0 {
		intents = append(intents, a.use.Intents[0])
	}
	entity := strings.ToLower(a.Slot.Entity)
	for _, verb := range []string{informIntent, "give", "provide", "enter", "tell"} {
		for _, intent := range a.Domain.Intents {
			if rest, ok := strings.CutPrefix(strings.ToLower(intent), verb); ok && strings.Trim(rest, "_-.") == entity {
				intents = append(intents, intent)
			}
		}
	}
	if a.Domain.HasIntent(informIntent) {
		intents = append(intents, informIntent)
	}
	return intents
}

func (a *Answer) onlyGives(intent string) bool { return slices.Contains(a.givers(), intent) }

func (a *Answer) goesWithSlot(intent string) bool {
	return a.onlyGives(intent) || slices.Contains(a.use.Intents, intent) || has(a.Expected, intent)
}

// intent picks among the intents that go with the slot: an expected one, one that only gives the slot, the one that
// the model ranks best, or the one whose examples are most like a reply.
func (a *Answer) intent() (nlu.Intent, bool) {
	givers := a.givers()
	candidates := slices.Concat(givers, a.use.Intents)
	if len(candidates) == 0 && len(a.Expected) == 1 {
		candidates = append(candidates, a.Expected...)
	}
	candidates = slices.DeleteFunc(candidates, func(intent string) bool {
		return len(a.Allowed) > 0 && !has(a.Allowed, intent) || a.Domain.IsResponse(intent)
	})
	unexpected := func(intent string) bool { return !has(a.Expected, intent) }
	if expected := slices.DeleteFunc(slices.Clone(candidates), unexpected); len(expected) > 0 {
		candidates = expected
	}
	switch {
	case len(candidates) == 0:
		return nlu.Intent{}, false
	case len(candidates) == 1 || slices.Contains(givers, candidates[0]):
		return nlu.Intent{Name: candidates[0], Confidence: replyConfidence}, true
	case slices.Contains(candidates, a.whole.Intent.Name):
		return nlu.Intent{Name: a.whole.Intent.Name, Confidence: choiceConfidence}, true
	}
	return nlu.Intent{Name: candidates[0], Confidence: choiceConfidence}, true
}

// ranking puts the reply's intent first. The others share what confidence is left.
func (a *Answer) ranking() []nlu.Intent {
	best, ok := a.intent()
	if !ok {
		return nil
	}
	before := confidenceOf(a.whole.Ranking, best.Name)
	best.Confidence = max(best.Confidence, before)
	ranking := []nlu.Intent{best}
	for _, other := range a.whole.Ranking {
		if other.Name != best.Name && len(ranking) < nlu.MaxRanking {
			if before < best.Confidence {
				other.Confidence *= (1 - best.Confidence) / (1 - before)
			}
			ranking = append(ranking, other)
		}
	}
	return ranking
}
