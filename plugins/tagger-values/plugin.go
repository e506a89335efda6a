// Package values is the plugin tagger-values. It reads numbers, dates, amounts and addresses by
// rule, and gives them the values that Duckling would.
package values

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"
	"sync"
	"time"

	"golang.org/x/text/language"

	"github.com/nluhost/nluhost/framework/sdk"
	"github.com/nluhost/nluhost/plugins/tagger-values/internal/grammar"
	"github.com/nluhost/nluhost/plugins/tagger-values/internal/when"
)

// Plugin describes tagger-values.
func Plugin() sdk.Plugin {
	return sdk.Plugin{
		Name: "tagger-values", Version: "1.0.0",
		Summary: "Reads numbers, dates, times, amounts and addresses as values, with no training data.",
		Ignores: sdk.AllFeatures,
		New:     func() any { return &tagger{Kinds: list{"auto"}, Timezone: "UTC"} },
	}
}

//nolint:lll // a struct tag cannot be wrapped
type tagger struct {
	Kinds    list            `json:"kinds" help:"The kinds of value to read; auto means those that the data declares or slots names." choices:"auto,all,number,ordinal,amount-of-money,percentage,temperature,duration,time,email,url,phone-number"`
	Slots    map[string]list `json:"slots" help:"The kind of value that each of your own entity types or roles holds, such as {departure: time}; none leaves one as text."`
	Locale   string          `json:"locale" help:"How to read the text: en-US takes 3/4 for 4 March, en-GB for 3 April. By default, the language of the config or the data, else en-US."`
	Timezone string          `json:"timezone" help:"The IANA time zone for requests that name none."`

	model *model
}

// list is a list of names that may be written as one name.
type list []string

// UnmarshalJSON implements json.Unmarshaler.
func (l *list) UnmarshalJSON(text []byte) error {
	var one string
	if json.Unmarshal(text, &one) == nil {
		*l = list{one}
		return nil
	}
	return json.Unmarshal(text, (*[]string)(l))
}

// without returns the list less some names.
func (l list) without(names ...string) list {
	return slices.DeleteFunc(slices.Clone(l), func(name string) bool { return slices.Contains(names, name) })
}

// stateVersion rises whenever state changes in a way that older releases would misread.
const stateVersion = 1

// state is what a model file holds.
type state struct {
	Version  int             `json:"version"`
	Locale   string          `json:"locale"`
	Timezone string          `json:"timezone"`
	Kinds    list            `json:"kinds"`
	Slots    map[string]list `json:"slots"`
}

// model is a state made ready for use.
type model struct {
	grammar *grammar.Grammar
	zone    *time.Location
	kinds   kinds
	// slots gives the kinds of the roles and entity types that namedKind does not decide.
	slots map[string]kinds
	// A long text grows its reader by megabytes. Were those mixed with the rest, every reader would grow in turn.
	readers, longReaders sync.Pool
}

// Validate implements sdk.Validator.
func (t *tagger) Validate() error {
	var problems []error
	problem := func(option, format string, args ...any) {
		problems = append(problems, &sdk.OptionError{Option: option, Message: fmt.Sprintf(format, args...)})
	}
	choices := strings.Join(allKinds.names(), ", ")
	if _, unknown := kindsNamed(t.Kinds.without("auto", "all")...); unknown != nil {
		problem("kinds", "%q is not a kind; choose from auto, all, %s", unknown[0], choices)
	}
	for _, slot := range slices.Sorted(maps.Keys(t.Slots)) {
		if _, unknown := kindsNamed(t.Slots[slot].without("none")...); unknown != nil {
			problem("slots", "%s is given %q, which is not a kind; choose from none, %s", slot, unknown[0], choices)
		}
	}
	if _, err := language.Parse(t.Locale); t.Locale != "" && err != nil {
		problem("locale", "%q is not a language tag such as en-US or en-GB", t.Locale)
	}
	if _, err := when.Zone(t.Timezone); err != nil {
		problem("timezone", "%v", err)
	}
	return errors.Join(problems...)
}

// Train implements sdk.Tagger. It only settles which kinds to read, and which slots hold them.
func (t *tagger) Train(ctx context.Context, data *sdk.Training) (sdk.Trained, error) {
	m := &model{slots: map[string]kinds{}}
	m.kinds, _ = kindsNamed(t.Kinds...)
	if slices.Contains(t.Kinds, "all") {
		m.kinds = allKinds
	}
	auto := slices.Contains(t.Kinds, "auto")
	for _, entity := range data.Entities {
		if entity.Closed {
			m.slots[entity.Name] = 0 // its values are those of its list
		} else if auto {
			m.kinds |= declaredKind(entity.Name)
		}
	}
	for slot, names := range t.Slots {
		m.slots[slot], _ = kindsNamed(names...)
		if auto {
			m.kinds |= m.slots[slot]
		}
	}
	if m.kinds == 0 {
		return sdk.Trained{}, sdk.ErrIdle
	}
	s := state{stateVersion, cmp.Or(t.Locale, data.Language, "en"), t.Timezone, m.kinds.names(), map[string]list{}}
	var err error
	m.grammar, err = compileLocale(s.Locale)
	if errors.As(err, new(noRulesError)) {
		data.Warn(err.Error() + "; slots keep their text")
		return sdk.Trained{}, sdk.ErrIdle
	}
	if err != nil {
		return sdk.Trained{}, err
	}
	if err := m.inferSlots(ctx, data); err != nil {
		return sdk.Trained{}, err
	}
	for slot, set := range m.slots {
		s.Slots[slot] = append(list{}, set.names()...)
	}
	text, err := json.Marshal(s)
	return sdk.Trained{State: text, Refines: true}, err
}

// Load implements sdk.Tagger.
func (t *tagger) Load(text []byte) (err error) {
	var s state
	if err := json.Unmarshal(text, &s); err != nil {
		return fmt.Errorf("the state is damaged: %w", err)
	}
	if s.Version != stateVersion {
		return fmt.Errorf("the state has version %d, and this release reads %d; upgrade, or train again",
			s.Version, stateVersion)
	}
	m := &model{slots: make(map[string]kinds, len(s.Slots))}
	m.readers.New = func() any { return &reader{model: m} }
	m.longReaders.New = m.readers.New
	var unknown, more []string
	m.kinds, unknown = kindsNamed(s.Kinds...)
	for slot, names := range s.Slots {
		m.slots[slot], more = kindsNamed(names...)
		unknown = append(unknown, more...)
	}
	if unknown != nil {
		return fmt.Errorf("this release has no kind %q; upgrade, or train again", unknown[0])
	}
	m.zone, err = when.Zone(s.Timezone)
	if err != nil {
		return err
	}
	m.grammar, err = compileLocale(s.Locale)
	if err != nil {
		return err
	}
	t.model = m
	return nil
}

// longText is the length in bytes past which a text is read by one of longReaders.
const longText = 1024

// Tag implements sdk.Tagger.
func (t *tagger) Tag(ctx context.Context, batch *sdk.Batch) ([]sdk.Answer, error) {
	readers := &t.model.readers
	for i := range batch.Utterances {
		if len(batch.Utterances[i].Text) > longText {
			readers = &t.model.longReaders
		}
	}
	r := readers.Get().(*reader)
	defer readers.Put(r)
	answers := make([]sdk.Answer, len(batch.Utterances))
	for i := range batch.Utterances {
		if err := ctx.Err(); err != nil {
			return nil, err
		}
		u := &batch.Utterances[i]
		now, zone := u.Context.Now, t.model.zone
		if now.IsZero() {
			now = time.Now()
		}
		if u.Context.Zone != "" {
			var err error
			zone, err = when.Zone(u.Context.Zone)
			if err != nil {
				return nil, err
			}
		}
		answers[i].Spans = r.read(u.Text, u.Spans, now.In(zone))
	}
	return answers, nil
}
