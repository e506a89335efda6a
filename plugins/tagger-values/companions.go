package values

import (
	"slices"

	"github.com/nluhost/nluhost/framework/nlu"
	"github.com/nluhost/nluhost/plugins/tagger-values/internal/grammar"
)

// answeredTime is a whole reading of a time, and its place among the reader's spans.
type answeredTime struct {
	grammar.Reading
	span int
}

// dateClocks moves each bare time of day to the day that its clause names elsewhere: in "Tuesday with Ann at 9",
// that is 9 on Tuesday. The day is the last one before it, or else the next, unless an aside opens between them,
// as in "remind me at 9 about Tuesday".
func (r *reader) dateClocks() {
	if len(r.answered) < 2 {
		return
	}
	slices.SortFunc(r.answered, func(a, b answeredTime) int { return a.Start - b.Start })
	var last *answeredTime
	notes := r.notes
	// opening returns the goals of the notes between a time and the next, as a set.
	opening := func(i int) (found uint64) {
		for ; i+1 < len(r.answered) && len(notes) > 0 && notes[0].End <= r.answered[i+1].Start; notes = notes[1:] {
			if notes[0].End > r.answered[i].End {
				found |= 1 << notes[0].Goal
			}
		}
		return found
	}
	for i := range r.answered {
		this, between := &r.answered[i], opening(i)
		switch {
		case !r.times.IsBareClock(this.Item):
			last = this
		case last != nil:
			r.moveClock(*this, *last)
		case i+1 < len(r.answered) && between&(1<<goalPause|1<<goalAside) == 0:
			r.moveClock(*this, r.answered[i+1])
		}
		if between&(1<<goalPause) != 0 {
			last = nil
		}
	}
	r.spans = slices.DeleteFunc(r.spans, func(span nlu.Span) bool { return span.Value == nil })
}

func (r *reader) moveClock(clock, day answeredTime) {
	r.times.Past = r.isPast(day.Reading, r.spans[day.span].Label)
	if !r.times.TakeDay(day.Item) {
		return
	}
	r.info = r.info[:0]
	span := &r.spans[clock.span]
	span.Value, _ = r.timeValue(clock.Item, wholeValue)
	span.Info = slices.Clone(r.info)
	r.times.ForgetDay()
}
