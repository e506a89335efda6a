package values

import (
	"time"

	"github.com/nluhost/nluhost/plugins/tagger-values/internal/grammar"
	"github.com/nluhost/nluhost/plugins/tagger-values/internal/when"
)

// timeValue serves times and their repeats. A repeat is no time: it holds the next one.
func (r *reader) timeValue(item int, end grammar.Field) (value any, apart bool) {
	v := r.chart.Value(item)
	if !v.Has(grammar.Every) {
		return r.onceValue(item, end)
	}
	unit := grammar.UnitNames[v.Get(grammar.Every)]
	r.write(`{"type":"repeat","every":"`, unit, `","next":`)
	r.times.Past = false
	next, apart := r.onceValue(item, end)
	if next == nil {
		return nil, apart
	}
	r.write("}")
	return map[string]any{"every": unit, "next": next}, false
}

func (r *reader) onceValue(item int, end grammar.Field) (value any, apart bool) {
	var times when.Times
	if end == wholeValue {
		times, apart = r.times.Resolve(item)
	} else {
		times, apart = r.times.End(item, end)
	}
	all := times.All()
	if len(all) == 0 {
		return nil, apart
	}
	// The first candidate is also the answer, so its text is written once and copied.
	start := len(r.info)
	from, to := r.writeTime(&all[0])
	first := len(r.info)
	r.write(`,"values":[`)
	r.info = append(r.info, r.info[start:first]...)
	for i := 1; i < len(all); i++ {
		r.write("},")
		r.writeTime(&all[i])
	}
	r.write("}]}")
	if all[0].Interval {
		return map[string]any{"from": r.stampAt(from), "to": r.stampAt(to)}, false
	}
	return r.stampAt(from), false
}

const stampLength = len("2006-01-02T15:04:05.000+07:00")

// stampAt returns the time that was written at this place in r.info, or nil for the place 0.
func (r *reader) stampAt(place int) any {
	if place == 0 {
		return nil
	}
	return string(r.info[place : place+stampLength])
}

// writeTime writes an object less its closing brace, and returns the places of its ends.
func (r *reader) writeTime(t *when.Time) (from, to int) {
	if !t.Interval {
		r.write(`{"type":"value",`)
		return r.writeInstant(t.Start, t.Grain), 0
	}
	r.write(`{"type":"interval"`)
	if !t.NoStart {
		r.write(`,"from":{`)
		from = r.writeInstant(t.Start, t.Grain)
		r.write("}")
	}
	if !t.NoEnd {
		r.write(`,"to":{`)
		to = r.writeInstant(t.End, t.Grain)
		r.write("}")
	}
	return from, to
}

func (r *reader) writeInstant(t time.Time, grain int) (place int) {
	r.write(`"value":"`)
	place = len(r.info)
	// RFC 3339 is several times as fast as any other layout, but has no milliseconds and may end in Z.
	r.info = t.AppendFormat(r.info, time.RFC3339)
	seconds := place + len("2006-01-02T15:04:05")
	offset := [...]byte{'+', '0', '0', ':', '0', '0'}
	if r.info[seconds] != 'Z' {
		copy(offset[:], r.info[seconds:])
	}
	r.info = append(append(r.info[:seconds], ".000"...), offset[:]...)
	r.write(`","grain":"`, grammar.UnitNames[grain], `"`)
	return place
}
