package values

import (
	"context"
	"errors"
	"strings"
	"testing"

	"github.com/nluhost/nluhost/framework/nlu"
	"github.com/nluhost/nluhost/framework/sdk"
)

func TestSlotsGainValues(t *testing.T) {
	const options = `{"kinds": "all", "slots": {"leave": "time", "wait": ["time", "duration"], "date": "none"}}`
	p := trained(t, options, sdk.Training{})
	check(t, p, wednesday, "time", `
		at [seven](snips/datetime:departure) => [seven] snips/datetime:departure 05-15T19:00 hour
		[may](time) I think => [may] 05-01 month
		[seven](day:leave) => day:leave 05-15T19:00 hour
		[seven](number) => number 7
		[500](amount-of-money) => amount-of-money 500 unknown
		[5 minutes](wait) => wait 5 minute
		[dec 13 2018](time) => 2018-12-13 day
		[may twenty two](time) => 05-22 day
		[twenty second](time) => 05-22 day
		[2011](time) => 2011-01-01 year
		[twenty seventeen](time) => 2017-01-01 year
		[1030](time) => 05-15T10:30 minute
		[Friday?](time) => 05-17 day
		[Friday…](time) => 05-17 day
		next [friday](time) at 7pm => [friday] 05-24T19:00 hour
		[tomorrow](time) at [7pm](time) => [tomorrow] 05-16T19:00 hour [7pm] 05-16T19:00 hour
		[next](relative) [friday](time) => [friday] 05-24 day
		tomorrow [seven](time) => [seven] 05-16T07:00 hour
		[tomorrow](time) 4 people => [tomorrow] 05-16 day [4] number 4
		send $[500](amount-of-money) => [500] amount-of-money 500 $
		[500](amount-of-money) [euros](currency) => [500] amount-of-money 500 EUR
		[two](number) hundred => [two] number 200
		from [June 3](leave) to [6](time:back) => [June 3] leave 06-03 day [6] time:back 06-06 day
		tomorrow from [2](time) to [5pm](time) => [2] 05-16T14:00 hour [5pm] 05-16T17:00 hour
		between [5](money) and [10 euros](money) => [5] money 5 EUR [10 euros] money 10 EUR
		after [6pm](time) => [6pm] 05-15T18:00 hour
		[after 6pm](time) => 05-15T18:00..
		for [twenty](number) [two hours from now](time) => [twenty] number 20 [two hours from now] 05-15T12:20 minute
		play [Yesterday](song) at 7pm => [at 7pm] 05-15T19:00 hour
		[February](time) 30 =>
		[the day before my birthday](time) =>
		[full balance](amount-of-money) =>
		[tomorrow](date) =>
		[90210](postcode) =>
		AB-[1234](number) =>`)
}

func TestSlotKindsAreInferredFromExamples(t *testing.T) {
	var examples []nlu.Example
	for _, marked := range []string{
		"[two](party) on [friday](when) for [$5](price), zip [90210](zip), play [Yesterday](song), [monday](listed)",
		"[4](party) on [June 3](when) for [20](price) euros, zip [10001](zip), play [Help](song), [friday](listed)",
		"[six](party) at [noon](when) for [£7](price), zip [60601](zip), play [Tonight](song), [sunday](listed)",
	} {
		examples = append(examples, example(marked))
	}
	data := sdk.Training{Batch: sdk.NewBatch(nlu.Words, examples...)}
	data.Entities = []nlu.Entity{{Name: "listed", Closed: true}}
	check(t, trained(t, `{"kinds": "all"}`, data), wednesday, "", `
		[3](party) => party 3
		[may](when) => when 05-01 month
		[9](price) => price 9 unknown
		[12345](zip) =>
		[Tomorrow](song) =>
		[monday](listed) =>`)

	// Values that the data gives are kept.
	data.Utterances[0].Spans[0].Value = "couple"
	data.Synonyms = []nlu.Synonym{{Value: "lunch", Texts: []string{"Noon"}}}
	check(t, trained(t, `{"kinds": "all"}`, data), wednesday, "", "[3](party) at [noon](when) =>")
}

func TestAutoReadsTheDeclaredKinds(t *testing.T) {
	const text = "2 tickets for $5 tomorrow => "
	declare := func(name string) sdk.Training { return sdk.Training{Entities: []nlu.Entity{{Name: name}}} }
	check(t, trained(t, `{}`, declare("time")), wednesday, "", text+"[tomorrow] time 05-16 day")
	check(t, trained(t, `{}`, declare("snips/amountOfMoney")), wednesday, "", text+"[$5] amount-of-money 5 $")
	check(t, trained(t, `{"slots": {"leave": "time"}}`, declare("city")), wednesday, "", text+"[tomorrow] time 05-16 day")

	for _, name := range []string{"city", "snips/city", ""} {
		data := declare(name)
		data.Batch = sdk.NewBatch(nlu.Words, example("[noon](time)"))
		if _, err := configured(t, `{}`).Train(t.Context(), &data); !errors.Is(err, sdk.ErrIdle) {
			t.Errorf("with only %q declared, got %v", name, err)
		}
	}
}

func TestTrainingWarns(t *testing.T) {
	for want, c := range map[string]struct{ options, language string }{
		`"zh", so only digits`:          {`{"kinds": "all"}`, "zh"},
		`"not a tag" is not a language`: {`{"kinds": "all"}`, "not a tag"},
		`"spendig", which is no intent`: {`{"kinds": "all", "past": "spendig"}`, "en"},
	} {
		var warning string
		data := sdk.Training{Job: sdk.Job{Language: c.language, Reporter: func(e sdk.Event) { warning = e.Warning }}}
		_, err := configured(t, c.options).Train(t.Context(), &data)
		if err != nil && !errors.Is(err, sdk.ErrIdle) || !strings.Contains(warning, want) {
			t.Errorf("%s: got the error %v and the warning %q", want, err, warning)
		}
	}
}

func TestOptionsComeBeforeTheDatasSettings(t *testing.T) {
	data := sdk.Training{Job: sdk.Job{Language: "en", Locale: "en-GB", Zone: "Asia/Tokyo"}}
	check(t, trained(t, `{"kinds": "time"}`, data), wednesday, "time", "3/6 => 06-03T00:00+09:00 day")
	check(t, trained(t, `{"kinds": "time", "locale": "en-US", "timezone": "UTC"}`, data), wednesday, "time",
		"3/6 => 2031-03-06 day")
}

func TestAQuantityOfPizzasIsNoWeight(t *testing.T) {
	data := sdk.Training{Entities: []nlu.Entity{{Name: "quantity"}, {Name: "distance"}}}
	data.Batch = sdk.NewBatch(nlu.Words, example("[2](quantity) pizzas within [5](distance) miles"))
	check(t, trained(t, `{}`, data), wednesday, "distance", "2 kg within [3](distance) km => [3] 3 kilometre")
}

func TestValidateNamesEveryMistake(t *testing.T) {
	valid := configured(t, `{"kinds": ["auto", "url"], "slots": {"a": "none"}, "locale": "en-GB"}`)
	if err := valid.Validate(); err != nil {
		t.Error(err)
	}
	err := configured(t, `{"kinds": "tim", "slots": {"a": "date"}, "locale": "english!", "timezone": "Local"}`).Validate()
	for _, want := range []string{
		`kinds: "tim"`, `slots: a is given "date"`, `locale: "english!"`, `timezone: unknown time zone "Local"`,
	} {
		if err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %s", err, want)
		}
	}
}

func TestLoad(t *testing.T) {
	// The first version of the state. It must load in every later release.
	const stored = `{"version":1,"locale":"en-GB","timezone":"Europe/London","kinds":["time"],"slots":{"leave":["time"]}}`
	p := new(tagger)
	if err := p.Load([]byte(stored)); err != nil {
		t.Fatal(err)
	}
	check(t, p, wednesday, "leave", "[3/6](leave) => 06-03T00:00+01:00 day")
	for good, bad := range map[string]string{
		":1,": ":2,", "en-GB": "../en", "Europe/London": "../x", `["time"]}`: `["x"]}`, "}}": "",
	} {
		if new(tagger).Load([]byte(strings.Replace(stored, good, bad, 1))) == nil {
			t.Errorf("a state with %q for %q was loaded", bad, good)
		}
	}
}

func TestTagStopsWhenCancelled(t *testing.T) {
	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	batch := &sdk.Batch{Utterances: make([]sdk.Utterance, 1)}
	if _, err := everyKind(t).Tag(ctx, batch); !errors.Is(err, context.Canceled) {
		t.Errorf("got %v", err)
	}
}
