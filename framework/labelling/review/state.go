package review

import (
	"maps"
	"slices"
)

// Who gave a label, as the output says it.
const (
	byPerson     = "person"
	bySimulation = "simulation"
	// byData is for the labels that the data came with.
	byData = "data"
	// byGroup is for the unread lines of an accepted group.
	byGroup   = "group"
	byMachine = "machine"
)

// state is what a list of decisions makes of a corpus.
type state struct {
	corpus *corpus
	// version counts the journal's entries, undos too, so it only rises.
	version int
	marks   []mark
	renames []*Decision
	last    *Decision
	// judged counts the labels given, to order them.
	judged int
}

// mark is how one utterance stands.
type mark struct {
	Label
	// by is empty while the utterance is open.
	by    string
	group *group
	// turn is higher for later labels.
	turn int
	// confirmed is set once a label has had a second look, which ends any doubt of it.
	confirmed bool
	// rejected is the intent of the group that it was taken out of.
	rejected string
}

// read reports whether somebody has judged this very utterance.
func (m *mark) read() bool { return m.by == byPerson || m.by == byData }

// labelled reports whether it is an example to learn from.
func (m *mark) labelled() bool { return m.read() && !m.Discard }

// askable reports whether the queue may show it.
func (m *mark) askable() bool { return !m.read() && !m.Discard }

func newState(c *corpus) *state {
	s := &state{corpus: c, marks: make([]mark, len(c.utterances))}
	for i, u := range c.utterances {
		s.marks[i].Label = u.Label
		if u.Intent != "" {
			s.marks[i].by = byData
		}
	}
	return s
}

// after returns the state that decisions lead to, and leaves s as it is. None may be an undo.
func (s *state) after(version int, decisions ...Decision) *state {
	next := *s
	next.version, next.marks, next.renames = version, slices.Clone(s.marks), slices.Clone(s.renames)
	for _, d := range decisions {
		next.apply(&d)
	}
	return &next
}

func (s *state) apply(d *Decision) {
	s.last = d
	switch d.Kind {
	case Accept:
		for _, i := range s.corpus.findAll(d.Unread) {
			if m := &s.marks[i]; !m.read() {
				m.by, m.Intent, m.Discard = byGroup, d.Intent, d.Discard
			}
		}
		for _, i := range s.corpus.findAll(d.Except) {
			s.marks[i].group, s.marks[i].rejected = nil, d.Intent
		}
	case Split, Merge:
		for _, part := range d.Parts {
			s.gather(&group{}, s.corpus.findAll(part))
		}
	case Rename:
		s.renames = append(s.renames, d)
		for i := range s.marks {
			m := &s.marks[i]
			m.Intent, m.rejected = d.rename(m.Intent), d.rename(m.rejected)
		}
	}
	for _, label := range d.Labels {
		if i, ok := s.corpus.find(label.Text); ok {
			s.judged++
			m := &s.marks[i]
			m.Label, m.confirmed, m.by, m.turn = label, m.read(), byPerson, s.judged
		}
	}
}

func (d *Decision) rename(intent string) string {
	if intent != "" && intent == d.Intent {
		return d.To
	}
	return intent
}

// renamed returns the present name of an intent of the data or the model.
func (s *state) renamed(intent string) string {
	for _, d := range s.renames {
		intent = d.rename(intent)
	}
	return intent
}

// intents returns the names in use, in order.
func (s *state) intents() []string {
	names := map[string]bool{}
	for _, name := range s.corpus.known {
		names[s.renamed(name)] = true
	}
	for i := range s.marks {
		names[s.marks[i].Intent] = true
	}
	delete(names, "")
	return slices.Sorted(maps.Keys(names))
}

// examples counts each intent's labels from the reviewer and the data.
func (s *state) examples() map[string]int {
	counts := map[string]int{}
	for _, i := range s.where((*mark).labelled) {
		counts[s.marks[i].Intent]++
	}
	return counts
}

// slotNames returns the labels of the slots in use, in order.
func (s *state) slotNames() []string {
	names := []string{}
	for i := range s.marks {
		for _, slot := range s.marks[i].Slots {
			names = append(names, slot.span().String())
		}
	}
	slices.Sort(names)
	return slices.Compact(names)
}

// slotted tells which intents have an example with a slot.
func (s *state) slotted() map[string]bool {
	intents := map[string]bool{}
	for i := range s.marks {
		if m := &s.marks[i]; m.labelled() && len(m.Slots) > 0 {
			intents[m.Intent] = true
		}
	}
	return intents
}

// where returns the utterances whose marks pass a test.
func (s *state) where(test func(*mark) bool) (indexes []int) {
	for i := range s.marks {
		if test(&s.marks[i]) {
			indexes = append(indexes, i)
		}
	}
	return indexes
}
