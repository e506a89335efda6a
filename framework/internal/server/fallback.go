package server

import (
	"fmt"
	"maps"
	"slices"

	"github.com/go-faster/jx"
	"github.com/valyala/fasthttp"

	"github.com/nluhost/nluhost/framework/host"
	"github.com/nluhost/nluhost/framework/internal/config"
	"github.com/nluhost/nluhost/framework/internal/requestjson"
	"github.com/nluhost/nluhost/framework/internal/suggest"
)

// limits returns a model's own limits under the flags' changes. It passes over intents that the model lacks,
// so that a threshold left behind cannot keep a new model out.
func (m *served) limits(model *running, changes ...config.FallbackChange) config.Fallback {
	f := model.trained
	for _, change := range slices.Concat(m.flags, changes) {
		f = change.Over(f)
	}
	maps.DeleteFunc(f.Intents, func(intent string, _ float64) bool { return !model.has(intent) })
	return f
}

// carryLimits gives the next model the changes that the old one was served with.
func (m *served) carryLimits(old, next *running) error {
	var given config.Fallback
	for _, change := range append(slices.Clone(m.flags), m.requested) {
		given = change.Over(given)
	}
	for _, intent := range slices.Sorted(maps.Keys(given.Intents)) {
		// At the start, checkIntents has the word: a flag may be meant for another of the models.
		if m.opened && !next.has(intent) && (old == nil || old.has(intent)) {
			m.host.Report.Warn(fmt.Sprintf("%s has no intent %q, so that threshold is not used", next.file, intent))
		}
	}
	return next.SetFallback(host.Fallback(m.limits(next, m.requested)))
}

// changeLimits replaces what an earlier request changed.
func (m *served) changeLimits(change config.FallbackChange) error {
	m.changing.Lock()
	defer m.changing.Unlock()
	current := m.current.Load()
	if current == nil {
		return m.errUnloaded()
	}
	if err := current.SetFallback(host.Fallback(change.Over(m.limits(current)))); err != nil {
		return err
	}
	m.requested = change
	return nil
}

// checkIntents refuses a flag's threshold for an intent that none of the models has, which is likely a slip.
func (all models) checkIntents(change config.FallbackChange) error {
	var known []string
	for _, m := range all {
		current := m.current.Load()
		if current == nil {
			return nil
		}
		known = append(known, current.intents...)
	}
	slices.Sort(known)
	for _, intent := range slices.Sorted(maps.Keys(change.Intents)) {
		if !slices.Contains(known, intent) {
			return fmt.Errorf("--threshold: there is no intent %q; %s", intent, suggest.Hint(intent, slices.Compact(known)))
		}
	}
	return nil
}

func (s *Server) setFallback(ctx *fasthttp.RequestCtx) error {
	name, change, err := readFallback(ctx.PostBody())
	if err != nil {
		return err
	}
	m, err := s.models.toChange(ctx, name)
	if err != nil {
		return err
	}
	if err := m.changeLimits(change); err != nil {
		return err
	}
	s.Host.Note(fmt.Sprintf("a request changed the thresholds of %s", m.title(m.current.Load())))
	return writeJSON(ctx, m.describe())
}

func readFallback(body []byte) (model string, change config.FallbackChange, err error) {
	err = readObject(body, func(d *jx.Decoder, key string) (err error) {
		switch key {
		case "token":
			return d.Skip()
		case "model":
			model, err = requestjson.String(d, key)
		case "threshold":
			change.Threshold, err = readShare(d, key)
		case "ambiguity":
			change.Ambiguity, err = readShare(d, key)
		case "intents":
			change.Intents, err = readThresholds(d)
		default:
			err = badRequest(`unknown key %.100q; send "threshold", "ambiguity" or "intents"`, key)
		}
		return err
	})
	return model, change, err
}

func readThresholds(d *jx.Decoder) (map[string]float64, error) {
	if d.Next() != jx.Object {
		return nil, badRequest(`"intents" must be an object such as {"pay": 0.9}`)
	}
	thresholds := map[string]float64{}
	return thresholds, requestjson.Fields(d, func(d *jx.Decoder, intent string) error {
		value, err := readShare(d, intent)
		thresholds[intent] = *value
		return err
	})
}

func readShare(d *jx.Decoder, key string) (*float64, error) {
	value, err := d.Float64()
	if err != nil || value < 0 || value > 1 {
		return &value, badRequest("%.100q must be a number from 0 to 1", key)
	}
	return &value, nil
}
