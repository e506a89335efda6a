package wire

import (
	"encoding/json"
	"errors"
	"fmt"
	"strings"

	"github.com/nluhost/nluhost/framework/nlu"
	"github.com/nluhost/nluhost/framework/pluginpb"
)

// PackSpans packs the spans of n utterances. It returns nil if there are none.
// SpansOf may reuse one slice.
func PackSpans(n int, spansOf func(utterance int) []nlu.Span) (*pluginpb.Spans, error) {
	total := 0
	for i := range n {
		total += len(spansOf(i))
	}
	if total == 0 {
		return nil, nil
	}
	p := &pluginpb.Spans{
		Counts:      make([]uint32, n),
		Offsets:     make([]uint32, 0, 2*total),
		Labels:      make([]uint32, 0, total),
		Confidences: make([]float32, 0, total),
	}
	places := map[nlu.Label]uint32{}
	for i := range n {
		spans := spansOf(i)
		p.Counts[i] = uint32(len(spans))
		for j := range spans {
			span := &spans[j]
			place, known := places[span.Label]
			if !known {
				place = uint32(len(p.Table))
				places[span.Label] = place
				p.Table = append(p.Table, &pluginpb.Label{Entity: span.Entity, Role: span.Role, Group: span.Group})
			}
			if span.Value != nil || span.Info != nil || span.Listed {
				value, err := packValue(span.Value)
				if err != nil {
					return nil, fmt.Errorf("the value of a %q span: %w", span.Entity, err)
				}
				p.Details = append(p.Details, &pluginpb.Detail{
					Span: uint32(len(p.Labels)), ValueJson: value, InfoJson: string(span.Info), Listed: span.Listed,
				})
			}
			p.Offsets = append(p.Offsets, uint32(span.Start), uint32(span.End))
			p.Labels = append(p.Labels, place)
			p.Confidences = append(p.Confidences, float32(span.Confidence))
		}
	}
	return p, nil
}

// unpackSpans hands each of n utterances its spans, after checking that the arrays agree.
func unpackSpans(p *pluginpb.Spans, n int, set func(utterance int, spans []nlu.Span)) error {
	if len(p.GetCounts()) == 0 && len(p.GetLabels()) == 0 {
		return nil
	}
	total, err := sum("span counts", p.Counts, n)
	if err != nil {
		return err
	}
	if len(p.Labels) != total || len(p.Offsets) != 2*total || len(p.Confidences) != total && len(p.Confidences) != 0 {
		return fmt.Errorf("got %d labels, %d offsets and %d confidences for %d spans",
			len(p.Labels), len(p.Offsets), len(p.Confidences), total)
	}
	spans := make([]nlu.Span, total)
	for i, place := range p.Labels {
		if int(place) >= len(p.Table) {
			return fmt.Errorf("a span has label %d, but the table holds %d", place, len(p.Table))
		}
		label, span := p.Table[place], &spans[i]
		span.Label = nlu.Label{Entity: label.GetEntity(), Role: label.GetRole(), Group: label.GetGroup()}
		span.Start, span.End, span.Confidence = int(int32(p.Offsets[2*i])), int(int32(p.Offsets[2*i+1])), 1
		if len(p.Confidences) > 0 {
			span.Confidence = float64(p.Confidences[i])
		}
	}
	for _, detail := range p.Details {
		if int(detail.GetSpan()) >= total {
			return fmt.Errorf("got details of span %d, but there are %d", detail.GetSpan(), total)
		}
		if err := unpackDetail(detail, &spans[detail.GetSpan()]); err != nil {
			return err
		}
	}
	for i, count := range p.Counts {
		set(i, spans[:count:count])
		spans = spans[count:]
	}
	return nil
}

func unpackDetail(d *pluginpb.Detail, span *nlu.Span) (err error) {
	span.Listed = d.GetListed()
	span.Value, err = UnpackValue(d.GetValueJson())
	if err != nil {
		return fmt.Errorf("the value of a %q span: %w", span.Entity, err)
	}
	if info := strings.TrimSpace(d.GetInfoJson()); info != "" {
		// Outside strings a line break is only spacing, and answers are printed one to a line.
		span.Info = json.RawMessage(strings.Map(dropLineBreak, info))
		if info[0] != '{' || !json.Valid(span.Info) {
			return fmt.Errorf("the info of a %q span is not a JSON object", span.Entity)
		}
	}
	return nil
}

func dropLineBreak(r rune) rune {
	if r == '\n' || r == '\r' {
		return -1
	}
	return r
}

// packValue gives a span's value as JSON, and nil as the empty string.
func packValue(value any) (string, error) {
	if value == nil {
		return "", nil
	}
	text, err := json.Marshal(value)
	return string(text), err
}

// UnpackValue is the inverse of packValue. Numbers become json.Number, so that none is rounded.
func UnpackValue(text string) (value any, err error) {
	if text == "" {
		return nil, nil
	}
	if !json.Valid([]byte(text)) {
		return nil, errors.New("it is not JSON")
	}
	if last := len(text) - 1; text[0] == '"' && text[last] == '"' && !strings.Contains(text, `\`) {
		return text[1:last], nil
	}
	if (text[0] == '-' || isDigit(text[0])) && isDigit(text[len(text)-1]) {
		return json.Number(text), nil
	}
	decoder := json.NewDecoder(strings.NewReader(text))
	decoder.UseNumber()
	err = decoder.Decode(&value)
	return value, err
}

func isDigit(c byte) bool { return '0' <= c && c <= '9' }

// sum adds up counts, of which there must be one for each of n utterances.
func sum(what string, counts []uint32, n int) (int, error) {
	if len(counts) != n {
		return 0, fmt.Errorf("got %d %s for %d utterances", len(counts), what, n)
	}
	total := 0
	for _, count := range counts {
		total += int(count)
	}
	return total, nil
}
