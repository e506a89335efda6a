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
	"github.com/nluhost/nluhost/plugins/tagger-values/internal/when"
)

// Plugin describes tagger-values.
func Plugin() sdk.Plugin {
	return sdk.Plugin{
		Name: "tagger-values", Version: "1.0.0",
		Summary: "Reads numbers, dates, times, amounts and addresses as values, with no training data.",
		Ignores: sdk.AllFeatures,
		New:     func() any { return &tagger{Kinds: list{"auto"}} },
	}
}

//nolint:lll // a struct tag cannot be wrapped
type tagger struct {
	Kinds    list            `json:"kinds" help:"The kinds of value to read; auto means those that the data declares or slots names." choices:"auto,all,number,ordinal,amount-of-money,percentage,temperature,distance,volume,quantity,duration,time,email,url,phone-number,credit-card-number"`
	Slots    map[string]list `json:"slots" help:"The kind of value that each of your own entity types or roles holds, such as {departure: time}; none leaves one as text."`
	Locale   string          `json:"locale" help:"How to read the text: en-US takes 3/4 for 4 March, en-GB for 3 April. By default, that of a Rasa project's Duckling settings, else the language of the config or the data, else en-US."`
	Timezone string          `json:"timezone" help:"The IANA time zone for requests that name none. By default, that of a Rasa project's Duckling settings, else UTC."`
	Past     list            `json:"past" help:"The intents, entity types and roles whose times lie in the past, whatever the sentence's tense."`
	Future   list            `json:"future" help:"The intents, entity types and roles whose times lie in the future, whatever the sentence's tense."`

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
	Past     list            `json:"past,omitempty"`
	Future   list            `json:"future,omitempty"`
}

// model is a state made ready for use.
type model struct {
	locale
	zone  *time.Location
	kinds kinds
	// slots gives the kinds of the roles and entity types that namedKind does not decide.
	slots map[string]kinds
	// past says, of the intents, roles and entity types that fix it, whether their times have gone.
	past map[string]bool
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
	for _, name := range t.Past {
		if slices.Contains(t.Future, name) {
			problem("future", "%q is in past too; keep it in one of them", name)
		}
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
	var guessed kinds // those that only an entity's name asks for
	for _, entity := range data.Entities {
		if entity.Closed {
			m.slots[entity.Name] = 0 // its values are those of its list
		} else if auto {
			guessed |= declaredKind(entity.Name) &^ m.kinds
		}
	}
	for slot, names := range t.Slots {
		m.slots[slot], _ = kindsNamed(names...)
		if auto {
			m.kinds, guessed = m.kinds|m.slots[slot], guessed&^m.slots[slot]
		}
	}
	m.kinds |= guessed
	if m.kinds == 0 {
		return sdk.Trained{}, sdk.ErrIdle
	}
	s := state{
		Version: stateVersion, Locale: cmp.Or(t.Locale, data.Locale, data.Language, "en"),
		Timezone: cmp.Or(t.Timezone, data.Zone, "UTC"), Slots: map[string]list{}, Past: t.Past, Future: t.Future,
	}
	_, err := when.Zone(s.Timezone)
	if err != nil {
		return sdk.Trained{}, fmt.Errorf("the timezone of Duckling in the Rasa config: %w", err)
	}
	warnOfUnknown(data, slices.Concat(t.Past, t.Future))
	m.locale, err = compileLocale(s.Locale)
	if err != nil {
		data.Warn(err.Error() + "; slots keep their text")
		return sdk.Trained{}, sdk.ErrIdle
	}
	if err := m.inferSlots(ctx, data, guessed); err != nil {
		return sdk.Trained{}, err
	}
	if m.kinds == 0 {
		return sdk.Trained{}, sdk.ErrIdle
	}
	if !m.worded {
		data.Warn(fmt.Sprintf("there are no rules for values in the language %q, so only digits, signs and addresses "+
			"are read; words are read in: %s", s.Locale, strings.Join(wordedLanguages(), ", ")))
	}
	s.Kinds = m.kinds.names()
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
	m.past = map[string]bool{}
	for _, name := range slices.Concat(s.Past, s.Future) {
		m.past[name] = slices.Contains(s.Past, name)
	}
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
	m.locale, err = compileLocale(s.Locale)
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
		answers[i].Spans = r.read(u, now.In(zone))
	}
	return answers, nil
}
