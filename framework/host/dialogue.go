package host

import (
	"github.com/nluhost/nluhost/framework/internal/dialogue"
	"github.com/nluhost/nluhost/framework/nlu"
)

// followUp is work on a frame that needs other texts parsed first.
type followUp struct {
	calls []*call
	// frames are those of the calls.
	frames []nlu.Frame
	finish func(frames []nlu.Frame)
}

func newFollowUp(texts []string, context nlu.Context, finish func([]nlu.Frame)) followUp {
	f := followUp{calls: make([]*call, len(texts)), frames: make([]nlu.Frame, len(texts)), finish: finish}
	for i, text := range texts {
		f.frames[i].Text = text
		f.calls[i] = &call{Request: Request{Text: text, Context: context}, frame: &f.frames[i]}
	}
	return f
}

// run gives calls their frames, with all that they ask for beyond a parse.
func (m *Model) run(calls []*call) error {
	if err := m.pipe(calls); err != nil {
		return err
	}
	var replies, others []followUp
	for _, c := range calls {
		if c.ExpectedSlot != "" {
			replies = append(replies, m.fillSlot(c))
		}
	}
	if err := m.follow(replies); err != nil {
		return err
	}
	for _, c := range calls {
		if c.Segments {
			others = append(others, m.segment(c))
		}
		if c.Explain {
			others = append(others, m.explain(c))
		}
	}
	return m.follow(others)
}

// follow parses the texts of all the follow-ups together, and finishes each.
func (m *Model) follow(followUps []followUp) error {
	var calls []*call
	for _, f := range followUps {
		calls = append(calls, f.calls...)
	}
	for _, batch := range m.batchesOf(calls) {
		if err := m.run(batch); err != nil {
			return err
		}
	}
	for _, f := range followUps {
		f.finish(f.frames)
	}
	return nil
}

// withoutSlot is a call's context for texts that are no reply.
func (c *call) withoutSlot() nlu.Context {
	context := c.Context
	context.ExpectedSlot = ""
	return context
}

func (m *Model) fillSlot(c *call) followUp {
	slot, _ := m.domain.SlotNamed(c.ExpectedSlot)
	answer := dialogue.Question{
		Domain: m.domain, Language: m.manifest.Language, Slot: slot, Expected: c.ExpectedIntents, Allowed: c.Intents,
	}.Read(c.frame)
	trials := answer.Trials()
	f := newFollowUp(make([]string, len(trials)), c.withoutSlot(), func(frames []nlu.Frame) {
		if ranking := answer.Fill(frames); ranking != nil {
			m.chooseIntent(c.frame, ranking, false)
		}
	})
	for i := range trials {
		f.calls[i].Text, f.frames[i].Text = trials[i].Text, trials[i].Text
		if trials[i].Given.Entity != "" {
			f.calls[i].given = &nlu.Slot{Span: trials[i].Given, Extractor: dialogue.Extractor}
		}
	}
	return f
}

func (m *Model) segment(c *call) followUp {
	s := dialogue.Segment(c.frame, m.manifest.Language)
	f := newFollowUp(s.Texts(), c.withoutSlot(), func(frames []nlu.Frame) { c.frame.Segments = s.Choose(frames) })
	for i, part := range f.calls {
		// People answer the question before they ask their own.
		if s.Opens(i) {
			part.ExpectedSlot = c.ExpectedSlot
		}
	}
	return f
}

func (m *Model) explain(c *call) followUp {
	o := dialogue.Occlude(c.frame)
	return newFollowUp(o.Texts(), c.Context, func(frames []nlu.Frame) { c.frame.Explanation = o.Explain(frames) })
}

// Examples finds the training examples that are worded most like a text. It may be used from many goroutines.
type Examples struct{ index *dialogue.Index }

// IndexExamples makes Examples of a dataset, which must not change afterwards.
func IndexExamples(data *nlu.Dataset) *Examples { return &Examples{dialogue.NewIndex(data.Examples)} }

// Explain adds the nearest examples to a frame's explanation, if it has one.
func (e *Examples) Explain(frame *nlu.Frame) {
	if frame.Explanation != nil {
		frame.Explanation.Examples = e.index.Nearest(frame.Text, frame.Explanation.Intent)
	}
}
