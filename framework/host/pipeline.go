package host

import (
	"slices"
	"time"

	"github.com/nluhost/nluhost/framework/internal/supervisor"
	"github.com/nluhost/nluhost/framework/nlu"
	"github.com/nluhost/nluhost/framework/pluginpb"
	"github.com/nluhost/nluhost/framework/sdk"
)

// run takes calls through every stage together: tokens, features, taggers, one merge, refiners.
func (m *Model) run(calls []*call) error {
	batch, calls := m.pack(calls)
	if len(calls) == 0 {
		return nil
	}
	for _, f := range m.featurizers {
		block, err := f.features(batch)
		if err != nil {
			return err
		}
		batch.Features = append(batch.Features, block)
	}
	answers := make([][]sdk.Answer, len(m.taggers))
	first := 0
	for ; first < len(m.taggers) && !m.taggers[first].refines; first++ {
		var err error
		if answers[first], err = m.taggers[first].tag(batch); err != nil {
			return err
		}
	}
	total := 0
	for _, each := range answers {
		for i := range each {
			total += len(each[i].Spans)
		}
	}
	found := make([]nlu.Slot, 0, total)
	for i, c := range calls {
		from := len(found)
		for t := range first {
			found = appendSlots(found, answers[t][i].Spans, m.taggers[t].plugin)
		}
		c.frame.Slots = mergeSlots(found[from:len(found):len(found)])
	}
	for t := first; t < len(m.taggers); t++ {
		var err error
		if answers[t], err = m.taggers[t].refine(batch, calls); err != nil {
			return err
		}
	}
	own := make([]*sdk.Answer, len(answers))
	for i, c := range calls {
		for t := range answers {
			own[t] = &answers[t][i]
		}
		m.decideIntent(c.frame, own, c.Intents)
		kept := c.frame.Slots[:0]
		for j := range c.frame.Slots {
			if slot := &c.frame.Slots[j]; m.domain.resolve(c.Text, slot) {
				kept = append(kept, *slot)
			}
		}
		c.frame.Slots = kept
	}
	return nil
}

// pack tokenises the calls, and returns a batch of those that have tokens.
func (m *Model) pack(calls []*call) (*pluginpb.Batch, []*call) {
	// A token and its space take about five bytes. Where that is too few, the slices grow.
	guess := 0
	for _, c := range calls {
		guess += len(c.Text)/5 + 2
	}
	batch := &pluginpb.Batch{
		Texts: make([]string, 0, len(calls)), TokenCounts: make([]uint32, 0, len(calls)),
		TokenOffsets: make([]uint32, 0, 2*guess), NowMs: time.Now().UnixMilli(),
	}
	tokens := make([]nlu.Token, 0, guess)
	packed := make([]*call, 0, len(calls))
	for _, c := range calls {
		from := len(tokens)
		tokens = m.bundle.Tokenizer.Append(tokens, c.Text)
		if c.frame.Tokens = slices.Clip(tokens[from:]); len(c.frame.Tokens) > 0 {
			supervisor.AddText(batch, c.Text, c.frame.Tokens)
			supervisor.AddContext(batch, c.Context)
			packed = append(packed, c)
		}
	}
	return batch, packed
}

func (t tagger) tag(batch *pluginpb.Batch) ([]sdk.Answer, error) {
	p, err := t.Process()
	if err != nil {
		return nil, err
	}
	return p.Tag(batch)
}

// refine shows a refining tagger the slots so far, and works its answers into them.
func (t tagger) refine(batch *pluginpb.Batch, calls []*call) ([]sdk.Answer, error) {
	var spans []nlu.Span
	var err error
	batch.Spans, err = pluginpb.PackSpans(len(calls), func(i int) []nlu.Span {
		spans = spans[:0]
		for j := range calls[i].frame.Slots {
			spans = append(spans, calls[i].frame.Slots[j].Span)
		}
		return spans
	})
	if err != nil {
		return nil, err
	}
	answers, err := t.tag(batch)
	for i := range answers {
		calls[i].frame.Slots = refineSlots(calls[i].frame.Slots, answers[i].Spans, t.plugin)
	}
	return answers, err
}
