package values

import (
	"encoding/json"
	"math"
	"strconv"
	"strings"

	"github.com/nluhost/nluhost/framework/nlu"
	"github.com/nluhost/nluhost/plugins/tagger-values/internal/grammar"
	"github.com/nluhost/nluhost/plugins/tagger-values/internal/when"
)

// wholeValue stands where grammar.From or grammar.To would pick one end of a range.
const wholeValue = grammar.Base

// value returns a reading's value, or nil if it has none, and writes Duckling's account of it to
// r.info. If apart is set, the reading is better taken as its parts.
func (r *reader) value(x grammar.Reading, end grammar.Field) (value any, apart bool) {
	switch kind(x.Goal) {
	case kindTime:
		return r.timeValue(x.Item, end)
	case kindDuration:
		return r.durationValue(x.Item), false
	case kindEmail, kindURL, kindPhone:
		return r.addressValue(x), false
	}
	return r.amountValue(r.chart.Value(x.Item), end)
}

func (r *reader) write(texts ...string) {
	for _, text := range texts {
		r.info = append(r.info, text...)
	}
}

// writeNumber writes n without the error that sums of fractions gather, and returns what it wrote.
func (r *reader) writeNumber(n float64) float64 {
	const maxExactInteger, exactDigits = 1 << 53, 15 // of a float64
	if n == math.Trunc(n) && math.Abs(n) < maxExactInteger {
		r.info = strconv.AppendInt(r.info, int64(n), 10)
		return float64(int64(n)) // no -0
	}
	n, _ = strconv.ParseFloat(strconv.FormatFloat(n, 'g', exactDigits, 64), 64)
	r.info = strconv.AppendFloat(r.info, n, 'f', -1, 64)
	return n
}

// writeAmount writes the value of v, with its unit or else that of other.
func (r *reader) writeAmount(v, other *grammar.Value) float64 {
	r.write(`"value":`)
	n := r.writeNumber(v.N)
	if !v.Has(grammar.Label) {
		v = other
	}
	if v.Has(grammar.Label) {
		r.write(`,"unit":"`, r.chart.Name(v.Get(grammar.Label)), `"`)
	}
	r.write("}")
	return n
}

// amountValue serves numbers, with or without a unit, and their ranges.
func (r *reader) amountValue(v *grammar.Value, end grammar.Field) (value any, apart bool) {
	if !v.Has(grammar.From) && !v.Has(grammar.To) {
		r.write(`{"type":"value",`)
		return r.writeAmount(v, v), false
	}
	// An open range has one end, which stands for both here.
	from, to := r.chart.Value(v.Get(grammar.From)), r.chart.Value(v.Get(grammar.To))
	switch {
	case !v.Has(grammar.From):
		from = to
	case !v.Has(grammar.To):
		to = from
	case from.N >= to.N, from.Has(grammar.Label) && to.Has(grammar.Label) && !r.alike(from, to):
		return nil, true
	case !from.Has(grammar.Label) && to.N > widestRange*max(from.N, 1):
		return nil, true
	}
	if end != wholeValue {
		if end == grammar.To {
			from, to = to, from
		}
		r.write(`{"type":"value",`)
		return r.writeAmount(from, to), false
	}
	ends := map[string]any{"from": nil, "to": nil}
	r.write(`{"type":"interval"`)
	if v.Has(grammar.From) {
		r.write(`,"from":{`)
		ends["from"] = r.writeAmount(from, to)
	}
	if v.Has(grammar.To) {
		r.write(`,"to":{`)
		ends["to"] = r.writeAmount(to, from)
	}
	r.write("}")
	return ends, false
}

// widestRange bounds the ratio of a range's ends where the first has no unit: "5 to 10 thousand
// dollars" does not start at five dollars.
const widestRange = 200

// alike reports whether two amounts may be in one unit. "Degree" is on any scale.
func (r *reader) alike(a, b *grammar.Value) bool {
	unit := r.chart.Name(a.Get(grammar.Label))
	return unit == r.chart.Name(b.Get(grammar.Label)) || unit == "degree"
}

func (r *reader) durationValue(item int) any {
	d, ok := when.ReadDuration(&r.chart, item)
	if !ok {
		return nil
	}
	count, seconds := d.Count()
	unit := grammar.UnitNames[d.Unit]
	r.write(`{"type":"value","value":`)
	count = r.writeNumber(count)
	r.write(`,"unit":"`, unit, `","`, unit, `":`)
	r.writeNumber(count)
	r.write(`,"normalized":{"value":`)
	r.writeNumber(seconds)
	r.write(`,"unit":"second"}}`)
	return count
}

func (r *reader) addressValue(x grammar.Reading) any {
	text := r.text[r.chart.Atoms[x.Start].From:r.chart.Atoms[x.End-1].To]
	info := struct {
		Type   string `json:"type"`
		Value  string `json:"value"`
		Domain string `json:"domain,omitempty"`
	}{Type: "value", Value: text}
	switch kind(x.Goal) {
	case kindURL:
		info.Domain = strings.TrimPrefix(grammar.Host(text), "www.")
	case kindPhone:
		info.Value = phoneNumber(nlu.Fold(text))
	}
	encoded, _ := json.Marshal(info) // strings always encode
	r.info = append(r.info, encoded...)
	return info.Value
}
