package host

import (
	"fmt"
	"maps"
	"slices"

	"github.com/nluhost/nluhost/framework/internal/domain"
	"github.com/nluhost/nluhost/framework/internal/score"
	"github.com/nluhost/nluhost/framework/internal/suggest"
	"github.com/nluhost/nluhost/framework/nlu"
)

// Fallback says when a model answers nlu.Fallback. Each number runs from 0 to 1.
type Fallback struct {
	// Threshold is the least confidence that the best intent needs, and Ambiguity its least lead over the next.
	Threshold, Ambiguity float64
	// Intents holds the thresholds of the intents that have their own. A retrieval intent may be "faq", or
	// "faq/hours", which wins.
	Intents map[string]float64
}

// Fallback returns the limits in force: those that the model was trained with, until SetFallback.
func (m *Model) Fallback() Fallback {
	now := m.fallback.Load()
	f := Fallback{now.Threshold, now.Ambiguity, map[string]float64{}}
	maps.Copy(f.Intents, now.Intents)
	return f
}

// SetFallback changes the limits, even while the model is parsing. Its file and its ID stay as they are.
func (m *Model) SetFallback(f Fallback) error {
	if err := f.check(m.domain); err != nil {
		return err
	}
	f.Intents = maps.Clone(f.Intents)
	m.fallback.Store(&f)
	return nil
}

func (f *Fallback) check(d *domain.Domain) error {
	for _, value := range append(slices.Collect(maps.Values(f.Intents)), f.Threshold, f.Ambiguity) {
		if inRange := value >= 0 && value <= 1; !inRange {
			return BadRequest(fmt.Sprintf("a threshold or an ambiguity must be from 0 to 1, and %v is not", value))
		}
	}
	for _, intent := range slices.Sorted(maps.Keys(f.Intents)) {
		if !d.HasIntent(intent) {
			intent = nlu.Slice(intent, 0, longestQuoted)
			return BadRequest(fmt.Sprintf("there is a threshold for %q, but no such intent; %s",
				intent, suggest.Hint(intent, d.Intents)))
		}
	}
	return nil
}

// checkFallback holds the config's thresholds to the data's intents, before any time goes into training.
func (c *Config) checkFallback(data *nlu.Dataset) error {
	d := &domain.Domain{}
	if len(c.Fallback.Intents) > 0 {
		*d = domain.Of(data)
	}
	if err := c.Fallback.check(d); err != nil {
		return fmt.Errorf("%s: fallback: %w", c.Name, err)
	}
	return nil
}

// limitsFor returns the limits of a frame's best guess.
func (m *Model) limitsFor(frame *nlu.Frame) Fallback {
	limits := *m.fallback.Load()
	if len(limits.Intents) == 0 || len(frame.Ranking) == 0 {
		return limits
	}
	best := frame.Ranking[0].Name
	if own, ok := limits.Intents[best]; ok {
		limits.Threshold = own
	}
	if response, ok := score.Response(frame, best); ok {
		if own, ok := limits.Intents[response.Name]; ok {
			limits.Threshold = own
		}
	}
	return limits
}
