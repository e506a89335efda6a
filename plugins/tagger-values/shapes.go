package values

import (
	"encoding/json"
	"math"
	"strconv"
	"strings"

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
	case kindEmail, kindURL, kindPhone, kindCard:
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

// amount is a number with its unit, if it has one.
type amount struct {
	n    float64
	unit string
}

// amountOf returns the amount that v says, in its own unit or else in that of other.
func (r *reader) amountOf(v, other *grammar.Value) amount {
	if v.Has(grammar.Label) {
		other = v
	}
	return amount{v.N * math.Pow10(other.Get(grammar.Power)), r.chart.Name(other.Get(grammar.Label))}
}

// writeAmount ends an object with an amount, and with what whole says that it is of.
func (r *reader) writeAmount(a amount, whole *grammar.Value) float64 {
	r.write(`"value":`)
	n := r.writeNumber(a.n)
	if a.unit != "" {
		r.write(`,"unit":"`, a.unit, `"`)
	}
	if whole.Has(grammar.Product) {
		r.write(`,"product":"`, r.textOf(r.chart.Bounds(whole.Get(grammar.Product))), `"`) // only letters
	}
	r.write("}")
	return n
}

// amountValue serves numbers, with or without a unit, and their ranges.
func (r *reader) amountValue(v *grammar.Value, end grammar.Field) (value any, apart bool) {
	if !v.Has(grammar.From) && !v.Has(grammar.To) {
		r.write(`{"type":"value",`)
		return r.writeAmount(r.amountOf(v, v), v), false
	}
	// An open range has one end, which stands for both here.
	first, last := r.chart.Value(v.Get(grammar.From)), r.chart.Value(v.Get(grammar.To))
	if !v.Has(grammar.From) {
		first = last
	} else if !v.Has(grammar.To) {
		last = first
	}
	from, to := r.amountOf(first, last), r.amountOf(last, first)
	switch {
	case !v.Has(grammar.From) || !v.Has(grammar.To):
	case from.n >= to.n, from.unit != to.unit && from.unit != "degree": // a degree is on any scale
		return nil, true
	case !first.Has(grammar.Label) && last.N > widestRange*max(first.N, 1):
		return nil, true
	}
	if end != wholeValue {
		if end == grammar.To {
			from = to
		}
		r.write(`{"type":"value",`)
		return r.writeAmount(from, v), false
	}
	ends := map[string]any{"from": nil, "to": nil}
	r.write(`{"type":"interval"`)
	if v.Has(grammar.From) {
		r.write(`,"from":{`)
		ends["from"] = r.writeAmount(from, v)
	}
	if v.Has(grammar.To) {
		r.write(`,"to":{`)
		ends["to"] = r.writeAmount(to, v)
	}
	r.write("}")
	return ends, false
}

// widestRange bounds the ratio of a range's ends where the first has no unit: "5 to 10 thousand
// dollars" does not start at five dollars.
const widestRange = 200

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
	text := r.textOf(x.Start, x.End)
	info := struct {
		Type   string `json:"type"`
		Value  string `json:"value"`
		Domain string `json:"domain,omitempty"`
		Issuer string `json:"issuer,omitempty"`
	}{Type: "value", Value: text}
	switch kind(x.Goal) {
	case kindURL:
		info.Domain = strings.TrimPrefix(grammar.Host(text), "www.")
	case kindPhone:
		info.Value = phoneNumber(text)
	case kindCard:
		info.Value = grammar.Digits(text)
		info.Issuer = cardIssuer(info.Value)
	}
	if info.Value == "" {
		return nil
	}
	encoded, _ := json.Marshal(info) // strings always encode
	r.info = append(r.info, encoded...)
	return info.Value
}
