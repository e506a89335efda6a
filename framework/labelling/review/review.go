// Package review holds the state of one person's review of a log: its groups, the queue, the decisions and
// the training data that they make. docs/review.md describes the method.
package review

import (
	"context"
	"errors"
	"fmt"
	"sync"
	"time"

	"github.com/nluhost/nluhost/framework/host"
	"github.com/nluhost/nluhost/framework/nlu"
)

// Options says what to review.
type Options struct {
	Host *host.Host
	// Config gives the seed, the vectors and the groups. Without an encoder, utterances are compared by spelling.
	Config *host.Config
	// Offline, if set, takes Config's place if its encoder cannot be had.
	Offline *host.Config
	// Data is the log. Its labelled examples are kept, learned from and checked.
	Data *nlu.Dataset
	// Model, if set, is a live bot's, whose answers are the first guesses.
	Model *host.Model
	// Output is the Rasa YAML file to keep up to date.
	Output string
	// Simulated means that no person decides. The output says so, and no journal is kept.
	Simulated bool
}

// Review is a review in progress. Its methods may be called from many goroutines.
type Review struct {
	corpus *corpus
	// initial is the state before any decision.
	initial *state
	output  *output
	// slots guesses the slots of what is shown.
	slots *slotGuesser
	// byMeaning is set if the vectors are an encoder's.
	byMeaning bool

	stale   chan struct{}
	stop    context.CancelFunc
	running sync.WaitGroup

	mu      sync.Mutex
	journal *journal
	// A state is never changed once it is here, so it may be read without the lock.
	state *state
	fit   *fit
	// refitted is closed, and replaced, whenever fit is.
	refitted chan struct{}
	// unsaved is why the output lags behind the journal, if it does.
	unsaved error
}

// Open starts a review, or goes on with the one whose journal lies beside the output. Close it when done.
func Open(ctx context.Context, o Options) (*Review, error) {
	r := &Review{stale: make(chan struct{}, 1), refitted: make(chan struct{})}
	var err error
	r.journal, err = openJournal(o.Output, o.Simulated, o.Host.Report)
	if err != nil {
		return nil, err
	}
	if err := r.prepare(ctx, o); err != nil {
		r.journal.close()
		return nil, err
	}
	return r, nil
}

func (r *Review) prepare(ctx context.Context, o Options) error {
	r.slots = newSlotGuesser(o)
	r.output = &output{path: o.Output, data: o.Data, simulated: o.Simulated, slots: r.slots, report: o.Host.Report}
	// A live model's own answers would teach it nothing but its mistakes.
	r.output.guesses = o.Model == nil
	if err := r.output.check(r.journal.entries); err != nil {
		return err
	}
	r.corpus = newCorpus(o.Data, r.journal.decisions, o.Config.Seed)
	if len(r.corpus.utterances) == 0 {
		return errors.New("the data has no utterance to review")
	}
	if r.corpus.rows > len(r.corpus.draws) && o.Host.Note != nil {
		o.Host.Note(fmt.Sprintf("Reviewing a random %d of the log's %d lines", len(r.corpus.draws), r.corpus.rows))
	}
	var err error
	r.byMeaning, err = r.corpus.embed(ctx, o)
	if err != nil && o.Offline != nil && ctx.Err() == nil {
		o.Host.Report.Warn(fmt.Sprintf("utterances are compared by spelling, not meaning, for want of an encoder: %v", err))
		o.Config = o.Offline
		r.byMeaning, err = r.corpus.embed(ctx, o)
	}
	if err != nil {
		return err
	}
	r.initial = newState(r.corpus)
	if err := r.initial.discoverGroups(ctx, o); err != nil {
		return err
	}
	model := newLearner(r.corpus)
	if err := model.startFrom(ctx, o); err != nil {
		return err
	}
	r.state = r.initial.after(r.journal.entries, r.journal.decisions...)
	r.refit(model)
	life, stop := context.WithCancel(context.WithoutCancel(ctx))
	r.stop = stop
	r.slots.learn(r.state)
	r.running.Go(func() {
		r.slots.run(life, func() {
			r.mu.Lock()
			defer r.mu.Unlock()
			r.outdate()
		})
	})
	r.running.Go(func() {
		for range r.stale {
			r.refit(model)
		}
	})
	return nil
}

// refit brings the guesses, the queue and the output up to date.
func (r *Review) refit(model *learner) {
	s, f := r.current()
	if f == nil || f.state != s {
		f = model.fit(s)
	}
	err := r.output.save(f)
	r.mu.Lock()
	defer r.mu.Unlock()
	r.fit, r.unsaved = f, err
	close(r.refitted)
	r.refitted = make(chan struct{})
}

// current returns the state, and the latest fit, which may be of an earlier one.
func (r *Review) current() (*state, *fit) {
	r.mu.Lock()
	defer r.mu.Unlock()
	return r.state, r.fit
}

// Wait returns once the guesses and the output reflect every decision that was made before the call.
func (r *Review) Wait(ctx context.Context) error {
	s, _ := r.current()
	for {
		r.mu.Lock()
		fitted, refitted := r.fit.state.version, r.refitted
		r.mu.Unlock()
		if fitted >= s.version {
			return nil
		}
		select {
		case <-refitted:
		case <-ctx.Done():
			return ctx.Err()
		}
	}
}

// Decide checks a decision, and puts it on the disk before it takes effect. If the decision is at fault,
// the error is a Refusal.
func (r *Review) Decide(d Decision) error {
	r.mu.Lock()
	defer r.mu.Unlock()
	if r.journal.closed {
		return errors.New("the review has ended")
	}
	d, err := r.state.resolve(d)
	if err != nil {
		return err
	}
	d.Time = time.Now().UTC().Truncate(time.Second)
	if err := r.journal.add(d); err != nil {
		return err
	}
	if d.Kind == Undo {
		r.state = r.initial.after(r.journal.entries, r.journal.decisions...)
	} else {
		r.state = r.state.after(r.journal.entries, d)
	}
	r.slots.learn(r.state)
	r.outdate()
	return nil
}

// outdate asks for a refit. The caller holds the lock.
func (r *Review) outdate() {
	if r.journal.closed {
		return
	}
	select {
	case r.stale <- struct{}{}:
	default:
	}
}

// Close writes the output a last time, and reports whether that failed. Status still answers afterwards.
func (r *Review) Close() error {
	r.mu.Lock()
	if r.journal.closed {
		r.mu.Unlock()
		return nil
	}
	r.journal.closed = true
	close(r.stale)
	r.mu.Unlock()
	r.stop()
	r.running.Wait()
	defer r.journal.close()
	defer r.slots.close()
	s, f := r.current()
	if _, withSlots := f.unreadExamples(r.output.guesses); len(withSlots) > 0 {
		r.slots.update(context.Background(), s)
	}
	return r.output.save(f)
}

// Status sums a review up.
type Status struct {
	Output string `json:"output"`
	// ByMeaning is false if utterances are compared by spelling, for want of an encoder.
	ByMeaning bool `json:"by_meaning"`
	// Utterances counts the distinct ones, and Read those that the reviewer has judged.
	Utterances int `json:"utterances"`
	Read       int `json:"read"`
	// Written counts the output's examples by who labelled them.
	Written map[string]int `json:"written"`
	Intents []Intent       `json:"intents"`
	Slots   []string       `json:"slots"`
	Quality Quality        `json:"quality"`
	Doubts  int            `json:"doubts"`
	// Undo describes the decision that an undo would take back.
	Undo string `json:"undo,omitempty"`
	// Training is set while the guesses and the output lag behind the decisions.
	Training bool `json:"training"`
	// Problem says why the output could not be written.
	Problem string `json:"problem,omitempty"`
}

// Intent is a name in use.
type Intent struct {
	Name string `json:"name"`
	// Examples counts its labels from the reviewer and the data.
	Examples int `json:"examples"`
}

// Status returns how the review stands.
func (r *Review) Status() Status {
	r.mu.Lock()
	s, f, unsaved := r.state, r.fit, r.unsaved
	r.mu.Unlock()
	status := Status{
		Output: r.output.path, ByMeaning: r.byMeaning, Utterances: len(s.marks), Written: r.output.counts(),
		Intents: []Intent{}, Slots: s.slotNames(), Quality: f.quality,
		Doubts:   len(f.doubts(s)) + len(r.slots.missed(s, f)),
		Training: f.state != s,
	}
	status.Read = len(s.where(func(m *mark) bool { return m.by == byPerson }))
	counts := s.examples()
	for _, name := range s.intents() {
		status.Intents = append(status.Intents, Intent{name, counts[name]})
	}
	if s.last != nil {
		status.Undo = s.last.describe()
	}
	if unsaved != nil {
		status.Problem = unsaved.Error()
	}
	return status
}
