package suite

import (
	"errors"
	"fmt"
	"slices"

	"github.com/nluhost/nluhost/framework/internal/files"
	"github.com/nluhost/nluhost/framework/internal/score"
	"github.com/nluhost/nluhost/framework/nlu"
)

// roundingError keeps a score that is exactly at its bound from failing by rounding.
const roundingError = 1e-9

// The kinds of check.
const (
	kindUtterance = "utterance"
	kindFloor     = "floor"
	kindCeiling   = "ceiling"
	kindBaseline  = "baseline"
)

// Result is how a model did on a suite.
type Result struct {
	Suite string `json:"suite"`
	// Model is the ID of the model that was tested.
	Model    string  `json:"model"`
	Passed   bool    `json:"passed"`
	Failures int     `json:"failures"`
	Checks   []Check `json:"checks"`
	// Broken were right in the baseline and are wrong now; Fixed are the reverse.
	Broken []Change `json:"broken"`
	Fixed  []Change `json:"fixed"`
	// Unsaved counts the texts that the baseline has no answer for.
	Unsaved int           `json:"not_in_baseline"`
	Scores  *score.Scores `json:"scores"`
	// Outputs has the new baseline, for the caller to write together with its own files.
	Outputs []files.Output `json:"-"`
	// Wrote is that baseline's file.
	Wrote   string  `json:"wrote,omitzero"`
	Seconds float64 `json:"seconds"`
}

// Place is where a check or an utterance is written.
type Place struct {
	File string `json:"file"`
	Line int    `json:"line"`
}

// String gives "file:line".
func (p Place) String() string { return nlu.Source(p).String() }

// Check is one thing that a suite asks. Its Name is a score's, or an utterance's text.
type Check struct {
	Kind string `json:"kind"`
	Name string `json:"name"`
	Place
	Passed  bool   `json:"passed"`
	Message string `json:"message"`
}

// Change is an utterance that broke or was fixed. Fault is what is, or was, wrong.
type Change struct {
	Text string `json:"text"`
	Place
	Fault string `json:"fault"`
}

// answers is what a model said to a suite: pinned for its utterances, frames for its test data.
type answers struct {
	utterances []utterance
	pinned     []nlu.Frame
	test       []nlu.Example
	frames     []nlu.Frame
	scores     *score.Scores
	// trainedOnAll means that the scores are of training texts, and must not be reported.
	trainedOnAll bool
}

func (a answers) baseline() baseline {
	b := baseline{}
	for i := range a.frames {
		b.add(answerOf(&a.frames[i], false))
	}
	for i := range a.pinned {
		saved := answerOf(&a.pinned[i], true)
		saved.Asks = a.utterances[i].asks()
		b.add(saved)
	}
	return b
}

func (r *Result) check(kind, name string, at nlu.Source, passed bool, format string, args ...any) {
	r.Checks = append(r.Checks, Check{kind, name, Place(at), passed, fmt.Sprintf(format, args...)})
	if !passed {
		r.Failures++
	}
	r.Passed = r.Failures == 0
}

// judge makes every check. Unless enforce is set, the old answers only show what has changed.
func (s *Suite) judge(a answers, old baseline, enforce bool) (*Result, error) {
	r := &Result{Suite: s.path, Passed: true, Checks: []Check{}, Broken: []Change{}, Fixed: []Change{}}
	if !a.trainedOnAll {
		r.Scores = a.scores
	}
	for i, u := range s.utterances {
		faults := u.faults(&a.pinned[i])
		r.check(kindUtterance, u.text, u.at, faults == "", "%s", faults)
	}
	floors, floorErr := resolve(s.floors, a.scores)
	for _, l := range floors {
		value := l.read(a.scores)
		r.check(kindFloor, l.String(), l.at, value >= l.value-roundingError, "%.4f, floor %v", value, l.value)
	}
	ceilings, ceilingErr := resolve(s.ceilings, a.scores)
	for _, l := range ceilings {
		value := l.read(a.scores)
		r.check(kindCeiling, l.String(), l.at, value <= l.value+roundingError, "%.4f, ceiling %v", value, l.value)
	}
	var baselineErr error
	if old != nil {
		s.listChanges(r, a, old)
	}
	switch {
	case s.baseline == nil:
	case enforce:
		baselineErr = s.holdToBaseline(r, a, old)
	default:
		_, baselineErr = resolve(s.baseline.drops, a.scores)
	}
	return r, errors.Join(floorErr, ceilingErr, baselineErr)
}

func (s *Suite) listChanges(r *Result, a answers, old baseline) {
	note := func(u utterance, now *nlu.Frame) {
		before, saved := old.frame(now, u.asks())
		if !saved {
			r.Unsaved++
			return
		}
		switch was, is := u.faults(&before), u.faults(now); {
		case was == "" && is != "":
			r.Broken = append(r.Broken, Change{u.text, Place(u.at), is})
		case was != "" && is == "":
			r.Fixed = append(r.Fixed, Change{u.text, Place(u.at), was})
		}
	}
	for i, u := range s.utterances {
		note(u, &a.pinned[i])
	}
	// A model that has lost its intents breaks every utterance that has one.
	intents := score.RanksIntents(a.frames) ||
		slices.ContainsFunc(a.test, func(e nlu.Example) bool { return old[e.Text].Intent != "" })
	for i := range a.test {
		note(utteranceOf(&a.test[i], intents), &a.frames[i])
	}
}

// holdToBaseline scores the old answers and the new on the test texts that both have.
func (s *Suite) holdToBaseline(r *Result, a answers, old baseline) error {
	rule := s.baseline
	var examples []nlu.Example
	var oldFrames, newFrames []nlu.Frame
	for i := range a.test {
		if frame, saved := old.frame(&a.frames[i], ""); saved {
			examples = append(examples, a.test[i])
			oldFrames, newFrames = append(oldFrames, frame), append(newFrames, a.frames[i])
		}
	}
	if len(examples) == 0 && (len(a.test) > 0 || r.Unsaved == len(s.utterances)) {
		return fmt.Errorf("%s: %s has none of the texts that are tested; run with --update-baseline", rule.at, rule.file)
	}
	before, now := score.Of(examples, oldFrames), score.Of(examples, newFrames)
	drops, err := resolve(rule.drops, &before)
	if _, wrongToday := resolve(rule.drops, a.scores); err != nil && wrongToday == nil {
		return fmt.Errorf("%w\n  The baseline is older than these labels; run with --update-baseline", err)
	}
	for _, l := range drops {
		was, is := l.read(&before), l.read(&now)
		drop, word := was-is, "drop"
		if l.metric == score.FallbackRate {
			drop, word = -drop, "rise"
		}
		r.check(kindBaseline, l.String(), l.at, drop <= l.value+roundingError, "%.4f, was %.4f, may %s by %v",
			is, was, word, l.value)
	}
	if rule.mostBroken >= 0 {
		r.check(kindBaseline, "broken utterances", rule.at, len(r.Broken) <= rule.mostBroken, "%d, at most %d allowed",
			len(r.Broken), rule.mostBroken)
	}
	return err
}
