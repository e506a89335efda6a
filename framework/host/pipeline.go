package host

import (
	"cmp"
	"slices"
	"time"

	"github.com/nluhost/nluhost/framework/internal/supervisor"
	"github.com/nluhost/nluhost/framework/internal/wire"
	"github.com/nluhost/nluhost/framework/nlu"
	"github.com/nluhost/nluhost/framework/pluginpb"
)

// bytesPerToken is about what a token and its space take.
const bytesPerToken = 5

// tagger is a running tagger stage.
type tagger struct {
	*supervisor.Keeper
	plugin string
	weight float64
	// reads has the shape that it gets of each of the model's featurizers. It is nil if it reads none.
	reads []wire.Shape
}

// pipe takes calls through every stage together: tokens, features, taggers, one merge, refiners.
func (m *Model) pipe(calls []*call) error {
	batch, calls := m.pack(calls)
	if len(calls) == 0 {
		return nil
	}
	answers, features, err := m.tag(batch)
	if err != nil {
		return err
	}
	m.merge(calls, answers)
	if len(m.refiners) > 0 {
		batch.Intents = m.likeliestIntents(len(calls), answers)
	}
	for _, refiner := range m.refiners {
		refined, err := refiner.refine(batch, features, calls)
		if err != nil {
			return err
		}
		answers = append(answers, refined)
	}
	own := make([]*wire.Answer, len(answers))
	for i, c := range calls {
		m.decideIntent(c.frame, answersTo(i, answers, own), c.Context)
		kept := c.frame.Slots[:0]
		for j := range c.frame.Slots {
			if slot := &c.frame.Slots[j]; m.domain.Resolve(c.Text, slot) {
				kept = append(kept, *slot)
			}
		}
		c.frame.Slots = kept
	}
	return nil
}

// likeliestIntents returns, for each text, the intent that any tagger is surest of, allowing for its weight.
func (m *Model) likeliestIntents(texts int, answers [][]wire.Answer) []string {
	names := make([]string, texts)
	for i := range names {
		best := 0.0
		for t, each := range answers {
			if ranking := each[i].Intents; len(ranking) > 0 && m.weights[t]*ranking[0].Confidence > best {
				names[i], best = ranking[0].Name, m.weights[t]*ranking[0].Confidence
			}
		}
	}
	return names
}

// tag runs the featurizers and the taggers. Each is sent the batch as soon as it has what it needs, and
// before any reply is waited for, so stages that do not depend on each other run side by side.
// Every batch takes the stages' streams in the same order, so no two can wait for each other.
func (m *Model) tag(batch *pluginpb.Batch) (answers [][]wire.Answer, features []*pluginpb.Features, err error) {
	featurizing := make([]supervisor.Pending[*pluginpb.Features], len(m.featurizers))
	for i, f := range m.featurizers {
		featurizing[i] = f.features(batch)
	}
	tagging := make([]supervisor.Pending[[]wire.Answer], len(m.taggers))
	for i, t := range m.taggers {
		if t.reads == nil {
			tagging[i] = t.send(batch, nil)
		}
	}
	features, err = collect(featurizing)
	for i, t := range m.taggers {
		if t.reads != nil && err == nil {
			tagging[i] = t.send(batch, features)
		}
	}
	answers, tagErr := collect(tagging)
	return answers, features, cmp.Or(err, tagErr)
}

// collect waits for all that is pending, even after an error, since each holds a stream until then.
func collect[T any](pending []supervisor.Pending[T]) (replies []T, first error) {
	replies = make([]T, len(pending))
	for i, receive := range pending {
		if receive != nil {
			var err error
			replies[i], err = receive()
			first = cmp.Or(first, err)
		}
	}
	return replies, first
}

// merge gives each call the slots that the taggers found.
func (m *Model) merge(calls []*call, answers [][]wire.Answer) {
	total := 0
	for _, each := range answers {
		for i := range each {
			total += len(each[i].Spans)
		}
	}
	found, own := make([]nlu.Slot, 0, total), make([]*wire.Answer, len(answers))
	for i, c := range calls {
		if c.given != nil {
			c.frame.Slots = []nlu.Slot{*c.given}
			continue
		}
		if m.weighted {
			elect(answersTo(i, answers, own), m.weights)
		}
		from := len(found)
		for t := range answers {
			found = appendSlots(found, answers[t][i].Spans, m.taggers[t].plugin)
		}
		c.frame.Slots = mergeSlots(found[from:len(found):len(found)])
	}
}

// answersTo fills own with each tagger's answer to one text.
func answersTo(text int, answers [][]wire.Answer, own []*wire.Answer) []*wire.Answer {
	for t := range answers {
		own[t] = &answers[t][text]
	}
	return own
}

// pack tokenises the calls, and returns a batch of those that have tokens.
func (m *Model) pack(calls []*call) (*pluginpb.Batch, []*call) {
	guess := 0
	for _, c := range calls {
		guess += len(c.Text)/bytesPerToken + 2
	}
	batch := &pluginpb.Batch{
		Texts: make([]string, 0, len(calls)), TokenCounts: make([]uint32, 0, len(calls)),
		TokenOffsets: make([]uint32, 0, 2*guess), NowMs: time.Now().UnixMilli(),
	}
	tokens := make([]nlu.Token, 0, guess)
	packed := make([]*call, 0, len(calls))
	for _, c := range calls {
		from := len(tokens)
		tokens = m.manifest.Tokenizer.Append(tokens, c.Text)
		c.frame.Tokens = slices.Clip(tokens[from:])
		if len(c.frame.Tokens) > 0 {
			wire.AddText(batch, c.Text, c.frame.Tokens)
			wire.AddContext(batch, c.Context)
			packed = append(packed, c)
		}
	}
	return batch, packed
}

func (t tagger) send(batch *pluginpb.Batch, features []*pluginpb.Features) supervisor.Pending[[]wire.Answer] {
	p, err := t.Process()
	if err != nil {
		return settled[[]wire.Answer](nil, err)
	}
	var own []*pluginpb.Features
	for i, shape := range t.reads {
		if !shape.Empty() {
			own = append(own, shape.Select(features[i]))
		}
	}
	return p.Tag(wire.WithFeatures(batch, own))
}

// refine shows a refining tagger the slots so far, and works its answers into them.
func (t tagger) refine(batch *pluginpb.Batch, features []*pluginpb.Features, calls []*call) ([]wire.Answer, error) {
	var spans []nlu.Span
	var err error
	batch.Spans, err = wire.PackSpans(len(calls), func(i int) []nlu.Span {
		spans = spans[:0]
		for j := range calls[i].frame.Slots {
			spans = append(spans, calls[i].frame.Slots[j].Span)
		}
		return spans
	})
	if err != nil {
		return nil, err
	}
	answers, err := t.send(batch, features)()
	for i := range answers {
		calls[i].frame.Slots = refineSlots(calls[i].frame.Slots, answers[i].Spans, t.plugin)
	}
	return answers, err
}
