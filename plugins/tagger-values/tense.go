package values

import (
	"fmt"
	"math"
	"slices"

	"github.com/nluhost/nluhost/framework/nlu"
	"github.com/nluhost/nluhost/framework/sdk"
	"github.com/nluhost/nluhost/plugins/tagger-values/internal/grammar"
)

// A cue is a match of the section Tense. Its number is -2 for the past, 0 for the present and 2 for
// the future. At -1 or 1 it is a hint, such as the noun "payments", and counts only in the present.
const hint = 1

// tense is what an atom's clause says of time.
type tense struct {
	// lean is that of the cues up to the atom, and cued is set if there are any.
	lean int8
	cued bool
	// opens is set for a clause's first atom.
	opens bool
	// next is one more than the index in notes of the clause's next cue, or 0.
	next int32
}

// isPast reports whether a time is meant to have gone: by its slot, else the intent, else the clause's tense.
func (r *reader) isPast(x grammar.Reading, label nlu.Label) bool {
	for _, name := range [...]string{label.Role, label.Entity, r.intent} {
		if past, fixed := r.past[name]; fixed {
			return past
		}
	}
	if len(r.tenses) == 0 {
		r.findTenses()
	}
	before, next := r.tenses[x.Start], r.tenses[x.End-1].next
	if before.lean != 0 || next == 0 {
		return before.lean < 0
	}
	// A later cue counts in "December payments", "on Monday I paid", and where a language puts its verb last.
	cue := r.notes[next-1]
	v := r.chart.Value(cue.Item)
	if math.Abs(v.N) == hint {
		return v.N < 0 && cue.Start == x.End
	}
	return v.N < 0 && !before.cued && (cue.Start == x.End || before.opens || v.Has(grammar.Through))
}

func (r *reader) findTenses() {
	r.tenses = append(r.tenses, make([]tense, len(r.chart.Atoms))...)
	// The atoms from waiting on have no next cue yet, and those from filled on have no tense.
	now, waiting, filled := tense{opens: true}, 0, 0
	fill := func(end int) {
		for ; filled < end; filled++ {
			r.tenses[filled], now.opens = now, false
		}
	}
	for i, note := range r.notes {
		switch note.Goal {
		case goalPause:
			fill(note.End)
			now, waiting = tense{opens: true}, note.End
		case goalTense:
			fill(note.End - 1)
			for ; waiting < note.Start; waiting++ {
				r.tenses[waiting].next = int32(i + 1)
			}
			if n := r.chart.Value(note.Item).N; math.Abs(n) != hint || now.lean == 0 {
				now.lean, now.cued = int8(n), true
			}
		}
	}
	fill(len(r.tenses))
}

// warnOfUnknown warns of the names that are none of the data's intents, entity types and roles.
func warnOfUnknown(data *sdk.Training, names []string) {
	known := map[string]bool{kindNames[kindTime]: true}
	for _, u := range data.Utterances {
		known[u.Intent] = true
		for _, span := range u.Spans {
			known[span.Entity], known[span.Role] = true, true
		}
	}
	for _, name := range names {
		declared := slices.ContainsFunc(data.Entities, func(e nlu.Entity) bool { return e.Name == name })
		if !known[name] && !declared {
			data.Warn(fmt.Sprintf("past or future names %q, which is no intent, entity type or role in the data", name))
		}
	}
}
