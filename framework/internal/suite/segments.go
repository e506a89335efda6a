package suite

import (
	"fmt"
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/nluhost/nluhost/framework/nlu"
)

// segments reads a list whose items are intents, or maps like an utterance's.
func (r *reader) segments(u *utterance, node *yaml.Node) {
	if node.Kind != yaml.SequenceNode || len(node.Content) == 0 {
		r.Fail(node, "segments must list the intent of each request, such as [check_balance, pay_card]")
		return
	}
	for _, item := range node.Content {
		segment, before := utterance{at: r.At(item)}, r.Mistakes()
		if item.Kind == yaml.ScalarNode {
			segment.intent = r.text(item, "a segment's intent")
		} else {
			r.wanted(&segment, item, "a segment", nil)
		}
		if r.Mistakes() == before && segment.text == "" && !segment.wantsAnswer() {
			r.Fail(item, "the segment expects nothing; add text, intent, slots or fallback")
		}
		u.segments = append(u.segments, segment)
	}
}

func (u *utterance) segmentFaults(frame *nlu.Frame) (faults []string) {
	if u.segments == nil {
		return nil
	}
	if len(frame.Segments) != len(u.segments) {
		got := make([]string, len(frame.Segments))
		for i, s := range frame.Segments {
			got[i] = fmt.Sprintf("%s %q", s.Intent.Name, nlu.Slice(frame.Text, s.Start, s.End))
		}
		return []string{fmt.Sprintf("wanted %d segment(s), got %d: %s", len(u.segments), len(got), strings.Join(got, ", "))}
	}
	for i, wanted := range u.segments {
		part := frame.Segments[i].Frame(frame.Text)
		fault := wanted.faults(&part)
		if wanted.text != "" && wanted.text != part.Text {
			fault = fmt.Sprintf("wanted the text %q, got %q", wanted.text, part.Text)
		}
		if fault != "" {
			faults = append(faults, fmt.Sprintf("segment %d: %s", i+1, fault))
		}
	}
	return faults
}
