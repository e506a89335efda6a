package config

import (
	"maps"
	"slices"

	"github.com/nluhost/nluhost/framework/pluginpb"
)

// Fallback says when a model answers that it does not understand.
type Fallback struct {
	Threshold float64 `json:"threshold"`
	Ambiguity float64 `json:"ambiguity"`
	// Intents holds the thresholds of the intents that have their own.
	Intents map[string]float64 `json:"intents,omitempty"`
}

// FallbackChange is laid over a trained model's Fallback. What it leaves out stays.
type FallbackChange struct {
	Threshold, Ambiguity *float64
	Intents              map[string]float64
}

// SetThreshold changes an intent's threshold, or with no intent the general one.
func (c *FallbackChange) SetThreshold(intent string, value float64) {
	if intent == "" {
		c.Threshold = &value
		return
	}
	if c.Intents == nil {
		c.Intents = map[string]float64{}
	}
	c.Intents[intent] = value
}

// Over returns f with the change made.
func (c FallbackChange) Over(f Fallback) Fallback {
	if c.Threshold != nil {
		f.Threshold = *c.Threshold
	}
	if c.Ambiguity != nil {
		f.Ambiguity = *c.Ambiguity
	}
	intents := map[string]float64{}
	maps.Copy(intents, f.Intents)
	maps.Copy(intents, c.Intents)
	f.Intents = intents
	return f
}

// checkThresholds checks the entries of fallback.intents, whose keys only the data can vouch for.
func (c *Config) checkThresholds(fallback map[string]any) {
	given, _ := fallback["intents"].(map[string]any)
	var keys []*pluginpb.Option
	for _, intent := range slices.Sorted(maps.Keys(given)) {
		keys = append(keys, share(intent, "", ""))
	}
	if sound := c.checkKeys(path{"fallback", "intents"}, given, keys); len(sound) > 0 {
		fallback["intents"] = sound
	} else {
		delete(fallback, "intents")
	}
}
