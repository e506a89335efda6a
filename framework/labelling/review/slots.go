package review

import (
	"context"
	"fmt"
	"reflect"
	"slices"
	"sync"

	"github.com/nluhost/nluhost/framework/host"
	"github.com/nluhost/nluhost/framework/nlu"
)

// slotConfig trains in a second or two on what a person can label, and needs no download.
const slotConfig = "builtin:default"

// slotGuesser proposes slots: by a model trained in the background on those marked so far, and by the live one.
type slotGuesser struct {
	options Options
	// latest holds the state to learn from next.
	latest chan *state

	// learned is what model was last trained on.
	learned []nlu.Example

	// mu is held for reading while model is in use.
	mu    sync.RWMutex
	model *host.Model
	// unmarked holds what the model finds in the reviewer's examples that have no slots.
	unmarked map[int][]Slot
}

func newSlotGuesser(o Options) *slotGuesser {
	return &slotGuesser{options: o, latest: make(chan *state, 1)}
}

// learn asks for training on a state, in place of any that is waiting. One goroutine may call it at a time.
func (g *slotGuesser) learn(s *state) {
	select {
	case <-g.latest:
	default:
	}
	// A simulated reviewer looks at no guess.
	if !g.options.Simulated {
		g.latest <- s
	}
}

// run trains on the states that learn is given, and calls changed after each new model.
func (g *slotGuesser) run(ctx context.Context, changed func()) {
	for {
		select {
		case <-ctx.Done():
			return
		case s := <-g.latest:
			if g.update(ctx, s) {
				changed()
			}
		}
	}
}

// update trains on a state, unless that would make no difference. One goroutine may call it at a time.
func (g *slotGuesser) update(ctx context.Context, s *state) bool {
	examples, unmarked := slotExamples(s)
	if reflect.DeepEqual(examples, g.learned) {
		return false
	}
	err := g.train(ctx, s, examples, unmarked)
	if err == nil {
		g.learned = examples
	} else if ctx.Err() == nil {
		g.options.Host.Report.Warn(fmt.Sprintf("slots cannot be guessed from the latest labels: %v", err))
	}
	return err == nil
}

func (g *slotGuesser) close() { g.replace(nil, nil) }

// mark returns utterances with the slots that the trained model finds, or none while there is no model.
func (g *slotGuesser) mark(s *state, indexes []int) []Label {
	g.mu.RLock()
	defer g.mu.RUnlock()
	texts := s.corpus.texts(indexes)
	slots, ok := guessSlots(context.Background(), g.model, texts, s.slotNames())
	if !ok {
		return nil
	}
	labels := make([]Label, len(texts))
	for n := range labels {
		labels[n] = Label{Text: texts[n], Slots: slots[n]}
	}
	return labels
}

// slotExamples returns what to learn slots from, which is nothing until one is marked. It sets apart the labels
// that have no slot though their intent has, as they may be from before the reviewer thought of it.
func slotExamples(s *state) (examples []nlu.Example, unmarked []int) {
	slotted := s.slotted()
	if len(slotted) == 0 {
		return nil, nil
	}
	for _, i := range s.where((*mark).labelled) {
		if m := &s.marks[i]; m.by == byPerson && len(m.Slots) == 0 && slotted[m.Intent] && !m.confirmed {
			unmarked = append(unmarked, i)
		} else {
			examples = append(examples, m.example())
		}
	}
	return examples, unmarked
}

func (g *slotGuesser) train(ctx context.Context, s *state, examples []nlu.Example, unmarked []int) error {
	if len(examples) == 0 {
		g.replace(nil, nil)
		return nil
	}
	// What the checks say of half-made training data is of no use.
	silent := *g.options.Host
	silent.Report, silent.Note = nil, nil
	c, err := silent.LoadConfig(ctx, slotConfig)
	if err != nil {
		return err
	}
	c.Language, c.Tokenizer, c.Seed = g.options.Config.Language, g.options.Config.Tokenizer, g.options.Config.Seed
	data := *g.options.Data
	data.Examples = examples
	trained, err := silent.Train(ctx, c, &data)
	if err != nil {
		return err
	}
	model, err := silent.Start(ctx, trained)
	if err != nil {
		return err
	}
	found := map[int][]Slot{}
	guessed, _ := guessSlots(ctx, model, s.corpus.texts(unmarked), s.slotNames())
	for n, slots := range guessed {
		if len(slots) > 0 {
			found[unmarked[n]] = slots
		}
	}
	g.replace(model, found)
	return nil
}

func (g *slotGuesser) replace(model *host.Model, unmarked map[int][]Slot) {
	g.mu.Lock()
	old := g.model
	g.model, g.unmarked = model, unmarked
	g.mu.Unlock()
	if old != nil {
		old.Close()
	}
}

// guessSlots returns each text's slots; with names, only those so named. A model that fails guesses none.
func guessSlots(ctx context.Context, model *host.Model, texts, names []string) (slots [][]Slot, ok bool) {
	slots = make([][]Slot, len(texts))
	if model == nil || len(texts) == 0 {
		return slots, false
	}
	requests := make([]host.Request, len(texts))
	for n, text := range texts {
		requests[n].Text = text
	}
	frames, err := model.ParseBatch(ctx, requests)
	for n, frame := range frames {
		for _, s := range frame.Slots {
			// A value that a rule found, such as a date, needs no examples.
			if names == nil && (s.Info == nil || s.Refined) || slices.Contains(names, s.String()) {
				slots[n] = addSlot(slots[n], Slot{Start: s.Start, End: s.End, Entity: s.Entity, Role: s.Role, Group: s.Group})
			}
		}
	}
	return slots, err == nil
}

// addSlot keeps slots in order and apart.
func addSlot(slots []Slot, slot Slot) []Slot {
	if slices.ContainsFunc(slots, func(other Slot) bool { return other.span().Overlaps(slot.span()) }) {
		return slots
	}
	at, _ := slices.BinarySearchFunc(slots, slot, func(a, b Slot) int { return a.Start - b.Start })
	return slices.Insert(slots, at, slot)
}

// fill gives guessed slots to the lines that are unread and have none.
func (g *slotGuesser) fill(ctx context.Context, s *state, lines []Line) []Line {
	var blank []*Line
	var texts []string
	for n := range lines {
		if line := &lines[n]; (line.By == "" || line.By == byGroup) && len(line.Slots) == 0 {
			blank, texts = append(blank, line), append(texts, line.Text)
		}
	}
	g.mu.RLock()
	defer g.mu.RUnlock()
	live, _ := guessSlots(ctx, g.options.Model, texts, nil)
	learned, _ := guessSlots(ctx, g.model, texts, s.slotNames())
	for n, line := range blank {
		// The live model has had more examples.
		line.Slots = live[n]
		for _, slot := range learned[n] {
			line.Slots = addSlot(line.Slots, slot)
		}
	}
	return lines
}

// missed returns the reviewer's examples that seem to lack a slot, each with the slots that it may have.
func (g *slotGuesser) missed(s *state, f *fit) (lines []Line) {
	g.mu.RLock()
	defer g.mu.RUnlock()
	for i := range s.marks {
		m := &s.marks[i]
		if g.unmarked[i] != nil && m.labelled() && !m.confirmed && len(m.Slots) == 0 {
			line := f.line(s, i, reasonSlots)
			line.Text, line.Slots = s.corpus.utterances[i].Text, g.unmarked[i]
			lines = append(lines, line)
		}
	}
	return lines
}
